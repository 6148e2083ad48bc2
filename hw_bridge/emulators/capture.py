"""A free-running USB or network camera, as `cv2.VideoCapture` shows it."""

import math
from collections import deque

import cv2
import numpy as np

from hw_bridge.cameras.opencv import OpenCvSettings
from hw_bridge.clock import Clock
from hw_bridge.emulators.firewire_camera import CameraFaults, Picture

_USUAL_DELAY = 0.8  # of the longest, which the rig file states


class EmulatedCapture:
    """Its frames come late and unstamped, and a full queue keeps its oldest. It has one mode."""

    corner = 0, 0

    def __init__(
        self,
        picture: Picture,
        settings: OpenCvSettings,
        size: tuple[int, int],
        frame_rate: float,
        shutter: float,
        clock: Clock,
    ) -> None:
        self._picture, self.size, self._shutter, self._clock = picture, size, shutter, clock
        self._period, self._buffers = 1 / frame_rate, settings.buffers
        self._delay = max(_USUAL_DELAY * settings.latency, shutter)
        self.eyes_crossed = False
        self.faults = CameraFaults()
        """Only `unplugged` applies."""
        self._queue: deque[int] = deque()
        self._next = self._grabbed = 0
        self._is_open = False

    def open(self) -> "EmulatedCapture":
        self._is_open = not self.faults.strikes("unplugged", self._clock.now())
        self._next = math.ceil(self._clock.now() / self._period)
        self._queue.clear()
        return self

    def isOpened(self) -> bool:
        return self._is_open

    def set(self, name: int, value: float) -> bool:
        return False

    def release(self) -> None:
        self._is_open = False

    def grab(self) -> bool:
        delivered = math.floor((self._clock.now() - self._delay) / self._period) + 1
        self._queue.extend(range(self._next, delivered)[: self._buffers - len(self._queue)])
        self._next = max(self._next, delivered)
        if not self._queue:
            self._clock.sleep_until(self._next * self._period + self._delay)
            self._queue.append(self._next)
            self._next += 1
        self._grabbed = self._queue.popleft()
        self._is_open &= not self.faults.strikes("unplugged", self._clock.now())
        return self._is_open

    def retrieve(self) -> tuple[bool, np.ndarray]:
        """Drawn only now, for the moment of its exposure. Two eyes lie side by side."""
        eyes = self._picture(self._grabbed * self._period, self._shutter)
        picture = eyes[0] if len(eyes) == 1 else np.hstack(eyes[::-1] if self.eyes_crossed else eyes)
        return True, cv2.cvtColor(picture, cv2.COLOR_RGB2BGR)
