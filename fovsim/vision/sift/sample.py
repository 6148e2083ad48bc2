"""One picture of the sign, as each profile looks for it. One that could never be found is refused."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import cv2
import numpy as np

from fovsim.inputs.errors import InputError
from fovsim.vision.appearance.evidence import FOUND_INLIERS
from fovsim.vision.appearance.plate import Plate, find_plate
from fovsim.vision.appearance.template import Template, WindowedSample
from fovsim.vision.core.homography import resize
from fovsim.vision.match import Match
from fovsim.vision.sift.features import Level, full_frame_features, pyramid_features
from fovsim.vision.sift.matching import SAMPLE_PIXELS, HostFrame, Matcher, Pairs, Regions, sample_views
from fovsim.vision.sift.pose import find_pose, fit_pose
from fovsim.vision.sift.search import SampleSearch, Searched, first_pass
from fovsim.vision.sift.sighting import Sighting, absent, placed

PAPER_RATIO = 0.8
MATCHED_SHARE = 0.4  # of the matches in a whole view of the sample; other lettering seldom passes a third
FEWEST_MATCHES = 12  # chance gives nearly as many, however plain the sample
HINT_INLIERS = 4
_MARGIN, _WALL = 16, 128
_STRETCH, _BLUR = 1.08, 0.7  # enough that accidents of rounding do not repeat


class RobustSample:
    def __init__(self, rgb: np.ndarray, name: str, thorough: bool) -> None:
        plate = find_plate(rgb)
        coarse, finest = sample_views(_from_the_front(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), plate))
        features = pyramid_features(coarse)
        _require_features(name, len(features.points) >= FOUND_INLIERS)
        self.template = Template(rgb, plate)
        self._search = SampleSearch(features, finest, self.template, thorough)
        self.matcher = self._search.quick_matcher
        _require_finding(name, any(map(self._is_found_in, _rehearsal_views(rgb, (40_000, 60_000)))))

    def regions(self, shape: tuple[int, ...]) -> Regions:
        return first_pass(shape)

    def sight(self, image: Searched, pairs: Pairs | None = None) -> Sighting | None:
        """The first that is confirmed, or else the best."""
        best = None
        for sighting in self._search.sightings(image, pairs):
            if sighting.support >= HINT_INLIERS and (best is None or sighting.rank > best.rank):
                best = sighting
                if best.evidence.confirmed:
                    break
        return best

    def match(self, image: Searched, pairs: Pairs | None) -> Match:
        sighting = self.sight(image, pairs)
        return sighting.match() if sighting else absent(self.template)

    def _is_found_in(self, rgb: np.ndarray) -> bool:
        frame = HostFrame(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY))
        return any(sighting.found for sighting in self._search.sightings(Searched(frame, lambda: rgb), None))


class PaperSample:
    """Accepts a count of matches. The paper does not print it, so it is set from the sample."""

    def __init__(self, rgb: np.ndarray, name: str) -> None:
        features = full_frame_features(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY))
        _require_features(name, len(features.points) >= FEWEST_MATCHES)
        self.template = WindowedSample(rgb, find_plate(rgb))
        self.matcher = Matcher(features, merge_twins=False, max_ratio=PAPER_RATIO)
        rehearsed = list(self._rehearse(rgb, (40_000, 250_000)))
        self.threshold = max(FEWEST_MATCHES, math.ceil(MATCHED_SHARE * max(map(matched_places, rehearsed))))
        # It is described at its own size, so all its features may be fine ones.
        views = chain(rehearsed, self._rehearse(rgb, (1_500_000,)))
        _require_finding(name, any(len(pairs.ratios) >= FEWEST_MATCHES for pairs in views))

    def _rehearse(self, rgb: np.ndarray, areas: tuple[int, ...]) -> Iterator[Pairs]:
        for view in _rehearsal_views(rgb, areas):
            yield HostFrame(cv2.cvtColor(view, cv2.COLOR_RGB2GRAY)).pairs(self.matcher, None)

    def regions(self, shape: tuple[int, ...]) -> Regions:
        return None

    def match(self, image: Searched, pairs: Pairs | None) -> Match:
        pairs = image.frame.pairs(self.matcher, None) if pairs is None else pairs
        count, shape = matched_places(pairs), self.template.sample_shape
        score = count / (count + self.threshold)
        reason = f"{count} features match, and {self.threshold} are enough"
        if count < self.threshold:
            return replace(absent(self.template), score=score, doubtful=True, reason=reason)
        pose = find_pose(pairs, shape)  # only to say where: the count alone decides
        homography = pose.homography if pose else fit_pose(pairs.take(pairs.ratios.argsort()[:1]), shape)
        match = replace(placed(self.template, homography, pairs), score=(1 + score) / 2, reason=reason)
        in_view = ((match.windows >= 0) & (match.windows < image.frame.shape[::-1])).all(axis=1)
        return replace(
            match,
            found=True,
            identical=True,
            confirmed=True,
            visible=float(in_view.mean()),
            agreed=~match.agreed,
        )


def matched_places(pairs: Pairs) -> int:
    """Each place of the sample counts once. Every brick of a wall may resemble the same one."""
    return len(np.unique(pairs.sample_points, axis=0))


def _from_the_front(grey: np.ndarray, plate: Plate) -> Level:
    """The plate with a little of its margin, which its corners need to be features."""
    if plate.size.prod() > 0.85 * grey.size:
        return Level(grey)
    margin = 0.08 * plate.size.min() / plate.size
    plate = plate.box(*-margin, *(1 + 2 * margin))
    width, height = (
        np.ceil(plate.size * min(1, (SAMPLE_PIXELS / plate.size.prod()) ** 0.5)).astype(int).tolist()
    )
    return Level(plate.picture(grey, (width, height)), plate.pixels_to_sample((width, height)))


def _rehearsal_views(sample: np.ndarray, areas: tuple[int, ...]) -> Iterator[np.ndarray]:
    """The sample on a plain wall, a little stretched, turned and blurred, at each size in pixels.

    Counting features is not enough: a disc, a rectangle or a chequerboard has many, but they are all alike.
    """
    for area in areas:
        scale = (area / sample[..., 0].size) ** 0.5
        sign, _ = resize(sample, scale * _STRETCH, scale / _STRETCH)
        height, width = sign.shape[:2]
        warp = cv2.getRotationMatrix2D(
            (width / 2, height / 2), np.degrees(2 * _MARGIN / max(width, height)), 1
        )
        warp[:, 2] += _MARGIN
        view = cv2.warpAffine(
            sign, warp, (width + 2 * _MARGIN, height + 2 * _MARGIN), borderValue=(_WALL,) * 3
        )
        yield cv2.GaussianBlur(view, (0, 0), _BLUR)


def _require_features(name: str, enough: bool) -> None:
    if not enough:
        raise _too_plain(name, "too few features")


def _require_finding(name: str, found: bool) -> None:
    if not found:
        raise _too_plain(name, "its features are too few or too alike to find it in a picture of itself")


def _too_plain(name: str, reason: str) -> InputError:
    return InputError(
        f"{name} has too little detail to be recognised: {reason}. "
        "Use a larger, sharper picture that has lettering or texture."
    )
