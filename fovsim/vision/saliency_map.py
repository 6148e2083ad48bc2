"""What the saliency models share: the size they work at, and the last steps to a full-size map."""

import math

import cv2
import numpy as np

from fovsim.vision import filters

CELL = 16
WORKING_CELLS = 40 * 30
MAX_CELLS_PER_SIDE = 120
PRIOR_SIGMA = 0.3  # of each side
PRIOR_FLOOR = 0.05  # so that a blank picture gives the prior itself


def to_working_size(image: np.ndarray) -> np.ndarray:
    """The picture at about the area of 640×480 in whole 16 px cells, whatever camera took it."""
    height, width = image.shape[:2]
    scale = math.sqrt(WORKING_CELLS / (height * width))
    size = tuple(CELL * min(max(round(side * scale), 8), MAX_CELLS_PER_SIDE) for side in (width, height))
    # Exact halving has a fast path in OpenCV, and leaves too little reduction for the last step to alias.
    while True:
        fx, fy = (2 if have >= 2 * want else 1 for have, want in zip(image.shape[1::-1], size, strict=True))
        if fx == fy == 1:
            return image if image.shape[1::-1] == size else cv2.resize(image, size)
        image = cv2.resize(image, None, fx=1 / fx, fy=1 / fy, interpolation=cv2.INTER_AREA)


def centre_prior(shape: tuple[int, ...]) -> np.ndarray:
    """A Gaussian on the middle of a map of `shape` (h, w), where photographers put their subjects."""
    rows, columns = (np.exp(-0.5 * (((np.arange(n) + 0.5) / n - 0.5) / PRIOR_SIGMA) ** 2) for n in shape)
    return np.outer(rows, columns).astype(np.float32)


def blur(maps: np.ndarray, sigma: float) -> np.ndarray:
    """A Gaussian blur of `sigma` cells over the last two axes, renormalised at the borders."""
    return filters.gaussian(maps.shape[-2], sigma) @ maps @ filters.gaussian(maps.shape[-1], sigma).T


def peak_to_one(coarse: np.ndarray) -> np.ndarray:
    peak = coarse.max()
    return coarse / peak if peak >= 1e-6 else np.zeros_like(coarse)


def to_full_size(coarse: np.ndarray, shape: tuple[int, ...], with_prior: bool) -> np.ndarray:
    """A float32 map in [0, 1] of `shape` (h, w), from a non-negative one that spans the same picture."""
    coarse = peak_to_one(coarse)
    if with_prior:
        coarse = peak_to_one((coarse + PRIOR_FLOOR) * centre_prior(coarse.shape))
    return cv2.resize(coarse * np.float32(1 - 1e-6), shape[::-1])  # rounding must not carry it past 1


def peak(saliency: np.ndarray) -> tuple[int, int]:
    """The (x, y) of a map's highest value."""
    y, x = np.unravel_index(saliency.argmax(), saliency.shape)
    return int(x), int(y)
