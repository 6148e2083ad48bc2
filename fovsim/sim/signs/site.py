"""What there is round the head while signs are hung: surfaces to probe, and the directions that are taken."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fovsim.head import Rig
from fovsim.head.camera import gaze_rotation
from fovsim.sim.world.plan import Item
from fovsim.sim.world.rays import Hits, Triangles, cast
from fovsim.sim.world.stance import Stance

STAND_OFF = 0.004
WALLS = 0
"""The layer of the building's own surfaces."""
_GAP = math.radians(1)
_SWING = 0.09  # how far to either side the cameras move from the pivot


class Spot(NamedTuple):
    """An upright sign's place, in the world's own frame."""

    centre: np.ndarray
    yaw: float
    """The way that it faces."""
    size: tuple[float, float]

    @property
    def normal(self) -> np.ndarray:
        return gaze_rotation(self.yaw, 0)[:, 0]

    @property
    def along(self) -> np.ndarray:
        return gaze_rotation(self.yaw, 0)[:, 1]

    def grid(self, side: int, margin: float = 0.0) -> np.ndarray:
        """(side², 3) points over it, and `margin` metres beyond its edges."""
        steps = np.linspace(-1, 1, side)
        across, up = (steps * (length / 2 + margin) for length in self.size)
        return (self.centre + across[:, None, None] * self.along + up[:, None] * (0, 0, 1)).reshape(-1, 3)


class Site:
    """`walls` take signs, and `top` is where rods end if there is no ceiling."""

    def __init__(self, rig: Rig, stance: Stance, walls: Triangles, top: float) -> None:
        self.rig, self.stance, self.top = rig, stance, top
        self.eye = stance.to_world(rig.pivot)
        self.layers = [walls]
        self._obstacles: list[np.ndarray] = []
        self._taken = np.empty((0, 4))

    def add_obstacles(self, items: Iterable[Item]) -> None:
        self._obstacles += [item.corners for item in items]
        self.layers[1:] = [Triangles.of_boxes(self._obstacles)]

    def cast(self, origins: ArrayLike, directions: ArrayLike, backs: bool = False) -> Hits:
        return cast(self.layers, origins, directions, backs)

    def look_at(self, points: np.ndarray) -> tuple[Hits, np.ndarray]:
        """The hits, and the points' own distances. Rays start in turn at the pivot and to either side."""
        towards = points.mean(0) - self.eye
        sideways = gaze_rotation(math.atan2(towards[1], towards[0]), 0)[:, 1] * _SWING
        origins = self.eye + np.resize([0, 1, -1, 1], len(points))[:, None] * sideways
        return self.cast(origins, points - origins), np.linalg.norm(points - origins, axis=1)

    def angles(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Azimuths in the world's frame, and elevations."""
        x, y, z = (points - self.eye).T
        return np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))

    def reaches(self, points: np.ndarray) -> np.ndarray:
        """Whether the telephoto can be aimed at each, with a little to spare."""
        azimuth, elevation = self.angles(points)
        spare, (down, up), (right, left) = math.radians(1.5), self.rig.tilt.limits, self.rig.pan.limits
        within = (min(down + spare, -_GAP) <= elevation) & (elevation <= max(up - spare, _GAP))
        if self.rig.base:
            return within
        return within & ((azimuth - self.stance.yaw - right - spare) % math.tau <= left - right - 2 * spare)

    def is_free(self, spot: Spot) -> bool:
        """Whether it would neither cover a sign nor be covered by one."""
        own = self._extent(spot.grid(2))
        apart = np.abs(self._taken[:, :2] - own[:2])
        apart[:, 0] = np.minimum(apart[:, 0], math.tau - apart[:, 0])
        return not (apart < self._taken[:, 2:] + own[2:] + _GAP).all(1).any()

    def take(self, corners: np.ndarray) -> None:
        self._taken = np.vstack([self._taken, self._extent(corners)])

    def _extent(self, corners: np.ndarray) -> np.ndarray:
        """Its azimuth and elevation, and how far it reaches from each."""
        angles = np.array(self.angles(np.vstack([corners.mean(0), corners])))
        offsets = (angles - angles[:, :1] + math.pi) % math.tau - math.pi
        return np.concatenate([angles[:, 0], np.abs(offsets).max(1)])
