"""A retina-like resampling: sharp in the middle, and coarser in proportion to eccentricity."""

from functools import lru_cache

import cv2
import numpy as np

INNER_SHARE = 0.02
_SAMPLES = 3  # each way in a cell, so that the periphery is averaged rather than aliased


def log_polar(image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """A picture of `size` = (w, h), round the image's centre, out to R = half of its shorter side.

    Column x has the radius R · INNER_SHARE^(1 − (x + ½)/w). Row y has the angle 2π (y + ½)/h, clockwise
    from the right. So zooming shifts the result sideways, and rolling shifts it vertically.
    """
    samples = cv2.remap(
        image, *_maps(image.shape[:2], tuple(size)), cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
    )
    return cv2.resize(samples, size, interpolation=cv2.INTER_AREA)


@lru_cache(maxsize=4)
def _maps(shape: tuple[int, int], size: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    samples = _SAMPLES if max(size) <= max(shape) else 1
    outwards, around = ((np.arange(side * samples) + 0.5) / (side * samples) for side in size)
    points = np.exp(2j * np.pi * around)[:, None] * min(shape) / 2 * INNER_SHARE ** (1 - outwards)
    x, y = points.real + (shape[1] - 1) / 2, points.imag + (shape[0] - 1) / 2
    return cv2.convertMaps(x.astype(np.float32), y.astype(np.float32), cv2.CV_16SC2)
