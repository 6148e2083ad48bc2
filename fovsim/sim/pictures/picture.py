"""Where a photograph or a panorama stands round the head, and which of its pixels lies on a ray.

It was taken from the head's pivot, looking along +x. Pixel (0, 0) is the centre of its top-left pixel.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import ArrayLike

from fovsim.compiled import compiled
from fovsim.head.camera import gaze_rotation
from fovsim.sim.pictures.relief import distances_at

_RELIEF_STEP = 16  # pixels between the rays that look the relief up
_NOWHERE = -8.0  # a pixel far enough outside for no filter to reach the picture
# A least-squares fit of arctan(r) / r on [0, 1], by falling powers of r².
_ARCTAN_TERMS = (-0.0114651, 0.0519487, -0.1157278, 0.1932347, -0.3325682, 0.9999745)


@dataclass(frozen=True)
class Picture(ABC):
    path: Path
    width: int
    height: int
    distance: float
    pivot_height: float

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height

    @property
    def pivot(self) -> np.ndarray:
        return np.array([0, 0, self.pivot_height])

    def pixel_on_ray(self, origin: np.ndarray, direction: np.ndarray) -> np.ndarray | None:
        """None if the ray never meets the picture's surface. The pixel may lie beyond a photograph's edge."""
        rays = np.column_stack([np.zeros((3, 2)), direction])
        x, y, inverse_depth = np.empty((3, 1, 1), np.float32)
        self.trace(origin, rays, x, y, inverse_depth)
        return np.array([x.item(), y.item()]) if inverse_depth.item() > 0 else None

    def pixel_of(self, point: np.ndarray, eye: np.ndarray) -> np.ndarray | None:
        """Where it shows what was seen from `eye`, and measured to lie at `point`."""
        return self.pixel_on_ray(eye, point - eye)

    @abstractmethod
    def point_at(self, pixels: ArrayLike) -> np.ndarray:
        """Pixels (..., 2) to world points (..., 3)."""

    @abstractmethod
    def pixels_per_radian(self, direction: np.ndarray) -> float:
        """Its detail in a unit direction from the pivot."""

    @abstractmethod
    def trace(
        self, origin: np.ndarray, rays: np.ndarray, x: np.ndarray, y: np.ndarray, inverse_depth: np.ndarray
    ) -> None:
        """Fills in what lies on the ray `rays @ (column, row, 1)`, for each row and column of `x`."""


@dataclass(frozen=True)
class Photograph(Picture):
    """A flat picture, square to the x axis."""

    fov: float
    """Across its longer side."""

    @property
    def focal(self) -> float:
        return max(self.size) / 2 / math.tan(self.fov / 2)

    def point_at(self, pixels: ArrayLike) -> np.ndarray:
        across = (np.subtract(self.size, 1) / 2 - np.asarray(pixels)) / self.focal
        return np.insert(across, 0, 1, axis=-1) * self.distance + self.pivot

    def pixels_per_radian(self, direction: np.ndarray) -> float:
        return self.focal / max(direction[0], math.cos(self.fov / 2)) ** 1.5

    def trace(
        self, origin: np.ndarray, rays: np.ndarray, x: np.ndarray, y: np.ndarray, inverse_depth: np.ndarray
    ) -> None:
        eye, scale = origin - self.pivot, self.focal / self.distance
        nearness = rays[0] / (self.distance - eye[0])
        straight_ahead = np.subtract(self.size, 1) / 2 - eye[1:] * scale
        homography = np.vstack([np.outer(straight_ahead, nearness) - rays[1:] * scale, nearness])
        _trace_plane(homography.astype(np.float32), x, y, inverse_depth)


@dataclass(frozen=True)
class Panorama(Picture):
    """An equirectangular picture on a sphere, with the world's own +x in its middle."""

    yaw: float = 0.0
    """How far to the left of its middle the head faces."""
    relief: np.ndarray | None = field(default=None, compare=False)
    """Its distance in each direction from the head, in the place of `distance`."""

    def pixel_of(self, point: np.ndarray, eye: np.ndarray) -> np.ndarray | None:
        return super().pixel_of(point, eye) if self.relief is None else self.pixel_towards(point)

    def pixel_towards(self, points: np.ndarray) -> np.ndarray:
        """World points (..., 3) to the pixels (..., 2) that lie behind them, as seen from the pivot."""
        x, y, z = np.moveaxis((points - self.pivot) @ gaze_rotation(self.yaw, 0).T, -1, 0)
        angles = np.stack([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))], -1)
        return (0.5 - angles / (math.tau, math.pi)) * self.size - 0.5

    def point_at(self, pixels: ArrayLike) -> np.ndarray:
        angles = (0.5 - np.add(pixels, 0.5) / self.size) * (math.tau, math.pi)
        azimuth, elevation = np.moveaxis(angles, -1, 0)
        azimuth, level = azimuth - self.yaw, np.cos(elevation)
        ways = np.stack([level * np.cos(azimuth), level * np.sin(azimuth), np.sin(elevation)], -1)
        reach = self.distance if self.relief is None else distances_at(self.relief, ways)[..., None]
        return ways * reach + self.pivot

    def pixels_per_radian(self, direction: np.ndarray) -> float:
        return self.width / math.tau

    def trace(
        self, origin: np.ndarray, rays: np.ndarray, x: np.ndarray, y: np.ndarray, inverse_depth: np.ndarray
    ) -> None:
        turn, size = gaze_rotation(self.yaw, 0), np.array(self.size, np.float32)
        eye, turned = ((turn @ each).astype(np.float32) for each in (origin - self.pivot, rays))
        inverse_depth[:] = self._radii(origin - self.pivot, rays, *x.shape)
        _trace_sphere(eye, turned, size, x, y, inverse_depth)

    def _radii(self, eye: np.ndarray, rays: np.ndarray, height: int, width: int) -> np.ndarray | float:
        """Of the sphere that each ray is to meet. The relief is smooth, so few rays need look it up."""
        if self.relief is None:
            return self.distance
        counts = [(side, math.ceil(side / _RELIEF_STEP)) for side in (width, height)]
        columns, rows = np.meshgrid(*((np.arange(few) + 0.5) * side / few - 0.5 for side, few in counts))
        ways = np.dstack([columns, rows, np.ones_like(rows)]) @ rays.T
        ways /= np.linalg.norm(ways, axis=-1, keepdims=True)
        nearest = eye - (ways @ eye)[..., None] * ways
        rough = distances_at(self.relief, ways)
        radii = distances_at(self.relief, nearest + ways * rough[..., None])
        return cv2.resize(radii.astype(np.float32), (width, height))


