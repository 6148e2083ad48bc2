"""Itti's normalisation N, and the ways in which normalised maps are merged."""

import numpy as np

from fovsim.vision.core import filters, kernel_options
from fovsim.vision.itti_koch.cpu_arithmetic import ONE, ZERO, fma, kernel

FLAT, MIN_PEAK = np.float32(filters.FLAT), np.float32(filters.MIN_PEAK)
TINY = np.float32(1e-12)


@kernel
def normalise(maps: np.ndarray, first: int, by_peaks: bool) -> np.ndarray:
    """Stretch each frame's maps from `first` on to [0, 1] in place, or zero those that are flat.

    With `by_peaks`, multiply each by (1 − m)², for the mean m of its peaks other than the highest.
    Returns their former maxima, shape (frames, maps − first).
    """
    frames, count, height, width = maps.shape
    stride = width + 1  # one column of zeros parts the rows, so a single loop covers the map
    padded = np.zeros((height + 2) * stride + 2, np.float32)
    tops = np.empty((frames, count - first), np.float32)
    for frame in range(frames):
        for index in range(first, count):
            plane = maps[frame, index]
            cells = plane.reshape(height * width)
            low, high = _extremes(cells)
            tops[frame, index - first] = high
            gain = ONE / (high - low) if high - low >= FLAT else ZERO
            for i in range(len(cells)):
                cells[i] = min((cells[i] - low) * gain, ONE)
            if by_peaks:
                for y in range(height):
                    row = padded[(y + 1) * stride + 1 :]
                    for x in range(width):
                        row[x] = plane[y, x]
                total, peaks = _sum_peaks(padded, height, stride)
                lead = ONE - np.float32((total - 1) / (peaks - 1)) if peaks > 1 else ONE
                for i in range(len(cells)):
                    cells[i] *= lead * lead
    return tops


@kernel_options.kernel
def _extremes(cells: np.ndarray) -> tuple[np.float32, np.float32]:
    low = high = cells[0]
    for i in range(len(cells)):
        low, high = min(low, cells[i]), max(high, cells[i])
    return low, high


@kernel_options.kernel
def _sum_peaks(padded: np.ndarray, height: int, stride: int) -> tuple[float, np.float32]:
    """The sum and count of the 3×3 maxima of at least 0.1. In float64, that sum is exact in any order."""
    above, level, below = padded, padded[stride:], padded[2 * stride :]
    total, peaks = 0.0, ZERO
    for i in range(height * stride):
        value = level[i + 1]
        earlier = max(above[i], above[i + 1], above[i + 2], level[i])
        later = max(level[i + 2], below[i], below[i + 1], below[i + 2], MIN_PEAK)
        is_peak = (value > earlier) & (value >= later)  # a plateau counts at its first cell only
        total += np.float64(value if is_peak else ZERO)
        peaks += ONE if is_peak else ZERO
    return total, peaks


@kernel
def join_opposites(maps: np.ndarray, tops: np.ndarray, start: int, kept: int) -> np.ndarray:
    """The first `kept` maps, with the others merged into those from `start` on.

    A pair becomes max(a·ta, b·tb) / max(ta, tb), where `tops` holds ta and tb.
    """
    frames, count, height, width = maps.shape
    cells = maps.reshape(frames, count, height * width)
    joined = np.empty((frames, kept, height * width), np.float32)
    for frame in range(frames):
        for index in range(kept):
            other, share, other_share = index, ONE, ONE
            if start <= index < start + count - kept:
                other = kept + index - start
                top = max(tops[frame, index], tops[frame, other]) + TINY
                share, other_share = tops[frame, index] / top, tops[frame, other] / top
            a, b, out = cells[frame, index], cells[frame, other], joined[frame, index]
            for i in range(len(out)):
                out[i] = max(a[i] * share, b[i] * other_share)
    return joined.reshape(frames, kept, height, width)


@kernel
def mix(maps: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """One weighted sum of each frame's maps for each row of `matrix`, added up in order."""
    frames, count, height, width = maps.shape
    cells = maps.reshape(frames, count, height * width)
    sums = np.zeros((frames, len(matrix), height * width), np.float32)
    for frame in range(frames):
        for row in range(len(matrix)):
            for index in range(count):
                weight, source, out = matrix[row, index], cells[frame, index], sums[frame, row]
                if weight:
                    for i in range(len(out)):
                        out[i] = fma(weight, source[i], out[i])
    return sums.reshape(frames, len(matrix), height, width)


def smooth_roots(maps: np.ndarray, down: np.ndarray, across: np.ndarray) -> np.ndarray:
    """(down · √M · acrossᵀ)² for each M of `maps`, shape (frames, h, w)."""
    rows = mix(np.sqrt(maps)[:, :, None], down)
    columns = mix(rows.transpose(0, 3, 2, 1).copy(), across)
    return np.square(columns[:, :, 0].transpose(0, 2, 1), order="C")
