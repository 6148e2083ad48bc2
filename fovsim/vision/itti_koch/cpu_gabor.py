"""Orientation maps from separable Gabor filters."""

import numpy as np

from fovsim.vision.core import filters
from fovsim.vision.itti_koch.cpu_arithmetic import ZERO, fma, inlined, kernel
from fovsim.vision.itti_koch.cpu_pyramid import mirror

GABOR_TAPS, GABOR_GAINS = filters.gabor_factors()
RADIUS = filters.GABOR_RADIUS
SIDE = 2 * RADIUS + 1
AXIAL, DIAGONAL = np.int64(0), np.int64(1)  # Numba would compile `_energy` once for each literal


def with_orientations(channels: np.ndarray) -> np.ndarray:
    """I, RG and BY, followed by |cosine| + |sine| Gabor responses of I to lines at 0°, 45°, 90°, 135°."""
    return _filtered(channels, len(GABOR_TAPS))


@kernel
def _filtered(channels: np.ndarray, taps: int) -> np.ndarray:
    """Were `taps` a constant, LLVM would unroll its loop and take twice as long to compile."""
    count, height, width = channels.shape
    stride = width + 2 * RADIUS
    padded = np.empty((height + 2 * RADIUS, stride), np.float32)
    for y in range(height + 2 * RADIUS):
        source, target = channels[0, mirror(y - RADIUS, height)], padded[y]
        for x in range(width):
            target[x + RADIUS] = source[x]
        for x in range(RADIUS):
            target[x] = source[mirror(x - RADIUS, width)]
            target[width + RADIUS + x] = source[mirror(width + x, width)]

    maps = np.empty((7, height, width), np.float32)
    columns = np.empty((6, stride), np.float32)
    for y in range(height):
        for channel in range(count):
            for x in range(width):
                maps[channel, y, x] = channels[channel, y, x]
        for tap in range(taps):
            for x in range(stride):
                total = ZERO
                for k in range(SIDE):
                    total = fma(GABOR_TAPS[tap, k], padded[y + k, x], total)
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
    t = GABOR_TAPS
    for x in range(len(o0)):
        box = cos0 = sin0 = cos90 = sin90 = ZERO
        for k in range(SIDE):
            box += columns[5, x + k]
            cos0 = fma(t[0, k], columns[1, x + k], cos0)
            sin0 = fma(t[0, k], columns[2, x + k], sin0)
            cos90 = fma(t[1, k], columns[0, x + k], cos90)
            sin90 = fma(t[2, k], columns[0, x + k], sin90)
        o0[x] = _energy(AXIAL, cos0, sin0, box)
        o90[x] = _energy(AXIAL, cos90, sin90, box)
    for x in range(len(o0)):
        box = cc = ss = cs = sc = ZERO
        for k in range(SIDE):
            box += columns[5, x + k]
            cc = fma(t[3, k], columns[3, x + k], cc)
            sc = fma(t[4, k], columns[3, x + k], sc)
            cs = fma(t[3, k], columns[4, x + k], cs)
            ss = fma(t[4, k], columns[4, x + k], ss)
        o45[x] = _energy(DIAGONAL, cc - ss, sc + cs, box)
        o135[x] = _energy(DIAGONAL, cc + ss, sc - cs, box)


@inlined
def _energy(diagonal: int, cosine: float, sine: float, box: float) -> float:
    mean, cosine_gain, sine_gain = (
        GABOR_GAINS[diagonal, 0],
        GABOR_GAINS[diagonal, 1],
        GABOR_GAINS[diagonal, 2],
    )
    return fma(cosine_gain, abs(fma(-mean, box, cosine)), sine_gain * abs(sine))
