"""The motors and clocks of many heads. They keep the time as `SimHead` does."""

from dataclasses import astuple, fields
from typing import Any

import numpy as np

from fovsim.compiled import compiled
from fovsim.head import Camera, Rig
from fovsim.head.aiming import aim, turned, yaw_to_reach
from fovsim.head.axis import quantise
from fovsim.head.camera import Vector, bearing, wrap_angle
from fovsim.head.rig import CAMERA_NAMES
from fovsim.sim.batch import sharing  # noqa: F401, for the kernels
from fovsim.sim.motor import Motor, motors_of, move, move_by, next_frame, position, true_position
from fovsim.sim.scenario.randomisation import FaultTable

_MOTOR = np.dtype([(field.name, float) for field in fields(Motor)])
SHOT = np.dtype(
    [("time", float), ("axes", float, (3, 3)), ("origin", float, 3), ("zoom", float), ("shift", float, 2)]
)
"""One exposure as it really was: the optical frame in the room, the factor on the focal length, and how far
the picture moved meanwhile, in focal lengths."""
Shot = Any
"""For annotations: in a kernel, one such record has its fields as attributes."""


class Heads:
    """A method takes the numbers of the heads that it is about, and arrays with a row for each."""

    def __init__(self, rig: Rig, shutter: float, count: int) -> None:
        self._rig, self._shutter = rig, shutter
        self._at_rest = np.array([astuple(motor) for motor in motors_of(rig)], _MOTOR)
        self._motors = np.tile(self._at_rest, (count, 1))
        self._limits = rig.pan.limits, rig.tilt.limits
        self.times, self._latencies, self._headings = np.zeros((3, count))
        self._errors = np.zeros((len(CAMERA_NAMES), count, 4))  # three turns and a zoom

    def restart(self, heads: np.ndarray, faults: FaultTable, headings: np.ndarray) -> None:
        """`headings` are how far each robot is turned in its room."""
        self._motors[heads] = self._at_rest
        self._motors["backlash"][heads, :2] = faults.backlash
        self.times[heads], self._latencies[heads], self._headings[heads] = 0, faults.latency, headings
        self._errors[:, heads] = np.dstack([faults.turns, faults.zooms]).swapaxes(0, 1)

    def poses(self, heads: np.ndarray) -> np.ndarray:
        """The measured pan, tilt and yaw."""
        _measure(self._motors, self.times, heads, poses := np.empty((len(heads), 3)))
        return poses

    def move_to(self, heads: np.ndarray, goals: np.ndarray, wait: bool = True) -> None:
        """As near to each pan, tilt and yaw as the limits allow."""
        _move(self._motors, self.times, self._latencies, heads, goals, self._limits, wait)

    def aims(self, poses: np.ndarray, points: np.ndarray, may_turn: bool) -> np.ndarray:
        """The poses that aim the telephoto at points, which are in the frames of platforms at `poses`."""
        tele, goals = self._rig.camera("tele"), np.empty_like(poses)
        mounting = _floats(tele.position), tele.axis
        _aim(poses, points, mounting, self._limits, may_turn and self._rig.base is not None, goals)
        return goals

    def expose(self, heads: np.ndarray, name: str, shots: np.ndarray) -> None:
        """Waits for each head's next frame, and describes it in `shots[head]`."""
        camera, clocks = self._rig.camera(name), (self.times, self._latencies, self._headings)
        errors, timing = self._errors[CAMERA_NAMES.index(name)], (float(self._rig.frame_rate), self._shutter)
        _expose(self._motors, clocks, heads, errors, _mounting(camera), timing, shots)


def _floats(vector: Vector) -> Vector:
    x, y, z = map(float, vector)
    return x, y, z


def _mounting(camera: Camera) -> tuple[Vector, Vector, float]:
    return _floats(camera.position), _floats(camera.rotation), float(camera.pivot_height)


