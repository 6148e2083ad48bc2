"""The tasks of Find-v0 and Track-v0, in which each episode seeks another sign."""

import math
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

import cv2
import numpy as np

from fovsim.envs.observations import Observer, numbers, picture, progress_of
from fovsim.envs.settings import EnvSettings
from fovsim.envs.spots import spot_tables
from fovsim.envs.tasks.base import Task
from fovsim.envs.tasks.posters import PosterTask
from fovsim.envs.tasks.referees import Referee, SignReferee
from fovsim.gaze.codes import SPOTS, ProgressField, SpotColumn
from fovsim.gaze.posters.glance import GlanceExaminer, TrackingExaminer, TrackingSearch
from fovsim.gaze.presets import preset_for
from fovsim.gaze.search import Examiner, Search
from fovsim.head import Head
from fovsim.head.source import HeadSource
from fovsim.inputs.errors import InputError
from fovsim.sim.scenario.samples import Sources, gather_samples, read_samples
from fovsim.sim.scenario.schema import Scenario
from fovsim.sim.signage.choice import draw_signs
from fovsim.sim.signage.designs import SIGN_COUNT, Design
from fovsim.sim.truth import GroundTruth

RESOLUTION = 112, 84
LEAST_TRACKED = 0.5
"""The share of the steps that makes an episode of tracking a success."""


def _spots(env: Any) -> np.ndarray:
    left = cv2.resize(env.camera_image("left"), env.size_of("left"), interpolation=cv2.INTER_AREA)
    head, colour = env.search.head, np.array(cv2.mean(env.task.sample)[:3])
    return spot_tables(left[None], colour[None], head.rig, np.array([head.pose().tilt]))[0]


def _looks_left(env: Any) -> list[float]:
    return progress_of(env, 1 - env.search.fixations / env.settings.looks)


_OBSERVERS = {
    "target": picture("target", 3, lambda env, _: env.task.sample),  # type: ignore[attr-defined]
    "spots": numbers(_spots, SPOTS, len(SpotColumn)),
}


def is_sign_number(target: Any) -> bool:
    if not isinstance(target, int | np.integer) or isinstance(target, bool):
        return False
    if not 0 <= target < SIGN_COUNT:
        raise InputError(f"target: the generated signs are numbered 0 to {SIGN_COUNT - 1}, not {target}.")
    return True


def sources_of(target: Any) -> Sources:
    """The label and the pictures of one sign: a generated one by its number, or what `target=` takes."""
    if not is_sign_number(target):
        return _only_one(gather_samples(target))
    design = Design.numbered(target)
    return {design.label: [design.picture()]}


def hanging(target: Any, scenario: Scenario, at_reset: bool) -> Scenario:
    """The scenario whose rooms hang this target. One without signage was given it as it was loaded."""
    if target is None or not (scenario.signage or at_reset or is_sign_number(target)):
        return scenario
    if not scenario.signage:
        raise InputError(
            f"{scenario.name} hangs the same target in every room. To choose one at a reset, or by its "
            "number, use a scenario with 'signage', such as find_rooms."
        )
    changes: dict[str, Any] = {"number": target, "image": None}
    if not is_sign_number(target):
        ((label, (picture, *_)),) = sources_of(target).items()
        if not isinstance(picture, Path):
            raise InputError("In simulation, give the target as the path of an image file, or as a number.")
        changes = {"number": None, "image": picture, "label": label}
    return scenario.model_copy(update={"signage": scenario.signage.model_copy(update=changes)})


def _only_one(sources: Any) -> Sources:
    if len(sources) > 1:
        raise InputError(f"This task seeks one sign, not {', '.join(sources)}. Give one.")
    return sources


