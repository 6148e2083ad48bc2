"""The array primitives of Itti-Koch, for the CPU. Stacks of maps are float32, shape (maps, h, w).

Hot loops run over whole rows from zero, with no negative offsets, so that LLVM vectorises them.
"""

import numpy as np
from numba import njit

from fovsim.vision import filters

kernel = njit(cache=True, fastmath=True, error_model="numpy", nogil=True)

BINOMIAL = filters.BINOMIAL.astype(np.float32)
GABOR_TAPS, GABOR_GAINS = filters.gabor_factors()
RADIUS = filters.GABOR_RADIUS
SIDE = 2 * RADIUS + 1
DARK = np.float32(25.5)  # hue is mostly noise below a tenth of white
FLAT = np.float32(1e-4)
MIN_PEAK = np.float32(0.1)
ZERO, ONE = np.float32(0), np.float32(1)


def transform(maps: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """A separable linear filter from the matrices in `filters`: rows · map · columnsᵀ for each map."""
    return rows @ maps @ columns.T


@kernel
def _mirror(index: int, size: int) -> int:
    index %= 2 * size
    return min(index, 2 * size - 1 - index)


@kernel
def _binomial(a: float, b: float, c: float, d: float, e: float, f: float) -> float:
    return BINOMIAL[0] * (a + f) + BINOMIAL[1] * (b + e) + BINOMIAL[2] * (c + d)


@kernel
def _halve_row(lines: np.ndarray, y: int, height: int, padded: np.ndarray, out: np.ndarray) -> None:
    """Row y of the next pyramid level. `lines` is a ring of the last eight rows of this one."""
    width = lines.shape[1]
    a, b = lines[_mirror(2 * y - 2, height) % 8], lines[_mirror(2 * y - 1, height) % 8]
    c, d = lines[2 * y % 8], lines[(2 * y + 1) % 8]
    e, f = lines[_mirror(2 * y + 2, height) % 8], lines[_mirror(2 * y + 3, height) % 8]
    for x in range(width):
        padded[x + 2] = _binomial(a[x], b[x], c[x], d[x], e[x], f[x])
    padded[0], padded[1] = padded[3], padded[2]
    padded[width + 2], padded[width + 3] = padded[width + 1], padded[width]
    p = padded
    for x in range(width // 2):
        out[x] = _binomial(p[2 * x], p[2 * x + 1], p[2 * x + 2], p[2 * x + 3], p[2 * x + 4], p[2 * x + 5])


@kernel
def _opponent_row(rgb: np.ndarray, intensity: np.ndarray, rg: np.ndarray, by: np.ndarray) -> None:
    for x in range(len(intensity)):
        r, g, b = np.float32(rgb[3 * x]), np.float32(rgb[3 * x + 1]), np.float32(rgb[3 * x + 2])
        brightest = max(r, g, b)
        scale = ONE / brightest if brightest >= DARK else ZERO
        intensity[x] = (r + g + b) * np.float32(1 / 765)
        rg[x] = (r - g) * scale
        by[x] = (b - min(r, g)) * scale


@kernel
def opponent_channels(image: np.ndarray) -> np.ndarray:
    """I, RG and BY at pyramid level 2, from uint8 RGB whose sides are multiples of four.

    Levels 0 and 1 exist only as rings of rows, which stay in the cache.
    """
    height, width = image.shape[:2]
    pixels = image.reshape(height, 3 * width)
    level0 = np.empty((3, 8, width), np.float32)
    level1 = np.empty((3, 8, width // 2), np.float32)
    level2 = np.empty((3, height // 4, width // 4), np.float32)
    padded = np.empty(width + 4, np.float32)
    y0 = y1 = 0
    for y2 in range(height // 4):
        while y1 < min(2 * y2 + 4, height // 2):
            while y0 < min(2 * y1 + 4, height):
                _opponent_row(pixels[y0], level0[0, y0 % 8], level0[1, y0 % 8], level0[2, y0 % 8])
                y0 += 1
            for channel in range(3):
                _halve_row(level0[channel], y1, height, padded, level1[channel, y1 % 8])
            y1 += 1
        for channel in range(3):
            _halve_row(level1[channel], y2, height // 2, padded, level2[channel, y2])
    return level2


@kernel
def with_orientations(channels: np.ndarray) -> np.ndarray:
    """I, RG and BY, followed by |cosine| + |sine| Gabor responses of I to lines at 0°, 45°, 90°, 135°."""
    _, height, width = channels.shape
    stride = width + 2 * RADIUS
    padded = np.empty((height + 2 * RADIUS, stride), np.float32)
    for y in range(height + 2 * RADIUS):
        source, target = channels[0, _mirror(y - RADIUS, height)], padded[y]
        for x in range(width):
            target[x + RADIUS] = source[x]
        for x in range(RADIUS):
            target[x] = source[_mirror(x - RADIUS, width)]
            target[width + RADIUS + x] = source[_mirror(width + x, width)]

    maps = np.empty((7, height, width), np.float32)
    columns = np.empty((6, stride), np.float32)
    for y in range(height):
        for channel in range(3):
            for x in range(width):
                maps[channel, y, x] = channels[channel, y, x]
        for tap in range(5):
            for x in range(stride):
                total = ZERO
                for k in range(SIDE):
                    total += GABOR_TAPS[tap, k] * padded[y + k, x]
                columns[tap, x] = total
        for x in range(stride):
            total = ZERO
            for k in range(SIDE):
                total += padded[y + k, x]
            columns[5, x] = total
        _gabor_row(columns, maps[3, y], maps[4, y], maps[5, y], maps[6, y])
    return maps


@kernel
def _gabor_row(
    columns: np.ndarray, o0: np.ndarray, o45: np.ndarray, o90: np.ndarray, o135: np.ndarray
) -> None:
    """Finish one row from its five vertically filtered copies and its vertical box sum."""
    t, g = GABOR_TAPS, GABOR_GAINS
    for x in range(len(o0)):
        box = cos0 = sin0 = cos90 = sin90 = ZERO
        for k in range(SIDE):
            box += columns[5, x + k]
            cos0 += t[0, k] * columns[1, x + k]
            sin0 += t[0, k] * columns[2, x + k]
            cos90 += t[1, k] * columns[0, x + k]
            sin90 += t[2, k] * columns[0, x + k]
        o0[x] = g[0, 1] * abs(cos0 - g[0, 0] * box) + g[0, 2] * abs(sin0)
        o90[x] = g[0, 1] * abs(cos90 - g[0, 0] * box) + g[0, 2] * abs(sin90)
    for x in range(len(o0)):
        box = cc = ss = cs = sc = ZERO
        for k in range(SIDE):
            box += columns[5, x + k]
            cc += t[3, k] * columns[3, x + k]
            sc += t[4, k] * columns[3, x + k]
            cs += t[3, k] * columns[4, x + k]
            ss += t[4, k] * columns[4, x + k]
        o45[x] = g[1, 1] * abs(cc - ss - g[1, 0] * box) + g[1, 2] * abs(sc + cs)
        o135[x] = g[1, 1] * abs(cc + ss - g[1, 0] * box) + g[1, 2] * abs(sc - cs)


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
