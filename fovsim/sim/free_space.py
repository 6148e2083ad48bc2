"""Keeps track of what is taken, on the walls and in the room, while a room is laid out."""

import math
from dataclasses import dataclass

import numpy as np

from fovsim.head.camera import Vector

_CAMERA_SWING = 0.08  # how far the cameras move from the pivot


class Boxes:
    """Axis-aligned boxes, each a (2, dimensions) array of lowest and highest corner."""

    def __init__(self, dimensions: int) -> None:
        self._boxes = np.empty((0, 2, dimensions))

    def add(self, box: np.ndarray) -> None:
        self._boxes = np.concatenate([self._boxes, box[None]])

    def overlap(self, lows: np.ndarray, highs: np.ndarray) -> np.ndarray:
        """For each of (..., dimensions) boxes, whether it overlaps any of these."""
        overlaps = (lows[..., None, :] < self._boxes[:, 1]) & (highs[..., None, :] > self._boxes[:, 0])
        return np.asarray(overlaps.all(-1).any(-1))


@dataclass
class Wall:
    """Wall coordinates are (metres to the left of the middle as the head sees it, height)."""

    azimuth: float
    distance: float
    half_width: float

    def __post_init__(self) -> None:
        self.outward = np.array([math.cos(self.azimuth), math.sin(self.azimuth)]).round()
        self.leftward = np.array([-self.outward[1], self.outward[0]])
        self.hidden = Boxes(2)
        self.kept_in_sight = Boxes(2)

    @property
    def facing(self) -> float:
        """The yaw of something that stands with its back to this wall."""
        return self.azimuth + math.pi

    def point(self, along: float, height: float, stand_off: float = 0.0) -> Vector:
        x, y = self.outward * (self.distance - stand_off) + self.leftward * along
        return float(x), float(y), float(height)

    def shadow(self, corners: np.ndarray, eye_height: float) -> np.ndarray | None:
        """The rectangle of this wall that a box with these corners can hide from the cameras."""
        ahead = corners[:, :2] @ self.outward
        if ahead.max() < 0.3:
            return None
        stretch = self.distance / np.maximum(ahead, 0.1)
        along, height = corners[:, :2] @ self.leftward * stretch, (corners[:, 2] - eye_height) * stretch
        swing = _CAMERA_SWING * (stretch.max() - 1)
        lowest, highest = height.min() + eye_height, height.max() + eye_height
        return np.array([[along.min() - swing, lowest - swing], [along.max() + swing, highest + swing]])


class FreeSpace:
    def __init__(self, size: Vector, eye_height: float) -> None:
        halves = size[0] / 2, size[1] / 2
        self.walls = [Wall(side * math.pi / 2, halves[side % 2], halves[1 - side % 2]) for side in range(4)]
        self.eye_height = eye_height
        self.solids = Boxes(3)
        self.solids.add(np.array([[-0.6, -0.6, 0], [0.6, 0.6, eye_height + 0.3]]))  # the robot

    def take(self, corners: np.ndarray, solids: Boxes | None = None, insist: bool = False) -> bool:
        """Claims room for a box, unless it would overlap one of `solids` or hide a target."""
        solids = solids or self.solids
        box = np.array([corners.min(0), corners.max(0)])
        if not insist and solids.overlap(box[0], box[1]):
            return False
        shadows = [(wall, wall.shadow(corners, self.eye_height)) for wall in self.walls]
        cast = [(wall, shadow) for wall, shadow in shadows if shadow is not None]
        if not insist and any(wall.kept_in_sight.overlap(*shadow) for wall, shadow in cast):
            return False
        solids.add(box)
        for wall, shadow in cast:
            wall.hidden.add(shadow)
        return True
