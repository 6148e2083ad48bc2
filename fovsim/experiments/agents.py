"""Finds an agent, and makes the env that it asks for."""

from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any, Protocol, cast

import gymnasium
from gymnasium.envs.registration import load_env_creator

from fovsim.envs.base import HeadEnv, Observation
from fovsim.envs.recordings import name_of, recorded_run
from fovsim.envs.tasks.base import TASKS
from fovsim.envs.tasks.choice import find_task
from fovsim.envs.tasks.target_kind import are_objects
from fovsim.experiments.policy_file import SavedPolicy, simulated_rigs
from fovsim.head import Rig
from fovsim.head.rig_file import find_head
from fovsim.inputs.errors import InputError
from fovsim.inputs.plugins import find_plugin
from fovsim.sim.scenario.loading import ScenarioSource, load_scenario


class Agent(Protocol):
    env_id: str
    env_kwargs: dict[str, Any]

    def reset(self, seed: int) -> None: ...

    def act(self, observation: Observation) -> Any: ...


def default_agent(scenario: ScenarioSource, **options: Any) -> str:
    """The built-in agent that suits a scenario and these env options; for a recording, its own agent."""
    head, task, attention, profile = map(options.get, ("head", "task", "attention", "profile"))
    run = recorded_run(head)
    if run and run.agent:
        if run.agent not in _own_agents().values():
            raise InputError(
                f"{head}: was recorded with the agent {run.agent!r:.100}. A recording cannot name code to "
                "run, so give the agent yourself (--agent)."
            )
        return run.agent
    if run and run.task:
        attention, profile = attention or run.attention or "kalman", profile or run.profile
        task = task or (run.task if run.task in TASKS else "posters")
    elif task is None:
        room = load_scenario(scenario)
        has_objects = room.exhibits or (room.classes and not room.all_targets)
        if (target := options.get("target")) is not None:
            has_objects = options.get("verifier") is None and are_objects(target, room, head is not None)
        if room.signage:
            task = "track" if room.randomise.moving_targets.speed[1] else "find"
        elif options.get("recognizer") or has_objects:
            task = "objects"
    return find_task(task or "posters").default_agent(attention, profile)


def load_agent(choice: Any) -> Agent:
    """From an installed name, `module:name`, a saved policy's path, a class or an agent."""
    if isinstance(choice, Path) or (isinstance(choice, str) and choice.lower().endswith((".onnx", ".zip"))):
        return SavedPolicy(choice)
    agent = find_plugin("agent", choice) if isinstance(choice, str) else choice
    agent = agent() if isinstance(agent, type) else agent
    if missing := [name for name in ("env_id", "env_kwargs", "reset", "act") if not hasattr(agent, name)]:
        raise InputError(f"The agent '{choice}' lacks {', '.join(missing)}.")
    return agent


def env_class(env_id: str) -> type[HeadEnv] | None:
    """None if a function makes the env, or if it is not registered yet."""
    spec = gymnasium.registry.get(env_id)
    maker = (
        load_env_creator(spec.entry_point)
        if spec and isinstance(spec.entry_point, str)
        else spec and spec.entry_point
    )
    return maker if isinstance(maker, type) and issubclass(maker, HeadEnv) else None


class _AgentsEnv(gymnasium.Wrapper):
    """Steps through the wrappers that the env's id brings, and shows the attributes of the env inside."""

    def __getattr__(self, name: str) -> Any:
        if name == "env" or name.startswith("_"):
            raise AttributeError(name)
        return getattr(self.unwrapped, name)


def make_env(agent: Agent, **overrides: Any) -> HeadEnv:
    """The agent's own env. Overrides that are None are left out.

    A saved policy refuses other settings and other cameras here, before anything has moved.
    """
    given = {name: value for name, value in overrides.items() if value is not None}
    if not isinstance(agent, SavedPolicy):
        return _make(agent, given)
    agent.check_settings(given)
    if rig := _stated_rig(given.get("head")):
        agent.check_rig(rig)  # first, since a real head may move as it starts up
    env = _make(agent, given)
    try:
        for simulated in simulated_rigs(env) if rig is None else ():
            agent.check_rig(simulated)
        agent.check_spaces(env)
    except InputError:
        env.close()
        raise
    return env


def _make(agent: Agent, given: dict[str, Any]) -> HeadEnv:
    """What is given wins, then what a recording changed of this agent's choices, then those choices."""
    options = {**agent.env_kwargs, **_recorded_changes(agent, given), **given}
    env = gymnasium.make(agent.env_id, disable_env_checker=True, **options)
    if not isinstance(env.unwrapped, HeadEnv):
        env.close()
        raise InputError(f"An agent's env must be one of fovsim's, or wrap one. {agent.env_id} is neither.")
    env.unwrapped.agent_name = _name_of(agent)
    return cast(HeadEnv, _AgentsEnv(env))


def _recorded_changes(agent: Agent, given: dict[str, Any]) -> dict[str, Any]:
    """If this agent made the recording: what replaced its own choices then, and so must again."""
    run = recorded_run(head := given.get("head"))
    if not (run and run.task) or isinstance(agent, SavedPolicy):
        return {}
    if _name_of(agent) != (run.agent or default_agent("", head=head, task=given.get("task"))):
        return {}
    changes: dict[str, Any] = run.model_dump(include={"profile", "max_steps"}, exclude_none=True)
    if run.task in TASKS:
        changes["task"] = run.task
    if run.attention not in (None, name_of(agent.env_kwargs.get("attention"))):
        changes["attention"] = None  # which leaves it to the recording
    return changes


def _name_of(agent: Agent) -> str | None:
    name = agent.path.name if isinstance(agent, SavedPolicy) else name_of(agent)
    return _own_agents().get(str(name), name)


@cache
def _own_agents() -> dict[str, str]:
    """fovsim's own names, by `module:name`."""
    entries = distribution("fovsim").entry_points.select(group="fovsim.agents")
    return {entry.value: entry.name for entry in entries}


def _stated_rig(head: Any) -> Rig | None:
    source = find_head(head)[1] if isinstance(head, str | Path) else head
    return getattr(source, "rig", None)
