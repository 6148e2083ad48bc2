"""The `robust` search for a sample: coarse to fine, with a closer look wherever there is a lead."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from fovsim.vision.appearance import Comparison, Template
from fovsim.vision.homography import corners, inside, project
from fovsim.vision.pyramid import Level
from fovsim.vision.sift_features import Features, join, pyramid_features
from fovsim.vision.sift_matching import QUICK_DIMENSIONS, Matcher, Pairs
from fovsim.vision.sift_pose import Pose, find_pose, supporters

FOUND_INLIERS = 10
LEAD_INLIERS = 3
LEAD_RESEMBLANCE = 0.5
MIN_COVERAGE = 0.1  # two shared letters give ten inliers, but all in one spot
MAX_COPIES = 4
FIRST_PASS_PIXELS = 100_000
VIDEO_FRAME_PIXELS = 640 * 480
CLOSER_LOOK_PIXELS = 600_000
MAX_OCTAVE_PIXELS = 16_000_000  # an octave needs about 30 bytes a pixel


class Sighting(NamedTuple):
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
    def __init__(self, coarse: Features, fine: Features, template: Template, thorough: bool) -> None:
        self._quick_matcher = Matcher(coarse, merge_twins=True, dimensions=QUICK_DIMENSIONS)
        self._matcher = Matcher(join([coarse, fine]), merge_twins=True, dimensions=QUICK_DIMENSIONS)
        self._template, self._thorough = template, thorough

    def sightings(self, grey: np.ndarray) -> Iterator[Sighting]:
        """Leads and finds, worked out only as they are asked for. A look-alike may hang beside the sample."""
        levels = Level(grey).pyramid()
        finds: list[np.ndarray] = []
        for pairs, unsearched in self._coarse_to_fine(levels):
            last_pass = bool(finds) and not self._thorough  # one octave past the first find
            while len(finds) < MAX_COPIES:
                for outline in finds:
                    pairs = pairs.take(~inside(outline, pairs.image_points))
                sighting = self._sight(pairs, levels)
                if sighting is None:
                    break
                if not sighting.found:
                    sighting = self._look_closer(sighting, pairs, levels, unsearched)
                yield sighting
                if not sighting.found:
                    break
                finds.append(sighting.outline)
            if last_pass:
                return

    def _coarse_to_fine(self, levels: list[Level]) -> Iterator[tuple[Pairs, int]]:
        """All pairs so far after each pass, and how many finer levels remain (−1 after the doubled image)."""
        unsearched = sum(level.pixels.size > FIRST_PASS_PIXELS for level in levels[:-1])
        features = pyramid_features(levels[unsearched:])
        yield self._quick_matcher.pair(features), unsearched
        pixels = levels[0].pixels.size
        doubling = self._thorough or 4 * pixels <= FIRST_PASS_PIXELS
        if pixels <= VIDEO_FRAME_PIXELS and not doubling:
            return
        pairs = self._matcher.pair(features)
        for index in range(unsearched - 1, -2 if doubling else -1, -1):
            level = _octave(levels[max(index, 0)], index < 0, MAX_OCTAVE_PIXELS)
            if level is None:
                return
            pairs = pairs.plus(self._matcher.pair(pyramid_features([level])))
            yield pairs, index

    def _look_closer(self, lead: Sighting, pairs: Pairs, levels: list[Level], unsearched: int) -> Sighting:
        """Seek finer features, only where the lead puts the sample."""
        for index in range(unsearched - 1, -2, -1):
            level = _octave(levels[max(index, 0)].around(lead.outline, 8), index < 0, CLOSER_LOOK_PIXELS)
            if level is None or lead.found:
                break
            pairs = pairs.plus(self._matcher.pair(pyramid_features([level])))
            closer = self._sight(pairs, levels)
            if closer and closer.support >= lead.support:
                lead = closer
        return lead

    def _sight(self, pairs: Pairs, levels: list[Level]) -> Sighting | None:
        shape = self._template.sample_shape
        pose = find_pose(pairs, shape)
        if pose is None or len(pose.inliers.ratios) < LEAD_INLIERS:
            return None
        comparison = self._template.compare(levels, pose.homography)
        if comparison.resemblance >= LEAD_RESEMBLANCE:
            # Appearance vouches for the refined pose, which may fit more pairs.
            inliers = max(pose.inliers, supporters(comparison.homography, pairs), key=lambda p: len(p.ratios))
        elif len(pose.inliers.ratios) >= FOUND_INLIERS and _coverage(pose, shape, levels[0]) >= MIN_COVERAGE:
            inliers, comparison = pose.inliers, comparison._replace(homography=pose.homography)
        else:
            return None
        return Sighting(inliers, project(comparison.homography, corners(shape)), comparison)


def _coverage(pose: Pose, sample_shape: tuple[int, ...], image: Level) -> float:
    """The share of the sample's visible part that the inliers span."""
    outline, frame = project(pose.homography, corners(sample_shape)), corners(image.pixels.shape)
    visible = cv2.intersectConvexConvex(outline.astype(np.float32), frame.astype(np.float32))[0]
    return cv2.contourArea(cv2.convexHull(pose.inliers.image_points.astype(np.float32))) / max(visible, 1)


def _octave(level: Level, doubled: bool, max_pixels: int) -> Level | None:
    if level.pixels.size * (4 if doubled else 1) > max_pixels:
        return None
    return level.scaled(2, 2) if doubled else level
