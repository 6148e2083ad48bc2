"""The two steps of Itti's normalisation N that read every cell."""

import numpy as np

from fovsim.vision.compiled import kernel

FLAT = np.float32(1e-4)
MIN_PEAK = np.float32(0.1)
ZERO, ONE = np.float32(0), np.float32(1)


def rescale(maps: np.ndarray) -> np.ndarray:
    """Each map stretched to [0, 1], or zeros if it is flat."""
    above = maps - maps.min(axis=(1, 2), keepdims=True)
    span = above.max(axis=(1, 2), keepdims=True)
    return above / np.where(span < FLAT, np.float32(np.inf), span)


@kernel
def mean_other_peak(maps: np.ndarray) -> np.ndarray:
    """Per rescaled map, the mean of its 3×3 maxima of at least 0.1 other than the highest. Shape (maps,)."""
    count, height, width = maps.shape
    stride = width + 1  # one column of zeros parts the rows, so a single loop covers the map
    flat = np.zeros((height + 2) * stride + 2, np.float32)
    above, level, below = flat, flat[stride:], flat[2 * stride :]
    means = np.zeros(count, np.float32)
    for index in range(count):
        for y in range(height):
            row = level[y * stride + 1 :]
            for x in range(width):
                row[x] = maps[index, y, x]
        total = peaks = ZERO
        for i in range(height * stride):
            value = level[i + 1]
            earlier = max(above[i], above[i + 1], above[i + 2], level[i])
            later = max(level[i + 2], below[i], below[i + 1], below[i + 2], MIN_PEAK)
            is_peak = (value > earlier) & (value >= later)  # a plateau counts at its first cell only
            total += value if is_peak else ZERO
            peaks += ONE if is_peak else ZERO
        if peaks > 1:
            means[index] = (total - ONE) / (peaks - ONE)
    return means
