"""The `robust` search for a sample: coarse to fine, with a closer look wherever there is a lead.

1. Features (`sift_features`). SIFT one octave at a time, keeping the strongest keypoints of each tile. The
   sample is described once, as it is and squeezed along each axis, which covers slant and stretched prints.
2. Coarse to fine. The first pass sees at most 100,000 pixels. Finer octaves are computed only inside the
   outline of a lead. Images over 640×480 go on to full size until the sample is identical, or one octave
   after it is first found.
3. Pose (`sift_pose`). Each pair of features proposes an affine map and the others vote. The winner grows into
   a homography by reweighted least squares. It counts only if the image resembles the sample there or the
   inliers are spread out, so a few shared letters are not a find.
4. Appearance (`appearance`). The homography and the blur are refined against the image. Each window, about
   1/16 of a sign's width, is then fitted for light, shift, blur and tone curve. It differs if what is left
   exceeds what the noise and the other windows' misfit explain.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from fovsim.vision.core.homography import corners, inside, project
from fovsim.vision.sift.appearance import Comparison, Template
from fovsim.vision.sift.features import Features, Level, Region, join, pyramid_features, whole_levels
from fovsim.vision.sift.matching import QUICK_DIMENSIONS, Matcher, Pairs, SearchedImage
from fovsim.vision.sift.pose import Pose, find_pose, supporters

FOUND_INLIERS = 10
LEAD_INLIERS = 3
LEAD_RESEMBLANCE = 0.5
MIN_COVERAGE = 0.1  # two shared letters give ten inliers, but all in one spot
MAX_COPIES = 4
FIRST_PASS_PIXELS = 100_000
VIDEO_FRAME_PIXELS = 640 * 480
CLOSER_LOOK_PIXELS = 600_000
MAX_OCTAVE_PIXELS = 16_000_000  # on a GPU, an octave needs about 30 bytes a pixel


class PoseHypothesis(NamedTuple):
    inliers: Pairs
    outline: np.ndarray
    comparison: Comparison

    @property
    def support(self) -> int:
        return len(self.inliers.ratios)

    @property
    def found(self) -> bool:
        return self.support >= FOUND_INLIERS


class SampleSearch:
    def __init__(self, coarse: Features, finest: list[Level], template: Template, thorough: bool) -> None:
        self.quick_matcher = Matcher(coarse, merge_twins=True, dimensions=QUICK_DIMENSIONS)
        self._coarse, self._finest, self._template, self._thorough = coarse, finest, template, thorough

    @cached_property
    def _matcher(self) -> Matcher:
        """Made on first use: the finest octaves take most of the time, and many searches need none."""
        features = join([self._coarse, pyramid_features(self._finest)])
        return Matcher(features, merge_twins=True, dimensions=QUICK_DIMENSIONS)

    def sightings(self, frame: SearchedImage, quick_pairs: Pairs) -> Iterator[PoseHypothesis]:
        """Leads and finds, worked out only as they are asked for. A look-alike may hang beside the sample.

        `quick_pairs` are those of `quick_matcher` in the frame's `first_pass`.
        """
        finds: list[np.ndarray] = []
        for pairs, unsearched in self._coarse_to_fine(frame, quick_pairs):
            last_pass = bool(finds) and not self._thorough  # one octave past the first find
            while len(finds) < MAX_COPIES:
                for outline in finds:
                    pairs = pairs.take(~inside(outline, pairs.image_points))
                sighting = self._sight(pairs, frame)
                if sighting is None:
                    break
                if not sighting.found:
                    sighting = self._look_closer(sighting, pairs, frame, unsearched)
                yield sighting
                if not sighting.found:
                    break
                finds.append(sighting.outline)
            if last_pass:
                return

    def _coarse_to_fine(self, frame: SearchedImage, quick_pairs: Pairs) -> Iterator[tuple[Pairs, int]]:
        """All pairs so far after each pass, and how many finer levels remain (−1 after the doubled image)."""
        levels, first = whole_levels(frame.shape), first_pass(frame.shape)
        unsearched = first[0].halvings
        yield quick_pairs, unsearched
        doubling = self._thorough or 4 * levels[0].size <= FIRST_PASS_PIXELS
        if levels[0].size <= VIDEO_FRAME_PIXELS and not doubling:
            return
        pairs = frame.pairs(self._matcher, first)
        for index in range(unsearched - 1, -2 if doubling else -1, -1):
            octave = levels[max(index, 0)]._replace(doubled=index < 0)
            if octave.size > MAX_OCTAVE_PIXELS:
                return
            pairs = pairs.plus(frame.pairs(self._matcher, (octave,)))
            yield pairs, index

    def _look_closer(
        self, lead: PoseHypothesis, pairs: Pairs, frame: SearchedImage, unsearched: int
    ) -> PoseHypothesis:
        """Seek finer features, only where the lead puts the sample."""
        for index in range(unsearched - 1, -2, -1):
            octave = (
                whole_levels(frame.shape)[max(index, 0)].around(lead.outline, 8)._replace(doubled=index < 0)
            )
            if octave.size > CLOSER_LOOK_PIXELS or lead.found:
                break
            pairs = pairs.plus(frame.pairs(self._matcher, (octave,)))
            closer = self._sight(pairs, frame)
            if closer and closer.support >= lead.support:
                lead = closer
        return lead

    def _sight(self, pairs: Pairs, frame: SearchedImage) -> PoseHypothesis | None:
        shape = self._template.sample_shape
        pose = find_pose(pairs, shape)
        if pose is None or len(pose.inliers.ratios) < LEAD_INLIERS:
            return None
        comparison = self._template.compare(frame, pose.homography)
        if comparison.resemblance >= LEAD_RESEMBLANCE:
            # Appearance vouches for the refined pose, which may fit more pairs.
            inliers = max(pose.inliers, supporters(comparison.homography, pairs), key=lambda p: len(p.ratios))
        elif (
            len(pose.inliers.ratios) >= FOUND_INLIERS and _coverage(pose, shape, frame.shape) >= MIN_COVERAGE
        ):
            inliers, comparison = pose.inliers, comparison._replace(homography=pose.homography)
        else:
            return None
        return PoseHypothesis(inliers, project(comparison.homography, corners(shape)), comparison)


def _coverage(pose: Pose, sample_shape: tuple[int, ...], image_shape: tuple[int, ...]) -> float:
    """The share of the sample's visible part that the inliers span."""
    outline, frame = project(pose.homography, corners(sample_shape)), corners(image_shape)
    visible = cv2.intersectConvexConvex(outline.astype(np.float32), frame.astype(np.float32))[0]
    return cv2.contourArea(cv2.convexHull(pose.inliers.image_points.astype(np.float32))) / max(visible, 1)


def first_pass(shape: tuple[int, ...]) -> tuple[Region, ...]:
    """The levels that are searched in every frame of this shape."""
    levels = whole_levels(shape)
    return levels[sum(level.size > FIRST_PASS_PIXELS for level in levels[:-1]) :]
