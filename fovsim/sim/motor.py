"""One simulated joint. It follows its axis's ramp, and then rings, ever less, until it has settled.

The functions read and write only a `Motor`'s numbers, so a batch of heads compiles them for its records.
"""

import math
from dataclasses import dataclass

from fovsim.head import Rig
from fovsim.head.axis import Axis, quantise, travel_time, travelled

_RINGING_HZ = 12.0
_RINGING = math.radians(0.08)


@dataclass(slots=True)
class Motor:
    """The first four numbers are a `Ramp`'s."""

    step: float
    start_speed: float
    top_speed: float
    acceleration: float
    settle_seconds: float
    backlash: float = 0.0
    """Radians that the shaft must take up before the load follows it."""
    target: float = 0.0
    distance: float = 0.0
    load_at_start: float = 0.0
    start_time: float = -math.inf
    arrival: float = -math.inf
    settled_at: float = -math.inf


def motors_of(rig: Rig, backlash: tuple[float, ...] = (0.0, 0.0)) -> list[Motor]:
    """Pan, tilt and the base."""
    turning = rig.base.speed_deg if rig.base else 1.0
    base = Axis(step_deg=1e-6, base_speed_deg=turning, speed_deg=turning)
    joints = zip((rig.pan, rig.tilt, base), (*backlash, 0.0), strict=True)
    return [Motor(*axis.ramp, rig.settle_seconds, play) for axis, play in joints]


def move(motor: Motor, target: float, now: float) -> None:
    move_by(motor, target, target - position(motor, now), now)


def move_by(motor: Motor, target: float, distance: float, now: float) -> None:
    """For a joint that turns without end, and may take the other way round."""
    if distance != 0 or now < motor.arrival:
        motor.load_at_start = _load(motor, _shaft(motor, now))
        motor.distance, motor.start_time = distance, now
        motor.arrival = now + travel_time(motor, distance)
        motor.settled_at = motor.arrival + motor.settle_seconds
    motor.target = target


def position(motor: Motor, time: float) -> float:
    """What the controller reports: whole steps."""
    return motor.target if time >= motor.arrival else quantise(motor, _shaft(motor, time))


def true_position(motor: Motor, time: float) -> float:
    """Where the load points."""
    load = _load(motor, _shaft(motor, time))
    if not motor.arrival <= time < motor.settled_at:
        return load
    since = time - motor.arrival
    amplitude = math.copysign(_RINGING, motor.distance) * (1 - since / motor.settle_seconds) ** 2
    return load + amplitude * math.sin(math.tau * _RINGING_HZ * since)


def next_frame(time: float, frame_rate: float) -> int:
    """The number of a free-running camera's next exposure."""
    return math.ceil(time * frame_rate - 1e-6)


def _shaft(motor: Motor, time: float) -> float:
    if time >= motor.arrival:
        return motor.target
    return motor.target - motor.distance + travelled(motor, motor.distance, time - motor.start_time)


def _load(motor: Motor, shaft: float) -> float:
    return min(max(motor.load_at_start, shaft - motor.backlash / 2), shaft + motor.backlash / 2)
