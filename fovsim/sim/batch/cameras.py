"""The pictures of many heads. A wide one is looked up in a panorama; the telephoto's is rasterised."""

import math
from typing import NamedTuple

import numpy as np
from numba import carray

from fovsim.compiled import compiled
from fovsim.head import Camera
from fovsim.head.rig import CameraSpec
from fovsim.sim.batch import rooms
from fovsim.sim.batch.heads import Shot
from fovsim.sim.batch.panorama import look
from fovsim.sim.batch.rooms import block_of, relit, row_of, seen_in, sliding_count, table_of, travel_of
from fovsim.sim.batch.sectors import SECTORS
from fovsim.sim.batch.sharing import pointer
from fovsim.sim.render.base import Canvas, sides_of
from fovsim.sim.render.raster.shading import shade
from fovsim.sim.render.raster.shadow_rows import homographies, rows_apart
from fovsim.sim.render.raster.simd import WIDTH, load, rgb_buffer, store_rgb
from fovsim.sim.render.raster.triangles import PART, RECORD_SIZE, rasterise
from fovsim.sim.scenario.schema import Sensor
from fovsim.sim.sensor import (
    Lens,
    add_noise,
    blur_by_depth,
    blur_spread,
    noise_variance,
    normal_table,
    remap,
    smear,
)


class Sitting(NamedTuple):
    """What the pictures of one step show. All but `shelves` have a row for each head."""

    shelves: np.ndarray
    slots: np.ndarray
    """Which of the shelves is its room's."""
    velocities: np.ndarray
    noises: np.ndarray
    """The factor on the sensor's noise."""
    keys: np.ndarray
    """These seed the noise."""


class _Camera:
    def __init__(self, camera: Camera, spec: CameraSpec, sensor: Sensor) -> None:
        self.camera = camera
        variance = noise_variance(sensor, sensor.gain, camera, spec)
        self._sensor = normal_table(), (float(camera.fx), float(camera.fy)), tuple(map(float, variance))


class WideCamera(_Camera):
    def __init__(self, camera: Camera, spec: CameraSpec, sensor: Sensor, name: str) -> None:
        super().__init__(camera, spec, sensor)
        pixels = np.stack(np.meshgrid(np.arange(camera.width), np.arange(camera.height)), -1).reshape(-1, 2)
        padded = np.resize(camera.undistort(pixels), (len(pixels) + -len(pixels) % WIDTH, 2))
        self._rays, self._panorama = np.ascontiguousarray(padded.T, np.float32), getattr(rooms, name.upper())

    def draw(self, sitting: Sitting, heads: np.ndarray, shots: np.ndarray, out: np.ndarray) -> None:
        """Into `out[head]`, for each of `heads`. Threads may call it at once for different heads."""
        lens, image = (self._rays, self._panorama), rgb_buffer(*self.camera.size)
        _draw_wide(tuple(sitting), heads, shots, lens, self._sensor, image, out)


class NarrowCamera(_Camera):
    def __init__(self, camera: Camera, spec: CameraSpec, sensor: Sensor) -> None:
        super().__init__(camera, spec, sensor)
        lens = Lens(camera)
        self._pinhole, nothing = lens.pinhole, np.empty((0, 0), np.int32)
        sources = (lens.offsets, lens.fractions) if lens.distorts else (nothing, nothing)
        defocus = float(blur_spread(camera.fx, spec.aperture)), 1 / spec.focus
        self._lens = lens.pinhole.matrix, lens.pinhole.width, rows_apart(lens.pinhole.fy), defocus, sources

    def draw(self, sitting: Sitting, heads: np.ndarray, shots: np.ndarray, out: np.ndarray) -> None:
        canvas, image = Canvas(*self._pinhole.size), rgb_buffer(*self.camera.size)
        buffers = canvas.colour, canvas.spare, canvas.inverse_depth, canvas.labels
        _draw_narrow(tuple(sitting), heads, shots, self._lens, self._sensor, buffers, image, out)


@compiled(error_model="numpy")
def _deliver(
    image: np.ndarray, shot: Shot, sensor: tuple, noise: float, key: np.uint64, out: np.ndarray
) -> None:
    table, focal, variance = sensor
    smear(image, shot.shift[0] * focal[0], shot.shift[1] * focal[1])
    floor, slope = np.float32(variance[0] * noise**2), np.float32(variance[1] * noise**2)
    values, copy = image.reshape(-1), out.reshape(-1)
    add_noise(values, table, key, floor, slope)
    for index in range(len(copy)):
        copy[index] = values[index]


