"""Where the robot stands. A head knows only its own frame, so the world is built round it, in that frame."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fovsim.head.camera import Vector, gaze_rotation


@dataclass(frozen=True)
class Stance:
    """The head's frame in the world's own: the floor under the pivot, and the way it faces at zero yaw."""

    position: Vector = (0.0, 0.0, 0.0)
    yaw: float = 0.0

    def to_world(self, points: ArrayLike) -> np.ndarray:
        return np.asarray(points) @ gaze_rotation(self.yaw, 0).T + self.position

    def to_head(self, points: ArrayLike) -> np.ndarray:
        return np.subtract(points, self.position) @ gaze_rotation(self.yaw, 0)

    @classmethod
    def of(cls, described: dict[str, Any] | None) -> "Stance":
        """From a result's `robot`, which the first release did not store."""
        return cls(tuple(described["position"]), math.radians(described["yaw_deg"])) if described else cls()

    def describe(self) -> dict[str, Any]:
        """As a result gives it."""
        return {"position": list(self.position), "yaw_deg": math.degrees(self.yaw)}
