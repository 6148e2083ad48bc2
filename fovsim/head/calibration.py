"""A camera's calibration, whatever file it came from, and its translation into rig fields."""

import math
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from fovsim.head.camera import Camera, Pose, mounting_angles

_MAX_REFIT_ERROR = 0.5  # pixels
_COEFFICIENTS = {"plumb_bob": (4, 5), "rational_polynomial": (8, 12, 14), "equidistant": (4,)}


@dataclass(frozen=True, eq=False)
class Calibration:
    """As in ROS's CameraInfo, in the optical frame: x right, y down, z forward."""

    size: tuple[int, int] | None
    """OpenCV's stereo files do not state it."""
    matrix: np.ndarray
    distortion: np.ndarray
    model: str = "plumb_bob"
    rectification: np.ndarray | None = None
    """Turns this camera's frame into the rectified pair's."""
    baseline: float = 0.0
    """How far this camera lies along the rectified x axis from the pair's left one."""

    def __post_init__(self) -> None:
        if self.model not in _COEFFICIENTS:
            raise ValueError(f"the distortion model '{self.model}' is none of {', '.join(_COEFFICIENTS)}")
        if len(self.distortion) not in _COEFFICIENTS[self.model]:
            raise ValueError(f"{self.model} does not have {len(self.distortion)} coefficients")
        if not (self.matrix[0, 0] > 0 and self.matrix[1, 1] > 0):
            raise ValueError("the focal length is not positive, which marks an uncalibrated camera")
        turn = self.rectification
        if turn is not None and not (
            np.allclose(turn @ turn.T, np.eye(3), atol=1e-3) and np.linalg.det(turn) > 0
        ):
            raise ValueError("the rectification is not a rotation")

    def lens_fields(self, size: tuple[int, int]) -> dict[str, Any]:
        """The `CameraSpec` fields for pictures of this size, which may be a scaled copy of the calibrated."""
        own = self.size or size
        if abs(size[0] * own[1] / (size[1] * own[0]) - 1) > 0.005:
            raise ValueError(f"it is for {own[0]}×{own[1]} pixels, not the shape of {size[0]}×{size[1]}")
        (fx, _, cx), (_, fy, cy), _ = self.matrix.tolist()
        lens = Camera(*own, fx, fy, cx, cy)
        distortion, lens = self._plumb_bob(lens), lens.resized(*size)
        return {
            "resolution": size,
            "fov_deg": math.degrees(lens.fov[0]),
            "principal_point": (lens.cx, lens.cy),
            "pixel_aspect": lens.fy / lens.fx,
            "distortion": distortion,
        }

    def _plumb_bob(self, lens: Camera) -> tuple[float, ...]:
        """(k1, k2, p1, p2, k3). Other models are refitted, which is linear in those five."""
        if self.model == "plumb_bob":
            return (*self.distortion.tolist(), 0.0)[:5]
        pixels = np.mgrid[0:1:25j, 0:1:25j].reshape(2, -1).T * lens.size
        seen = lens.undistort(pixels)
        if self.model == "equidistant":
            plane = cv2.fisheye.undistortPoints(pixels[:, None].copy(), self.matrix, self.distortion)
            plane = plane.reshape(-1, 2)
        else:
            plane = seen
            for _ in range(100):
                rays = np.column_stack([plane, np.ones(len(plane))])
                drawn = cv2.projectPoints(rays, np.zeros(3), np.zeros(3), np.eye(3), self.distortion)[0]
                plane = plane + seen - drawn.reshape(-1, 2)
        x, y = plane[:, :1], plane[:, 1:]
        r2 = x * x + y * y
        terms = (
            plane * r2,
            plane * r2**2,
            2 * y * plane + r2 * (0, 1),
            2 * x * plane + r2 * (1, 0),
            plane * r2**3,
        )
        basis, wanted = np.nan_to_num(np.stack(terms, -1).reshape(-1, 5)), (seen - plane).ravel()
        coefficients = np.linalg.lstsq(basis, wanted, rcond=None)[0]
        error = np.abs(basis @ coefficients - wanted).max() * lens.fx
        if not error <= _MAX_REFIT_ERROR:
            raise ValueError(
                f"plumb_bob misses this {self.model} lens by {error:.1f} px. Use a narrower lens"
            )
        return tuple(coefficients.tolist())


def right_eye_fields(mount: Camera, left: Calibration, right: Calibration, unit: float) -> dict[str, Any]:
    """The right camera's position and rotation, given the left one's `mount`. `unit` is in metres.

    Nothing, for eyes that were calibrated one by one.
    """
    baseline = (right.baseline - left.baseline) * unit
    if not baseline or left.rectification is None or right.rectification is None:
        return {}
    if baseline < 0:
        raise ValueError("the right eye lies to the left. Exchange the two files")
    if baseline > 2:
        raise ValueError(f"the baseline would be {baseline:.1f} m. Set 'unit' to the board's unit in metres")
    rectified_axes = mount.placement(Pose())[0] @ left.rectification.T
    return {
        "position": tuple((mount.position + rectified_axes[:, 0] * baseline).tolist()),
        "rotation_deg": tuple(map(math.degrees, mounting_angles(rectified_axes @ right.rectification))),
    }
