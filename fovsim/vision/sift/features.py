"""SIFT features: one octave at a time for coarse-to-fine search, or OpenCV's on the whole frame."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from fovsim.vision.core.homography import jacobian, project, resize, translation
from fovsim.vision.sift.cpu import BASE_SIGMA, LAYERS, MAX_ORIENTATIONS, describe, find_extrema

SMALLEST_SIDE = 20


class Region(NamedTuple):
    """A box in one level of a pyramid, named without its pixels, which may be on a GPU."""

    halvings: int
    width: int
    height: int
    left: int = 0
    top: int = 0
    doubled: bool = False
    """The box is enlarged to twice its width and height."""

    @property
    def size(self) -> int:
        return self.width * self.height * (4 if self.doubled else 1)

    @property
    def to_image(self) -> np.ndarray:
        """(3, 3), from the region's pixels to those of the original image."""
        unit = 2**self.halvings
        scale = unit / 2 if self.doubled else float(unit)
        x, y = self.left * unit + (scale - 1) / 2, self.top * unit + (scale - 1) / 2
        return np.array([[scale, 0, x], [0, scale, y], [0, 0, 1]])

    def around(self, points: np.ndarray, margin: int) -> "Region":
        """Of a whole level, the box around (n, 2) points of the original image; at least one pixel."""
        points, last = project(np.linalg.inv(self.to_image), points), (self.width - 1, self.height - 1)
        left, top = np.clip(points.min(axis=0) - margin, 0, last).astype(int).tolist()
        right, bottom = np.clip(points.max(axis=0) + margin, 0, last).astype(int).tolist()
        return Region(self.halvings, right + 1 - left, bottom + 1 - top, left, top)

    def slices(self, unit: int = 1) -> tuple[slice, slice]:
        """Its rows and columns in its own level, or in one that is `unit` times as large."""
        top, left = self.top * unit, self.left * unit
        return slice(top, top + self.height * unit), slice(left, left + self.width * unit)


