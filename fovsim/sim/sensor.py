"""Turns a drawing into what a camera delivers: exposure, defocus, distortion, motion blur and noise."""

import inspect
import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache

import cv2
import numpy as np

from fovsim.compiled import compiled
from fovsim.head import Camera, Pose, distortion
from fovsim.head.rig import CameraSpec
from fovsim.inputs.array_cache import Entry, cached_arrays, code_digest
from fovsim.sim.effects.cameras import Processor
from fovsim.sim.effects.developing import develop
from fovsim.sim.effects.edges import smooth_edges
from fovsim.sim.render.base import Canvas, Renderer
from fovsim.sim.render.raster.filtering import bilinear
from fovsim.sim.render.raster.simd import (
    WIDTH,
    Lanes,
    as_bytes,
    at_least,
    at_most,
    convert,
    load,
    mix,
    padded_buffer,
    prefetch,
    rgb_buffer,
    store,
    store_rgb,
)
from fovsim.sim.scenario.randomisation import CameraError
from fovsim.sim.scenario.schema import Sensor
from fovsim.sim.wide_lens import WideLens, is_wide

_MAX_PASSES = 6
_NEGLIGIBLE_VARIANCE = 0.01
_MAX_SHARE = 0.625  # of a pixel that one pass may give to its two neighbours


def defocus(canvas: Canvas, focal: float, aperture: float, focus: float) -> None:
    """Blurs each pixel by its own blur circle, of diameter focal · aperture · |1/depth − 1/focus| pixels.

    A disc of diameter d has the variance d²/16 along each axis. Three-tap passes with the strides 1, 2, 4...
    each add what a pixel still lacks of that, so a sharp picture costs little.
    """
    bounds = cv2.minMaxLoc(canvas.inverse_depth[:, : canvas.width])[:2]
    buffers = canvas.colour, canvas.spare, canvas.inverse_depth
    blur_by_depth(buffers, canvas.width, bounds, blur_spread(focal, aperture), 1 / focus)


def blur_spread(focal: float, aperture: float) -> float:
    """The blur's deviation in pixels, for each dioptre from the focus."""
    return focal * aperture / 4


def blur_by_depth(
    buffers: tuple[np.ndarray, ...], width: int, bounds: tuple[float, float], spread: float, sharp: float
) -> None:
    """`bounds` are the least and the most inverse depth. A batch of heads compiles this too."""
    largest, done = (spread * max(bounds[1] - sharp, sharp - bounds[0])) ** 2, 0.0
    for index in range(_MAX_PASSES):
        stride = 1 << index
        if largest - done < _NEGLIGIBLE_VARIANCE * stride**2:
            break
        _blur_pass(buffers[0], buffers[1], buffers[2], width, stride, spread, sharp, done)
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
        self.distorts = camera.distorts
        if not self.distorts:
            return
        lens = camera.size, camera.fx, camera.fy, camera.cx, camera.cy, camera.distortion
        key = "lens", lens, code_digest(__file__, inspect.getfile(Camera), distortion.__file__)
        (cx, cy), (fixed,) = cached_arrays(key, lambda: _sources(camera))
        width, height = (int(fixed[..., axis].max() >> 8) + 2 for axis in (0, 1))
        self.pinhole = replace(camera, width=width, height=height, cx=cx, cy=cy, distortion=(0.0,) * 5)
        self._nearest = tuple((fixed[..., axis] + 128) >> 8 for axis in (1, 0))
        pitch = padded_buffer(width, 1, np.int32).size
        self.offsets, self.fractions = (padded_buffer(*camera.size, np.int32) for _ in range(2))
        self.offsets[:, : camera.width] = 4 * ((fixed[..., 1] >> 8) * pitch + (fixed[..., 0] >> 8))
        self.fractions[:, : camera.width] = fixed[..., 0] & 255 | (fixed[..., 1] & 255) << 8

    def picture(self, drawn: np.ndarray) -> np.ndarray:
        """uint8 RGB, from a padded drawing by `pinhole`."""
        if not self.distorts:
            return cv2.cvtColor(as_bytes(drawn, self.camera.width), cv2.COLOR_RGBA2RGB)
        remap(drawn, self.offsets, self.fractions, image := rgb_buffer(*self.camera.size))
        return image

    def labels(self, draw: Callable[[Camera], np.ndarray]) -> np.ndarray:
        """The same for what `draw` gives for a pinhole, whose values must not be mixed."""
        return self.distort_labels(draw(self.pinhole))

    def distort_labels(self, labels: np.ndarray) -> np.ndarray:
        return labels[self._nearest] if self.distorts else labels


def _sources(camera: Camera) -> Entry:
    """The pinhole's principal point, and where in its picture each pixel looks, in 256ths of a pixel."""
    pixels = np.stack(np.meshgrid(np.arange(camera.width), np.arange(camera.height)), -1)
    sources = camera.undistort(pixels) * (camera.fx, camera.fy)
    centre = [math.ceil(-sources[..., axis].min()) + 0.5 for axis in (0, 1)]
    return centre, [np.rint((sources + np.array(centre)) * 256).astype(np.int32)]


@lru_cache(maxsize=16)
def lens_for(camera: Camera) -> Lens | WideLens:
    return WideLens(camera) if is_wide(camera) else Lens(camera)


