"""What the saliency models share: the size they work at, and the last steps to a full-size map.

Each step takes a NumPy or a CuPy array, with or without a leading batch axis, and works where that array is.
"""

import math

import cv2
import numpy as np

from fovsim.inputs.errors import InputError
from fovsim.vision.core import filters
from fovsim.vision.core.arrays import Array, average_pixels, interpolate_pixels
from fovsim.vision.core.cuda import saliency_map as gpu
from fovsim.vision.core.cuda.runtime import on_device

CELL = 16
WORKING_CELLS = 40 * 30
MAX_CELLS_PER_SIDE = 120
PRIOR_SIGMA = 0.3  # of each side
PRIOR_FLOOR = 0.05  # so that a blank picture gives the prior itself
LEAST_PEAK = 1e-6
HEADROOM = 1 - 1e-6  # so that rounding cannot carry an enlarged map past 1


def working_size(shape: tuple[int, ...]) -> tuple[int, ...]:
    """The (h, w) that `to_working_size` gives a picture of `shape` (h, w)."""
    scale = math.sqrt(WORKING_CELLS / math.prod(shape))
    return tuple(CELL * min(max(round(side * scale), 8), MAX_CELLS_PER_SIDE) for side in shape)


def to_working_size(image: Array) -> Array:
    """uint8 RGB at about the area of 640×480 in whole 16 px cells, whatever camera took it."""
    size = working_size(image.shape[-3:-1])
    # Exact halving has a fast path in OpenCV, and leaves too little reduction for the last step to alias.
    while (shape := image.shape[-3:-1]) != size:
        fy, fx = (2 if have >= 2 * want else 1 for have, want in zip(shape, size, strict=True))
        image = interpolate_pixels(image, size) if fx == fy == 1 else average_pixels(image, fy, fx)
    return image


def centre_prior(shape: tuple[int, ...]) -> np.ndarray:
    """A Gaussian on the middle of a map of `shape` (h, w), where photographers put their subjects."""
    rows, columns = (np.exp(-0.5 * (((np.arange(n) + 0.5) / n - 0.5) / PRIOR_SIGMA) ** 2) for n in shape)
    return np.outer(rows, columns).astype(np.float32)


def blur(maps: Array, sigma: float) -> Array:
    """A Gaussian blur of `sigma` cells over the last two axes, renormalised at the borders."""
    if on_device(maps):
        return gpu.blur(maps, sigma, filters.gaussian_reach(sigma))
    return filters.gaussian(maps.shape[-2], sigma) @ maps @ filters.gaussian(maps.shape[-1], sigma).T


def peak_to_one(coarse: Array) -> Array:
    """Each map, on the last two axes, divided by its peak; all zeros where that is nil."""
    if on_device(coarse):
        return gpu.peak_to_one(coarse, LEAST_PEAK)
    peaks = coarse.max(axis=(-2, -1), keepdims=True)
    return coarse / np.where(peaks >= LEAST_PEAK, peaks, np.inf)


def to_full_size(coarse: Array, shape: tuple[int, ...], with_prior: bool) -> Array:
    """A float32 map in [0, 1] of `shape` (h, w), from a non-negative one that spans the same picture."""
    return enlarge(to_unit_range(coarse, with_prior), shape)


def to_unit_range(coarse: Array, with_prior: bool) -> Array:
    coarse = peak_to_one(coarse)
    if with_prior:
        coarse = peak_to_one((coarse + PRIOR_FLOOR) * filters.table(coarse, centre_prior, coarse.shape[-2:]))
    return coarse


def enlarge(coarse: Array, shape: tuple[int, ...]) -> Array:
    """Maps in [0, 1], interpolated linearly to `shape` (h, w)."""
    if on_device(coarse):
        return gpu.resize_maps(coarse, shape, HEADROOM)
    full = np.empty((*coarse.shape[:-2], *shape), np.float32)
    scaled = (coarse * HEADROOM).astype(np.float32, copy=False).reshape(-1, *coarse.shape[-2:])
    for source, target in zip(scaled, full.reshape(-1, *shape), strict=True):
        cv2.resize(source, shape[::-1], target)
    return full


def peak(saliency: Array) -> tuple[int, int]:
    """The (x, y) of a map's highest value."""
    if saliency.ndim != 2:
        raise InputError(f"peak takes one map (h, w), not the shape {saliency.shape}. Loop over a batch.")
    y, x = divmod(int(saliency.argmax()), saliency.shape[1])
    return x, y
