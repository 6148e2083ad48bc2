"""A UDP port whose other end is an emulated device, and what can go wrong in between."""

from bisect import insort
from collections.abc import Callable
from functools import partial
from typing import Protocol

from hw_bridge.clock import Clock
from hw_bridge.emulators.cable import NoisyMedium
from hw_bridge.ports import READ_SECONDS

_CROSSING_SECONDS = 0.001


class PacketDevice(Protocol):
    def receive(self, packet: bytes, time: float, answer: Callable[[bytes, float], None]) -> None:
        """`answer` sends a packet back at a time, however much later."""

    def advance(self, time: float) -> None: ...


class Network(NoisyMedium):
    """The noise's chances are for each packet. A late one is overtaken, and an unplugged one just lost."""

    def __init__(self, device: PacketDevice, clock: Clock) -> None:
        super().__init__(clock)
        self._device, self._port = device, 0
        self._outward: list[tuple[float, int, bytes]] = []
        self._inward: list[tuple[float, int, bytes]] = []
        """When each arrives, and the host's port."""

    def connect(self) -> "Network":
        self._port += 1
        return self

    @property
    def in_waiting(self) -> int:
        self.deliver(now := self._clock.now())
        return sum(time <= now for time, _, _ in self._inward)

    def read(self, size: int) -> bytes:
        deadline = self._clock.now() + READ_SECONDS
        while not self.in_waiting:
            if self._clock.now() >= deadline:
                return b""
            self._clock.sleep_until(min([deadline, *(q[0][0] for q in (self._outward, self._inward) if q)]))
        return self._inward.pop(0)[2][:size]

    def write(self, data: bytes) -> int:
        self._launch(self._outward, self._port, data, self._clock.now())
        return len(data)

    def close(self) -> None:
        self._port += 1

    def deliver(self, until: float) -> None:
        while self._outward and self._outward[0][0] <= until:
            time, port, packet = self._outward.pop(0)
            self._device.receive(packet, time, partial(self._launch, self._inward, port))
        self._device.advance(until)
        self._inward[:] = [entry for entry in self._inward if entry[1] == self._port]

    def _launch(self, queue: list[tuple[float, int, bytes]], port: int, packet: bytes, time: float) -> None:
        if self._is_unplugged(time) or self._happens(self._noise.drop):
            return
        for _ in range(1 + self._happens(self._noise.duplicate)):
            copy = bytearray(packet)
            if self._happens(self._noise.garble):
                place = self._random.randrange(len(copy))
                copy[place] = self._garbled(copy[place])
            insort(queue, (time + _CROSSING_SECONDS + self._lateness(), port, bytes(copy)))
