"""A serial port or socket whose other end is an emulated controller, and what can go wrong in between."""

import math
import random
from bisect import bisect
from collections import deque
from dataclasses import dataclass

from hw_bridge.clock import Clock
from hw_bridge.emulators.ptu.controller import Controller
from hw_bridge.ptu.link import READ_SECONDS


@dataclass
class Noise:
    """The chance of each fault for every byte, in both directions."""

    drop: float = 0
    garble: float = 0
    delay: float = 0
    """Holds back this byte of a reply, and those behind it."""
    longest_delay: float = 0
    seed: int = 0


class Cable:
    def __init__(self, controller: Controller, clock: Clock, is_tcp: bool = False) -> None:
        self._controller, self._clock, self._is_tcp = controller, clock, is_tcp
        self._arriving: deque[tuple[float, int]] = deque()
        self.unplugged = (math.inf, math.inf)
        """From when until when."""
        self.dropped_at = math.inf
        """When the connection breaks. What had arrived by then can still be read, as from a socket."""
        self.injected = 0
        self.add_noise(Noise())

    def add_noise(self, noise: Noise) -> None:
        self._noise, self._random = noise, random.Random(noise.seed)

    def connect(self, settings: object = None) -> "Cable":
        self._check_plugged()
        now = self._clock.now()
        if self._is_tcp and now < self._controller.deaf_until:
            raise OSError("the connection is refused")
        if self._is_dropped():
            self.dropped_at = math.inf
        self._take(len(self._controller.output) + len(self._arriving))  # opening a port empties it
        if self._is_tcp:
            self._controller.greet(now)
        return self

    @property
    def in_waiting(self) -> int:
        self._check_plugged()
        self._carry(now := self._clock.now())
        count = bisect(self._arriving, (min(now, self.dropped_at), math.inf))
        if not count and self._is_dropped():
            raise OSError("the connection was closed")
        return count

    def read(self, size: int) -> bytes:
        self._check_plugged()
        deadline = self._clock.now() + READ_SECONDS
        self._carry(deadline)
        self._clock.sleep_until(
            min(self._arriving[size - 1][0], deadline) if len(self._arriving) >= size else deadline
        )
        return self._take(size)

    def write(self, data: bytes) -> int:
        self._check_plugged()
        if self._is_dropped():
            raise OSError("the connection was closed")
        survivors = (self._corrupt(byte) for byte in data)
        self._controller.receive(bytes(byte for byte in survivors if byte is not None), self._clock.now())
        return len(data)

    def close(self) -> None:
        """There is nothing to release."""

    def _take(self, most: int) -> bytes:
        return bytes(self._arriving.popleft()[1] for _ in range(min(most, self.in_waiting)))

    def _carry(self, until: float) -> None:
        output = self._controller.output
        while output and output[0][0] <= until:
            time, sent = output.popleft()
            if self._happens(self._noise.delay):
                time += self._random.uniform(0, self._noise.longest_delay)
            if (byte := self._corrupt(sent)) is not None:
                self._arriving.append((max(time, self._arriving[-1][0]) if self._arriving else time, byte))

    def _corrupt(self, byte: int) -> int | None:
        if self._happens(self._noise.drop):
            return None
        if self._happens(self._noise.garble):  # one flipped bit often leaves a digit a digit
            return self._random.choice((byte ^ 1 << self._random.randrange(8), self._random.randrange(256)))
        return byte

    def _happens(self, chance: float) -> bool:
        happens = chance > 0 and self._random.random() < chance
        self.injected += happens
        return happens

    def _is_dropped(self) -> bool:
        self.injected += (dropped := self._clock.now() >= self.dropped_at)
        return dropped

    def _check_plugged(self) -> None:
        if self.unplugged[0] <= self._clock.now() < self.unplugged[1]:
            self.injected += 1
            raise OSError("the device is disconnected")
