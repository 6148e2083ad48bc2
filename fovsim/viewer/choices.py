"""What a viewer runs, and the lists from which its page may choose something else."""

from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any

from fovsim.envs.base import HeadEnv
from fovsim.envs.recordings import first_seed, first_unused
from fovsim.envs.settings import DEFAULTS, Progress
from fovsim.envs.tasks.choice import find_task
from fovsim.experiments.agents import default_agent, env_class, load_agent, make_env
from fovsim.head.protocol import is_recording
from fovsim.inputs.errors import InputError, unknown_name
from fovsim.inputs.plugins import installed_plugins
from fovsim.sim.scenario.loading import built_in_scenarios, load_scenario
from fovsim.viewer.session import Session

MAX_SEED = 2**63 - 1
_FOR_ONE_TASK = ("task", "target", "truth", "verifier", "recognizer", "attention")


@dataclass(frozen=True)
class Choice:
    scenario: str
    agent: str
    seed: int


@dataclass
class Menu:
    """Opens sessions. It offers what is installed and what the command line named, and nothing else.

    `options` are the env's other keyword arguments; those that are None are left out.
    """

    first: Choice
    options: dict[str, Any] = field(default_factory=dict)
    record: Path | None = None

    @classmethod
    def starting_with(
        cls, scenario: str, agent: str | None, seed: int | None, record: Path | None = None, **options: Any
    ) -> "Menu":
        """What is None comes from the recording, if the head is one, or else suits the scenario."""
        agent = agent or default_agent(scenario, **options)
        return cls(Choice(scenario, agent, first_seed(seed, options.get("head"))), options, record)

    @property
    def scenarios(self) -> list[str]:
        if is_recording(self.options.get("head")):
            return [self.first.scenario]
        return list(dict.fromkeys([self.first.scenario, *built_in_scenarios()]))

    @property
    def agents(self) -> list[str]:
        return list(dict.fromkeys([self.first.agent, *sorted(installed_plugins("agent").names)]))

    def revised(self, choice: Choice, **changes: Any) -> Choice:
        """Checks what a page asks for. A room or an agent of another task brings its partner along."""
        new = replace(choice, **changes)
        if new.scenario not in self.scenarios:
            raise unknown_name("scenario", new.scenario, self.scenarios)
        if new.agent not in self.agents:
            raise unknown_name("agent", new.agent, self.agents)
        if not (isinstance(new.seed, int) and 0 <= new.seed <= MAX_SEED):
            raise InputError(f"A seed is a whole number from 0 to {MAX_SEED}, not {new.seed}.")
        if new.scenario == choice.scenario:
            task = _task_of(new.agent)
            return new if task == _task_of(choice.agent) else replace(new, scenario=self._room_for(task, new))
        suited = self.first.agent if new.scenario == self.first.scenario else default_agent(new.scenario)
        if _task_of(suited) == _task_of(new.agent):
            return new
        return replace(new, agent=suited)

    def _room_for(self, task: str, choice: Choice) -> str:
        """The present one, if it has something for that task."""
        if task == _task_of(self.first.agent):
            return self.first.scenario
        room = load_scenario(choice.scenario)
        if len(self.scenarios) == 1 or (room.classes if task == "objects" else room.all_targets):
            return choice.scenario
        return find_task(task).defaults.get("scenario", DEFAULTS["scenario"])

    def open(self, choice: Choice, progress: Progress) -> Session:
        agent, options = load_agent(choice.agent), dict(self.options)
        if _task_of(choice.agent) != _task_of(self.first.agent):
            options |= dict.fromkeys(_FOR_ONE_TASK)
        record = self.record and first_unused(self.record, count(1))
        env = make_env(agent, scenario=choice.scenario, record=record, progress=progress, **options)
        try:
            return Session(env, agent, choice.seed, has_room=options.get("head") is None)
        except BaseException:
            env.close()
            raise


def _task_of(agent: str) -> str:
    """The one that its env has by default."""
    return (env_class(load_agent(agent).env_id) or HeadEnv).default_task
