"""Finds a chessboard's inner corners in stereo pairs."""

from collections.abc import Iterable

import cv2
import numpy as np

from fovsim.inputs.errors import InputError
from fovsim.inputs.images import read_image
from hw_bridge.calibration.pairs import MIN_PAIRS, Pair

_SEARCH_SIDES = 640, 1280  # the second, four times as slow, is for a distant board
_REACH = 0.3  # of a square's side, so that a window holds one corner
_REFINED = cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_COUNT, 30, 0.01


def corners_in_pairs(
    pairs: Iterable[Pair], board: tuple[int, int]
) -> tuple[dict[Pair, tuple[np.ndarray, np.ndarray]], tuple[int, int]]:
    """Both eyes' corners (n, 2), in the same order, for each pair that shows them all; and the image size."""
    found, size = {}, None
    for pair in pairs:
        images = [cv2.cvtColor(read_image(path), cv2.COLOR_RGB2GRAY) for path in pair]
        size = size or images[0].shape[::-1]
        for path, (height, width) in zip(pair, (image.shape for image in images), strict=True):
            if (width, height) != size:
                turned = "It, or they, were turned, perhaps by an EXIF tag. Give all one orientation"
                raise InputError(
                    f"{path}: {width}×{height}, not {size[0]}×{size[1]} like those before it. "
                    f"{turned if (height, width) == size else 'Use one resolution'}."
                )
        left = find_corners(images[0], board)
        if left is not None and (right := find_corners(images[1], board)) is not None:
            same_way_round = (left[-1] - left[0]) @ (right[-1] - right[0]) > 0
            found[pair] = left, right if same_way_round else right[::-1].copy()
    if len(found) < MIN_PAIRS or size is None:
        raise InputError(
            f"Both eyes show the whole {board[0]}x{board[1]} board in only {len(found)} pairs; {MIN_PAIRS} "
            "are needed. --board counts the inner corners, which are one fewer than the squares."
        )
    return found, size


def find_corners(image: np.ndarray, board: tuple[int, int]) -> np.ndarray | None:
    """Found in a small copy of a grey picture, and refined in the picture itself."""
    for scale in sorted({min(1.0, side / max(image.shape)) for side in _SEARCH_SIDES}):
        small = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        found, corners = cv2.findChessboardCornersSB(small, board)
        if found:
            corners = ((corners.reshape(-1, 2) + 0.5) / scale - 0.5).astype(np.float32)
            grid = corners.reshape(board[1], board[0], 2)
            shortest = min(np.linalg.norm(np.diff(grid, axis=axis), axis=2).min() for axis in (0, 1))
            reach = max(round(_REACH * shortest), 2)
            return cv2.cornerSubPix(image, corners, (reach, reach), (-1, -1), _REFINED).reshape(-1, 2)
    return None
