"""Where an env's head comes from: the simulator, an installed driver, or the caller."""

from pathlib import Path
from typing import Protocol

from fovsim.envs.tasks.referees import Referee, Survey, SurveyReferee, load_survey
from fovsim.head import Head
from fovsim.head.rig_file import find_head
from fovsim.inputs.errors import InputError
from fovsim.inputs.images import ImageSource
from fovsim.sim.scenario.loading import ScenarioSource, load_scenario, with_samples
from fovsim.sim.scenario.schema import Scenario
from fovsim.sim.simulation import Simulation
from fovsim.sim.truth import GroundTruth


class HeadSource(Protocol):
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


class _OwnedHead(_BorrowedHead):
    def reset(self, seed: int) -> Head:
        """Each episode starts from straight ahead, as in simulation."""
        self._head.move_to(0, 0)
        if self._head.rig.base:
            self._head.turn_to(0)
        return self._head

    def close(self) -> None:
        self._head.close()


class _Surveyed:
    """Any stage, scored by a survey."""

    truth = None

    def __init__(self, stage: HeadSource, survey: Survey) -> None:
        self.scenario, self.reset, self.close = stage.scenario, stage.reset, stage.close
        self.survey = survey


def open_stage(
    scenario: ScenarioSource,
    head: Head | str | Path | None,
    target: ImageSource | None,
    renderer: str,
    truth: str | Path | None,
) -> HeadSource:
    if head is None and truth is not None:
        raise InputError("A simulated room has its own ground truth. Give truth only together with a head.")
    if head is None and not isinstance(target, str | Path | None):
        raise InputError("In simulation, give the target as the path of an image file.")
    survey = None if truth is None else load_survey(truth)  # before anything moves
    if isinstance(target, str | Path) and not hasattr(head, "grab"):
        scenario = with_samples(scenario, {Path(target).stem: [Path(target)]})
    stage: HeadSource
    if head is None:
        stage = Simulation(load_scenario(scenario), renderer)
    elif isinstance(head, str | Path):
        opener, rig_file = find_head(head)
        opened = opener(rig_file=rig_file, scenario=load_scenario(scenario), renderer=renderer)
        stage = _OwnedHead(opened) if hasattr(opened, "grab") else opened
    elif hasattr(head, "grab"):
        stage = _BorrowedHead(head)
    else:
        raise InputError(
            f"head must be a rig file, a name or an object with the Head protocol, not {head!r}."
        )
    return stage if survey is None else _Surveyed(stage, survey)


def referee_for(stage: HeadSource) -> Referee | SurveyReferee | None:
    if isinstance(stage, _Surveyed):
        return SurveyReferee(stage.survey)
    return Referee(stage.truth) if stage.truth and stage.truth.knows_targets else None


def sample_for(stage: HeadSource, target: ImageSource | None) -> ImageSource | None:
    """The picture that the verifier is given."""
    if target is None and stage.scenario and stage.scenario.samples:
        return next(iter(stage.scenario.samples.values()))[0]
    return target
