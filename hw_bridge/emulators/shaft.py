"""One emulated axis, with a memory of its moves, since old frames show old poses."""

import math
from collections import deque
from dataclasses import dataclass

from fovsim.head.axis import Axis

_RINGING_HZ = 11.0
_RINGING_DEG = 0.08
_REMEMBERED_MOVES = 256


@dataclass(frozen=True)
class _Move:
    start_time: float
    arrival: float
    start: float
    end: int
    profile: Axis
    slip: int


class Shaft:
    """Positions are in steps, as the controller counts them."""

    def __init__(self, axis: Axis, settle_seconds: float, sign: int = 1, zero_deg: float = 0) -> None:
        """`axis` holds the limits in the unit's own angles. `sign` and `zero_deg` say how it is mounted."""
        self.step_deg, self._settle_seconds, self._sign = axis.step_deg, settle_seconds, sign
        self._zero = round(zero_deg / axis.step_deg)
        self.lowest, self.highest = (round(math.degrees(end) / axis.step_deg) for end in axis.limits)
        self.ends = self.owner_limits = self.lowest, self.highest
        self.base_speed, self.top_speed, self.acceleration = (
            max(round(value / axis.step_deg), 1)
            for value in (axis.base_speed_deg, axis.speed_deg, axis.acceleration_deg)
        )
        self.speed, self.least_speed = min(self.base_speed, self.top_speed), min(31, self.top_speed)
        self.target = self.slip = 0
        """`slip` is the number of steps that were counted but not made."""
        self.is_jammed = False
        self._moves = deque([_Move(-math.inf, -math.inf, 0, 0, axis, 0)], _REMEMBERED_MOVES)

    @property
    def arrival(self) -> float:
        return self._moves[-1].arrival

    @property
    def goals(self) -> list[int]:
        """Of the remembered moves."""
        return [move.end for move in self._moves]

    def go(self, time: float) -> None:
        """Sets off for `target`."""
        start, last = self._counted(time), self._moves[-1]
        if self.is_jammed or ((self.target, self.slip) == (last.end, last.slip) and time >= last.arrival):
            return
        step = self.step_deg
        profile = Axis.model_construct(
            base_speed_deg=self.base_speed * step,
            speed_deg=self.speed * step,
            acceleration_deg=self.acceleration * step,
        )
        arrival = time + profile.travel_time(math.radians((self.target - start) * step))
        self._moves.append(_Move(time, arrival, start, self.target, profile, self.slip))

    def halt(self, time: float) -> None:
        """Above the base speed it needs room to slow down."""
        speed, here = self.velocity(time), self._counted(time)
        run_out = max(speed**2 - self.base_speed**2, 0) / (2 * self.acceleration)
        self.target = round(here + math.copysign(min(run_out, abs(self._moves[-1].end - here)), speed))
        self.go(time)

    def jam(self, time: float) -> None:
        """Stops dead, and stays until `is_jammed` is cleared."""
        here, last = self.position(time), self._moves[-1]
        if time < last.arrival:
            self._moves.append(_Move(time, time, here, here, last.profile, self.slip))
        self.is_jammed = True

    def position(self, time: float) -> int:
        return round(self._counted(time))

    def velocity(self, time: float) -> float:
        return (self._counted(time + 1e-4) - self._counted(time)) / 1e-4

    def true_angle(self, time: float) -> float:
        """Radians in the rig's frame, with lost steps and the ringing after a stop."""
        move = self._move_at(time)
        degrees = (self._counted(time) - move.slip - self._zero) * self.step_deg
        if 0 <= (since := time - move.arrival) < self._settle_seconds:
            fading = (1 - since / self._settle_seconds) ** 2
            degrees += _RINGING_DEG * fading * math.sin(math.tau * _RINGING_HZ * since)
        return self._sign * math.radians(degrees)

    def _move_at(self, time: float) -> _Move:
        return next((move for move in reversed(self._moves) if move.start_time <= time), self._moves[0])

    def _counted(self, time: float) -> float:
        move = self._move_at(time)
        if time >= move.arrival:
            return move.end
        step = math.radians(self.step_deg)
        return (
            move.start + move.profile.travelled((move.end - move.start) * step, time - move.start_time) / step
        )
