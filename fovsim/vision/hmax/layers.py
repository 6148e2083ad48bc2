"""S1 and C1 on the CPU, a scale or a band at a time."""

import numpy as np

from fovsim.vision.hmax import gabors, primitives
from fovsim.vision.hmax.cells import stride_of


def oriented_s1(grey: np.ndarray, scale: int) -> list[np.ndarray]:
    """|Gabor ∗ grey| / ‖window‖ for each orientation, in [0, 1]; `grey` is float32 (h, w)."""
    norm = primitives.window_norm(grey, gabors.SIDES[scale])
    kernels = (gabors.oriented_gabor(scale, orientation) for orientation in range(gabors.ORIENTATIONS))
    return [abs(primitives.filter_dense(grey, kernel)) / norm for kernel in kernels]


def round_s1(grey: np.ndarray, scale: int) -> np.ndarray:
    """As `oriented_s1`, with the one orientation-free filter."""
    response = abs(primitives.filter_separable(grey, *gabors.round_gabor_factors(scale)))
    response /= primitives.window_norm(grey, gabors.SIDES[scale])
    return response


def oriented_c1(grey: np.ndarray, band: int) -> np.ndarray:
    """(rows, columns, 4)."""
    pairs = zip(oriented_s1(grey, 2 * band), oriented_s1(grey, 2 * band + 1), strict=True)
    return np.stack([primitives.max_pool(np.maximum(*pair), stride_of(band)) for pair in pairs], axis=2)


def round_c1(grey: np.ndarray, band: int) -> np.ndarray:
    """(rows, columns, 1)."""
    stronger = np.maximum(round_s1(grey, 2 * band), round_s1(grey, 2 * band + 1))
    return primitives.max_pool(stronger, stride_of(band))[..., None]