@compiled(fastmath=True, error_model="numpy")
def _trace_plane(homography: np.ndarray, x: np.ndarray, y: np.ndarray, inverse_depth: np.ndarray) -> None:
    step_x, step_y, step_w = homography[0, 0], homography[1, 0], homography[2, 0]
    for row in range(x.shape[0]):
        first_x, first_y, first_w = _row_start(homography, row)
        for column in range(x.shape[1]):
            along = np.float32(np.int32(column))
            w = first_w + step_w * along
            meets = w > np.float32(1e-3)
            x[row, column] = (first_x + step_x * along) / w if meets else np.float32(_NOWHERE)
            y[row, column] = (first_y + step_y * along) / w if meets else np.float32(_NOWHERE)
            inverse_depth[row, column] = w if meets else np.float32(0)


@compiled(fastmath=True, error_model="numpy")
def _trace_sphere(
    eye: np.ndarray,
    rays: np.ndarray,
    size: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
    inverse_depth: np.ndarray,
) -> None:
    """`inverse_depth` comes in holding the sphere's radius for each ray."""
    eye_x, eye_y, eye_z, step_x, step_y, step_z = eye[0], eye[1], eye[2], rays[0, 0], rays[1, 0], rays[2, 0]
    off_centre = eye_x * eye_x + eye_y * eye_y + eye_z * eye_z
    per_azimuth, per_elevation = size[0] / np.float32(math.tau), size[1] / np.float32(math.pi)
    middle_x, middle_y = np.float32((size[0] - 1) / 2), np.float32((size[1] - 1) / 2)
    for row in range(x.shape[0]):
        first_x, first_y, first_z = _row_start(rays, row)
        for column in range(x.shape[1]):
            along = np.float32(np.int32(column))
            a, b, c = first_x + step_x * along, first_y + step_y * along, first_z + step_z * along
            squared, outwards = a * a + b * b + c * c, a * eye_x + b * eye_y + c * eye_z
            clearance = inverse_depth[row, column] * inverse_depth[row, column] - off_centre
            half_chord = outwards * outwards + squared * clearance  # squared; from outside, a ray may miss
            depth = (np.sqrt(max(half_chord, np.float32(0))) - outwards) / squared
            a, b, c = eye_x + a * depth, eye_y + b * depth, eye_z + c * depth
            x[row, column] = middle_x - _arctan2(b, a) * per_azimuth
            y[row, column] = middle_y - _arctan2(c, np.sqrt(a * a + b * b)) * per_elevation
            inverse_depth[row, column] = (
                np.float32(1) / depth if min(half_chord, depth) > 0 else np.float32(0)
            )


@compiled(inline="always")
def _row_start(matrix: np.ndarray, row: int) -> tuple[float, float, float]:
    down = np.float32(row)
    return (
        matrix[0, 1] * down + matrix[0, 2],
        matrix[1, 1] * down + matrix[1, 2],
        matrix[2, 1] * down + matrix[2, 2],
    )


@compiled(inline="always")
def _arctan2(y: float, x: float) -> np.float32:
    """To 4e-6 rad, in arithmetic that vectorises, as the library's does not."""
    ratio = np.float32(min(abs(x), abs(y))) / (np.float32(max(abs(x), abs(y))) + np.float32(1e-20))
    square = ratio * ratio
    angle = np.float32(0)
    for term in _ARCTAN_TERMS:
        angle = angle * square + np.float32(term)
    angle *= ratio
    angle = np.float32(math.pi / 2) - angle if abs(y) > abs(x) else angle
    angle = np.float32(math.pi) - angle if x < 0 else angle
    return -angle if y < 0 else angle
