"""Plane-to-plane maps as 3×3 matrices on (x, y) points, with pixel centres at whole numbers."""

import cv2
import numpy as np

MAX_AXIS_RATIO = 4.0  # a picture stretched twofold and seen at 60°
MAX_DEPTH_RATIO = 4.0


def project(homography: np.ndarray, points: np.ndarray) -> np.ndarray:
    mapped = points @ homography[:, :2].T + homography[:, 2]
    return mapped[:, :2] / mapped[:, 2:]


def jacobian(homography: np.ndarray, points: np.ndarray) -> np.ndarray:
    """(n, 2, 2): the local linear map at each of (n, 2) points."""
    depths = points @ homography[2, :2] + homography[2, 2]
    bend = project(homography, points)[:, :, None] * homography[2, :2]
    return (homography[:2, :2] - bend) / depths[:, None, None]


def design_matrix(points: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """(n, 2, 8) A, where A h = targets for the first eight entries h of a homography that ends in 1."""
    design = np.zeros((len(points), 2, 8))
    design[:, 0, 0:2] = design[:, 1, 3:5] = points
    design[:, 0, 2] = design[:, 1, 5] = 1
    design[:, :, 6:] = -targets[:, :, None] * points[:, None, :]
    return design


def translation(offset: np.ndarray) -> np.ndarray:
    return np.array([[1, 0, offset[0]], [0, 1, offset[1]], [0, 0, 1.0]])


def corners(shape: tuple[int, ...]) -> np.ndarray:
    """The outer corners of an image, clockwise from the top left."""
    return np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * [shape[1], shape[0]] - 0.5


def inside(outline: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Which of (n, 2) points lie within a convex, clockwise outline."""
    edges, offsets = np.roll(outline, -1, axis=0) - outline, points[:, None] - outline
    return (edges[:, 0] * offsets[..., 1] >= edges[:, 1] * offsets[..., 0]).all(axis=1)


def normaliser(shape: tuple[int, ...]) -> np.ndarray:
    """Maps an image into [−1, 1]², which keeps fits well conditioned."""
    half = max(shape[:2]) / 2
    return np.array([[1, 0, -shape[1] / 2], [0, 1, -shape[0] / 2], [0, 0, half]]) / half


def is_plausible(homography: np.ndarray, shape: tuple[int, ...]) -> bool:
    """Could a camera see the front of a flat picture of this shape so?"""
    outer = corners(shape)
    depths = outer @ homography[2, :2] + homography[2, 2]
    if not 0 < depths.max() < MAX_DEPTH_RATIO * depths.min():
        return False
    (a, b), (c, d) = jacobian(homography, outer.mean(axis=0, keepdims=True))[0]
    return bool(a * a + b * b + c * c + d * d < (MAX_AXIS_RATIO + 1 / MAX_AXIS_RATIO) * (a * d - b * c))


def resizing(shape: tuple[int, ...], scale_x: float, scale_y: float) -> tuple[tuple[int, int], np.ndarray]:
    """A scaled image's (width, height), and the map from its pixels back to the original's."""
    height, width = shape[:2]
    size = max(1, round(width * scale_x)), max(1, round(height * scale_y))
    x, y = width / size[0], height / size[1]
    return size, np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])


def resize(image: np.ndarray, scale_x: float, scale_y: float) -> tuple[np.ndarray, np.ndarray]:
    """The scaled image, and the map from its pixels back to the original's."""
    size, back = resizing(image.shape, scale_x, scale_y)
    method = cv2.INTER_AREA if max(scale_x, scale_y) <= 1 else cv2.INTER_CUBIC
    return cv2.resize(image, size, interpolation=method), back
