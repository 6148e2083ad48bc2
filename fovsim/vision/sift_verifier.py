"""Is the sample in this image, and is it the very same picture?"""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from fovsim.inputs.errors import InputError
from fovsim.inputs.images import ImageSource, as_rgb
from fovsim.vision.appearance import Template
from fovsim.vision.homography import corners, project, resize
from fovsim.vision.match import Match
from fovsim.vision.options import check_options
from fovsim.vision.sift_features import Features, full_frame_features, pyramid, pyramid_features
from fovsim.vision.sift_matching import RATIO, Matcher, Pairs, sample_views
from fovsim.vision.sift_pose import find_pose, fit_pose, supporters

PAPER_MATCHES = 15
FOUND_INLIERS = 10
HINT_INLIERS = 4
HINT_RESEMBLANCE = 0.5
CLEAR_ERROR = 1.5
FIRST_PASS_PIXELS = 100_000
MAX_OCTAVE_PIXELS = 16_000_000


class SiftVerifier:
    """Looks for one flat sample picture in images. Only grey levels count."""

    def __init__(self, sample: ImageSource, profile: str = "robust", device: str = "cpu") -> None:
        check_options(profile, device)
        self.profile = profile
        grey = _as_grey(sample)
        self._shape = grey.shape
        features = full_frame_features(grey) if profile == "paper" else sample_views(grey)
        if len(features.points) < 30:
            name = f"{sample}: the" if isinstance(sample, str | Path) else "The"
            raise InputError(f"{name} sample has too little detail to be recognised.")
        self._matcher = Matcher(features, merge_twins=profile == "robust")
        self._template = Template(grey)

    def verify(self, image: ImageSource) -> Match:
        grey = _as_grey(image)
        if self.profile == "paper":
            return self._count_matches(grey)
        levels = pyramid(grey)
        pairs, match = None, self._absent()
        for features in self._coarse_to_fine(levels):
            fresh = self._matcher.pair(features)
            pairs = pairs.plus(fresh) if pairs else fresh
            match = self._judge(pairs, levels)
            if match.found:
                break
        return match

    def _coarse_to_fine(self, levels: list[tuple[np.ndarray, np.ndarray]]) -> Iterator[Features]:
        coarse = [level for level in levels if level[0].size <= FIRST_PASS_PIXELS] or levels[-1:]
        yield pyramid_features(coarse)
        for level in reversed(levels[: -len(coarse)]):
            if level[0].size <= MAX_OCTAVE_PIXELS:
                yield pyramid_features([level])

    def _judge(self, pairs: Pairs, levels: list[tuple[np.ndarray, np.ndarray]]) -> Match:
        pose = find_pose(pairs, self._shape)
        if pose is None or len(pose.inliers.ratios) < HINT_INLIERS:
            return self._absent()
        homography, errors, resemblance = self._template.compare(levels, pose.homography)
        inliers = pose.inliers
        found = len(inliers.ratios) >= FOUND_INLIERS
        if not found and resemblance < HINT_RESEMBLANCE:
            return self._absent()
        agreed, differing = errors <= 1, errors > 1
        identical = bool(found and agreed.any() and not differing.any())
        contradicted = bool((errors > CLEAR_ERROR).any())
        return Match(
            found=found,
            identical=identical,
            score=0.9 if identical else 0.6 if found else len(inliers.ratios) / 20,
            sample_points=inliers.sample_points,
            image_points=inliers.image_points,
            homography=homography / homography[2, 2],
            outline=project(homography, corners(self._shape)),
            windows=project(homography, self._template.windows),
            agreed=agreed,
            differing=differing,
            contradicted=contradicted,
            doubtful=not identical and not contradicted,
        )

    def _count_matches(self, grey: np.ndarray) -> Match:
        pairs = self._matcher.pair(full_frame_features(grey))
        matches = pairs.take(pairs.ratios < RATIO)
        count = len(matches.ratios)
        if count < PAPER_MATCHES:
            return self._absent()
        pose = find_pose(pairs, self._shape)
        homography = (
            pose.homography if pose else fit_pose(matches.take(matches.ratios.argsort()[:1]), self._shape)
        )
        n = len(self._template.windows)
        return Match(
            True,
            True,
            1.0,
            matches.sample_points,
            matches.image_points,
            homography,
            project(homography, corners(self._shape)),
            project(homography, self._template.windows),
            np.ones(n, bool),
            np.zeros(n, bool),
        )

    def _absent(self) -> Match:
        count = len(self._template.windows)
        return Match(agreed=np.zeros(count, bool), differing=np.zeros(count, bool))


def _as_grey(image: ImageSource) -> np.ndarray:
    if isinstance(image, np.ndarray) and image.ndim == 2 and image.dtype == np.uint8 and image.size:
        return np.ascontiguousarray(image)
    return cv2.cvtColor(as_rgb(image), cv2.COLOR_RGB2GRAY)