class _OneSignTask(PosterTask):
    """The sign is the reset's `target`, or else the env's, or else the one that the seed draws."""

    reset_options = ("target",)

    def __init__(self, settings: EnvSettings) -> None:
        self._usual_target = settings.target
        super().__init__(replace(settings, target=None) if is_sign_number(settings.target) else settings)

    def load_scenario(self) -> Scenario:
        own = Task.load_scenario(self)
        return own if own.signage else super().load_scenario()

    def prepare(self, source: HeadSource) -> None:
        self._source, self._rooms = source, source.scenario
        super().prepare(source)
        self._usual_sources = _only_one(dict(self._sources))

    def begin(self, seed: int) -> None:
        target, rooms = self.options.get("target", self._usual_target), self._rooms
        if rooms:
            self._source.restage(hanging(target, rooms, "target" in self.options))
        if target is None and rooms and rooms.signage:
            designs, index = draw_signs(signage := rooms.signage, seed)
            target = {signage.image_label: signage.image} if signage.image else designs[index].number
        sources = self._usual_sources if target is None else sources_of(target)
        if not sources:
            raise InputError("There is nothing to search for. Give target, to the env or in reset's options.")
        self._sources, self._originals = sources, read_samples(sources)
        self._samples.clear()  # in place, for whoever holds `samples`
        self._samples.update(self._originals)
        if self._snapshots:
            super().begin(seed)
        else:
            self._learn_samples()

    def _learn_samples(self) -> None:
        if self._samples:  # until a reset, there may be none
            super()._learn_samples()


class FindTask(_OneSignTask):
    """Find one sign in a few looks."""

    defaults: ClassVar = {"scenario": "find_rooms", "resolution": RESOLUTION, "max_steps": 40}
    takes = (*PosterTask.takes, "looks")  # type: ignore[assignment]
    observers: ClassVar[Mapping[str, Observer]] = {
        **_OBSERVERS,
        "progress": numbers(_looks_left, len(ProgressField)),
    }

    def examiner(self, head: Head) -> Examiner:
        return GlanceExaminer(head, self.verify, preset_for(self.settings.profile))

    def is_over(self, search: Search) -> bool:
        return bool(search.detections) or search.fixations >= self.settings.looks

    @classmethod
    def default_agent(cls, attention: Any, profile: str | None) -> str:
        return "spotter"


class TrackReferee(SignReferee):
    """Every true report counts, and not only the first."""

    def __init__(self, truth: GroundTruth, leeway: float, steps: int) -> None:
        super().__init__(truth, leeway)
        self._steps = steps

    @property
    def finds(self) -> int:
        return self.rulings.count("true")

    def rule_on(self, detection: Any) -> None:
        earlier, self.found = self.found, set()
        super().rule_on(detection)
        self.found |= earlier

    def is_success(self) -> bool:
        return self.finds >= LEAST_TRACKED * self._steps


class TrackTask(_OneSignTask):
    """Keep one moving sign in the telephoto."""

    defaults: ClassVar = {"scenario": "track_rooms", "resolution": RESOLUTION, "max_steps": 100}
    takes = ("target", "verifier")  # type: ignore[assignment]
    search_type = TrackingSearch
    reward: ClassVar = {"find": 0.01, "false_report": -0.01, "fixation": 0, "second": 0}
    observers: ClassVar[Mapping[str, Observer]] = _OBSERVERS

    def examiner(self, head: Head) -> Examiner:
        return TrackingExaminer(head, self.verify, preset_for(self.settings.profile))

    def referee(self, truth: GroundTruth | None) -> Referee | None:
        if truth is None or not truth.knows_targets:
            return None
        return TrackReferee(
            truth, math.hypot(*self.scenario.rig.camera("tele").fov) / 2, self.settings.max_steps
        )

    def summary(self, search: Search, referee: Referee | None) -> dict[str, Any]:
        reports = referee.finds if referee else len(search.detections)
        return super().summary(search, referee) | {"tracked": reports / self.settings.max_steps}

    @classmethod
    def default_agent(cls, attention: Any, profile: str | None) -> str:
        return "follower"
