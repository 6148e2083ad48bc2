"""Calibrates a stereo pair from pictures of a chessboard, as ROS camera_info."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from fovsim.inputs.errors import InputError
from hw_bridge.calibration.corners import corners_in_pairs
from hw_bridge.calibration.pairs import Pair

_MAX_ERROR, _MAX_ERROR_WIDTH = 2.0, 1280  # pixels; wider pictures are allowed more
_MIN_TILT_DEG = 5
# A board seldom reaches the corners, where a free k3 runs wild. LU is quicker than OpenCV 4's default, SVD.
_FLAGS = cv2.CALIB_FIX_K3 | cv2.CALIB_USE_LU


@dataclass(frozen=True)
class StereoCalibration:
    camera_info: dict[str, dict[str, Any]]
    """The contents of a ROS file, for "left" and for "right"."""
    baseline: float
    error: float
    """The root-mean-square reprojection error in pixels."""
    used: dict[Pair, float]
    """Each pair that shows the board, and its own error."""


def calibrate_stereo(pairs: Iterable[Pair], board: tuple[int, int], square: float) -> StereoCalibration:
    """`board` counts inner corners, and `square` is in metres."""
    found, size = corners_in_pairs(pairs, board)
    lefts, rights = zip(*found.values(), strict=True)
    grid = np.zeros((board[0] * board[1], 3), np.float32)
    grid[:, :2] = np.mgrid[: board[0], : board[1]].T.reshape(-1, 2) * square
    boards = [grid] * len(found)
    fits = [
        cv2.calibrateCamera(boards, corners, size, None, None, flags=_FLAGS) for corners in (lefts, rights)
    ]
    normals = np.array([cv2.Rodrigues(turn)[0][:, 2] for turn in fits[0][3]])
    if np.abs(normals @ normals.T).min() > np.cos(np.radians(_MIN_TILT_DEG)):
        raise InputError("The board faces the same way in every pair. Tilt it by 20° or more between them.")
    guess, flags = (*fits[0][1:3], *fits[1][1:3]), _FLAGS | cv2.CALIB_USE_INTRINSIC_GUESS
    fit = cv2.stereoCalibrateExtended(boards, lefts, rights, *guess, size, None, None, flags=flags)
    error, *lenses, turn, shift = fit[:7]
    used = dict(zip(found, np.sqrt(np.mean(fit[-1] ** 2, axis=1)).tolist(), strict=True))
    if not error <= _MAX_ERROR * max(1, size[0] / _MAX_ERROR_WIDTH):
        raise InputError(
            f"The corners fit to only {error:.1f} px, and worst in {max(used, key=used.__getitem__)[0]}. "
            "Remove that pair, or hold a flat board still for each."
        )
    if not -shift.flat[0] > np.abs(shift.flat[1:]).max():
        raise InputError(
            "The 'right' images were not taken to the right of the 'left' ones. "
            "`fovsim hw check` finds swapped eyes; capture again once it passes."
        )
    rectified = cv2.stereoRectify(*lenses, size, turn, shift, alpha=0)
    info = {
        name: _camera_info(
            name, size, lenses[2 * eye], lenses[2 * eye + 1], rectified[eye], rectified[2 + eye]
        )
        for eye, name in enumerate(("left", "right"))
    }
    return StereoCalibration(info, float(np.linalg.norm(shift)), float(error), used)


def _camera_info(name: str, size: tuple[int, int], *matrices: np.ndarray) -> dict[str, Any]:
    info = {
        "image_width": size[0],
        "image_height": size[1],
        "camera_name": name,
        "distortion_model": "plumb_bob",
    }
    keys = "camera_matrix", "distortion_coefficients", "rectification_matrix", "projection_matrix"
    for key, matrix in zip(keys, map(np.atleast_2d, matrices), strict=True):
        info[key] = {"rows": len(matrix), "cols": matrix.shape[1], "data": matrix.ravel().tolist()}
    return info
