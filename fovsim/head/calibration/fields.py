"""A camera's calibration, whatever file it came from, and its translation into rig fields."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from fovsim.head.camera import Camera, Pose, mounting_angles
from fovsim.inputs.errors import warn_once

Size = tuple[int, int]
# How far from the middle a principal point may lie, as a share of the side, for a size to be believed.
_OFF_CENTRE = {"default": 0.05, "rig": 0.1, "file": 0.4}
_SHORTEST_BASELINE, _LONG_BASELINE, _LONGEST_BASELINE = 0.005, 0.5, 2


def off_centre(matrix: np.ndarray, size: Size) -> float:
    return float(np.abs((matrix[:2, 2] + 0.5) / size - 0.5).max())


@dataclass(frozen=True, eq=False)
class Calibration:
    """As in ROS's CameraInfo, in the optical frame: x right, y down, z forward."""

    size: Size | None
    """OpenCV's stereo files do not state it."""
    matrix: np.ndarray
    distortion: np.ndarray
    """As `Camera` takes them."""
    rectification: np.ndarray | None
    """Turns this camera's frame into one that it shares with those calibrated with it."""
    centre: np.ndarray
    """In that frame, and in the file's unit of length."""
    window: tuple[int, int, int, int] | None = None
    """The left, top, width and height of the part that the camera delivers, before binning."""
    binning: Size = (1, 1)

    def __post_init__(self) -> None:
        if not (self.matrix[0, 0] > 0 and self.matrix[1, 1] > 0):
            raise ValueError("the focal length is not positive, which marks an uncalibrated camera")
        turn = self.rectification
        if turn is not None and not (
            np.allclose(turn @ turn.T, np.eye(3), atol=1e-3) and np.linalg.det(turn) > 0
        ):
            raise ValueError("the rectification, or the turn between the cameras, is not a rotation")

    def lens_fields(self, name: str, resolution: Size, is_stated: bool) -> dict[str, Any]:
        """The `CameraSpec` fields. A `resolution` that the rig states may be a scaled copy of the file's."""
        (fx, _, cx), (_, fy, cy), _ = self.matrix.tolist()
        size = self.size or resolution
        if (
            off_centre(self.matrix, size)
            > _OFF_CENTRE["file" if self.size else "rig" if is_stated else "default"]
        ):
            raise ValueError(
                f"its principal point, ({cx:.0f}, {cy:.0f}), suits about {2 * cx:.0f}×{2 * cy:.0f} "
                f"pixels, not {size[0]}×{size[1]}. State the calibrated resolution as image_width and "
                f"image_height in the file{'' if self.size else f', or as {name}.resolution in the rig'}"
            )
        lens = Camera(*size, fx, fy, cx, cy, tuple(self.distortion.tolist()))
        left, top, *sides = self.window or (0, 0, *size)
        width, height = (max(side // step, 1) for side, step in zip(sides, self.binning, strict=True))
        lens = lens.cropped(left, top, width * self.binning[0], height * self.binning[1])
        size = resolution if is_stated else (width, height)
        if abs(size[0] * height / (size[1] * width) - 1) > 0.005:
            raise ValueError(
                f"it is for {width}×{height} pixels, not the shape of {name}.resolution, {size[0]}×{size[1]}"
            )
        lens = lens.resized(*size)
        return {
            "resolution": size,
            "fov_deg": lens.fov_deg,
            "principal_point": (lens.cx, lens.cy),
            "pixel_aspect": lens.fy / lens.fx,
            "distortion_model": lens.model,
            "distortion": lens.distortion,
        }


def offset_between(left: Calibration, other: Calibration, unit: float) -> np.ndarray | None:
    """Metres to the other camera, in the left one's frame. None if they were calibrated one by one."""
    if left.rectification is None or other.rectification is None or (left.centre == other.centre).all():
        return None
    offset = (other.centre - left.centre) @ left.rectification * unit
    if not _SHORTEST_BASELINE <= (length := np.linalg.norm(offset)) <= _LONGEST_BASELINE:
        raise ValueError(
            f"the cameras would be {length:.3g} m apart. Set 'unit' under 'calibration' to the file's unit "
            "of length in metres: 0.001 for millimetres, or the side of the board's squares"
        )
    if length > _LONG_BASELINE and unit == 1:
        warn_once(f"The calibration puts two cameras {length:.2f} m apart. If they are not, set its 'unit'.")
    return offset


def check_pair(offset: np.ndarray | None, needs_offset: bool) -> None:
    if offset is None:
        if needs_offset:
            raise ValueError(
                "it does not say where the right camera is. List the file with R and T under 'stereo' too, "
                "or name the lenses' files under 'left' and 'right'"
            )
    elif offset[0] < _SHORTEST_BASELINE and abs(offset[1]) > abs(offset[0]):
        raise ValueError("one camera is above the other. The pair must be side by side")
    elif offset[0] < 0:
        raise ValueError(
            "the right eye lies to the left. Exchange the two files or, for one file, say which camera is "
            "which under 'calibration', as in 'names: {left: cam1, right: cam0}' or '{left: 2, right: 1}'"
        )


def mounting_fields(
    mount: Camera, left: Calibration, other: Calibration, offset: np.ndarray
) -> dict[str, Any]:
    """The other camera's position and rotation, given the left one's `mount`."""
    assert left.rectification is not None
    axes = mount.placement(Pose())[0]
    angles = mounting_angles(axes @ left.rectification.T @ other.rectification)
    return {
        "position": tuple((mount.position + axes @ offset).tolist()),
        "rotation_deg": tuple(map(math.degrees, angles)),
    }
