"""Sixteen packed pixels at a time: red in the low byte of an int32, then green and blue."""

import numpy as np

from fovsim.compiled import compiled
from fovsim.sim.raster.lanes import WIDTH, Lanes, at_most, convert

_CACHE_LINE = 64
_ALTERNATE_BYTES = 0x00FF00FF


def padded_buffer(width: int, height: int, dtype: type) -> np.ndarray:
    """Rows with room for a vector that starts at their last pixel. Each row starts a cache line."""
    pitch = (width // WIDTH + 2) * WIDTH
    memory: np.ndarray = np.zeros(height * pitch + WIDTH, dtype)
    first = -memory.ctypes.data % _CACHE_LINE // memory.itemsize
    return memory[first : first + height * pitch].reshape(height, pitch)


def as_bytes(packed: np.ndarray, width: int) -> np.ndarray:
    """A (h, w, 4) view of a padded buffer."""
    return packed.view(np.uint8).reshape(len(packed), -1, 4)[:, :width]


@compiled(inline="always")
def mix(first: Lanes, second: Lanes, share: Lanes) -> Lanes:
    """first + (second − first) · share / 256, two channels to a multiplication."""
    red_blue, green = first & _ALTERNATE_BYTES, first & 0xFF00
    red_blue = ((second & _ALTERNATE_BYTES) - red_blue) * share + (red_blue << 8) + 0x00800080
    green = ((second & 0xFF00) - green) * share + (green << 8) + 0x8000
    return ((red_blue >> 8) & _ALTERNATE_BYTES) | ((green >> 8) & 0xFF00)


@compiled()
def bilinear(upper: Lanes, lower: Lanes, fractions: Lanes) -> Lanes:
    """Each lane holds a pixel and its right neighbour; `fractions` is across + 256 · down, in 256ths."""
    across, down = fractions & 255, fractions >> 8
    left = mix(convert(upper, np.int32), convert(lower, np.int32), down)
    right = mix(convert(upper >> 32, np.int32), convert(lower >> 32, np.int32), down)
    return mix(left, right, across)


@compiled(inline="always")
def _lit_channel(pixels: Lanes, shift: int, light: Lanes) -> Lanes:
    value = convert((pixels >> shift) & 255, np.float32) * light + 0.5
    return convert(at_most(value, 255), np.int32) << shift


@compiled()
def illuminate(pixels: Lanes, light: Lanes, gains: tuple[float, float, float]) -> Lanes:
    red, green = _lit_channel(pixels, 0, light * gains[0]), _lit_channel(pixels, 8, light * gains[1])
    return red | green | _lit_channel(pixels, 16, light * gains[2])