@compiled(nogil=True, error_model="numpy")
def _draw_wide(
    sitting: tuple,
    heads: np.ndarray,
    shots: np.ndarray,
    lens: tuple,
    sensor: tuple,
    image: np.ndarray,
    out: np.ndarray,
) -> None:
    (shelves, slots, velocities, noises, keys), (rays, panorama) = sitting, lens
    notes, packed, seen = np.empty(rays.shape, np.int32), np.empty(rays.shape[1], np.int32), np.empty((3, 3))
    for head in heads:
        shelf, shot = shelves[slots[head]], shots[head]
        look(table_of(shelf, panorama, np.int32), shot, rays, notes, packed, out[head])
        for index in range(sliding_count(shelf)):
            panel, travel = (
                table_of(shelf, rooms.PANELS, np.float64)[index],
                travel_of(shelf, index, velocities[head], shot.time),
            )
            seen_in(shot, panel, travel, seen)
            _paint(shelf, panel, travel, seen, rays, image.shape, sensor[1], packed)
        for pixel in range(0, image.size // 3, WIDTH):
            store_rgb(image, 3 * pixel, load(packed, pixel))
        _deliver(image, shot, sensor, noises[head], keys[head] + np.uint64(panorama), out[head])


@compiled(error_model="numpy")
def _paint(
    shelf: np.ndarray,
    panel: np.ndarray,
    travel: tuple[float, float, float],
    seen: np.ndarray,
    rays: np.ndarray,
    shape: tuple[int, ...],
    focal: tuple[float, float],
    packed: np.ndarray,
) -> None:
    """Lays a sliding poster over the open wall. It is small, so its own perspective is taken as even."""
    (height, width, _), depth = shape, seen[0, 2]
    x, y = seen[0, 0] / depth, seen[0, 1] / depth
    if depth < 0.1 or abs(x) > 2 * width / focal[0] or abs(y) > 2 * height / focal[1]:
        return
    # Its half sides, in pixels.
    ax, ay = (
        (seen[1, 0] - x * seen[1, 2]) / depth * focal[0],
        (seen[1, 1] - y * seen[1, 2]) / depth * focal[1],
    )
    dx, dy = (
        (seen[2, 0] - x * seen[2, 2]) / depth * focal[0],
        (seen[2, 1] - y * seen[2, 2]) / depth * focal[1],
    )
    column, row, area = width // 2, height // 2, ax * dy - ay * dx
    for _ in range(3):  # the lens's distortion is known only from pixel to ray
        pixel = row * width + column
        column = min(max(column + round((x - rays[0, pixel]) * focal[0]), 0), width - 1)
        row = min(max(row + round((y - rays[1, pixel]) * focal[1]), 0), height - 1)
    if not area > 0:
        return
    levels, level = block_of(shelf, rooms.MIPMAPS, np.int64)[int(panel[rooms.PART])], 0
    while levels[level, 1] * levels[level, 2] > 8 * area and level < len(levels) - 1:
        level += 1
    columns, rows = levels[level, 1], levels[level, 2]
    texels = carray(pointer(levels[level, 0]), (rows + 2, columns + 2), np.int32)
    light, gains = panel[rooms.LIGHT] * relit(shelf, panel, travel), row_of(shelf, rooms.LIGHTING, np.float64)
    wide, tall = area / np.sqrt(dx * dx + dy * dy), area / np.sqrt(ax * ax + ay * ay)
    reach_x, reach_y = int(abs(ax) + abs(dx)) + 2, int(abs(ay) + abs(dy)) + 2
    for line in range(max(row - reach_y, 0), min(row + reach_y + 1, height)):
        for pixel in range(
            line * width + max(column - reach_x, 0), line * width + min(column + reach_x + 1, width)
        ):
            px, py = (rays[0, pixel] - x) * focal[0], (rays[1, pixel] - y) * focal[1]
            u, v, old = (px * dy - py * dx) / area, (py * ax - px * ay) / area, packed[pixel]
            share = min(max((1 - abs(u)) * wide + 0.5, 0.0), 1.0) * min(
                max((1 - abs(v)) * tall + 0.5, 0.0), 1.0
            )
            share *= (old >> 24 & 255) / 255
            texel = texels[
                int(min(max((v + 1) / 2, 0.0), 1.0) * rows) + 1,
                int(min(max((u + 1) / 2, 0.0), 1.0) * columns) + 1,
            ]
            new = old >> 24 << 24
            for channel in range(3):
                behind, own = (
                    old >> 8 * channel & 255,
                    min((texel >> 8 * channel & 255) * light * gains[channel], 255.0),
                )
                new |= int(behind + (own - behind) * share + 0.5) << 8 * channel
            packed[pixel] = new


@compiled(error_model="numpy")
def _view(shot: Shot, intrinsics: np.ndarray, travel: tuple[float, float, float], matrix: np.ndarray) -> None:
    """From the room's points to homogeneous pixels, for something that has slid."""
    for row in range(3):
        matrix[row, 3] = 0
        for column in range(3):
            own = intrinsics[row, row] * shot.zoom * shot.axes[column, row] if row < 2 else 0.0
            matrix[row, column] = own + intrinsics[row, 2] * shot.axes[column, 2]
            matrix[row, 3] += matrix[row, column] * (travel[column] - shot.origin[column])


@compiled(nogil=True, error_model="numpy")
def _draw_narrow(
    sitting: tuple,
    heads: np.ndarray,
    shots: np.ndarray,
    lens: tuple,
    sensor: tuple,
    buffers: tuple,
    image: np.ndarray,
    out: np.ndarray,
) -> None:
    (shelves, slots, velocities, noises, keys), (intrinsics, width, apart, defocus, sources) = sitting, lens
    colour, spare, inverse_depth, labels = buffers
    most_vertices = most_faces = 0
    for head in heads:
        most_vertices = max(most_vertices, shelves[slots[head], rooms.VERTICES, 1])
        most_faces = max(most_faces, shelves[slots[head], rooms.FACES, 1])
    clip, cells = np.empty((most_vertices, 3)), np.empty((most_vertices, 3), np.int32)
    kept, records = np.empty(most_faces, np.uint32), np.empty((most_faces + 1, RECORD_SIZE), np.float32)
    records[0] = 0
    matrix, frustum, height = np.empty((3, 4)), np.empty((4, 4)), len(colour)
    for head in heads:
        shelf, shot = shelves[slots[head]], shots[head]
        vertices, attributes = (
            table_of(shelf, rooms.VERTICES, np.float32),
            table_of(shelf, rooms.ATTRIBUTES, np.float32),
        )
        faces, spheres = table_of(shelf, rooms.FACES, np.uint32), table_of(shelf, rooms.SPHERES, np.float64)
        dimming, count = row_of(shelf, rooms.DIMMING, np.float32).copy(), 1
        inverse_depth[:], labels[:] = 0, 0
        starts, parts = row_of(shelf, rooms.STARTS, np.int64), row_of(shelf, rooms.PARTS, np.int64)
        sector = int(np.arctan2(shot.axes[1, 2], shot.axes[0, 2]) / math.tau * SECTORS + SECTORS) % SECTORS
        for index in range(sliding_count(shelf), -1, -1):  # each poster that slides, and last all the rest
            first, end, travel = starts[sector], starts[sector + 1], (0.0, 0.0, 0.0)
            if index:
                first, end = starts[SECTORS] + index - 1, starts[SECTORS] + index
                travel = travel_of(shelf, index - 1, velocities[head], shot.time)
                dimming[parts[first]] *= relit(
                    shelf, table_of(shelf, rooms.PANELS, np.float64)[index - 1], travel
                )
            _view(shot, intrinsics, travel, matrix)
            sides_of(matrix, width, height, frustum)
            ranges = table_of(shelf, rooms.RANGES, np.int64)[first:end]
            count = rasterise(
                vertices, attributes, faces, ranges, spheres[first:end], matrix, frustum, width,
                clip, cells, kept, records, inverse_depth, labels, count, first,
            )  # fmt: skip
        for record in range(1, count):
            records[record, PART] = parts[int(records[record, PART])]
        to_maps = homographies(matrix, block_of(shelf, rooms.FRAMES, np.float64))
        shading = (
            row_of(shelf, rooms.SURFACES, np.int64),
            dimming,
            table_of(shelf, rooms.LAYOUTS, np.int64),
            to_maps,
            apart,
        )
        light, mipmaps = row_of(shelf, rooms.LIGHTING, np.float64), block_of(shelf, rooms.MIPMAPS, np.int64)
        shade(records[:count], labels, mipmaps, shading, width, (light[0], light[1], light[2]), colour)
        farthest, nearest = np.inf, 0.0
        for y in range(0, height, 8):
            for x in range(0, width, 8):
                farthest, nearest = min(farthest, inverse_depth[y, x]), max(nearest, inverse_depth[y, x])
        blur_by_depth((colour, spare, inverse_depth), width, (farthest, nearest), defocus[0], defocus[1])
        if sources[0].size:
            remap(colour, sources[0], sources[1], image)
        else:
            for y in range(height):
                for x in range(0, width, WIDTH):
                    store_rgb(image, 3 * (y * width + x), load(colour, y * colour.shape[1] + x))
        _deliver(image, shot, sensor, noises[head], keys[head], out[head])