@compiled()
def remap(source: np.ndarray, offsets: np.ndarray, fractions: np.ndarray, out: np.ndarray) -> None:
    (height, width, _), pitch = out.shape, offsets.shape[1]
    upper = np.int64(source.ctypes.data)
    lower = upper + source.strides[0]
    for y in range(height):
        for x in range(0, width, WIDTH):
            prefetch(offsets, (y + 1) * pitch + x)
            prefetch(fractions, (y + 1) * pitch + x)
            prefetch(source, (y + 2) * source.shape[1] + x)
            pixels = bilinear(offsets, offsets, y * pitch + x, (upper, lower), load(fractions, y * pitch + x))
            store_rgb(out, 3 * (y * width + x), pixels)


_NOMINAL_SHUTTER = 0.008  # shows a well-lit wall in its texture's own colours, at a gain of 1
_TABLE_SIZE = 1 << 17
_RUN = 512  # values taken from one place in the table


def expose(
    renderer: Renderer,
    sensor: Sensor,
    spec: CameraSpec,
    camera: Camera,
    poses: tuple[Pose, Pose, Pose],
    noise_key: int,
    error: CameraError | None,
    processor: Processor,
) -> np.ndarray:
    """One uint8 RGB picture. `poses` are those at the start, middle and end of the exposure."""
    exposure = exposure_of(sensor)
    correction = processor.correction(renderer, camera, poses[1], exposure)
    gain = sensor.gain * max(correction, 1)  # it shortens the shutter, but brightens by gain

    def draw(pinhole: Camera) -> Canvas:
        canvas = renderer.draw(pinhole, poses[1], exposure * correction, processor.balance)
        if processor.smooths_edges:
            smooth_edges(canvas.colour, canvas.width)
        if spec.aperture:
            defocus(canvas, camera.fx, spec.aperture, spec.focus)
        return canvas

    lens = lens_for(camera)
    if error and isinstance(lens, WideLens):  # its faces would not meet if each had the error by itself
        lens, error = lens_for(error.applied_to(camera)), None
    if isinstance(lens, WideLens):
        image = lens.picture(draw)
    else:
        image = lens.picture(draw(error.applied_to(lens.pinhole) if error else lens.pinhole).colour)
    image = processor.blurred(image, camera)
    if poses[0] != poses[2]:
        axes_then, axes_now = camera.placement(poses[0])[0], camera.placement(poses[2])[0]
        smear(image, *(axes_then[:, 2] @ axes_now)[:2] * (camera.fx, camera.fy))
    if sensor.shot_noise or sensor.read_noise:
        variance = map(np.float32, noise_variance(sensor, gain, camera, spec))
        add_noise(image.reshape(-1), normal_table(), np.uint64(noise_key), *variance)
    return develop(image, processor.recipe)


def exposure_of(sensor: Sensor) -> float:
    return sensor.gain * sensor.shutter_seconds / _NOMINAL_SHUTTER


def noise_variance(sensor: Sensor, gain: float, camera: Camera, spec: CameraSpec) -> tuple[float, float]:
    """At black, and for each grey level. A smaller picture stands for the full one, scaled down."""
    binning = min(1.0, camera.width * camera.height / math.prod(spec.resolution))
    return (sensor.read_noise * gain) ** 2 * binning, sensor.shot_noise**2 * gain / 255 * binning


@compiled(error_model="numpy")
def smear(image: np.ndarray, across: float, down: float) -> None:
    """Averages uint8 RGB along a straight path of so many pixels, in place."""
    (height, width, _), longest = image.shape, max(abs(across), abs(down))
    if longest < 1:
        return
    shrink = min(1.0, min(width, height) / longest)
    count = 8 * (math.ceil(longest * shrink / 2) + 1)
    path, taps = np.zeros((count, 3), np.int64), 0  # whole offsets, and how many samples each has
    for sample in range(count):
        along = (sample / (count - 1) - 0.5) * shrink
        x, y = math.floor(along * across + 0.5), math.floor(along * down + 0.5)
        taps += taps == 0 or path[taps - 1, 0] != x or path[taps - 1, 1] != y
        path[taps - 1, 0], path[taps - 1, 1] = x, y
        path[taps - 1, 2] += 1
    margin = abs(path[0, 0]) + 1
    rows, sums = np.empty((height, 3 * (width + 2 * margin)), np.uint8), np.empty(3 * width, np.float32)
    for y in range(height):
        for x in range(width + 2 * margin):
            for channel in range(3):
                rows[y, 3 * x + channel] = image[y, min(max(x - margin, 0), width - 1), channel]
    for y in range(height):
        sums[:] = 0.5
        for tap in range(taps):
            row = rows[min(max(y + path[tap, 1], 0), height - 1), 3 * (margin + path[tap, 0]) :]
            weight = np.float32(path[tap, 2] / count)
            for index in range(len(sums)):
                sums[index] += weight * row[index]
        smeared = image[y].reshape(-1)
        for index in range(len(sums)):
            smeared[index] = np.int32(sums[index])


@cache
def normal_table() -> np.ndarray:
    return np.random.default_rng(0).standard_normal(_TABLE_SIZE + _RUN, np.float32)


@compiled(fastmath=True, error_model="numpy")
def add_noise(values: np.ndarray, table: np.ndarray, key: np.uint64, floor: float, slope: float) -> None:
    """Gaussian, with the variance floor + slope · value. Fresh draws would cost more than the rendering."""
    for start in range(0, len(values), _RUN):
        key = key * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
        run, normals = values[start : start + _RUN], table[np.int64(key >> np.uint64(40)) % _TABLE_SIZE :]
        for i in range(len(run)):
            value = np.float32(run[i])
            value += np.sqrt(floor + slope * value) * normals[i] + np.float32(0.5)
            run[i] = np.int32(min(max(value, np.float32(0)), np.float32(255)))
