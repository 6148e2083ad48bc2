"""One place where an image may show a sample, and the `Match` that says so."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fovsim.vision.appearance.comparison import Comparison
from fovsim.vision.appearance.evidence import FOUND_INLIERS, Evidence, Objection
from fovsim.vision.appearance.template import WindowedSample
from fovsim.vision.core.homography import corners, jacobian, project
from fovsim.vision.match import Match
from fovsim.vision.sift.matching import Pairs

NEARLY_FOUND = 7
MOST_ROLL = math.radians(72)  # a sign may hang askew, but a quarter turn makes an arrow point elsewhere
_MARGINAL = (0.85, 1.2)  # objections that noise could tip


@dataclass(frozen=True, eq=False)
class Sighting:
    comparison: Comparison
    inliers: Pairs | None = None
    """None where the pose was known from elsewhere."""
    up: np.ndarray | None = None
    """The image's direction of up, if the sign must be upright."""

    @property
    def support(self) -> int:
        return 0 if self.inliers is None else len(self.inliers.ratios)

    @property
    def found(self) -> bool:
        return self.support >= FOUND_INLIERS

    @cached_property
    def plate(self) -> np.ndarray:
        """(4, 2): the corners of the sign itself in the image, without the sample's margin."""
        return project(self.comparison.homography, self.comparison.template.plate.outline)

    @cached_property
    def roll(self) -> float:
        if self.up is None:
            return 0.0
        middle = self.comparison.template.plate.middle
        return float(rolls(jacobian(self.comparison.homography, middle), self.up)[0])

    @cached_property
    def evidence(self) -> Evidence:
        evidence = replace(self.comparison.evidence, features=self.support)
        if self.roll < MOST_ROLL:
            return evidence
        way = "upside down" if self.roll > 0.75 * math.pi else "on its side"
        return evidence.objecting(
            Objection(math.inf, evidence.reason if evidence.contradicted else f"it is {way}")
        )

    @property
    def is_marginal(self) -> bool:
        return _MARGINAL[0] < self.evidence.objection.strength < _MARGINAL[1] and self.evidence.accord > 0.6

    @property
    def rank(self) -> tuple[bool, bool, float]:
        """Greater for the better of two."""
        return self.evidence.confirmed, self.found, self.evidence.fit

    def match(self, evidence: Evidence | None = None) -> Match:
        """The verdict is on `evidence`, where that holds further looks too."""
        evidence, errors = evidence or self.evidence, self.comparison.errors
        agreed, differing = errors <= 1, errors > 1
        identical = bool(self.found and agreed.any() and not differing.any() and not evidence.contradicted)
        if identical:
            score = 1 - np.nanmax(errors) / 4
        elif self.found:
            score = 0.5 + (evidence.confirmed + min(evidence.fit, 0.99)) / 8
        else:
            score = (0.9 if evidence.confirmed else self.support / FOUND_INLIERS) / 2
        nearly = NEARLY_FOUND <= self.support < FOUND_INLIERS and not (
            evidence.confirmed or evidence.contradicted
        )
        return replace(
            placed(self.comparison.template, self.comparison.homography, self.inliers),
            found=self.found,
            identical=identical,
            confirmed=evidence.confirmed,
            visible=evidence.visible,
            reason=evidence.reason,
            score=float(score),
            agreed=agreed,
            differing=differing,
            contradicted=evidence.contradicted,
            doubtful=self.is_marginal or nearly,
            difference=_difference(self.comparison.homography, evidence),
        )


def rolls(maps: np.ndarray, up: np.ndarray) -> np.ndarray:
    """From 0 to π: how far (n, 2, 2) maps from the sample to the image turn it from upright."""
    across, along = maps[:, 1, 0] - maps[:, 0, 1], maps[:, 0, 0] + maps[:, 1, 1]
    return np.abs(np.angle((along + 1j * across) / complex(-up[1], up[0])))


def absent(template: WindowedSample) -> Match:
    count = len(template.window_centres)
    return Match(agreed=np.zeros(count, bool), differing=np.zeros(count, bool))


def placed(template: WindowedSample, homography: np.ndarray, inliers: Pairs | None) -> Match:
    match = replace(
        absent(template),
        homography=homography / homography[2, 2],
        outline=project(homography, corners(template.sample_shape)),
        windows=project(homography, template.window_centres),
    )
    if inliers is None:
        return match
    return replace(match, sample_points=inliers.sample_points, image_points=inliers.image_points)


def _difference(homography: np.ndarray, evidence: Evidence) -> np.ndarray | None:
    point = evidence.objection.point if evidence.contradicted else None
    return None if point is None else project(homography, point[None])[0]
