"""All that a wide camera can see of a still room, in one picture that a view is then looked up in.

Columns go by azimuth, and rows by the sine of the elevation. Each part is drawn from where the camera is when
it faces that way, so the picture holds the parallax of a camera that swings round the pivot. The fourth byte
of a texel is how much of it is open wall or a poster, and not something in front.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

import cv2
import numpy as np

from fovsim.compiled import compiled
from fovsim.head import Camera, Pose
from fovsim.sim.batch.heads import Shot
from fovsim.sim.render.raster.filtering import bilinear
from fovsim.sim.render.raster.simd import (
    WIDTH,
    Lanes,
    at_least,
    at_most,
    convert,
    element,
    load,
    prefetch,
    square_root,
    store,
    where,
)

_TEXELS_PER_PIXEL = 1.7  # at the picture's middle, whose pixels are the widest
_STRIPS = 8
_BANDS = (-1.0, -0.5, -60.0), (-0.5, 0.5, 0.0), (0.5, 1.0, 60.0)  # from and to which sine, and the tilt
_MOST_COLUMNS = 4096


def bake(camera: Camera, draw: Callable[[Camera, Pose], np.ndarray]) -> np.ndarray:
    """int32 (rows + 2, columns + 2), with a border. `draw` gives a pinhole's picture with all four bytes."""
    columns = min(_STRIPS * math.ceil(math.tau * camera.fx * _TEXELS_PER_PIXEL / _STRIPS), _MOST_COLUMNS)
    bands = [
        np.hstack(
            [
                _shrunk(draw(pinhole, Pose((strip + 0.5) * math.tau / _STRIPS, tilt)), sources)
                for strip in range(_STRIPS)
            ]
        )
        for pinhole, tilt, sources in _drawings(camera, columns)
    ]
    wrapped = cv2.copyMakeBorder(np.vstack(bands), 0, 0, 1, 1, cv2.BORDER_WRAP)
    return cv2.copyMakeBorder(wrapped, 1, 1, 0, 0, cv2.BORDER_REPLICATE).view(np.int32)[..., 0]


def _shrunk(drawn: np.ndarray, sources: np.ndarray) -> np.ndarray:
    fine = cv2.remap(drawn, sources, None, cv2.INTER_LINEAR)
    return cv2.resize(fine, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


@lru_cache(maxsize=4)
def _drawings(camera: Camera, columns: int) -> list[tuple[Camera, float, np.ndarray]]:
    """For each band of one strip: a pinhole, its tilt, and where in it lie twice as many texels each way."""
    rows, focal, drawings = 4 * round(columns / math.pi / 4), 1.5 * columns / math.tau, []
    azimuths = ((np.arange(2 * columns // _STRIPS) + 0.5) / (2 * columns) - 0.5 / _STRIPS) * math.tau
    sines = (np.arange(2 * rows)[:, None] + 0.5) / rows - 1
    for low, high, tilt_deg in _BANDS:
        up, pose = sines[((low < sines) & (sines < high))[:, 0]], Pose(0, math.radians(tilt_deg))
        level = np.sqrt(1 - up**2)
        rays = np.dstack(np.broadcast_arrays(level * np.cos(azimuths), level * np.sin(azimuths), up))
        places = Camera(1, 1, focal, focal, 0, 0).project(rays, pose)
        cx, cy = (np.ceil(-places.min((0, 1))) + 0.5).tolist()
        sources = (places + np.array([cx, cy])).astype(np.float32)
        width, height = (int(side) + 2 for side in sources.max((0, 1)))
        pinhole = Camera(width, height, focal, focal, cx, cy)
        drawings.append(
            (replace(pinhole, position=camera.position, pivot_height=camera.pivot_height), pose.tilt, sources)
        )
    return drawings


@compiled(inline="always")
def _turns(y: Lanes, x: Lanes) -> Lanes:
    """atan2 in whole turns, from 0 to 1, to within 0.005°."""
    across, along = at_least(y, y * -1), at_least(x, x * -1)
    ratio = at_most(across, along) / at_least(at_least(across, along), 1e-9)
    square = ratio * ratio
    angle = (((square * -0.0062056 + 0.0232794) * square - 0.0511165) * square + 0.1590296) * ratio
    angle = where(across > along, angle * -1 + 0.25, angle)
    angle = where(x < 0, angle * -1 + 0.5, angle)
    return where(y < 0, angle * -1 + 1, angle)


@compiled(error_model="numpy")
def look(
    panorama: np.ndarray,
    shot: Shot,
    rays: np.ndarray,
    notes: np.ndarray,
    packed: np.ndarray,
    later: np.ndarray,
) -> None:
    """Fills `packed` with what each of `rays`, (2, pixels) on the plane z = 1, sees. `notes` is as large.

    Waiting for memory would take longer than the work, so it fetches ahead: the texels, and also `later`, the
    bytes that the picture will be written to.
    """
    rows, columns, count = panorama.shape[0] - 2, panorama.shape[1] - 2, rays.shape[1]
    axes, shrink = shot.axes, 1 / shot.zoom
    a, b, c = np.float32(axes[0, 0] * shrink), np.float32(axes[0, 1] * shrink), np.float32(axes[0, 2])
    d, e, f = np.float32(axes[1, 0] * shrink), np.float32(axes[1, 1] * shrink), np.float32(axes[1, 2])
    g, h, i = np.float32(axes[2, 0] * shrink), np.float32(axes[2, 1] * shrink), np.float32(axes[2, 2])
    for pixel in range(0, count, WIDTH):
        across, down = load(rays, pixel), load(rays, count + pixel)
        x, y, z = across * a + down * b + c, across * d + down * e + f, across * g + down * h + i
        sine = at_most(at_least(z / square_root(x * x + y * y + z * z), -1), 1)
        u = convert(at_most(at_least(_turns(y, x), 0), 1) * (256 * columns) + 128, np.int32)
        v = convert(sine * (128 * rows) + (128 * rows + 128), np.int32)
        store(notes, pixel, ((v >> 8) * (columns + 2) + (u >> 8)) << 2)
        for lane in (0, WIDTH // 2):
            for row in range(2):
                prefetch(panorama, (element(notes, pixel + lane) >> 2) + row * (columns + 2))
        store(notes, count + pixel, (u & 255) | ((v & 255) << 8))
    upper = np.int64(panorama.ctypes.data)
    for pixel in range(0, count, WIDTH):
        prefetch(later, 3 * pixel)
        fractions = load(notes, count + pixel)
        store(packed, pixel, bilinear(notes, notes, pixel, (upper, upper + 4 * (columns + 2)), fractions))


@compiled(error_model="numpy")
def openness(panorama: np.ndarray, x: float, y: float, z: float) -> float:
    """From 0 to 1, in one direction."""
    rows, columns = panorama.shape[0] - 2, panorama.shape[1] - 2
    row, column = (
        (z / np.sqrt(x * x + y * y + z * z) + 1) / 2 * rows,
        np.arctan2(y, x) / math.tau % 1 * columns,
    )
    return (panorama[int(row) + 1, int(column) + 1] >> 24 & 255) / 255
