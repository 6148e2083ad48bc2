"""Pairs an image's features with the sample's, by Lowe's ratio test."""

from typing import NamedTuple

import numpy as np
from numba import njit

from fovsim.vision.homography import resize
from fovsim.vision.sift_features import Features, join, pyramid, pyramid_features

RATIO = 0.8
SAMPLE_PIXELS = 200_000  # a little more than a sign takes up in the telephoto
MAX_ENLARGEMENT = 2.5
# SIFT bears a stretch of about 1.4. These views carry it to about 3 along the sample's own axes.
SQUEEZES = ((1, 1), (0.66, 1), (1, 0.66), (0.44, 1), (1, 0.44))
CHUNK = 256  # rows of similarities that stay in the cache


class Pairs(NamedTuple):
    """Each image feature with the nearest of the sample's."""

    sample_points: np.ndarray
    sample_axes: np.ndarray
    image_points: np.ndarray
    image_axes: np.ndarray
    ratios: np.ndarray
    """Descriptor distance, over that to the nearest rival."""

    def take(self, rows: np.ndarray) -> "Pairs":
        return Pairs(*(column[rows] for column in self))

    def plus(self, other: "Pairs") -> "Pairs":
        return Pairs(*(np.concatenate(columns) for columns in zip(self, other, strict=True)))


def sample_views(sample: np.ndarray) -> Features:
    """Features of the grey sample as it is and foreshortened, all in its own pixels."""
    scale = min(MAX_ENLARGEMENT, (SAMPLE_PIXELS / sample.size) ** 0.5)
    scaled, to_sample = resize(sample, scale, scale)
    views = (resize(scaled, *squeeze) for squeeze in SQUEEZES)
    return join(pyramid_features(pyramid(view)).moved(to_sample @ back) for view, back in views)


class Matcher:
    """Exact nearest neighbours among the sample's features.

    With `merge_twins`, features at one place do not count as each other's rivals: several views
    of a sample hold the same feature several times, and it would always fail the ratio test.
    """

    def __init__(self, sample: Features, merge_twins: bool) -> None:
        self._sample = sample
        self._descriptors = np.ascontiguousarray(sample.descriptors.T)
        reach = np.linalg.norm(sample.axes, axis=(1, 2)) * merge_twins
        self._places = np.array([*sample.points.T, reach**2], np.float32)

    def pair(self, image: Features) -> Pairs:
        nearest, ratios = np.empty(len(image.points), np.int64), np.empty(len(image.points))
        for start in range(0, len(nearest), CHUNK):
            rows = slice(start, start + CHUNK)
            cosines = image.descriptors[rows] @ self._descriptors
            nearest[rows] = cosines.argmax(axis=1)
            best = cosines[np.arange(len(cosines)), nearest[rows]]
            _hide_twins(cosines, nearest[rows], self._places)
            ratios[rows] = np.sqrt((1.00001 - best) / (1.00001 - cosines.max(axis=1)))
        sample = self._sample
        return Pairs(sample.points[nearest], sample.axes[nearest], image.points, image.axes, ratios)


@njit(cache=True, nogil=True)
def _hide_twins(cosines: np.ndarray, nearest: np.ndarray, places: np.ndarray) -> None:
    xs, ys = places[0], places[1]
    for row in range(len(nearest)):
        line, best = cosines[row], nearest[row]
        x, y, reach_squared = xs[best], ys[best], places[2, best]
        for k in range(len(line)):
            dx, dy = xs[k] - x, ys[k] - y
            line[k] = np.float32(0) if dx * dx + dy * dy < reach_squared else line[k]
        line[best] = 0