@lru_cache(16)
def whole_levels(shape: tuple[int, ...]) -> tuple[Region, ...]:
    """The pyramid of an image of this shape: itself and its halvings."""
    levels = [Region(0, shape[1], shape[0])]
    while min(levels[-1].width, levels[-1].height) >= 2 * SMALLEST_SIDE:
        levels.append(Region(len(levels), levels[-1].width // 2, levels[-1].height // 2))
    return tuple(levels)


class Level(NamedTuple):
    pixels: np.ndarray
    to_image: np.ndarray = np.eye(3)
    """(3, 3), from these pixels to those of the original image."""

    def scaled(self, scale_x: float, scale_y: float) -> "Level":
        pixels, back = resize(self.pixels, scale_x, scale_y)
        return Level(pixels, self.to_image @ back)

    def pyramid(self) -> list["Level"]:
        """This level and its halvings."""
        levels = [self]
        for half in whole_levels(self.pixels.shape)[1:]:
            pixels, to_image = levels[-1]
            even = pixels[: 2 * half.height, : 2 * half.width]  # OpenCV halves these much faster
            levels.append(Level(even, to_image).scaled(0.5, 0.5))
        return levels


MIN_CONTRAST = 1.2  # grey levels of the difference of Gaussians; low, for dim and defocused frames
TILE = 64
PER_TILE = 14  # a quota, so that bright clutter cannot crowd out a dim sign
BAND_PIXELS, MIN_BAND_TILES = 1_500_000, 6
FULL_FRAME_PIXELS = 4_000_000  # OpenCV needs about 250 bytes a pixel


def blur_steps(base_sigma: float, source_sigma: float) -> np.ndarray:
    """The σ of the blur that leads to each of an octave's Gaussian images from the one before."""
    sigmas = base_sigma * 2 ** (np.arange(LAYERS + 3) / LAYERS)
    return np.sqrt(np.diff(sigmas**2, prepend=source_sigma**2))


KERNELS = [
    cv2.getGaussianKernel(2 * int(3 * blur + 0.5) + 1, blur, cv2.CV_32F)
    for blur in blur_steps(BASE_SIGMA, 0.5)
]


class Features(NamedTuple):
    points: np.ndarray
    """(n, 2) pixels."""
    axes: np.ndarray
    """(n, 2, 2): the columns are a keypoint's own axes, one σ long."""
    descriptors: np.ndarray
    """(n, 128) float32, of unit length."""

    def moved(self, homography: np.ndarray) -> "Features":
        maps = jacobian(homography, self.points) if homography[2, :2].any() else homography[:2, :2]
        return Features(project(homography, self.points), maps @ self.axes, self.descriptors)


def join(parts: Iterable[Features]) -> Features:
    return Features(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def octave_features(grey: np.ndarray) -> Features:
    """The strongest keypoints of each tile, with σ from about 1.6 to 3.1 pixels.

    A large image goes through one buffer in bands, since fresh memory costs more than the blurs do.
    """
    height, width = grey.shape
    rows = TILE * max(BAND_PIXELS // (TILE * width), MIN_BAND_TILES)
    buffer = np.empty(len(KERNELS) * min(rows + 2 * TILE, height) * width, np.float32)
    if height <= rows + 2 * TILE:
        return _band_features(grey, buffer, -np.inf, np.inf)
    bands = []
    for top in range(0, height, rows):
        first = max(top - TILE, 0)  # a tile's margin covers the reach of the blurs and of a descriptor
        band = _band_features(grey[first : top + rows + TILE], buffer, top - first, top + rows - first)
        bands.append(band.moved(translation(np.array([0, first]))))
    return join(bands)


def _band_features(grey: np.ndarray, buffer: np.ndarray, top: float, bottom: float) -> Features:
    stack, source = buffer[: len(KERNELS) * grey.size].reshape(-1, *grey.shape), grey
    for layer, kernel in zip(stack, KERNELS, strict=True):
        source = cv2.sepFilter2D(source, cv2.CV_32F, kernel, kernel, dst=layer)
    extrema = np.empty((grey.size // 16, 4), np.float32)
    extrema = extrema[: find_extrema(stack, np.float32(MIN_CONTRAST), extrema)]
    extrema = _strongest_per_tile(extrema[(top <= extrema[:, 1]) & (extrema[:, 1] < bottom)])
    keypoints = np.empty((MAX_ORIENTATIONS * len(extrema), 4), np.float32)
    histograms = np.empty((len(keypoints), 128), np.float32)
    count = describe(stack, extrema, keypoints, histograms)
    # Square roots damp the strongest gradients, as Lowe's clipping does (Arandjelović & Zisserman 2012).
    descriptors = np.sqrt(np.abs(histograms[:count]) / histograms[:count].sum(axis=1, keepdims=True))
    return _features(keypoints[:count], descriptors)


def pyramid_features(levels: Iterable[Level]) -> Features:
    return join(octave_features(level.pixels).moved(level.to_image) for level in levels)


def full_frame_scale(pixels: int) -> float:
    return min(1, (FULL_FRAME_PIXELS / pixels) ** 0.5)


def full_frame_features(grey: np.ndarray) -> Features:
    """Lowe's method as published: the doubled image, every octave and every keypoint."""
    scale = full_frame_scale(grey.size)
    grey, back = resize(grey, scale, scale)
    found, descriptors = cv2.SIFT_create(enable_precise_upscale=True).detectAndCompute(grey, None)
    if not found:
        return _features(np.empty((0, 4)), np.empty((0, 128), np.float32))
    x, y, size, angle = np.array([(*key.pt, key.size, np.radians(key.angle)) for key in found]).T
    keypoints = np.stack([x, y, size / 2 * np.cos(angle), size / 2 * np.sin(angle)], axis=1)
    return _features(keypoints, descriptors / np.linalg.norm(descriptors, axis=1, keepdims=True)).moved(back)


def _features(keypoints: np.ndarray, descriptors: np.ndarray) -> Features:
    axes = (keypoints[:, [2, 3, 3, 2]] * [1.0, -1.0, 1.0, 1.0]).reshape(-1, 2, 2)
    return Features(keypoints[:, :2].astype(float), axes, descriptors)


def _strongest_per_tile(extrema: np.ndarray) -> np.ndarray:
    tiles = (extrema[:, :2] / TILE).astype(np.int64) @ [1, 1 << 20]
    order = np.lexsort((-extrema[:, 3], tiles))
    tiles = tiles[order]
    return extrema[order[np.arange(len(tiles)) - np.searchsorted(tiles, tiles) < PER_TILE]]
