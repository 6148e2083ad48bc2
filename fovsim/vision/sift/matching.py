"""One image under search: its features, paired with the sample's and rated by Lowe's distance ratio."""

from functools import cached_property
from typing import NamedTuple, Protocol

import cv2
import numpy as np

from fovsim.vision.core.homography import corners, project, resize
from fovsim.vision.core.kernel_options import exact
from fovsim.vision.sift.features import Features, Level, Region, full_frame_features, join, pyramid_features

SAMPLE_PIXELS = 340_000  # as large as a sign gets in the telephoto
MAX_ENLARGEMENT = 3.0
# SIFT bears a stretch of about 1.4. These views carry that to about 3 along the sample's own axes.
SQUEEZES = ((1, 1), (0.66, 1), (1, 0.66), (0.44, 1), (1, 0.44))
LEAN = 0.25  # halves one diagonal
QUICK_DIMENSIONS = 48  # of 128; the rest cost time and find no more
CHUNK = 128  # rows of similarities that stay in the cache


class Pairs(NamedTuple):
    """Image features, each with the nearest of the sample's."""

    sample_points: np.ndarray
    image_points: np.ndarray
    maps: np.ndarray
    """(n, 2, 2): takes the sample feature's axes to the image feature's."""
    sizes: np.ndarray
    """The image feature's σ."""
    ratios: np.ndarray
    """Descriptor distance, over that to the nearest rival."""

    def take(self, rows: np.ndarray | slice) -> "Pairs":
        return Pairs(*(column[rows] for column in self))

    def plus(self, other: "Pairs") -> "Pairs":
        return Pairs(*(np.concatenate(columns) for columns in zip(self, other, strict=True)))


def sample_views(sample: Level) -> tuple[list[Level], list[Level]]:
    """The grey sample as it is and foreshortened: the coarse octaves, and the finest."""
    scale = min(MAX_ENLARGEMENT, (SAMPLE_PIXELS / sample.pixels.size) ** 0.5)
    scaled = sample.scaled(scale, scale)
    coarse, fine = [], []
    for squeeze in SQUEEZES:
        levels = scaled.scaled(*squeeze).pyramid()
        fine += levels[:1]
        coarse += levels[1:]
    for lean in (LEAN, -LEAN):
        coarse += _leaning(scaled.scaled(0.5, 0.5), lean).pyramid()
    return coarse, fine


def _leaning(level: Level, lean: float) -> Level:
    """Foreshortened along a diagonal, as a sign is from above and to one side."""
    matrix = np.array([[1 - abs(lean), lean, 0], [lean, 1 - abs(lean), 0], [0, 0, 1]])
    outline = project(matrix, corners(level.pixels.shape))
    matrix[:2, 2] = -outline.min(axis=0)
    size = np.ceil(np.ptp(outline, axis=0)).astype(int).tolist()
    ground = float(np.median(level.pixels[[0, -1]]))
    pixels = cv2.warpAffine(cv2.GaussianBlur(level.pixels, (3, 3), 0.6), matrix[:2], size, borderValue=ground)
    return Level(pixels, level.to_image @ np.linalg.inv(matrix))


class Matcher:
    """Nearest neighbours among the sample's features, along their leading principal `dimensions`.

    With `merge_twins`, features at one place do not count as each other's rivals: several views
    of a sample hold the same feature several times, and it would always fail the ratio test.
    Only pairs under `max_ratio` are kept.
    """

    def __init__(
        self, sample: Features, merge_twins: bool, dimensions: int = 128, max_ratio: float = np.inf
    ) -> None:
        self._points, self.inverse_axes, self.max_ratio = sample.points, np.linalg.inv(sample.axes), max_ratio
        self.basis = None
        if dimensions < sample.descriptors.shape[1]:
            self.basis = np.linalg.eigh(sample.descriptors.T @ sample.descriptors)[1][:, -dimensions:].copy()
        reduced = self._reduced(sample.descriptors).T.copy()
        self.descriptors = reduced / np.linalg.norm(reduced, axis=0)
        reach = np.linalg.norm(sample.axes, axis=(1, 2)) * merge_twins
        self.places = np.array([*sample.points.T, reach**2], np.float32)

    def pair(self, image: Features) -> Pairs:
        nearest, ratios = np.empty(len(image.points), np.int64), np.empty(len(image.points))
        for start in range(0, len(nearest), CHUNK):
            rows = slice(start, start + CHUNK)
            cosines = self._reduced(image.descriptors[rows]) @ self.descriptors
            nearest[rows] = cosines.argmax(axis=1)
            best = cosines[np.arange(len(cosines)), nearest[rows]]
            _hide_twins(cosines, nearest[rows], self.places)
            ratios[rows] = np.sqrt((1.00001 - best) / (1.00001 - cosines.max(axis=1)))
        maps, sizes = image.axes @ self.inverse_axes[nearest], np.hypot(*image.axes[:, 0].T)
        return Pairs(self._points[nearest], image.points, maps, sizes, ratios).take(ratios < self.max_ratio)

    def _reduced(self, descriptors: np.ndarray) -> np.ndarray:
        return descriptors if self.basis is None else descriptors @ self.basis


@exact.kernel
def _hide_twins(cosines: np.ndarray, nearest: np.ndarray, places: np.ndarray) -> None:
    xs, ys = places[0], places[1]
    for row in range(len(nearest)):
        line, best = cosines[row], nearest[row]
        x, y, reach_squared = xs[best], ys[best], places[2, best]
        for k in range(len(line)):
            dx, dy = xs[k] - x, ys[k] - y
            line[k] = np.float32(0) if dx * dx + dy * dy < reach_squared else line[k]
        line[best] = 0


Regions = tuple[Region, ...] | None
"""The octaves for `robust` SIFT. None asks for Lowe's on the whole frame."""


class SearchedImage(Protocol):
    @property
    def shape(self) -> tuple[int, ...]: ...

    def pairs(self, matcher: Matcher, regions: Regions) -> Pairs: ...


class HostFrame:
    def __init__(self, grey: np.ndarray) -> None:
        self._grey, self.shape = grey, grey.shape
        self._features: dict[Region, Features] = {}

    @cached_property
    def _levels(self) -> list[Level]:
        return Level(self._grey).pyramid()

    @cached_property
    def _all_features(self) -> Features:
        return full_frame_features(self._grey)

    def cut(self, region: Region) -> np.ndarray:
        return self._levels[region.halvings].pixels[region.slices()]

    def pairs(self, matcher: Matcher, regions: Regions) -> Pairs:
        if regions is None:
            return matcher.pair(self._all_features)
        for region in regions:
            if region not in self._features:
                self._features[region] = pyramid_features([self._octave(region)])
        return matcher.pair(join(self._features[region] for region in regions))

    def _octave(self, region: Region) -> Level:
        return Level(
            resize(self.cut(region), 2, 2)[0] if region.doubled else self.cut(region), region.to_image
        )
