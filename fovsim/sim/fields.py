"""How the cameras' fields of view are drawn in a room."""

import numpy as np

from fovsim.head import Camera, Pose

WIDE_REACH = 0.9
"""Metres. The telephoto's field is drawn as far as it sees."""
FIELD_COLOURS = {"left": (40, 130, 255), "tele": (255, 150, 0)}


def field_edges(camera: Camera, pose: Pose, reach: float) -> np.ndarray:
    """The (8, 2, 3) edges of the pyramid that a camera sees, in the world."""
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * camera.size - 0.5
    far = camera.back_project(corners, reach, pose)
    near = np.broadcast_to(camera.placement(pose)[1], far.shape)
    return np.concatenate([np.stack([near, far], 1), np.stack([far, np.roll(far, 1, 0)], 1)])
