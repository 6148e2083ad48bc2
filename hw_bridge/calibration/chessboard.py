"""Calibrates a stereo pair from pictures of a chessboard, and writes ROS camera_info files."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from fovsim.inputs.errors import InputError
from fovsim.inputs.images import IMAGE_SUFFIXES, read_image

MIN_PAIRS, MAX_PAIRS = 3, 200
MAX_ERROR = 2.0  # pixels
_MIN_TILT_DEG = 5
_SEARCH_WIDTH = 1280
Pair = tuple[Path, Path]


@dataclass(frozen=True)
class StereoCalibration:
    camera_info: dict[str, dict[str, Any]]
    """The contents of a ROS file, for "left" and for "right"."""
    baseline: float
    error: float
    """The root-mean-square reprojection error in pixels."""
    used: list[Pair]


def find_pairs(folder: Path) -> list[Pair]:
    """Images whose paths differ only by "left" and "right": 01/left.png, left/01.png or left01.png."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder. Check the path.")
    files = {
        file for depth in ("*", "*/*") for file in folder.glob(depth) if file.suffix.lower() in IMAGE_SUFFIXES
    }
    partners = {
        file: folder / str(file.relative_to(folder)).replace("left", "right") for file in sorted(files)
    }
    pairs = [(left, right) for left, right in partners.items() if left != right and right in files]
    if not MIN_PAIRS <= len(pairs) <= MAX_PAIRS:
        raise InputError(
            f"{folder}: found {len(pairs)} pairs, and needs {MIN_PAIRS} to {MAX_PAIRS}. "
            "Name them 01/left.png and 01/right.png, or left01.png and right01.png."
        )
    return pairs


def calibrate_stereo(pairs: Iterable[Pair], board: tuple[int, int], square: float) -> StereoCalibration:
    """`board` counts inner corners, and `square` is in metres."""
    used, lefts, rights, size = _detect(pairs, board)
    grid = np.zeros((board[0] * board[1], 3), np.float32)
    grid[:, :2] = np.mgrid[: board[0], : board[1]].T.reshape(-1, 2) * square
    boards = [grid] * len(used)
    flags = cv2.CALIB_FIX_K3  # a board seldom reaches the corners, where a free k3 runs wild
    fits = [
        cv2.calibrateCamera(boards, corners, size, None, None, flags=flags) for corners in (lefts, rights)
    ]
    normals = np.array([cv2.Rodrigues(turn)[0][:, 2] for turn in fits[0][3]])
    if np.abs(normals @ normals.T).min() > np.cos(np.radians(_MIN_TILT_DEG)):
        raise InputError("The board faces the same way in every pair. Tilt it by 20° or more between them.")
    error, *lenses, turn, shift = cv2.stereoCalibrate(
        boards, lefts, rights, *fits[0][1:3], *fits[1][1:3], size, flags=flags | cv2.CALIB_USE_INTRINSIC_GUESS
    )[:7]
    if not error <= MAX_ERROR * max(1, size[0] / _SEARCH_WIDTH):
        raise InputError(f"The corners fit to only {error:.1f} px. Hold a flat board still for each pair.")
    if not -shift.flat[0] > np.abs(shift.flat[1:]).max():
        raise InputError(
            "The 'right' images were not taken to the right of the 'left' ones. See `fovsim hw check`."
        )
    rectified = cv2.stereoRectify(*lenses, size, turn, shift, alpha=0)
    info = {
        name: _camera_info(
            name, size, lenses[2 * eye], lenses[2 * eye + 1], rectified[eye], rectified[2 + eye]
        )
        for eye, name in enumerate(("left", "right"))
    }
    return StereoCalibration(info, float(np.linalg.norm(shift)), float(error), used)


def _detect(pairs: Iterable[Pair], board: tuple[int, int]) -> tuple[list[Pair], list, list, tuple[int, int]]:
    used, lefts, rights, size = [], [], [], None
    for pair in pairs:
        images = [cv2.cvtColor(read_image(path), cv2.COLOR_RGB2GRAY) for path in pair]
        size = size or images[0].shape[::-1]
        for path, image in zip(pair, images, strict=True):
            if image.shape[::-1] != size:
                raise InputError(f"{path}: not {size[0]}×{size[1]} like the others. Use one resolution.")
        left, right = (_corners(image, board) for image in images)
        if left is not None and right is not None:
            same_way_round = (left[-1] - left[0]) @ (right[-1] - right[0]) > 0
            used.append(pair)
            lefts.append(left)
            rights.append(right if same_way_round else right[::-1].copy())
    if len(used) < MIN_PAIRS or size is None:
        raise InputError(
            f"Both eyes show the whole {board[0]}x{board[1]} board in only {len(used)} pairs; {MIN_PAIRS} "
            "are needed. --board counts the inner corners, which are one fewer than the squares."
        )
    return used, lefts, rights, size


def _corners(image: np.ndarray, board: tuple[int, int]) -> np.ndarray | None:
    """Found in a small copy, and refined in the picture itself."""
    scale = min(1.0, _SEARCH_WIDTH / max(image.shape))
    small = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    found, corners = cv2.findChessboardCornersSB(small, board)
    if not found:
        return None
    corners = ((corners.reshape(-1, 2) + 0.5) / scale - 0.5).astype(np.float32)
    if scale < 1:
        reach = round(3 / scale)
        until = cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_COUNT, 30, 0.01
        corners = cv2.cornerSubPix(image, corners, (reach, reach), (-1, -1), until).reshape(-1, 2)
    return corners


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
