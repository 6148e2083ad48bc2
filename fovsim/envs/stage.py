"""Where an env's head comes from: the simulator, or the caller."""

from pathlib import Path
from typing import Protocol

from fovsim.envs.referee import Referee
from fovsim.head import Head
from fovsim.inputs.errors import InputError
from fovsim.inputs.images import ImageSource
from fovsim.sim.scenario import Scenario
from fovsim.sim.scenario_file import ScenarioSource, load_scenario
from fovsim.sim.simulation import Simulation
from fovsim.sim.truth import GroundTruth


class Stage(Protocol):
    """Gives a head for each episode. A real room has no scenario and no ground truth."""

    @property
    def scenario(self) -> Scenario | None: ...

    @property
    def truth(self) -> GroundTruth | None: ...

    def reset(self, seed: int) -> Head: ...

    def close(self) -> None: ...


class _BorrowedHead:
    """Whoever opened the head closes it."""

    scenario = truth = None

    def __init__(self, head: Head) -> None:
        self._head = head

    def reset(self, seed: int) -> Head:
        return self._head

    def close(self) -> None:
        pass


def open_stage(
    scenario: ScenarioSource,
    head: Head | str | Path | None,
    target: ImageSource | None,
    renderer: str,
    truth: str | Path | None,
) -> Stage:
    if head is not None:
        if isinstance(head, str | Path):
            raise InputError(f"head must be an object with the Head protocol, not {head!r}.")
        return _BorrowedHead(head)
    if target is not None and not isinstance(target, str | Path):
        raise InputError("In simulation, give the target as the path of an image file.")
    changes = {"target": {"image": target, "sample": None}} if target else None
    return Simulation(load_scenario(scenario, changes), renderer)


def referee_for(stage: Stage) -> Referee | None:
    return Referee(stage.truth) if stage.truth else None


def sample_for(stage: Stage, target: ImageSource | None) -> ImageSource | None:
    """The picture that the verifier is given."""
    if target is None and stage.scenario and stage.scenario.target:
        return stage.scenario.target.sample or stage.scenario.target.image
    return target
