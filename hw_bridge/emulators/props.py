"""What a person holds before the cameras during the bring-up, drawn over the emulated room."""

import math
from collections.abc import Callable
from functools import lru_cache

import cv2
import numpy as np

from fovsim.head import Camera, Pose, Rig

Prop = Callable[[np.ndarray, Camera], np.ndarray]
"""From a camera's picture of the room to its picture with the prop."""
_CORNERS, _SQUARE = (9, 6), 0.034
_TEXELS = 32  # to a square
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


def red_card(picture: np.ndarray, camera: Camera) -> np.ndarray:
    height, width = picture.shape[:2]
    covered = picture.copy()
    covered[height // 5 : -height // 5, width // 5 : -width // 5] = 180, 50, 45
    return covered


def chessboard(rig: Rig, number: int) -> Prop:
    """A 9x6 board of 34 mm squares, where both eyes see all of it. Each number has its own place and tilt."""
    eye, other = rig.camera("left"), rig.camera("right" if rig.right else "left")
    squares = (
        np.pad(np.indices((_CORNERS[1] + 1, _CORNERS[0] + 1)).sum(0) % 2, 1, constant_values=1) * 190 + 30
    )
    texture = cv2.blur(np.kron(squares, np.ones((_TEXELS, _TEXELS))).astype(np.uint8), (3, 3))
    size = np.array(squares.shape[::-1]) * _SQUARE
    field = np.minimum((eye.width / eye.fx, eye.height / eye.fy), 2)
    room = size + np.array([math.dist(eye.position, other.position), 0])
    distance = 1.5 * (room / field).max()
    across, down = math.cos(number * _GOLDEN_ANGLE), math.sin(number * _GOLDEN_ANGLE)
    offset = 0.4 * (field * distance - room) * np.clip((1.4 * across, 1.4 * down), -1, 1)
    axes = eye.placement(Pose())[0]
    between_eyes = (eye.placement(Pose())[1] + other.placement(Pose())[1]) / 2
    centre = between_eyes + axes @ (*offset, distance)
    turn = axes @ cv2.Rodrigues(np.array([-0.45 * down, 0.45 * across, 0.15 * (-1) ** number]))[0]

    def draw(picture: np.ndarray, camera: Camera) -> np.ndarray:
        camera_axes, origin = camera.placement(Pose())
        to_camera = camera_axes.T @ np.column_stack([turn[:, :2], centre - origin])
        to_texture = np.diag([_TEXELS / _SQUARE, _TEXELS / _SQUARE, 1])
        to_texture[:2, 2] = (np.array(texture.shape[::-1]) - 1) / 2
        texels = cv2.perspectiveTransform(_rays(camera), to_texture @ np.linalg.inv(to_camera))
        board, inside = (
            cv2.remap(plane, texels, None, cv2.INTER_LINEAR) for plane in (texture, np.ones_like(texture))
        )
        return np.where(inside[..., None], cv2.GaussianBlur(board, (0, 0), 0.6)[..., None], picture)

    return draw


@lru_cache(maxsize=3)
def _rays(camera: Camera) -> np.ndarray:
    pixels = np.stack(np.meshgrid(np.arange(camera.width), np.arange(camera.height)), -1)
    return np.nan_to_num(camera.undistort(pixels), nan=1e3).astype(np.float32)
