"""SIFT's inner loops (Lowe 2004) for one octave, given its (6, h, w) float32 Gaussian stack.

Orientations and descriptors read a fixed grid of samples, spaced by the keypoint's scale, so a
keypoint costs the same few microseconds at any scale.
"""

import numpy as np

from fovsim.vision.core.kernel_options import inlined, kernel

BASE_SIGMA = 1.4
LAYERS = 3
EDGE_RATIO = 10.0
BORDER = 4
GRID = 18  # 16 × 16 gradients, and a rim for their differences
BINS = 36
MAX_ORIENTATIONS = 4

_OFFSETS = np.arange(GRID) - (GRID - 1) / 2
_RADII = np.hypot(_OFFSETS[:, None], _OFFSETS).ravel()
_ORIENTATION_SAMPLES = np.flatnonzero(_RADII < 5.6).astype(np.uint32)
_ORIENTATION_WEIGHTS = np.exp(-(_RADII**2) / (2 * 2.3**2)).astype(np.float32)
# (4, GRID): the share of each grid line in each spatial bin, under the descriptor's Gaussian window
_POOLING = np.maximum(0, 1 - np.abs(_OFFSETS - np.array([[-6], [-2], [2], [6]])) / 4)
_POOLING = (_POOLING * np.exp(-(_OFFSETS**2) / (2 * 8**2))).astype(np.float32)


@kernel
def find_extrema(stack: np.ndarray, threshold: float, out: np.ndarray) -> int:
    """Fill rows (x, y, layer, contrast) of `out` with difference-of-Gaussian extrema; return how many."""
    height, width = stack.shape[1:]
    peaks = np.zeros(width, np.uint8)
    count = np.int64(0)  # Numba would also compile `_refine` for the literal 0
    for layer in range(1, LAYERS + 1):
        fine, coarse = stack[layer], stack[layer + 1]
        for y in range(BORDER, height - BORDER):
            f0, f1, f2 = fine[y - 1], fine[y], fine[y + 1]
            c0, c1, c2 = coarse[y - 1], coarse[y], coarse[y + 1]
            for x in range(width - 2):  # free of branches, so that it vectorises
                centre = c1[x + 1] - f1[x + 1]
                left, right = c1[x] - f1[x], c1[x + 2] - f1[x + 2]
                up, down = c0[x + 1] - f0[x + 1], c2[x + 1] - f2[x + 1]
                high = (centre > left) & (centre >= right) & (centre > up) & (centre >= down)
                low = (centre < left) & (centre <= right) & (centre < up) & (centre <= down)
                peaks[x + 1] = (high & (centre > threshold)) | (low & (centre < -threshold))
            for x in range(BORDER, width - BORDER):
                if peaks[np.uint32(x)] and count < len(out):
                    count += _refine(stack, layer, y, x, out, count)
    return int(count)


@inlined
def _difference(stack: np.ndarray, layer: int, y: int, x: int) -> float:
    row, column = np.uint32(y), np.uint32(x)
    return stack[np.uint32(layer + 1), row, column] - stack[np.uint32(layer), row, column]


@inlined
def _refine(stack: np.ndarray, layer: int, y: int, x: int, out: np.ndarray, row: int) -> int:
    """Store the fitted peak and return 1, unless a neighbour is stronger or it lies along an edge."""
    centre = _difference(stack, layer, y, x)
    below, above = _difference(stack, layer - 1, y, x), _difference(stack, layer + 1, y, x)
    if (centre - below) * centre <= 0 or (centre - above) * centre <= 0:
        return 0
    left, right = _difference(stack, layer, y, x - 1), _difference(stack, layer, y, x + 1)
    up, down = _difference(stack, layer, y - 1, x), _difference(stack, layer, y + 1, x)
    xx, yy, xy = left + right - 2 * centre, up + down - 2 * centre, 0.0
    for j in range(-1, 2, 2):
        for i in range(-1, 2, 2):
            corner = _difference(stack, layer, y + j, x + i)
            if (centre - corner) * centre < 0:
                return 0
            xy += i * j * corner / 4
    determinant = xx * yy - xy * xy
    if (xx + yy) ** 2 * EDGE_RATIO >= (EDGE_RATIO + 1) ** 2 * determinant:
        return 0
    dx, dy = (right - left) / 2, (down - up) / 2
    out[row, 0] = x + (xy * dy - yy * dx) / determinant
    out[row, 1] = y + (xy * dx - xx * dy) / determinant
    out[row, 2] = layer + (above - below) / (2 * (2 * centre - above - below))
    out[row, 3] = abs(centre)
    return 1


