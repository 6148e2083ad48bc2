"""Smooths the steps along the edges of bodies, by morphological antialiasing (Reshetov, 2009).

A straight run of the border between two bodies, with a step of one pixel at an end, is a piece of a sloping
line. The pixels beside the run are mixed by the shares that this line gives each body.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from fovsim.compiled import compiled
from fovsim.sim.render.raster.simd import WIDTH, as_bits, load, prefetch

_MARGIN = 2


@compiled(inline="always")
def _owner(pixels: np.ndarray, index: int) -> int:
    return pixels[np.uint64(index)] >> 24


@compiled(inline="always")
def _mix_into(pixels: np.ndarray, index: int, other: int, share: float) -> None:
    first, second, part = (
        np.int64(pixels[np.uint64(index)]),
        np.int64(pixels[np.uint64(other)]),
        int(256 * share),
    )
    red_blue = ((first & 0xFF00FF) * (256 - part) + (second & 0xFF00FF) * part + 0x800080) >> 8
    green = ((first & 0xFF00) * (256 - part) + (second & 0xFF00) * part + 0x8000) >> 8
    pixels[np.uint64(index)] = first & 0xFF000000 | red_blue & 0xFF00FF | green & 0xFF00


@compiled(inline="always")
def _step(pixels: np.ndarray, beyond: int, across: int, near: int, far: int) -> float:
    """Where the border is at a run's end, in pixels towards its far side. At a corner it stays put."""
    if _owner(pixels, beyond) == far and _owner(pixels, beyond - across) == near:
        return -0.5
    if _owner(pixels, beyond + across) == near and _owner(pixels, beyond + 2 * across) == far:
        return 0.5
    return 0.0


@compiled(error_model="numpy")
def _smooth_run(pixels: np.ndarray, start: int, along: int, across: int, longest: int) -> None:
    near, far, length = _owner(pixels, start), _owner(pixels, start + across), 1
    end = start + along
    while length < longest and _owner(pixels, end) == near and _owner(pixels, end + across) == far:
        length, end = length + 1, end + along
    first, last = _step(pixels, start - along, across, near, far), _step(pixels, end, across, near, far)
    for count in range(length if first or last else 0):
        index, place = start + count * along, (2 * count + 1) / length - 1
        shift = -place * first if place < 0 else place * last
        if shift < 0:
            _mix_into(pixels, index, index + across, -shift)
        elif shift > 0:
            _mix_into(pixels, index + across, index, shift)


@compiled(error_model="numpy")
def smooth_edges(colour: np.ndarray, width: int) -> None:
    """In place. The fourth byte of each pixel tells bodies apart, as both renderers leave it."""
    (height, pitch), pixels = colour.shape, colour.reshape(-1)
    for y in range(_MARGIN, height - _MARGIN):
        for x in range(_MARGIN, width - _MARGIN, WIDTH):
            index, inside = y * pitch + x, (1 << min(width - _MARGIN - x, WIDTH)) - 1
            prefetch(colour, index + 3 * pitch)
            here = load(colour, index) >> 24
            for along, across in ((1, pitch), (pitch, 1)):
                beside = load(colour, index + across) >> 24
                borders = ~as_bits(here == beside) & inside
                if not borders:
                    continue
                before = here == load(colour, index - along) >> 24
                borders &= ~as_bits(before & (beside == load(colour, index - along + across) >> 24))
                while borders:
                    lane = trailing_zeros(borders)
                    longest = (width - x - lane if along == 1 else height - y) - _MARGIN
                    _smooth_run(pixels, index + lane, along, across, longest)
                    borders &= borders - 1
