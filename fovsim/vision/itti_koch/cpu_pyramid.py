"""Gaussian pyramids of the opponent channels, and the differences between their levels."""

import cv2
import numpy as np

from fovsim.vision.core import filters
from fovsim.vision.itti_koch.cpu_arithmetic import ONE, ZERO, fma, inlined, kernel

RING, WHOLE_MAP = np.int64(7), np.int64(-1)  # masks on a row index
BINOMIAL = filters.BINOMIAL.astype(np.float32)
DARK = np.float32(filters.DARK)


@inlined
def mirror(index: int, size: int) -> int:
    while not 0 <= index < size:
        index = -1 - index if index < 0 else 2 * size - 1 - index
    return index


@inlined
def _binomial(a: float, b: float, c: float, d: float, e: float, f: float) -> float:
    return fma(BINOMIAL[2], c + d, fma(BINOMIAL[1], b + e, BINOMIAL[0] * (a + f)))


@kernel
def _halve_row(
    lines: np.ndarray, ring: int, y: int, height: int, padded: np.ndarray, out: np.ndarray
) -> None:
    """Row y of the next pyramid level. Row i of this level, which has `height`, is lines[i & ring]."""
    width = lines.shape[1]
    a, b = mirror(2 * y - 2, height) & ring, mirror(2 * y - 1, height) & ring
    c, d = 2 * y & ring, mirror(2 * y + 1, height) & ring
    e, f = mirror(2 * y + 2, height) & ring, mirror(2 * y + 3, height) & ring
    for x in range(width):
        padded[x + 2] = _binomial(
            lines[a, x], lines[b, x], lines[c, x], lines[d, x], lines[e, x], lines[f, x]
        )
    for x in (-2, -1, width, width + 1, width + 2):
        padded[x + 2] = padded[mirror(x, width) + 2]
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


def average_pairs(image: np.ndarray) -> np.ndarray:
    """A uint8 image with even sides, halved by averaging 2×2 blocks."""
    return cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


@kernel
def opponent_channels(image: np.ndarray, damping: float) -> np.ndarray:
    """I, RG and BY one pyramid level above a uint8 RGB image with even sides.

    Colours are divided by max(r, g, b) + `damping`, with white as 1. At the image's own size the channels
    exist only as a ring of rows, which stays in the cache.
    """
    height, width = image.shape[:2]
    pixels = image.reshape(height, 3 * width)
    lines = np.empty((3, RING + 1, width), np.float32)
    halved = np.empty((3, height // 2, width // 2), np.float32)
    padded = np.empty(width + 5, np.float32)
    done = 0
    for y in range(height // 2):
        while done < min(2 * y + 4, height):
            row = done & RING
            _opponent_row(
                pixels[done], np.float32(255 * damping), lines[0, row], lines[1, row], lines[2, row]
            )
            done += 1
        for channel in range(3):
            _halve_row(lines[channel], RING, y, height, padded, halved[channel, y])
    return halved


@inlined
def _between(index: int, gap: int, size: int) -> tuple[int, int, np.float32]:
    """The two cells of the level `gap` coarser that lie round this one, and the second's share."""
    position = min(max((index + 0.5) * (1 / (1 << gap)) - 0.5, 0.0), size - 1.0)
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
                widened[y, x] = fma(shares[x], right - left, left)
        for y in range(height):
            above, below, share = _between(y, gap, coarse_height)
            for x in range(width):
                c = centre[channel, y, x]
                s = fma(share, widened[below, x] - widened[above, x], widened[above, x])
                full[0, y, x] = max(sign * c - max(sign * s, ZERO), ZERO) if sign else abs(c - s)
        reduced = full
        for _ in range(halvings):
            reduced = halve(reduced)
        for y in range(out.shape[1]):
            for x in range(out.shape[2]):
                out[index, y, x] = reduced[0, y, x]
