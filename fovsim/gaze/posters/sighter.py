"""Looks for every sample in a head's frames: by its features, or at a pose that another frame gave."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from fovsim.gaze.events import Candidate
from fovsim.gaze.posters.sign import Sign
from fovsim.gaze.posters.verifiers import Verifier
from fovsim.gaze.view import View
from fovsim.head import Frame
from fovsim.vision.appearance.comparison import Comparison
from fovsim.vision.appearance.evidence import Evidence
from fovsim.vision.core.homography import inside
from fovsim.vision.sift.sample import RobustSample
from fovsim.vision.sift.sighting import Sighting

ALIKE = 0.45
"""The share of what is in view that must agree, for a thing to be worth a thought."""


class Seen(NamedTuple):
    sample: int
    sighting: Sighting
    frame: Frame

    @property
    def promise(self) -> tuple[bool, float]:
        return promise_of(self.sighting.evidence)

    @property
    def is_alike(self) -> bool:
        return self.sighting.evidence.accord > ALIKE

    @property
    def is_central(self) -> bool:
        return self.holds(self._axis)

    @property
    def anchor(self) -> np.ndarray:
        """A pixel that is surely on the sign. The middle of one that is seen in part is only a guess."""
        return self._axis if self.is_central else self.sighting.plate.mean(axis=0)

    def holds(self, pixel: np.ndarray) -> bool:
        return bool(inside(self.sighting.plate, pixel[None])[0])

    @property
    def _axis(self) -> np.ndarray:
        return np.array([self.frame.camera.cx, self.frame.camera.cy])


def promise_of(evidence: Evidence) -> tuple[bool, float]:
    """Whether it may yet be confirmed, and how well it fits so far."""
    return evidence.accord > ALIKE and not evidence.contradicted, evidence.confirmed + evidence.fit


class Sighter:
    def __init__(self, verify: Verifier) -> None:
        """Every judge is the built-in verifier, with the `robust` profile."""
        assert verify.judges[0].sift
        self._sift = verify.judges[0].sift
        pairs = [(judge, sample) for judge in verify.judges if judge.sift for sample in judge.sift.samples]
        self.judges = [judge for judge, _ in pairs]
        """Of each sample."""
        self._samples = [sample for _, sample in pairs if isinstance(sample, RobustSample)]
        self._searched: tuple[View, list[Seen]] | None = None

    def by_features(self, frame: Frame) -> list[Seen]:
        image, pairs = next(self._sift.first_looks(frame.image[None], self._up(frame)))
        sightings = (sample.sight(image, None if n else pairs) for n, sample in enumerate(self._samples))
        return [Seen(index, sighting, frame) for index, sighting in enumerate(sightings) if sighting]

    def by_pose(self, sign: Sign, frame: Frame) -> list[Seen]:
        """A plain symbol, or part of a large one, has few features, but another frame gives its pose."""
        samples: Iterable[int] = sign.close or range(len(self._samples))
        seen = []
        for index in samples if np.isfinite(sign.outline_in(frame)).all() else ():
            template = self._samples[index].template
            comparison = Comparison(template, frame.image, sign.pose_in(frame, template))
            seen.append(Seen(index, Sighting(comparison, up=self._up(frame)), frame))
        return seen

    def outline_under(self, candidate: Candidate) -> np.ndarray | None:
        """In its wide view, for an attention that gives none. Each view is searched once."""
        if self._searched is None or self._searched[0] is not candidate.view:
            self._searched = candidate.view, self.by_features(candidate.view.left)
        pixel = np.array(candidate.proposal.pixel)
        found = (seen for seen in self._searched[1] if seen.sighting.found and seen.holds(pixel))
        return next((seen.sighting.plate for seen in found), None)

    def _up(self, frame: Frame) -> np.ndarray | None:
        """The world's, in the frame. A camera may be mounted at any roll."""
        return frame.camera.placement(frame.pose)[0][2, :2] if self._sift.upright else None
