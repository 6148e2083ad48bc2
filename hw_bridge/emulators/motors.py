"""Emulated `Motors` with no wire, and the zoom lens that emulated units share."""

import math
from collections import deque

from hw_bridge.clock import Clock
from hw_bridge.emulators.shaft import Shaft


class Lens:
    """Its magnification doubles or halves `speed` times a second."""

    def __init__(self, longest: float = 20, speed: float = 2) -> None:
        self.longest, self._rate = longest, speed * math.log(2)
        self._moves = deque([(-math.inf, 1.0, 1.0)], 256)
        """When each began, from where, and its goal."""

    def go(self, zoom: float, time: float) -> None:
        self._moves.append((time, self.zoom(time), min(max(zoom, 1.0), self.longest)))

    def halt(self, time: float) -> None:
        self.go(self.zoom(time), time)

    @property
    def arrival(self) -> float:
        began, start, goal = self._moves[-1]
        return began + abs(math.log(goal / start)) / self._rate

    def zoom(self, time: float) -> float:
        began, start, goal = next((m for m in reversed(self._moves) if m[0] <= time), self._moves[0])
        way = math.log(goal / start)
        return goal / math.exp(math.copysign(max(abs(way) - self._rate * (time - began), 0), way))


class EmulatedMotors:
    def __init__(self, pan: Shaft, tilt: Shaft, lens: Lens, clock: Clock) -> None:
        self._shafts, self._lens, self._clock = (pan, tilt), lens, clock
        for shaft in self._shafts:
            shaft.speed = shaft.top_speed

    def start_move(self, pan: float, tilt: float) -> None:
        for shaft, angle in zip(self._shafts, (pan, tilt), strict=True):
            shaft.target = round(math.degrees(angle) / shaft.step_deg)
            shaft.go(self._clock.now())

    def angles(self) -> tuple[float, float]:
        pan, tilt = (s.position(self._clock.now()) * math.radians(s.step_deg) for s in self._shafts)
        return pan, tilt

    def start_zoom(self, zoom: float) -> None:
        self._lens.go(zoom, self._clock.now())

    def zoom(self) -> float:
        return self._lens.zoom(self._clock.now())

    def halt(self) -> None:
        for part in (*self._shafts, self._lens):
            part.halt(self._clock.now())

    def close(self) -> None:
        """There is nothing to release."""
