"""Is the sample in this image, and is it the very same picture?"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from fovsim.inputs.errors import InputError
from fovsim.inputs.images import ImageSource, as_rgb
from fovsim.vision.appearance import Template
from fovsim.vision.homography import corners, project
from fovsim.vision.match import Match
from fovsim.vision.options import check_options
from fovsim.vision.pyramid import Level
from fovsim.vision.sift_features import full_frame_features, join, pyramid_features
from fovsim.vision.sift_matching import Matcher, Pairs, sample_views
from fovsim.vision.sift_pose import find_pose, fit_pose, supporters

PAPER_RATIO, PAPER_MATCHES = 0.8, 15
FOUND_INLIERS = 10
LEAD_INLIERS = 3  # worth aligning the sample
HINT_INLIERS = 4
HINT_RESEMBLANCE = 0.5
CLEAR_ERROR = 1.5
MAX_COPIES = 4
FIRST_PASS_PIXELS = 100_000
VIDEO_FRAME_PIXELS = 640 * 480
MAX_OCTAVE_PIXELS = 16_000_000


class SiftVerifier:
    """Looks for one flat sample picture in images. Only grey levels count.

    `robust` searches from coarse to fine, stops once ten features agree on a pose, and then
    compares appearance. To keep up with video it searches a frame of up to 640×480 at half size,
    and looks closer only where something resembles the sample. With `thorough`, it goes on to the
    whole image at full and at double size, which finds a sample that is only tens of pixels wide.

    `paper` runs SIFT on the whole frame and accepts 15 matches that pass the ratio test.
    """

    def __init__(
        self, sample: ImageSource, profile: str = "robust", device: str = "cpu", *, thorough: bool = False
    ) -> None:
        check_options(profile, device)
        self.profile, self.thorough = profile, thorough
        grey = _as_grey(sample)
        self._shape = grey.shape
        if profile == "paper":
            coarse = features = full_frame_features(grey)
            enough = len(features.points) >= PAPER_MATCHES
        else:
            coarse, fine = sample_views(grey)
            features = join([coarse, fine])
            enough = len(coarse.points) > 0 and count_places(features) >= FOUND_INLIERS
        if not enough:
            name = f"{sample}: the" if isinstance(sample, str | Path) else "The"
            raise InputError(
                f"{name} sample has too little detail to be recognised. "
                "Use a larger, sharper picture that has lettering or texture."
            )
        self._quick_matcher = Matcher(coarse, merge_twins=True)
        self._matcher = Matcher(features, merge_twins=profile == "robust")
        self._template = Template(grey)
        none = np.zeros(len(self._template.windows), bool)
        none.flags.writeable = False
        self._absent = Match(agreed=none, differing=none)

    def verify(self, image: ImageSource) -> Match:
        """The best view of the sample in the image. Earlier calls have no effect on the result."""
        grey = _as_grey(image)
        if self.profile == "paper":
            return self._count_matches(grey)
        levels = Level(grey).pyramid()
        best = self._absent
        for pairs, unsearched in self._coarse_to_fine(levels):
            for _ in range(MAX_COPIES):  # a look-alike may hang beside the real thing
                match = self._judge(pairs, levels)
                if match.outline is not None and not match.found:
                    match = self._look_closer(match, pairs, levels, unsearched)
                if match.inliers >= HINT_INLIERS and match.score > best.score:
                    best = match
                if match.outline is None or match.identical or not match.found:
                    break
                pairs = pairs.take(~_inside(match.outline, pairs.image_points))
            if best.found:
                break
        return best

    def _coarse_to_fine(self, levels: list[Level]) -> Iterator[tuple[Pairs, int]]:
        """All pairs so far, after each further octave, and the number of finer levels left."""
        left = sum(level.pixels.size > FIRST_PASS_PIXELS for level in levels[:-1])
        features = pyramid_features(levels[left:])
        yield self._quick_matcher.pair(features), left
        if not self.thorough and FIRST_PASS_PIXELS < levels[0].pixels.size <= VIDEO_FRAME_PIXELS:
            return
        pairs = self._matcher.pair(features)
        enlarge = self.thorough or levels[0].pixels.size <= FIRST_PASS_PIXELS
        for level in _finer(levels[:left], levels[0] if enlarge else None):
            pairs, left = pairs.plus(self._matcher.pair(pyramid_features([level]))), left - 1
            yield pairs, left

    def _look_closer(self, lead: Match, pairs: Pairs, levels: list[Level], unsearched: int) -> Match:
        """Seek more features, at finer scales, only where the lead puts the sample."""
        assert lead.outline is not None and lead.homography is not None
        crops = [level.around(lead.outline, 8) for level in levels[: max(unsearched, 1)]]
        best = lead
        for level in _finer(crops[: max(unsearched, 0)], crops[0] if unsearched >= 0 else None):
            if level.pixels.size > 2 * VIDEO_FRAME_PIXELS:
                break
            pairs = pairs.plus(self._matcher.pair(pyramid_features([level])))
            best = max(best, self._judge(pairs, levels), key=lambda match: match.score)
            if best.found:
                break
        return best

    def _judge(self, pairs: Pairs, levels: list[Level]) -> Match:
        pose = find_pose(pairs, self._shape)
        if pose is None or len(pose.inliers.ratios) < LEAD_INLIERS:
            return self._absent
        homography, errors, resemblance = self._template.compare(levels, pose.homography)
        inliers = pose.inliers
        count = len(inliers.ratios)
        found = count >= FOUND_INLIERS
        if not found and resemblance < HINT_RESEMBLANCE:
            return self._absent
        agreed, differing = errors <= 1, errors > 1
        identical = bool(found and agreed.any() and not differing.any())
        contradicted = bool((errors > CLEAR_ERROR).any())
        return replace(
            self._placed(homography, inliers),
            found=found,
            identical=identical,
            score=0.9 if identical else 0.6 if found else count / 20,
            agreed=agreed,
            differing=differing,
            contradicted=contradicted,
            doubtful=not identical and not contradicted,
        )

    def _count_matches(self, grey: np.ndarray) -> Match:
        pairs = self._matcher.pair(full_frame_features(grey))
        matches = pairs.take(pairs.ratios < PAPER_RATIO)
        count = len(matches.ratios)
        score = count / (count + PAPER_MATCHES)
        if count < PAPER_MATCHES:
            return replace(self._absent, score=score, doubtful=count >= PAPER_MATCHES / 2)
        pose = find_pose(matches, self._shape)  # only to say where: the count alone decides
        homography = (
            pose.homography if pose else fit_pose(matches.take(matches.ratios.argsort()[:1]), self._shape)
        )
        placed = self._placed(homography, matches)
        return replace(placed, found=True, identical=True, score=(1 + score) / 2, agreed=~placed.agreed)

    def _placed(self, homography: np.ndarray, inliers: Pairs) -> Match:
        return replace(
            self._absent,
            sample_points=inliers.sample_points,
            image_points=inliers.image_points,
            homography=homography / homography[2, 2],
            outline=project(homography, corners(self._shape)),
            windows=project(homography, self._template.windows),
        )


def count_places(f):
    return len(f.points)


def _finer(levels: list[Level], to_double: Level | None) -> Iterator[Level]:
    yield from (level for level in reversed(levels) if level.pixels.size <= MAX_OCTAVE_PIXELS)
    if to_double and 4 * to_double.pixels.size <= MAX_OCTAVE_PIXELS:
        yield to_double.scaled(2, 2)


def _inside(outline: np.ndarray, points: np.ndarray) -> np.ndarray:
    edges, offsets = np.roll(outline, -1, axis=0) - outline, points[:, None] - outline
    return (edges[:, 0] * offsets[..., 1] >= edges[:, 1] * offsets[..., 0]).all(axis=1)


def _as_grey(image: ImageSource) -> np.ndarray:
    if isinstance(image, np.ndarray) and image.ndim == 2 and image.dtype == np.uint8 and image.size:
        return np.ascontiguousarray(image)
    return cv2.cvtColor(as_rgb(image), cv2.COLOR_RGB2GRAY)
