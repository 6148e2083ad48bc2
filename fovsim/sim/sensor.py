"""Turns a drawing into what a camera delivers: exposure, defocus, distortion, motion blur and noise."""

import math
from functools import cache

import cv2
import numpy as np

from fovsim.compiled import compiled
from fovsim.head import Camera, Pose
from fovsim.head.rig import CameraSpec
from fovsim.sim.optics import defocus, lens_for
from fovsim.sim.randomisation import CameraError
from fovsim.sim.raster.pixels import as_bytes
from fovsim.sim.renderer import Renderer
from fovsim.sim.scenario import Sensor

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
    error: CameraError | None = None,
) -> np.ndarray:
    """One uint8 RGB picture. `poses` are those at the start, middle and end of the exposure."""
    lens = lens_for(camera)
    pinhole = error.applied_to(lens.pinhole) if error else lens.pinhole
    canvas = renderer.draw(pinhole, poses[1], sensor.gain * sensor.shutter_seconds / _NOMINAL_SHUTTER)
    if spec.aperture:
        defocus(canvas, camera.fx, spec.aperture, spec.focus)
    packed = canvas.colour
    if lens.distorts:
        packed = renderer.canvas(*camera.size).spare
        lens.distort(canvas.colour, packed)
    image = cv2.cvtColor(as_bytes(packed, camera.width), cv2.COLOR_RGBA2RGB)
    if poses[0] != poses[2]:
        image = _smear(image, camera, poses[0], poses[2])
    if sensor.shot_noise or sensor.read_noise:
        # A smaller picture stands for the full one scaled down, which averages its noise.
        binning = min(1.0, camera.width * camera.height / math.prod(spec.resolution))
        floor, slope = (sensor.read_noise * sensor.gain) ** 2, sensor.shot_noise**2 * sensor.gain / 255
        variance = np.float32(floor * binning), np.float32(slope * binning)
        _add_noise(image.reshape(-1), _normal_table(), np.uint64(noise_key), *variance)
    return image


def _smear(image: np.ndarray, camera: Camera, start: Pose, end: Pose) -> np.ndarray:
    """Averages along the path that the picture's centre travels."""
    axes_then, axes_now = camera.placement(start)[0], camera.placement(end)[0]
    shift = (axes_then[:, 2] @ axes_now)[:2] * (camera.fx, camera.fy)
    shift *= min(1.0, min(camera.size) / (np.abs(shift).max() + 1e-9))
    reach = np.ceil(np.abs(shift) / 2).astype(int) + 1
    path = np.linspace(-0.5, 0.5, 8 * reach.max())[:, None] * shift
    edges = [np.arange(-extent, extent + 2) - 0.5 for extent in reach[::-1]]
    kernel = np.histogram2d(path[:, 1], path[:, 0], edges)[0] / len(path)
    return cv2.filter2D(image, -1, kernel, borderType=cv2.BORDER_REPLICATE)


@cache
def _normal_table() -> np.ndarray:
    return np.random.default_rng(0).standard_normal(_TABLE_SIZE + _RUN, np.float32)


@compiled(fastmath=True, error_model="numpy")
def _add_noise(values: np.ndarray, table: np.ndarray, key: np.uint64, floor: float, slope: float) -> None:
    """Gaussian, with the variance floor + slope · value. Fresh draws would cost more than the rendering."""
    for start in range(0, len(values), _RUN):
        key = key * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
        run, normals = values[start : start + _RUN], table[np.int64(key >> np.uint64(40)) % _TABLE_SIZE :]
        for i in range(len(run)):
            value = np.float32(run[i])
            value += np.sqrt(floor + slope * value) * normals[i] + np.float32(0.5)
            run[i] = np.int32(min(max(value, np.float32(0)), np.float32(255)))
