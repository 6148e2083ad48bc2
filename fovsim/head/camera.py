"""A camera on the pan-tilt platform: its lens, its mounting, and projection both ways.

World and platform frames have x forward, y left and z up; the optical frame has x right, y down and
z forward. Pixel (0, 0) is the centre of the top-left pixel.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from fovsim.head.distortion import FISHEYE, MODEL_BY_COUNT, PLUMB_BOB, angle_at, rays_to, seen_at

Vector = tuple[float, float, float]
Offset = TypeVar("Offset", float, np.ndarray)
_OPTICAL_AXES = np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]])


class Pose(NamedTuple):
    """Radians. Positive pan and yaw turn left; positive tilt looks up."""

    pan: float = 0.0
    tilt: float = 0.0
    yaw: float = 0.0


def gaze_rotation(azimuth: float, elevation: float, roll: float = 0.0) -> np.ndarray:
    """Turns left by `azimuth`, then up by `elevation`, then about the new x axis by `roll`."""
    ca, sa, ce, se = math.cos(azimuth), math.sin(azimuth), math.cos(elevation), math.sin(elevation)
    rotation = np.array([[ca * ce, -sa, -ca * se], [sa * ce, ca, -sa * se], [se, 0.0, ce]])
    if roll:
        cr, sr = math.cos(roll), math.sin(roll)
        return rotation @ np.array([[1.0, 0, 0], [0, cr, -sr], [0, sr, cr]])
    return rotation


def bearing(direction: np.ndarray | Vector) -> tuple[float, float]:
    """Azimuth and elevation of a vector."""
    x, y, z = direction
    return math.atan2(y, x), math.atan2(z, math.hypot(x, y))


def mounting_angles(optical_axes: np.ndarray) -> Vector:
    """The azimuth, elevation and roll of a camera whose optical frame has these axes (as columns)."""
    forward, left, _ = (optical_axes @ _OPTICAL_AXES.T).T
    azimuth, elevation = bearing(forward)
    _, across, up = left @ gaze_rotation(azimuth, elevation)
    return azimuth, elevation, math.atan2(up, across)


def wrap_angle(angle: float) -> float:
    return math.remainder(angle, math.tau)


@dataclass(frozen=True)
class Camera:
    """One of OpenCV's lens models, mounted relative to the pivot."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = (0.0,) * 5
    """In OpenCV's order: 5 for plumb_bob; 8, 12 or 14 for rational_polynomial; 4 for equidistant."""
    position: Vector = (0.0, 0.0, 0.0)
    rotation: Vector = (0.0, 0.0, 0.0)
    """Azimuth, elevation and roll on the platform."""
    pivot_height: float = 0.0
    fixed: bool = False
    """Whether it stands on the base, so that it neither pans nor tilts."""

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height

    @property
    def model(self) -> str:
        return MODEL_BY_COUNT[len(self.distortion)]

    @property
    def distorts(self) -> bool:
        """Whether it differs from a pinhole."""
        return any(self.distortion) or self.model == FISHEYE

    @property
    def ideal(self) -> "Camera":
        """Without distortion: a pinhole, or a fisheye whose radius is proportional to the angle."""
        return replace(self, distortion=(0.0,) * (4 if self.model == FISHEYE else 5))

    @property
    def fov(self) -> tuple[float, float]:
        """Horizontal and vertical angle: of a fisheye as it is, or of the pinhole without distortion."""
        return 2 * self.off_axis(self.width / 2 / self.fx), 2 * self.off_axis(self.height / 2 / self.fy)

    @property
    def fov_deg(self) -> float:
        """As a rig file states it: across, before distortion."""
        return math.degrees(self.width / self.fx if self.model == FISHEYE else self.fov[0])

    def off_axis(self, offset: Offset) -> Offset:
        """The signed angle at `offset` focal lengths from the principal point, as `fov` counts it."""
        if self.model == FISHEYE:
            return np.copysign(angle_at(np.abs(offset), self.distortion), offset)
        return np.arctan(offset) if isinstance(offset, np.ndarray) else math.atan(offset)

    @property
    def matrix(self) -> np.ndarray:
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1.0]])

    @cached_property
    def _mounting(self) -> np.ndarray:
        return gaze_rotation(*self.rotation) @ _OPTICAL_AXES

    @cached_property
    def axis(self) -> Vector:
        """The optical axis, in the platform's frame."""
        x, y, z = self._mounting[:, 2].tolist()
        return x, y, z

    def resized(self, width: int, height: int) -> "Camera":
        """The same field of view on another pixel grid."""
        sx, sy = width / self.width, height / self.height
        cx, cy = (self.cx + 0.5) * sx - 0.5, (self.cy + 0.5) * sy - 0.5
        return replace(self, width=width, height=height, fx=self.fx * sx, fy=self.fy * sy, cx=cx, cy=cy)

    def cropped(self, left: int, top: int, width: int, height: int) -> "Camera":
        return replace(self, width=width, height=height, cx=self.cx - left, cy=self.cy - top)

    def carried(self, pose: Pose) -> Pose:
        """As much of the head's pose as moves this camera."""
        return Pose(yaw=pose.yaw) if self.fixed else pose

    def placement(self, pose: Pose) -> tuple[np.ndarray, np.ndarray]:
        """The optical frame's axes (as columns) and origin, in the world."""
        pan, tilt, yaw = self.carried(pose)
        platform = gaze_rotation(yaw + pan, tilt)
        origin = platform @ self.position
        origin[2] += self.pivot_height
        return platform @ self._mounting, origin

    def project(self, points: ArrayLike, pose: Pose) -> np.ndarray:
        """World points (..., 3) to pixels (..., 2); NaN where the lens cannot look, as behind a pinhole."""
        axes, origin = self.placement(pose)
        local = (np.asarray(points) - origin) @ axes
        if self.model != PLUMB_BOB:
            return seen_at(local, self.distortion) * (self.fx, self.fy) + (self.cx, self.cy)
        plane = local[..., :2] / np.where(local[..., 2:] > 0, local[..., 2:], np.nan)
        x, y, _ = self._distort(plane[..., 0], plane[..., 1])
        return np.stack([x, y], -1) * (self.fx, self.fy) + (self.cx, self.cy)

    def undistort(self, pixels: ArrayLike) -> np.ndarray:
        """Pixels (..., 2) to the plane z = 1 of the optical frame. NaN from 90° off the axis."""
        if self.model != PLUMB_BOB:
            rays = self.rays(pixels)
            return rays[..., :2] / np.where(rays[..., 2:] > 0, rays[..., 2:], np.nan)
        seen = self._seen(pixels)
        return self._undistort(seen[..., 0].copy(), seen[..., 1].copy()) if any(self.distortion) else seen

    def rays(self, pixels: ArrayLike, length: ArrayLike = 1.0) -> np.ndarray:
        """Pixels (..., 2) to vectors (..., 3) of that length in the optical frame."""
        if self.model != PLUMB_BOB:
            return rays_to(self._seen(pixels), self.distortion) * np.asarray(length)[..., None]
        plane = self.undistort(pixels)
        rays = np.concatenate([plane, np.ones_like(plane[..., :1])], axis=-1)
        rays *= np.asarray(length)[..., None] / np.linalg.norm(rays, axis=-1, keepdims=True)
        return rays

    def back_project(self, pixels: ArrayLike, distance: ArrayLike, pose: Pose) -> np.ndarray:
        """The world points seen at `pixels`, `distance` metres from the camera."""
        axes, origin = self.placement(pose)
        return self.rays(pixels, distance) @ axes.T + origin

    def pixel_span(self, pixel: ArrayLike, distance: float) -> float:
        """The side of a square that faces the camera from `distance`, and covers one pixel there."""
        if self.model == PLUMB_BOB:
            return distance / self.fx / math.hypot(1, *self.undistort(pixel)) ** 1.5
        here, right, below = self.rays(np.add(pixel, [(0, 0), (1, 0), (0, 1)]), distance)
        return math.sqrt(np.linalg.norm(np.cross(right - here, below - here)))

    def apparent_depth(self, point: np.ndarray, pose: Pose) -> float:
        """How far along the axis an upright thing would look as tall as it does at `point`, level with it."""
        axes, origin = self.placement(pose)
        depth = (point - origin) @ axes[:, 2]
        if self.model != FISHEYE:
            return depth
        distance = np.linalg.norm(point - origin)
        return distance * np.sinc(math.acos(np.clip(depth / distance, -1, 1)) / math.pi)

    def _seen(self, pixels: ArrayLike) -> np.ndarray:
        return (np.asarray(pixels, float) - (self.cx, self.cy)) / (self.fx, self.fy)

    def _undistort(self, seen_x: np.ndarray, seen_y: np.ndarray) -> np.ndarray:
        """For plumb_bob, which every step of a search uses: Newton's method, with the radial slope alone."""
        k1, k2, _, _, k3 = self.distortion
        x, y = seen_x, seen_y
        for _ in range(20):
            distorted_x, distorted_y, r2 = self._distort(x, y)
            miss_x, miss_y = seen_x - distorted_x, seen_y - distorted_y
            if np.maximum(abs(miss_x), abs(miss_y)).max(initial=0) < 1e-9:
                break
            slope = 1 + r2 * (3 * k1 + r2 * (5 * k2 + r2 * 7 * k3))
            x, y = x + miss_x / slope, y + miss_y / slope
        return np.stack([x, y], -1)

    def _distort(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The distorted x and y, and the squared radius before."""
        k1, k2, p1, p2, k3 = self.distortion
        r2 = x * x + y * y
        gain = 1 + r2 * (k1 + r2 * (k2 + r2 * k3)) + 2 * (p1 * y + p2 * x)
        return x * gain + r2 * p2, y * gain + r2 * p1, r2
