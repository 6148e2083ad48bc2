"""Places in the world, for inhibition of return."""

import math

import numpy as np


class Places:
    """Cones from the head's pivot, so that what is remembered stays put when the head turns."""

    def __init__(self, pivot: np.ndarray) -> None:
        self._pivot = pivot
        self._directions = np.empty((0, 3))
        self._cosines = np.empty(0)

    def add(self, point: np.ndarray, radius: float) -> None:
        self._directions = np.vstack([self._directions, self._direction(point)])
        self._cosines = np.append(self._cosines, math.cos(radius))

    def index(self, point: np.ndarray) -> int | None:
        """Of the earliest place that holds this point."""
        inside = self._directions @ self._direction(point) >= self._cosines
        return int(inside.argmax()) if inside.any() else None

    def __contains__(self, point: np.ndarray) -> bool:
        return self.index(point) is not None

    def __len__(self) -> int:
        return len(self._cosines)

    def _direction(self, point: np.ndarray) -> np.ndarray:
        offset = point - self._pivot
        return offset / math.sqrt(offset @ offset)
