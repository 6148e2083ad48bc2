"""The `robust` search for a sample: coarse to fine, with a closer look wherever there is a lead.

1. Features (`features`). SIFT one octave at a time, keeping the strongest keypoints of each tile. The
   sample is described once, as it is and squeezed along each axis, which covers slant and stretched prints.
2. Coarse to fine. The first pass sees at most 100,000 pixels, and on the CPU a glance at a quarter of that
   comes before it. Finer octaves are computed only inside the outline of a lead. Images over 640×480 go on to
   full size until the sample is confirmed, or one octave after it is first found. So do smaller ones for a
   packet or a banner, whose print the first pass loses.
3. Pose (`pose`). Each pair of features proposes an affine map and the others vote. The winner grows into
   a homography by reweighted least squares. It counts only if the image resembles the sample there or the
   inliers are spread out, so a few shared letters are not a find.
4. Appearance (`fovsim.vision.appearance`). The image is laid over the sample, and the evidence is weighed.
"""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from fovsim.vision.appearance.comparison import Comparison
from fovsim.vision.appearance.evidence import FOUND_INLIERS
from fovsim.vision.appearance.template import Template
from fovsim.vision.core.homography import corners, inside, project
from fovsim.vision.sift.features import Features, Level, Region, join, pyramid_features, whole_levels
from fovsim.vision.sift.matching import QUICK_DIMENSIONS, Matcher, Pairs, SearchedImage
from fovsim.vision.sift.pose import Pose, find_pose, supporters
from fovsim.vision.sift.sighting import MOST_ROLL, Sighting, rolls

LEAD_INLIERS, GLANCE_INLIERS = 3, 15
FILLING = 0.25  # of a frame: a look-alike this large ends the search
LEAD_RESEMBLANCE = 0.5
MIN_COVERAGE = 0.1  # two shared letters give ten inliers, but all in one spot
MAX_COPIES = 4
FIRST_PASS_PIXELS = 100_000
VIDEO_FRAME_PIXELS = 640 * 480
CLOSER_LOOK_PIXELS = 600_000
MAX_OCTAVE_PIXELS = 16_000_000  # on a GPU, an octave needs about 30 bytes a pixel
BANNER = 4.0  # times as wide as high


class Searched(NamedTuple):
    frame: SearchedImage
    rgb: Callable[[], np.ndarray]
    """On the host, where only a lead needs it."""
    up: np.ndarray | None = None
    """The image's direction of up, if signs must be upright."""


