"""Says what a sighting really shows, and scores answers. Nothing it knows reaches an observation."""

from collections.abc import Sequence

import numpy as np

from fovsim.gaze.naming import NamedDetection
from fovsim.gaze.sighting import Sighting
from fovsim.sim.truth import GroundTruth
from fovsim.vision.belief import BACKGROUND

STRANGER = "stranger"
_LEAST_SHARE = 1 / 3


class NamingReferee:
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
        self.targets = [body for body in truth.bodies() if self.labels.get(body.id, STRANGER) != STRANGER]
        self.found: set[int] = set()
        self.false_positives = 0
        self.subjects: list[int | None] = []
        """The body that each answer was about."""

    def ids(self, sighting: Sighting) -> np.ndarray:
        """The body id at each pixel of its picture."""
        source, seen = sighting.source, sighting.frame.camera
        actual = self._truth.as_it_was(source)
        if sighting.camera == "tele":
            return self._truth.ids(actual.camera.resized(*seen.size), actual.pose)
        ids, whole = self._truth.ids(actual.camera, actual.pose), source.camera
        columns = np.rint((np.arange(seen.width) - seen.cx) * whole.fx / seen.fx + whole.cx).astype(int)
        rows = np.rint((np.arange(seen.height) - seen.cy) * whole.fy / seen.fy + whole.cy).astype(int)
        return ids.take(rows, 0, mode="clip").take(columns, 1, mode="clip")

    def subject(self, sighting: Sighting, ids: np.ndarray) -> int | None:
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

    def hear(self, sighting: Sighting) -> None:
        self.subjects.append(self.subject(sighting, self.ids(sighting)))

    def judge(self, detection: NamedDetection) -> None:
        body = self.subject(detection.sighting, self.ids(detection.sighting))
        if body is not None and self.labels[body] == detection.label != STRANGER:
            self.found.add(body)
        else:
            self.false_positives += 1
