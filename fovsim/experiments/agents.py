"""Finds an agent, and makes the env that it asks for."""

from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any, Protocol, cast

import gymnasium

from fovsim.envs.base import HeadEnv, Observation
from fovsim.envs.recordings import name_of, recorded_run
from fovsim.experiments.policy_file import SavedPolicy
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


def default_agent(
    scenario: ScenarioSource,
    recognizer: Any = None,
    target: Any = None,
    attention: Any = None,
    profile: str | None = None,
    head: Any = None,
) -> str:
    """The built-in agent that suits a scenario and these choices; for a recording, the one that made it."""
    run = recorded_run(head)
    if run and run.agent:
        if run.agent not in _own_agents().values():
            raise InputError(
                f"{head}: was recorded with the agent {run.agent!r:.100}. A recording cannot name code to "
                "run, so give the agent yourself (--agent)."
            )
        return run.agent
    has_objects: object
    if run and run.task:
        has_objects = run.task == "objects"
        attention, profile = attention or run.attention or "kalman", profile or run.profile
    else:
        room = load_scenario(scenario)
        has_objects = room.exhibits or (room.classes and not room.target)
    if recognizer or (has_objects and not target):
        return "recognize"
    # The predictive policy reads scores as probabilities, which other attentions do not give.
    return "kalman" if profile == "paper" or attention not in (None, "predictive") else "predictive"


def load_agent(choice: Any) -> Agent:
    """From an installed name, `module:name`, a saved policy's path, a class or an agent."""
    if isinstance(choice, Path) or (isinstance(choice, str) and choice.lower().endswith((".onnx", ".zip"))):
        return SavedPolicy(choice)
    agent = find_plugin("agent", choice) if isinstance(choice, str) else choice
    agent = agent() if isinstance(agent, type) else agent
    if missing := [name for name in ("env_id", "env_kwargs", "reset", "act") if not hasattr(agent, name)]:
        raise InputError(f"The agent '{choice}' lacks {', '.join(missing)}.")
    return agent


def names_objects(agent: Agent) -> bool:
    return agent.env_id == "fovsim/Recognize-v0"


def check_recognizer(agent: Agent, name: str, recognizer: object) -> None:
    if recognizer and not names_objects(agent):
        raise InputError(f"The agent '{name}' finds posters. Leave out --recognizer or --agent.")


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
        if rig is None and env.stage.scenario:
            agent.check_rig(env.stage.scenario.rig)
        agent.check_spaces(env)
    except InputError:
        env.close()
        raise
    return env


def _make(agent: Agent, given: dict[str, Any]) -> HeadEnv:
    options = {**agent.env_kwargs, **_recorded_changes(agent, given.get("head")), **given}
    env = cast(HeadEnv, gymnasium.make(agent.env_id, disable_env_checker=True, **options).unwrapped)
    env.agent_name = _name_of(agent)
    return env


def _recorded_changes(agent: Agent, head: Any) -> dict[str, Any]:
    """If this agent made the recording: what replaced its own choices then, and so must again."""
    run = recorded_run(head)
    if not (run and run.task) or isinstance(agent, SavedPolicy):
        return {}
    if _name_of(agent) != (run.agent or default_agent("", head=head)):
        return {}
    changes: dict[str, Any] = run.model_dump(include={"profile", "max_steps"}, exclude_none=True)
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
