"""A generated room's size and outline, and where the robot stands in it."""

from dataclasses import dataclass

import numpy as np

from fovsim.head.camera import Vector
from fovsim.inputs.errors import InputError
from fovsim.sim.scenario.robot import Robot
from fovsim.sim.scenario.room import Room
from fovsim.sim.scenario.schema import Scenario
from fovsim.sim.world.stance import Stance

ROBOT_RADIUS = 0.35
"""The room that a drawn standing place leaves all round."""
HEAD_RADIUS = 0.15
"""The room that a stated one must."""
_TRIES = 1000


@dataclass(frozen=True, eq=False)
class Floor:
    size: Vector
    box: np.ndarray
    """(2, 2): its lowest and highest corner."""
    notch: np.ndarray | None = None
    """The part of the box that an L lacks."""

    @property
    def outline(self) -> np.ndarray:
        """Anticlockwise. A rectangle's starts with the wall at +x."""
        (west, south), (east, north) = self.box
        if self.notch is None:
            return np.array([(east, south), (east, north), (west, north), (west, south)])
        x, y = self.notch[0]
        return np.array([(east, south), (east, y), (x, y), (x, north), (west, north), (west, south)])

    @property
    def rectangles(self) -> list[np.ndarray]:
        """Boxes that tile it."""
        if self.notch is None:
            return [self.box]
        (west, _), (east, north), (x, y) = self.box[0], self.box[1], self.notch[0]
        return [np.array([self.box[0], (east, y)]), np.array([(west, y), (x, north)])]

    def holds(self, point: np.ndarray, radius: float) -> bool:
        in_box = (self.box[0] + radius <= point).all() and (point <= self.box[1] - radius).all()
        return bool(in_box and (self.notch is None or (point <= self.notch[0] - radius).any()))


def draw_floor(room: Room, rng: np.random.Generator) -> Floor:
    """The origin lies in the middle of a rectangle, or of the square in which an L's arms meet."""
    depth, width, height = (rng.uniform(np.min(side), np.max(side)) for side in room.size)
    sides = np.array([depth, width])
    if room.shape != "L":
        return Floor((depth, width, height), np.array([-sides, sides]) / 2)
    half = np.full(2, rng.uniform(*room.arm_widths) / 2)
    return Floor((depth, width, height), np.array([-half, sides - half]), np.array([half, sides - half]))


def draw_stance(
    scenario: Scenario, floor: Floor, objects: list[np.ndarray], rng: np.random.Generator
) -> Stance:
    """`objects` are the boxes of things whose places are stated. Furniture comes later, and makes way."""
    robot = scenario.robot or Robot()
    x, y = robot.position or (0.0, 0.0)
    if robot.anywhere:
        points = (
            point
            for point in rng.uniform(floor.box[0], floor.box[1], (_TRIES, 2))
            if floor.holds(point, ROBOT_RADIUS)
        )
        free = (point for point in points if keeps_clear(point, objects))
        if (point := next(free, None)) is None:
            raise InputError(f"{scenario.name}: robot: the objects leave no free place. Enlarge room.size.")
        x, y = point.round(3).tolist()
    elif not floor.holds(np.array([x, y]), HEAD_RADIUS):
        raise InputError(
            f"{scenario.name}: robot.position: ({x:g}, {y:g}) is within {HEAD_RADIUS} m of a wall. Move it."
        )
    return Stance((x, y, 0.0), robot.draw_yaw(rng))


def keeps_clear(point: np.ndarray, boxes: list[np.ndarray]) -> bool:
    """Whether a robot at (x, y) has room beside every box."""
    return all(np.linalg.norm(point - point.clip(*box[:, :2])) >= ROBOT_RADIUS for box in boxes)
