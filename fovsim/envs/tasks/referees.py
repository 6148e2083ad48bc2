"""Referees score what a search reports against the truth. Nothing they know reaches an observation."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import Field, model_validator

from fovsim.gaze.events import Detection
from fovsim.gaze.objects.events import NamedDetection
from fovsim.gaze.objects.outline import ObjectCrop
from fovsim.head.camera import Vector
from fovsim.inputs.settings import Settings, validate
from fovsim.inputs.yaml_files import read_yaml
from fovsim.sim.scenario.fields import Label
from fovsim.sim.truth import GroundTruth
from fovsim.sim.world.bullet import Body
from fovsim.vision.belief import BACKGROUND


class Referee(ABC):
    """Keeps one episode's score. With ground truth, `targets` are bodies and `found` holds their ids."""

    out_of_sight: Mapping[Body, str] = {}
    subjects: list[int | None] | None = None
    """Where the agent gives answers, the body that each was about."""

    def __init__(self, targets: Sequence[Any], out_of_sight: Mapping[Body, str] | None = None) -> None:
        """Bodies that are `out_of_sight`, each with its reason, are left out of `targets`."""
        self.out_of_sight = out_of_sight or {}
        self.targets = [each for each in targets if each not in out_of_sight] if out_of_sight else targets
        self.found: set[int] = set()
        self.false_positives = 0

    @cached_property
    def rulings(self) -> list[str]:
        """For each report: "true", "false", or "neither", as for a second one of the same target."""
        return []  # made here, since a user's referee need not call `__init__`

    @property
    def finds(self) -> int:
        """How many times the reward `find` has been earned."""
        return len(self.found)

    def rule_on(self, detection: Any) -> None:
        found, false = len(self.found), self.false_positives
        self.judge(detection)
        is_true, is_false = len(self.found) > found, self.false_positives > false
        self.rulings.append("true" if is_true else "false" if is_false else "neither")

    def missed(self, truth: GroundTruth | None) -> list[tuple[str | None, np.ndarray]]:
        """The label and the centre of each target that has not been found."""
        left = [each for each in self.targets if isinstance(each, Body) and each.id not in self.found]
        return [(body.item.label, truth.centre(body)) for body in left] if truth else []

    @abstractmethod
    def judge(self, detection: Any) -> None:
        """Hears each report once, and adds to `found`, to `false_positives` or to neither."""

    def is_success(self) -> bool:
        """Whether the episode would be a success if it ended now."""
        return len(self.found) >= len(self.targets) and not self.false_positives


class ShareReferee(Referee):
    """A report is true if its frame holds at least half of a target, or is at least half filled by one.

    Each target is found once; a second true report of it counts neither way.
    """

    def __init__(self, truth: GroundTruth, targets: Sequence[Body]) -> None:
        super().__init__(targets)
        self._truth = truth

    def judge(self, detection: Detection) -> None:
        shares = self._truth.poster_shares(detection.frame, list(self.targets))
        shown = [
            (max(share), body.id)
            for body, share in zip(self.targets, shares, strict=True)
            if max(share) >= 0.5
        ]
        self.false_positives += not shown
        if new := [entry for entry in shown if entry[1] not in self.found]:
            self.found.add(max(new)[1])


class SignReferee(Referee):
    """A report is true if its line of sight meets a target of its label.

    A verifier that cannot say where a sign is reports the telephoto's axis. So in a generated room a line
    that meets no poster stands for the nearest sign, if that is within `leeway` radians and the frame shows
    half of it. In a picture, which may show anything beside a target, it does not.

    Each target is found once. A second true report of it counts neither way, nor does one of a target that is
    out of sight.
    """

    def __init__(self, truth: GroundTruth, leeway: float) -> None:
        super().__init__(truth.targets(), truth.out_of_sight(truth.targets()))
        self._truth, self._leeway = truth, 0.0 if truth.picture else leeway

    def judge(self, detection: Detection) -> None:
        meant = self._posters_meant(detection)
        right = [body for body in meant if detection.label in (None, body.item.label)]
        if true := [body for body in right if body in self.targets]:
            self.found.add(true[0].id)
        elif not any(body in self.out_of_sight for body in right):
            self.false_positives += 1

    def _posters_meant(self, detection: Detection) -> list[Body]:
        """Several only where posters overlap."""
        posters = self._truth.posters_by_angle(detection.frame, detection.position)
        if met := [body for angle, body in posters if angle <= 0 and self._shows(detection, body)]:
            return met
        near = [body for angle, body in posters if angle <= self._leeway and body.item.kind != "distractor"][
            :1
        ]
        return near if near and max(self._truth.poster_shares(detection.frame, near)[0]) >= 0.5 else []

    def _shows(self, detection: Detection, body: Body) -> bool:
        """A line of sight also meets what lies behind a wall."""
        return body not in self.out_of_sight or self._truth.poster_shares(detection.frame, [body])[0][0] > 0