@inlined
def _gradients(image: np.ndarray, x: float, y: float, u: float, v: float, work: np.ndarray) -> None:
    """Sample a grid with axes (u, v) and (−v, u). Fill `work` with value, magnitude and turns (0 to 1)."""
    values, magnitudes, turns = work[0], work[1], work[2]
    right, bottom = np.float32(image.shape[1] - 1.01), np.float32(image.shape[0] - 1.01)
    zero, one, half = np.float32(0), np.uint32(1), np.float32((GRID - 1) / 2)
    for k in range(GRID * GRID):
        i, j = np.float32(k % GRID) - half, np.float32(k // GRID) - half
        px, py = min(max(x + i * u - j * v, zero), right), min(max(y + i * v + j * u, zero), bottom)
        ix, iy = np.uint32(px), np.uint32(py)
        fx, fy = px - np.float32(ix), py - np.float32(iy)
        top = image[iy, ix] + fx * (image[iy, ix + one] - image[iy, ix])
        low = image[iy + one, ix] + fx * (image[iy + one, ix + one] - image[iy + one, ix])
        values[k] = top + fy * (low - top)
    for k in range(GRID * (GRID - 2)):
        gx, gy = values[k + GRID + 1] - values[k + GRID - 1], values[k + 2 * GRID] - values[k]
        magnitudes[k + GRID] = np.sqrt(gx * gx + gy * gy)
        slope = (abs(gy) - abs(gx)) / (abs(gy) + abs(gx) + np.float32(1e-9))
        # A cubic arctangent, good to 0.6°
        angle = np.float32(0.125) + slope * (np.float32(0.15624) - np.float32(0.03124) * slope * slope)
        angle = np.float32(0.5) - angle if gx < 0 else angle
        turns[k + GRID] = np.float32(1) - angle if gy < 0 else angle


@inlined
def _orientation_histogram(work: np.ndarray, histogram: np.ndarray) -> None:
    histogram[:] = 0
    for k in _ORIENTATION_SAMPLES:
        position, weight = work[2, k] * BINS, work[1, k] * _ORIENTATION_WEIGHTS[k]
        low = np.uint32(position)
        histogram[low % BINS] += weight * (1 - (position - low))
        histogram[(low + 1) % BINS] += weight * (position - low)
    for _ in range(3):
        first, previous = histogram[0], histogram[-1]
        for b in range(BINS):
            following = histogram[b + 1] if b + 1 < BINS else first
            previous, histogram[b] = histogram[b], previous + 2 * histogram[b] + following


@inlined
def _pool(work: np.ndarray, line: np.ndarray, descriptor: np.ndarray) -> None:
    """Add the gradients into 4 × 4 × 8 bins: along each grid line first, then down the lines."""
    descriptor[:] = 0
    for j in range(1, GRID - 1):
        line[:] = 0
        for i in range(1, GRID - 1):
            position, magnitude = work[2, j * GRID + i] * np.float32(8), work[1, j * GRID + i]
            low = np.uint32(position)
            upper = magnitude * (position - np.float32(low))
            for column in range(4):
                line[(low & 7) * 4 + column] += (magnitude - upper) * _POOLING[column, i]
                line[((low + 1) & 7) * 4 + column] += upper * _POOLING[column, i]
        for row in range(4):
            for k in range(32):
                descriptor[row * 32 + k] += _POOLING[row, j] * line[k]


@kernel
def describe(stack: np.ndarray, extrema: np.ndarray, keypoints: np.ndarray, descriptors: np.ndarray) -> int:
    """Fill rows (x, y, σ cos θ, σ sin θ) and 128-bin rows, one per orientation; return how many."""
    work = np.zeros((3, GRID * GRID), np.float32)
    histogram, line = np.zeros(BINS, np.float32), np.zeros(32, np.float32)
    count = 0
    for index in range(len(extrema)):
        x, y, layer = extrema[index, 0], extrema[index, 1], extrema[index, 2]
        image, sigma = stack[int(layer + 0.5)], BASE_SIGMA * 2 ** (layer / LAYERS)
        step = 0.75 * sigma  # four samples to a spatial bin of 3σ
        _gradients(image, x, y, np.float32(step), np.float32(0), work)
        _orientation_histogram(work, histogram)
        strongest = 0.0
        for b in range(BINS):
            strongest = max(strongest, histogram[b])
        limit = count + MAX_ORIENTATIONS
        for b in range(BINS):
            left, peak, right = histogram[b - 1], histogram[b], histogram[(b + 1) % BINS]
            if peak > left and peak >= right and peak > 0.8 * strongest and count < limit:
                angle = (b + (right - left) / (2 * (2 * peak - left - right))) * (2 * np.pi / BINS)
                cos, sin = np.cos(angle), np.sin(angle)
                _gradients(image, x, y, np.float32(step * cos), np.float32(step * sin), work)
                _pool(work, line, descriptors[count])
                keypoints[count, 0], keypoints[count, 1] = x, y
                keypoints[count, 2], keypoints[count, 3] = sigma * cos, sigma * sin
                count += 1
    return count