@compiled()
def _measure(motors: np.ndarray, times: np.ndarray, heads: np.ndarray, poses: np.ndarray) -> None:
    for row, head in enumerate(heads):
        for joint in range(3):
            poses[row, joint] = position(motors[head, joint], times[head])


@compiled(error_model="numpy")
def _move(
    motors: np.ndarray,
    times: np.ndarray,
    latencies: np.ndarray,
    heads: np.ndarray,
    goals: np.ndarray,
    limits: tuple[tuple[float, float], ...],
    wait: bool,
) -> None:
    for row, head in enumerate(heads):
        time, lag, base = times[head] + latencies[head], latencies[head], motors[head, 2]
        for joint in range(2):
            goal = min(max(goals[row, joint], limits[joint][0]), limits[joint][1])
            move(motors[head, joint], quantise(motors[head, joint], goal), time)
        turns = goals[row, 2] != base.target
        if turns:
            time += lag
            move_by(base, goals[row, 2], wrap_angle(goals[row, 2] - base.target), time)
        for joint in range(3 * wait):
            time = max(time, motors[head, joint].settled_at)
        times[head] = time + turns * lag  # after a turn, a search commands the pan and tilt once more


@compiled(error_model="numpy")
def _aim(
    poses: np.ndarray,
    points: np.ndarray,
    mounting: tuple[Vector, Vector],
    limits: tuple[tuple[float, float], ...],
    may_turn: bool,
    goals: np.ndarray,
) -> None:
    for row in range(len(poses)):
        yaw = poses[row, 2]
        point = turned((points[row, 0], points[row, 1], points[row, 2]), yaw + poses[row, 0], poses[row, 1])
        if may_turn:
            yaw = yaw_to_reach(bearing(point)[0], yaw, limits[0])
        angles = aim(point, yaw, mounting[0], mounting[1])
        for joint in range(2):
            goals[row, joint] = min(max(angles[joint], limits[joint][0]), limits[joint][1])
        goals[row, 2] = yaw


@compiled(inline="always")
def _true_gaze(motors: np.ndarray, time: float, heading: float) -> tuple[float, float]:
    return heading + true_position(motors[2], time) + true_position(motors[0], time), true_position(
        motors[1], time
    )


@compiled(error_model="numpy")
def _expose(
    motors: np.ndarray,
    clocks: tuple[np.ndarray, np.ndarray, np.ndarray],
    heads: np.ndarray,
    errors: np.ndarray,
    mounting: tuple[Vector, Vector, float],
    timing: tuple[float, float],
    shots: np.ndarray,
) -> None:
    (times, latencies, headings), (place, rotation, height), (frame_rate, shutter) = clocks, mounting, timing
    for head in heads:
        number, shot, own = next_frame(times[head], frame_rate), shots[head], motors[head]
        start = number / frame_rate
        shot.time, shot.zoom = start + shutter / 2, errors[head, 3]
        times[head] = (number + 1) / frame_rate + latencies[head]
        left, up, roll = (
            rotation[0] + errors[head, 0],
            rotation[1] + errors[head, 1],
            rotation[2] + errors[head, 2],
        )
        azimuth, tilt = _true_gaze(own, shot.time, headings[head])
        cosine, sine = np.cos(roll), np.sin(roll)
        for column, axis in enumerate(((0.0, -cosine, -sine), (0.0, sine, -cosine), (1.0, 0.0, 0.0))):
            shot.axes[0, column], shot.axes[1, column], shot.axes[2, column] = turned(
                turned(axis, left, up), azimuth, tilt
            )
        shot.origin[0], shot.origin[1], shot.origin[2] = turned(place, azimuth, tilt)
        shot.origin[2] += height
        shot.shift[0] = shot.shift[1] = 0
        if max(own[0].settled_at, own[1].settled_at, own[2].settled_at) > start:
            before, after = _true_gaze(own, start, 0.0), _true_gaze(own, start + shutter, 0.0)
            shot.shift[0], shot.shift[1] = (after[0] - before[0]) * np.cos(tilt), after[1] - before[1]