class SurveyedTarget(Settings):
    position: Vector
    """Its centre: metres forward, left and up from the floor under the pivot, at zero pan and yaw."""
    label: Label | None = None
    """Without one, a report of any label may be of it."""

    @model_validator(mode="before")
    @classmethod
    def _from_a_bare_position(cls, values: Any) -> Any:
        return values if isinstance(values, Mapping) else {"position": values}


class Survey(Settings):
    version: Literal[1] = 1
    targets: tuple[SurveyedTarget, ...] = Field(max_length=10_000)
    tolerance: float = Field(default=0.2, gt=0, le=10)
    """Metres, across the line of sight."""


def load_survey(path: str | Path) -> Survey:
    return validate(Survey, read_yaml(Path(path)), path)


class SurveyReferee(Referee):
    """A report is true if the surveyed target nearest its line of sight is near it, and of its label.

    Range is not scored, as in simulation. A second report of one target counts neither way. Only the targets
    with one of the `labels` that are sought, or with none, are there to be found.
    """

    def __init__(self, survey: Survey, labels: Collection[str]) -> None:
        super().__init__([each for each in survey.targets if each.label is None or each.label in labels])
        self._survey = survey

    def missed(self, truth: GroundTruth | None) -> list[tuple[str | None, np.ndarray]]:
        left = (each for index, each in enumerate(self._survey.targets) if index not in self.found)
        return [(each.label, np.array(each.position)) for each in left if each in self.targets]

    def judge(self, detection: Detection) -> None:
        surveyed = self._survey.targets
        origin = detection.frame.camera.placement(detection.frame.pose)[1]
        sight = (detection.position - origin) / np.linalg.norm(detection.position - origin)
        offsets = np.reshape([target.position for target in surveyed], (-1, 3)) - origin
        misses = np.where(offsets @ sight > 0, np.linalg.norm(np.cross(offsets, sight), axis=1), np.inf)
        is_near = misses.min(initial=np.inf) <= self._survey.tolerance
        if is_near and surveyed[misses.argmin()].label in (None, detection.label):
            self.found.add(int(misses.argmin()))
        else:
            self.false_positives += 1


STRANGER = "stranger"
_LEAST_SHARE = 1 / 3


class NamingReferee(Referee):
    """A sighting is of the object on the line of sight; failing that, of one that fills a third of the mask.

    An object is found once it has been reported under its own name. Any other report is a false positive.
    """

    def __init__(self, truth: GroundTruth, classes: Sequence[str]) -> None:
        self._truth = truth
        self.labels = {
            body.id: body.item.label if body.item.label in classes else STRANGER
            for body in truth.bodies("object", "stranger", "user")
        }
        """By body id. Clutter, furniture and posters are background."""
        known = [body for body in truth.bodies() if self.labels.get(body.id, STRANGER) != STRANGER]
        stated = [body for body in known if body.item.kind == "user"]  # exhibits are put in sight
        super().__init__(known, truth.out_of_sight(stated))
        self.subjects: list[int | None] = []

    def ids(self, sighting: ObjectCrop) -> np.ndarray:
        """The body id at each pixel of its picture."""
        source, seen = sighting.source, sighting.frame.camera
        actual = self._truth.as_it_was(source)
        if sighting.camera == "tele":
            return self._truth.ids(actual.camera.resized(*seen.size), actual.pose)
        ids, whole = self._truth.ids(actual.camera, actual.pose), source.camera
        columns = np.rint((np.arange(seen.width) - seen.cx) * whole.fx / seen.fx + whole.cx).astype(int)
        rows = np.rint((np.arange(seen.height) - seen.cy) * whole.fy / seen.fy + whole.cy).astype(int)
        return ids.take(rows, 0, mode="clip").take(columns, 1, mode="clip")

    def subject(self, sighting: ObjectCrop, ids: np.ndarray) -> int | None:
        """The id of the object that it shows, or None for background."""
        if (central := int(ids[len(ids) // 2, ids.shape[1] // 2])) in self.labels:
            return central
        bodies, counts = np.unique(ids[sighting.mask], return_counts=True)
        shown = [
            (count, int(body)) for body, count in zip(bodies, counts, strict=True) if body in self.labels
        ]
        return max(shown)[1] if shown and max(shown)[0] >= _LEAST_SHARE * counts.sum() else None

    def label_of(self, body: int | None) -> str:
        return BACKGROUND if body is None else self.labels[body]

    def hear(self, sighting: ObjectCrop) -> None:
        self.subjects.append(self.subject(sighting, self.ids(sighting)))

    def judge(self, detection: NamedDetection) -> None:
        body = self.subject(detection.sighting, self.ids(detection.sighting))
        if body is not None and self.labels[body] == detection.label != STRANGER:
            self.found.update(each.id for each in self.targets if each.id == body)
        else:
            self.false_positives += 1
