"""A serial port or socket whose other end is an emulated controller, and what can go wrong in between."""

import math
import random
from bisect import bisect
from collections import deque
from dataclasses import dataclass

from hw_bridge.clock import Clock
from hw_bridge.emulators.wire import WireDevice
from hw_bridge.ports import READ_SECONDS


@dataclass
class Noise:
    """The chance of each fault for every byte, in both directions."""

    drop: float = 0
    garble: float = 0
    duplicate: float = 0
    delay: float = 0
    """Holds back this byte of a reply, and those behind it."""
    longest_delay: float = 0
    seed: int = 0


class NoisyMedium:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self.unplugged = (math.inf, math.inf)
        """From when until when."""
        self.injected = 0
        self.add_noise(Noise())

    def add_noise(self, noise: Noise) -> None:
        self._noise, self._random = noise, random.Random(noise.seed)

    def _garbled(self, byte: int) -> int:
        """One flipped bit often leaves a digit a digit."""
        return self._random.choice((byte ^ 1 << self._random.randrange(8), self._random.randrange(256)))

    def _lateness(self) -> float:
        return self._random.uniform(0, self._noise.longest_delay) if self._happens(self._noise.delay) else 0

    def _happens(self, chance: float) -> bool:
        happens = chance > 0 and self._random.random() < chance
        self.injected += happens
        return happens

    def _is_unplugged(self, time: float) -> bool:
        self.injected += (unplugged := self.unplugged[0] <= time < self.unplugged[1])
        return unplugged


class Cable(NoisyMedium):
    def __init__(self, controller: WireDevice, clock: Clock, is_tcp: bool = False) -> None:
        super().__init__(clock)
        self._controller, self._is_tcp = controller, is_tcp
        self._arriving: deque[tuple[float, int]] = deque()
        self.dropped_at = math.inf
        """When the connection breaks. What had arrived by then can still be read, as from a socket."""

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
        self._controller.receive(b"".join(map(self._corrupt, data)), self._clock.now())
        return len(data)

    def close(self) -> None:
        """There is nothing to release."""

    def _take(self, most: int) -> bytes:
        return bytes(self._arriving.popleft()[1] for _ in range(min(most, self.in_waiting)))

    def _carry(self, until: float) -> None:
        self._controller.advance(self._clock.now())
        output = self._controller.output
        while output and output[0][0] <= until:
            time, sent = output.popleft()
            time += self._lateness()
            for byte in self._corrupt(sent):
                self._arriving.append((max(time, self._arriving[-1][0]) if self._arriving else time, byte))

    def _corrupt(self, byte: int) -> bytes:
        if self._happens(self._noise.drop):
            return b""
        if self._happens(self._noise.garble):
            byte = self._garbled(byte)
        return bytes([byte]) * (1 + self._happens(self._noise.duplicate))

    def _is_dropped(self) -> bool:
        self.injected += (dropped := self._clock.now() >= self.dropped_at)
        return dropped

    def _check_plugged(self) -> None:
        if self._is_unplugged(self._clock.now()):
            raise OSError("the device is disconnected")
