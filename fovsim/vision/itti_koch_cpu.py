"""The array primitives of Itti-Koch, for the CPU. Stacks of maps are float32, shape (maps, h, w).

Hot loops run over whole rows from zero, with no negative offsets, so that LLVM vectorises them.
"""

import numpy as np
from numba import njit

from fovsim.vision import filters

kernel = njit(cache=True, fastmath=True, error_model="numpy", nogil=True)
inlined = njit(fastmath=True, error_model="numpy", forceinline=True)

RING, WHOLE_MAP = np.int64(7), np.int64(-1)  # masks on a row index
BINOMIAL = filters.BINOMIAL.astype(np.float32)
GABOR_TAPS, GABOR_GAINS = filters.gabor_factors()
RADIUS = filters.GABOR_RADIUS
SIDE = 2 * RADIUS + 1
DARK = np.float32(25.5)  # hue is mostly noise below a tenth of white
FLAT = np.float32(1e-4)
MIN_PEAK = np.float32(0.1)
ZERO, ONE = np.float32(0), np.float32(1)


@inlined
def _mirror(index: int, size: int) -> int:
    while not 0 <= index < size:
        index = -1 - index if index < 0 else 2 * size - 1 - index
    return index


@inlined
def _binomial(a: float, b: float, c: float, d: float, e: float, f: float) -> float:
    return BINOMIAL[0] * (a + f) + BINOMIAL[1] * (b + e) + BINOMIAL[2] * (c + d)


@kernel
def _halve_row(
    lines: np.ndarray, ring: int, y: int, height: int, padded: np.ndarray, out: np.ndarray
) -> None:
    """Row y of the next pyramid level. Row i of this level, which has `height`, is lines[i & ring]."""
    width = lines.shape[1]
    a, b = _mirror(2 * y - 2, height) & ring, _mirror(2 * y - 1, height) & ring
    c, d = 2 * y & ring, _mirror(2 * y + 1, height) & ring
    e, f = _mirror(2 * y + 2, height) & ring, _mirror(2 * y + 3, height) & ring
    for x in range(width):
        padded[x + 2] = _binomial(
            lines[a, x], lines[b, x], lines[c, x], lines[d, x], lines[e, x], lines[f, x]
        )
    for x in (-2, -1, width, width + 1, width + 2):
        padded[x + 2] = padded[_mirror(x, width) + 2]
    p = padded
    for x in range(len(out)):
        out[x] = _binomial(p[2 * x], p[2 * x + 1], p[2 * x + 2], p[2 * x + 3], p[2 * x + 4], p[2 * x + 5])


@kernel
def halve(maps: np.ndarray) -> np.ndarray:
    """The next pyramid level, with sides rounded up. Its cell i is centred between cells 2i and 2i+1."""
    count, height, width = maps.shape
    halved = np.empty((count, (height + 1) // 2, (width + 1) // 2), np.float32)
    padded = np.empty(width + 5, np.float32)
    for index in range(count):
        for y in range(halved.shape[1]):
            _halve_row(maps[index], WHOLE_MAP, y, height, padded, halved[index, y])
    return halved


@kernel
def _opponent_row(
    rgb: np.ndarray, damping: float, intensity: np.ndarray, rg: np.ndarray, by: np.ndarray
) -> None:
    for x in range(len(intensity)):
        r, g, b = np.float32(rgb[3 * x]), np.float32(rgb[3 * x + 1]), np.float32(rgb[3 * x + 2])
        divisor = max(r, g, b) + damping
        scale = ONE / divisor if divisor >= DARK else ZERO
        intensity[x] = (r + g + b) * np.float32(1 / 765)
        rg[x] = (r - g) * scale
        by[x] = (b - min(r, g)) * scale


@kernel
def opponent_channels(image: np.ndarray, damping: float) -> np.ndarray:
    """I, RG and BY at pyramid level 2, from uint8 RGB whose sides are multiples of four.

    Colours are divided by max(r, g, b) + `damping`, with white as 1. Levels 0 and 1 exist only as rings
    of rows, which stay in the cache.
    """
    height, width = image.shape[:2]
    pixels = image.reshape(height, 3 * width)
    level0 = np.empty((3, RING + 1, width), np.float32)
    level1 = np.empty((3, RING + 1, width // 2), np.float32)
    level2 = np.empty((3, height // 4, width // 4), np.float32)
    padded = np.empty(width + 5, np.float32)
    y0 = y1 = 0
    for y2 in range(height // 4):
        while y1 < min(2 * y2 + 4, height // 2):
            while y0 < min(2 * y1 + 4, height):
                row = y0 & RING
                _opponent_row(
                    pixels[y0], np.float32(255 * damping), level0[0, row], level0[1, row], level0[2, row]
                )
                y0 += 1
            for channel in range(3):
                _halve_row(level0[channel], RING, y1, height, padded, level1[channel, y1 & RING])
            y1 += 1
        for channel in range(3):
            _halve_row(level1[channel], RING, y2, height // 2, padded, level2[channel, y2])
    return level2


@inlined
def _between(index: int, gap: int, size: int) -> tuple[int, int, float]:
    """The two cells of the level `gap` coarser that lie round this one, and the second's share."""
    position = min(max((index + 0.5) / (1 << gap) - 0.5, 0.0), size - 1.0)
    first = int(position)
    return first, min(first + 1, size - 1), np.float32(position - first)


@kernel
def contrast(
    centre: np.ndarray, surround: np.ndarray, gap: int, polarities: np.ndarray, halvings: int, out: np.ndarray
) -> None:
    """Centre-surround maps, halved `halvings` times into `out`. The surround is `gap` levels coarser.

    Each row (channel, sign) of `polarities` makes one map: |c − s| for sign 0, and otherwise
    max(0, sign·c − max(0, sign·s)), by how much the centre outdoes its surround in that direction.
    """
    _, height, width = centre.shape
    _, coarse_height, coarse_width = surround.shape
    neighbours = np.empty((2, width), np.uint32)
    shares = np.empty(width, np.float32)
    for x in range(width):
        neighbours[0, x], neighbours[1, x], shares[x] = _between(x, gap, coarse_width)
    widened = np.empty((coarse_height, width), np.float32)
    full = np.empty((1, height, width), np.float32)
    for index in range(len(polarities)):
        channel, sign = polarities[index, 0], np.float32(polarities[index, 1])
        for y in range(coarse_height):
            for x in range(width):
                left, right = surround[channel, y, neighbours[0, x]], surround[channel, y, neighbours[1, x]]
                widened[y, x] = left + shares[x] * (right - left)
        for y in range(height):
            above, below, share = _between(y, gap, coarse_height)
            for x in range(width):
                c = centre[channel, y, x]
                s = widened[above, x] + share * (widened[below, x] - widened[above, x])
                full[0, y, x] = max(sign * c - max(sign * s, ZERO), ZERO) if sign else abs(c - s)
        reduced = full
        for _ in range(halvings):
            reduced = halve(reduced)
        for y in range(out.shape[1]):
            for x in range(out.shape[2]):
                out[index, y, x] = reduced[0, y, x]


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