class SampleSearch:
    def __init__(self, coarse: Features, finest: list[Level], template: Template, thorough: bool) -> None:
        self.quick_matcher = Matcher(coarse, merge_twins=True, dimensions=QUICK_DIMENSIONS)
        self._coarse, self._finest, self._template, self._thorough = coarse, finest, template, thorough

    @cached_property
    def _matcher(self) -> Matcher:
        """Made on first use: the finest octaves take most of the time, and many searches need none."""
        features = join([self._coarse, pyramid_features(self._finest)])
        return Matcher(features, merge_twins=True, dimensions=QUICK_DIMENSIONS)

    def sightings(self, image: Searched, quick_pairs: Pairs | None) -> Iterator[Sighting]:
        """Leads and finds, worked out only as they are asked for. A look-alike may hang beside the sample.

        `quick_pairs` are those of `quick_matcher` in the frame's `first_pass`, if they are known already.
        """
        judged: list[np.ndarray] = []
        if quick_pairs is None:
            first = first_pass(image.frame.shape)
            glance = first[1:] or first
            quick_pairs = image.frame.pairs(self.quick_matcher, glance)
            if (
                sighting := self._sight(quick_pairs, image, GLANCE_INLIERS)
            ) and sighting.evidence.accord > 0.75:
                yield sighting
                if sighting.roll < MOST_ROLL:
                    if _area_in(sighting.plate, image.frame.shape) > FILLING * np.prod(image.frame.shape):
                        return
                    judged.append(sighting.plate)
            if glance is not first:
                quick_pairs = image.frame.pairs(self.quick_matcher, first[:1]).plus(quick_pairs)
        for count, (pairs, unsearched) in enumerate(self._coarse_to_fine(image, quick_pairs)):
            last_pass = bool(count and judged) and not self._thorough  # one octave past the first find
            for _ in range(MAX_COPIES + 1):
                for outline in judged:
                    pairs = pairs.take(~inside(outline, pairs.image_points))
                sighting = self._sight(pairs, image)
                if sighting is None:
                    break
                if not sighting.found:
                    sighting = self._look_closer(sighting, pairs, image, unsearched)
                yield sighting
                if (
                    image.up is not None and sighting.roll >= MOST_ROLL
                ):  # some signs look the same upside down
                    pairs = pairs.take(rolls(pairs.maps, image.up) < MOST_ROLL)
                elif sighting.found and (unsearched <= 0 or sighting.evidence.accord > 0.5):
                    judged.append(sighting.plate)
                elif sighting.found:  # finer features may give this place a better pose
                    pairs = pairs.take(~inside(sighting.plate, pairs.image_points))
                else:
                    break
            if last_pass:
                return

    def _coarse_to_fine(self, image: Searched, quick_pairs: Pairs) -> Iterator[tuple[Pairs, int]]:
        """All pairs so far after each pass, and how many finer levels remain (−1 after the doubled image)."""
        frame = image.frame
        levels, first = whole_levels(frame.shape), first_pass(frame.shape)
        unsearched = first[0].halvings
        yield quick_pairs, unsearched
        doubling = self._thorough or 4 * levels[0].size <= FIRST_PASS_PIXELS
        if levels[0].size <= VIDEO_FRAME_PIXELS and not (doubling or self._has_fine_print()):
            return
        pairs = frame.pairs(self._matcher, first)
        for index in range(unsearched - 1, -2 if doubling else -1, -1):
            octave = levels[max(index, 0)]._replace(doubled=index < 0)
            if octave.size > MAX_OCTAVE_PIXELS:
                return
            pairs = pairs.plus(frame.pairs(self._matcher, (octave,)))
            yield pairs, index

    def _has_fine_print(self) -> bool:
        size = self._template.plate.size
        return self._template.pictorial > 0.5 or size.max() > BANNER * size.min()

    def _look_closer(self, lead: Sighting, pairs: Pairs, image: Searched, unsearched: int) -> Sighting:
        """Seek finer features, only where the lead puts the sample."""
        for index in range(unsearched - 1, -2, -1):
            level = whole_levels(image.frame.shape)[max(index, 0)]
            octave = level.around(lead.plate, 8)._replace(doubled=index < 0)
            if octave.size > CLOSER_LOOK_PIXELS or lead.found:
                break
            pairs = pairs.plus(image.frame.pairs(self._matcher, (octave,)))
            closer = self._sight(pairs, image)
            if closer and closer.support >= lead.support:
                lead = closer
        return lead

    def _sight(self, pairs: Pairs, image: Searched, least: int = LEAD_INLIERS) -> Sighting | None:
        shape = self._template.sample_shape
        pose = find_pose(pairs, shape)
        if pose is None or len(pose.inliers.ratios) < least:
            return None
        comparison = Comparison(self._template, image.rgb(), pose.homography)
        if comparison.resemblance >= LEAD_RESEMBLANCE:
            # Appearance vouches for the refined pose, which may fit more pairs.
            inliers = max(pose.inliers, supporters(comparison.homography, pairs), key=lambda p: len(p.ratios))
        elif _is_spread(pose, self._template, image.frame.shape):
            inliers, comparison.homography = pose.inliers, pose.homography
        else:
            return None
        return Sighting(comparison, inliers, image.up)


def _is_spread(pose: Pose, template: Template, image_shape: tuple[int, ...]) -> bool:
    """Whether there are enough inliers, and they span enough of the sign's visible part."""
    if len(pose.inliers.ratios) < FOUND_INLIERS:
        return False
    visible = _area_in(project(pose.homography, template.plate.outline), image_shape)
    spanned = cv2.contourArea(cv2.convexHull(pose.inliers.image_points.astype(np.float32)))
    return spanned / max(visible, 1) >= MIN_COVERAGE


def _area_in(outline: np.ndarray, image_shape: tuple[int, ...]) -> float:
    return cv2.intersectConvexConvex(outline.astype(np.float32), corners(image_shape).astype(np.float32))[0]


def first_pass(shape: tuple[int, ...]) -> tuple[Region, ...]:
    """The levels that are searched in every frame of this shape."""
    levels = whole_levels(shape)
    return levels[sum(level.size > FIRST_PASS_PIXELS for level in levels[:-1]) :]
