"""The two steps of Itti's normalisation N that read every cell."""

import numpy as np

from fovsim.vision.compiled import kernel

FLAT = np.float32(1e-4)
MIN_PEAK = np.float32(0.1)
ZERO, ONE = np.float32(0), np.float32(1)


@kernel
def rescale(maps: np.ndarray) -> None:
    """Stretch each map to [0, 1] in place, or zero it if it is flat."""
    count, height, width = maps.shape
    cells = maps.reshape(count, height * width)
    for index in range(count):
        low = high = cells[index, 0]
        for i in range(height * width):
            low, high = min(low, cells[index, i]), max(high, cells[index, i])
        gain = ONE / (high - low) if high - low >= FLAT else ZERO
        for i in range(height * width):
            cells[index, i] = min((cells[index, i] - low) * gain, ONE)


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
