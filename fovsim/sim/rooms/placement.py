"""Draws from a scenario's ranges, and keeps track of what space is taken while a room is laid out."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from fovsim.compiled import compiled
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
        return _overlap(np.atleast_2d(lows), np.atleast_2d(highs), self._boxes).reshape(lows.shape[:-1])


@compiled()
def _overlap(lows: np.ndarray, highs: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    overlaps = np.zeros(len(lows), np.bool_)
    for row in range(len(lows)):
        for box in range(len(boxes)):
            meets = True
            for axis in range(lows.shape[1]):
                meets &= (lows[row, axis] < boxes[box, 1, axis]) & (highs[row, axis] > boxes[box, 0, axis])
            overlaps[row] |= meets
    return overlaps


@dataclass
class Wall:
    """Wall coordinates are (metres to the left of the middle as seen from inside, height)."""

    azimuth: float
    distance: float
    half_width: float
    middle: float = 0.0
    """How far to the left of the origin its middle lies."""

    @classmethod
    def between(cls, start: np.ndarray, end: np.ndarray) -> "Wall":
        """Two corners of an anticlockwise outline whose sides run along the axes."""
        length = float(np.abs(end - start).max())
        x, y = leftward = (end - start) / length
        quarters = round(math.atan2(-x, y) / (math.pi / 2)) % 4
        return cls(quarters * math.pi / 2, float(start @ (y, -x)), length / 2, (start + end) / 2 @ leftward)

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
        x, y = self.outward * (self.distance - stand_off) + self.leftward * (along + self.middle)
        return float(x), float(y), float(height)

    def shadow(self, corners: np.ndarray, eye_height: float) -> np.ndarray | None:
        """The rectangle of this wall that a box with these corners can hide from a head at the origin."""
        shadow = _shadow(corners, self.outward, self.distance, float(eye_height))
        return shadow if np.isfinite(shadow[0, 0]) else None


@compiled()
def _shadow(corners: np.ndarray, outward: np.ndarray, distance: float, eye_height: float) -> np.ndarray:
    left = low = np.inf
    right = high = farthest = widest = -np.inf
    for corner in range(len(corners)):
        x, y, z = corners[corner, 0], corners[corner, 1], corners[corner, 2]
        ahead = x * outward[0] + y * outward[1]
        stretch = distance / max(ahead, 0.1)
        along, height = (y * outward[0] - x * outward[1]) * stretch, (z - eye_height) * stretch + eye_height
        left, right, low, high = min(left, along), max(right, along), min(low, height), max(high, height)
        farthest, widest = max(farthest, ahead), max(widest, stretch)
    swing = _CAMERA_SWING * (widest - 1) if farthest >= 0.3 else np.nan
    return np.array(((left - swing, low - swing), (right + swing, high + swing)))


class FreeSpace:
    """`outline` and `notch` are a `Floor`'s."""

    def __init__(self, size: Vector, outline: np.ndarray, eye: np.ndarray, notch: np.ndarray | None) -> None:
        self.size, self.eye = size, eye
        self.middle = (outline.min(0) + outline.max(0)) / 2
        self.walls = list(map(Wall.between, outline, np.roll(outline, -1, 0)))
        self.solids = Boxes(3)
        self.solids.add(np.array([[-0.6, -0.6, -eye[2]], [0.6, 0.6, 0.3]]) + eye)  # the robot
        if notch is not None:
            self.solids.add(np.column_stack([notch, (0, size[2])]))
        self._watched = np.empty((0, 3))

    def keep_in_sight(self, corners: np.ndarray) -> None:
        """For a panel that hangs anywhere, and not by the walls' own coordinates."""
        self.solids.add(np.array([corners.min(0) - _CAMERA_SWING, corners.max(0) + _CAMERA_SWING]))
        sides = corners[[1, 2]] - corners[0]
        steps = [np.linspace(0, 1, 2 + int(np.linalg.norm(side) / _CAMERA_SWING / 2)) for side in sides]
        shares = np.stack(np.meshgrid(*steps), -1).reshape(-1, 2)
        self._watched = np.vstack([self._watched, corners[0] + shares @ sides])

    def take(self, corners: np.ndarray, solids: Boxes | None = None, insist: bool = False) -> bool:
        """Claims room for a box, unless it would overlap one of `solids` or hide a target."""
        solids = solids or self.solids
        box = np.array([corners.min(0), corners.max(0)])
        if not insist and solids.overlap(box[0], box[1]):
            return False
        padded = box + np.array([[-_CAMERA_SWING], [_CAMERA_SWING]])
        if not insist and len(self._watched) and hides(padded[None], self.eye, self._watched):
            return False
        shadows = [(wall, wall.shadow(corners, self.eye[2])) for wall in self.walls]
        cast = [(wall, shadow) for wall, shadow in shadows if shadow is not None]
        if not insist and any(wall.kept_in_sight.overlap(*shadow) for wall, shadow in cast):
            return False
        solids.add(box)
        for wall, shadow in cast:
            wall.hidden.add(shadow)
        return True


def hides(boxes: np.ndarray, eye: np.ndarray, points: np.ndarray) -> bool:
    """Whether any of (n, 2, 3) boxes cuts a line from the eye to any of (m, 3) points."""
    crossings = (boxes[:, None] - eye) / (points - eye + 1e-12)[None, :, None]
    enters, leaves = crossings.min(2).max(2), crossings.max(2).min(2)
    return bool(((enters < leaves) & (enters < 1) & (leaves > 0)).any())


T = TypeVar("T")


def draw_count(rng: np.random.Generator, bounds: tuple[int, int]) -> int:
    return int(rng.integers(*bounds, endpoint=True))


def deal(rng: np.random.Generator, choices: Sequence[T], count: int) -> Iterator[T]:
    """In random order, repeating none until all have come up."""
    order = rng.permutation(len(choices))
    return (choices[order[index % len(choices)]] for index in range(count))
