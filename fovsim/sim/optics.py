"""Defocus and lens distortion, applied to a pinhole drawing."""

import inspect
import math
from dataclasses import replace
from functools import lru_cache

import cv2
import numpy as np

from fovsim.compiled import compiled
from fovsim.head import Camera
from fovsim.inputs.array_cache import Entry, cached_arrays, code_digest
from fovsim.sim.raster.lanes import WIDTH, Lanes, at_least, at_most, convert, gather, load, store
from fovsim.sim.raster.pixels import bilinear, mix, padded_buffer
from fovsim.sim.renderer import Canvas

_MAX_PASSES = 6
_NEGLIGIBLE_VARIANCE = 0.01
_MAX_SHARE = 0.625  # of a pixel that one pass may give to its two neighbours


def defocus(canvas: Canvas, focal: float, aperture: float, focus: float) -> None:
    """Blurs each pixel by its own blur circle, of diameter focal · aperture · |1/depth − 1/focus| pixels.

    A disc of diameter d has the variance d²/16 along each axis. Three-tap passes with the strides 1, 2, 4...
    each add what a pixel still lacks of that, so a sharp picture costs little.
    """
    spread = focal * aperture / 4
    farthest, nearest = cv2.minMaxLoc(canvas.inverse_depth[:, : canvas.width])[:2]
    largest = (spread * max(nearest - 1 / focus, 1 / focus - farthest)) ** 2
    done = 0.0
    for stride in (1 << index for index in range(_MAX_PASSES)):
        if largest - done < _NEGLIGIBLE_VARIANCE * stride**2:
            break
        _blur_pass(
            canvas.colour, canvas.spare, canvas.inverse_depth, canvas.width, stride, spread, 1 / focus, done
        )
        done += _MAX_SHARE * stride**2


@compiled(inline="always")
def _share(
    inverse_depth: np.ndarray, index: int, stride: int, spread: float, sharp: float, done: float
) -> Lanes:
    sigma = (load(inverse_depth, index) - sharp) * spread
    lacking = (sigma * sigma - done) * (1 / (stride * stride))
    return convert(at_most(at_least(lacking, 0), _MAX_SHARE) * 256, np.int32)


@compiled(inline="always")
def _average(first: Lanes, second: Lanes) -> Lanes:
    return (first & second) + (((first ^ second) & 0x00FEFEFE) >> 1)


@compiled()
def _blur_pass(
    colour: np.ndarray,
    spare: np.ndarray,
    inverse_depth: np.ndarray,
    width: int,
    stride: int,
    spread: float,
    sharp: float,
    done: float,
) -> None:
    height, pitch = colour.shape
    row = np.empty(pitch + 2 * stride, np.int32)
    for y in range(height):
        for x in range(0, width, WIDTH):
            store(row, x + stride, load(colour, y * pitch + x))
        row[:stride], row[stride + width : 2 * stride + width] = colour[y, 0], colour[y, width - 1]
        for x in range(0, width, WIDTH):
            share = _share(inverse_depth, y * pitch + x, stride, spread, sharp, done)
            around = _average(load(row, x), load(row, x + 2 * stride))
            store(spare, y * pitch + x, mix(load(row, x + stride), around, share))
    for y in range(height):
        above, below = max(y - stride, 0) * pitch, min(y + stride, height - 1) * pitch
        for x in range(0, width, WIDTH):
            share = _share(inverse_depth, y * pitch + x, stride, spread, sharp, done)
            around = _average(load(spare, above + x), load(spare, below + x))
            store(colour, y * pitch + x, mix(load(spare, y * pitch + x), around, share))


class Lens:
    """`pinhole` is the camera to draw with: just large enough to hold all that `camera` sees."""

    def __init__(self, camera: Camera) -> None:
        self.camera = self.pinhole = camera
        self.distorts = any(camera.distortion)
        if not self.distorts:
            return
        lens = camera.size, camera.fx, camera.fy, camera.cx, camera.cy, camera.distortion
        key = "lens", lens, code_digest(__file__, inspect.getfile(Camera))
        (cx, cy), (fixed,) = cached_arrays(key, lambda: _sources(camera))
        width, height = (int(fixed[..., axis].max() >> 8) + 2 for axis in (0, 1))
        self.pinhole = replace(camera, width=width, height=height, cx=cx, cy=cy, distortion=(0.0,) * 5)
        self._nearest = tuple((fixed[..., axis] + 128) >> 8 for axis in (1, 0))
        pitch = padded_buffer(width, 1, np.int32).size
        self._offsets, self._fractions = (padded_buffer(*camera.size, np.int32) for _ in range(2))
        self._offsets[:, : camera.width] = 4 * ((fixed[..., 1] >> 8) * pitch + (fixed[..., 0] >> 8))
        self._fractions[:, : camera.width] = fixed[..., 0] & 255 | (fixed[..., 1] & 255) << 8

    def distort(self, drawn: np.ndarray, out: np.ndarray) -> None:
        """Resamples a padded drawing by `pinhole` into a padded picture of `camera`'s size."""
        _remap(drawn, self._offsets, self._fractions, self.camera.width, out)

    def distort_labels(self, labels: np.ndarray) -> np.ndarray:
        """The same for a picture whose values must not be mixed."""
        return labels[self._nearest] if self.distorts else labels


def _sources(camera: Camera) -> Entry:
    """The pinhole's principal point, and where in its picture each pixel looks, in 256ths of a pixel."""
    pixels = np.stack(np.meshgrid(np.arange(camera.width), np.arange(camera.height)), -1)
    sources = camera.undistort(pixels) * (camera.fx, camera.fy)
    centre = [math.ceil(-sources[..., axis].min()) + 0.5 for axis in (0, 1)]
    return centre, [np.rint((sources + np.array(centre)) * 256).astype(np.int32)]


lens_for = lru_cache(maxsize=16)(Lens)


@compiled()
def _remap(
    source: np.ndarray, offsets: np.ndarray, fractions: np.ndarray, width: int, out: np.ndarray
) -> None:
    height, pitch = out.shape
    upper = np.int64(source.ctypes.data)
    lower = upper + source.strides[0]
    for y in range(height):
        for index in range(y * pitch, y * pitch + width, WIDTH):
            rows = gather(offsets, index, upper), gather(offsets, index, lower)
            store(out, index, bilinear(rows[0], rows[1], load(fractions, index)))
