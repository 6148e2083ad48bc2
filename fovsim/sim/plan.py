"""A room as drawn from a scenario and a seed, before PyBullet builds it."""

from dataclasses import dataclass, field

import numpy as np

from fovsim.head.camera import Vector, gaze_rotation
from fovsim.sim.lighting import Lighting
from fovsim.sim.models import Model

CORNER_SIGNS = np.array([[x, y, z] for x in (0, 1) for y in (0, 1) for z in (0, 1)])


@dataclass(frozen=True, eq=False)
class Item:
    """One body. `kind` is "target", "look_alike", "distractor", "shell", "user" or a catalogue kind."""

    kind: str
    label: str
    model: Model
    position: Vector
    rotation: Vector = (0.0, 0.0, 0.0)
    """Roll, pitch and yaw, as in a URDF."""
    movable: bool = False
    glows: bool = False

    @property
    def corners(self) -> np.ndarray:
        """The eight corners of its own bounding box, in the world."""
        roll, pitch, yaw = self.rotation
        return self.model.bounds[CORNER_SIGNS, (0, 1, 2)] @ gaze_rotation(yaw, -pitch, roll).T + self.position

    @property
    def box(self) -> np.ndarray:
        """Lowest and highest corner along the world's axes."""
        corners = self.corners
        return np.array([corners.min(0), corners.max(0)])


@dataclass
class RoomPlan:
    size: Vector
    lighting: Lighting
    items: list[Item] = field(default_factory=list)
