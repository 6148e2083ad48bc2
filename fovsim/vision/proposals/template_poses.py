"""The geometry of (n, 8) poses, which `template_kernels` defines."""

import numpy as np

_CORNERS = np.array([[-1.0, -1], [1, -1], [1, 1], [-1, 1]])


def outline(pose: np.ndarray, corners: np.ndarray = _CORNERS) -> np.ndarray:
    """(4, 2), the pixels of these (u, v): by default, clockwise from the top left."""
    return pose[:2] + corners @ pose[2:6].reshape(2, 2) / (1 + corners @ pose[6:])[:, None]


def sizes(poses: np.ndarray) -> np.ndarray:
    """(n, 2), width and height."""
    return 2 * np.hypot(poses[:, 2:6:2], poses[:, 3:6:2]) + 1e-3


def areas(poses: np.ndarray) -> np.ndarray:
    return np.maximum(4 * (poses[:, 2] * poses[:, 5] - poses[:, 3] * poses[:, 4]), 1e-3)


def rolls(poses: np.ndarray) -> np.ndarray:
    """(n, 2) radians, of the plate's rows and of its columns. Slant turns only one of them."""
    return np.arctan2(poses[:, 3:5] * [1, -1], poses[:, 2:6:3])


def reach(poses: np.ndarray, points: np.ndarray) -> np.ndarray:
    """(points, poses): 0 at a plate's middle, and 1 on its edge."""
    x, y = points[:, :1] - poses[:, 0], points[:, 1:2] - poses[:, 1]
    u, v = x * poses[:, 5] - y * poses[:, 4], y * poses[:, 2] - x * poses[:, 3]
    return np.maximum(np.abs(u), np.abs(v)) * 4 / areas(poses)


def turned(poses: np.ndarray) -> np.ndarray:
    """The same boxes, a quarter turn from their roll through upright."""
    way = np.where(poses[:, 3:4] > 0, -1, 1)
    return np.hstack([poses[:, :2], way * poses[:, 4:6], -way * poses[:, 2:4], poses[:, 6:]])
