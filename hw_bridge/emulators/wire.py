"""A device at the end of a serial line. It has no clock: bytes go in and come out with their times."""

import math
from abc import ABC, abstractmethod
from collections import deque


class WireDevice(ABC):
    def __init__(self, baud: int) -> None:
        self.baud = baud
        self.output: deque[tuple[float, int]] = deque()
        """Each byte with the time at which it has been sent."""
        self._received = self._sent = self.deaf_until = -math.inf

    @abstractmethod
    def receive(self, data: bytes, time: float) -> None:
        """Bytes that the host starts to send at this time."""

    def advance(self, time: float) -> None:  # noqa: B027
        """Sends what it says of its own accord until then."""

    def greet(self, time: float) -> None:
        """A TCP client has connected."""
        self.take_output(time)

    def send(self, data: bytes, time: float) -> None:
        for byte in data:
            self._sent = max(self._sent, time) + 10 / self.baud
            self.output.append((self._sent, byte))

    def take_output(self, time: float) -> bytes:
        self.advance(time)
        data = bytearray()
        while self.output and self.output[0][0] <= time:
            data.append(self.output.popleft()[1])
        return bytes(data)

    def _hears_next_byte(self, time: float) -> bool:
        """Moves `_received` on to the end of that byte."""
        self._received = max(self._received, time) + 10 / self.baud
        return self._received >= self.deaf_until
