"""An emulated `TurningBase`, which turns at one speed."""

import math
from collections import deque

from fovsim.head.camera import wrap_angle
from hw_bridge.clock import Clock


class EmulatedBase:
    def __init__(self, speed_deg: float, clock: Clock) -> None:
        self._speed, self._clock = math.radians(speed_deg), clock
        self._turns = deque([(-math.inf, 0.0, 0.0)], 64)
        """When each began, its goal, and the angle that it covers."""

    def start_turn(self, yaw: float) -> None:
        self._turns.append((self._clock.now(), yaw, wrap_angle(yaw - self.yaw())))

    def is_turning(self) -> bool:
        return self.yaw() != self._turns[-1][1]

    def yaw(self) -> float:
        return self.yaw_at(self._clock.now())

    def yaw_at(self, time: float) -> float:
        start, goal, angle = next((turn for turn in reversed(self._turns) if turn[0] <= time), self._turns[0])
        return goal - math.copysign(max(abs(angle) - self._speed * (time - start), 0), angle)

    def halt(self) -> None:
        self.start_turn(self.yaw())

    def close(self) -> None:
        """There is nothing to release."""
