"""Finds the floor under a robot in a mesh, and places where it has room to stand."""

import math

import numpy as np

from fovsim.inputs.errors import InputError, warn_once
from fovsim.sim.rooms.floor import HEAD_RADIUS, ROBOT_RADIUS, keeps_clear
from fovsim.sim.scenario.robot import Robot
from fovsim.sim.scenario.schema import Scenario
from fovsim.sim.scenes.building import Building
from fovsim.sim.world.rays import cast
from fovsim.sim.world.stance import Stance

_TRIES = 2000
_STEP = 0.25  # by which a floor may lie above or below its storey's level
_BUMP = 0.06
_TURNS = np.arange(24) * math.tau / 24
_AROUND = np.column_stack([np.cos(_TURNS), np.sin(_TURNS), np.zeros(len(_TURNS))])
_ENCLOSED = 0.6  # the share of directions in which an indoor place faces a wall
_UP = np.array([0, 0, 1.0])


def draw_stance(
    scenario: Scenario, building: Building, objects: list[np.ndarray], rng: np.random.Generator
) -> Stance:
    """Without a position, it is the origin or the free place nearest to that. `objects` are boxes."""
    robot, probe = scenario.robot or Robot(), _Probe(building, scenario.rig.height)
    storeys = building.storeys
    if robot.floor is not None:
        storeys = [storey for storey in storeys if abs(storey - robot.floor) < 2 * _STEP][:1] or [robot.floor]
    yaw = robot.draw_yaw(rng)
    if robot.position:
        return Stance((*robot.position, _stated_floor(scenario, probe, storeys, robot.position)), yaw)
    low, high = building.bounds[:, :2]
    points = rng.uniform(low, high, (_TRIES, 2)).round(3)
    if not robot.anywhere:  # the same for every seed
        points = np.random.default_rng(0).uniform(low, high, (_TRIES, 2)).round(2)
        points = np.vstack([(0, 0), points[np.argsort(np.linalg.norm(points, axis=1))]])
    for storey in storeys:
        for x, y in points.tolist():
            floor = probe.free_floor(x, y, storey)
            if floor is not None and (keeps_clear(np.array([x, y]), objects) or not robot.anywhere):
                return Stance((x, y, floor), yaw)
    raise InputError(
        f"{scenario.name}: robot: the mesh has no floor with walls round it and room for the robot. State "
        "robot.position; or check world.up and world.scale, and that the faces point into the rooms."
    )


def _stated_floor(
    scenario: Scenario, probe: "_Probe", storeys: list[float], place: tuple[float, float]
) -> float:
    (x, y), (low, high) = place, probe.bounds
    where = f"{scenario.name}: robot.position: ({x:g}, {y:g})"
    if not (low[0] < x < high[0] and low[1] < y < high[1]):
        raise InputError(
            f"{where} is outside the mesh, which spans x from {low[0]:.2f} to {high[0]:.2f} and y from "
            f"{low[1]:.2f} to {high[1]:.2f} m. Use the world's own frame, with z up."
        )
    found = [floor for storey in storeys if (floor := probe.floor(x, y, storey)) is not None]
    # A scanner does not see the floor that it stands on.
    floors = found or [storey for storey in storeys if probe.is_indoors(np.array([x, y, storey]))]
    if not floors:
        raise InputError(f"{where} has no floor under it. Move it, or check world.up and robot.floor.")
    foot = np.array([x, y, floors[0]])
    if not probe.has_room(foot, HEAD_RADIUS, np.array([probe.height])) or probe.is_shut_in(foot):
        raise InputError(f"{where} puts the head inside something, or within {HEAD_RADIUS} m of it. Move it.")
    if not probe.is_open_above(foot):
        warn_once(f"{where} is on or under something, where no real robot could stand.")
    return floors[0]


class _Probe:
    def __init__(self, building: Building, height: float) -> None:
        self._layers, self.bounds, self.height = [building.triangles], building.bounds, height

    def floor(self, x: float, y: float, storey: float) -> float | None:
        hit = cast(self._layers, (x, y, storey + _STEP), -_UP)
        return round(float(hit.points[0, 2]), 4) + 0.0 if hit.distance[0] < 2 * _STEP else None

    def free_floor(self, x: float, y: float, storey: float) -> float | None:
        """Its height, if the whole robot has room there."""
        if (floor := self.floor(x, y, storey)) is None:
            return None
        foot = np.array([x, y, floor])
        is_free = (
            self.is_open_above(foot + np.vstack([(0, 0, 0), ROBOT_RADIUS * _AROUND[::3]]))
            and self.has_room(foot, ROBOT_RADIUS, np.linspace(2 * _BUMP, self.height + 0.1, 7))
            and self.is_indoors(foot)
        )
        return floor if is_free else None

    def is_open_above(self, feet: np.ndarray) -> bool:
        drops = cast(self._layers, feet + _UP * (self.height + 0.1), -_UP, backs=True).distance
        return bool((drops > self.height + 0.1 - _BUMP).all())

    def has_room(self, foot: np.ndarray, radius: float, heights: np.ndarray) -> bool:
        origins = foot + heights[:, None, None] * _UP
        return bool((cast(self._layers, origins, _AROUND, backs=True).distance > radius).all())

    def is_indoors(self, foot: np.ndarray) -> bool:
        walls = np.isfinite(cast(self._layers, foot + _UP * self.height, _AROUND).distance)
        return bool(walls.mean() >= _ENCLOSED) and not self.is_shut_in(foot)

    def is_shut_in(self, foot: np.ndarray) -> bool:
        """Whether it sees mostly the backs of faces, as inside a cupboard or a thick wall."""
        eye = foot + _UP * self.height
        fronts, any_side = (cast(self._layers, eye, _AROUND, backs).distance for backs in (False, True))
        return bool((any_side + 0.01 < fronts).mean() > 0.5)
