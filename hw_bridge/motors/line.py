"""Requests and replies over a line that may lose, delay or damage them, or be unplugged."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from typing import ClassVar, TypeVar

from fovsim.head import HeadError
from hw_bridge.clock import Clock
from hw_bridge.motors.settings import LineSettings
from hw_bridge.ports import READ_SECONDS, Port, WireFault, cannot_open

Result = TypeVar("Result")


class Line(ABC):
    """Replies do not say which request they answer, so after a fault a late one could pass for a new one.

    But a line keeps its order. `_synchronise` asks something whose reply looks like no other, and once that
    has come, nothing older can. Two such markers take turns, since a marker's reply may be late too.
    """

    DEVICE: ClassVar[str]
    """As messages call it."""

    def __init__(self, settings: LineSettings, clock: Clock, connect: Callable[[], Port]) -> None:
        self._settings, self._clock, self._connect = settings, clock, connect
        try:
            self._port: Port | None = connect()
        except (OSError, ValueError) as error:
            raise cannot_open(self.DEVICE, settings.KEY, settings.port, error) from None
        self.faults = self._marker = 0
        self._in_step = False
        self._deadline = self._reply_deadline = 0.0

    def exchange(self, talk: Callable[[], Result]) -> Result:
        """Repeats all of `talk` until it goes through without a fault, or the time is up."""
        settings, cause = self._settings, None
        self._deadline = self._clock.now() + settings.recovery_seconds
        while True:
            try:
                if not self._in_step:
                    self._synchronise(self._marker)
                    self._marker ^= 1
                self._in_step = False  # stays so if Ctrl-C leaves a reply on its way
                result = talk()
                self._in_step = True
                return result
            except (WireFault, OSError) as fault:
                self.faults += 1
                logging.getLogger("fovsim").debug("%s: %s", self.DEVICE, fault)
                if isinstance(fault, OSError):
                    self.close()
                if self._clock.now() >= self._deadline:
                    raise HeadError(
                        f"No sound answer from {self.DEVICE} at {settings.port} in "
                        f"{settings.recovery_seconds:g} s ({cause or fault}). Check the power, the cable, "
                        f"and hardware.{settings.KEY}."
                    ) from None
                cause = str(fault)  # the last fault is often only that the time is up
                self._clock.sleep(READ_SECONDS)

    def close(self) -> None:
        port, self._port = self._port, None
        if port:
            with suppress(OSError):
                port.close()

    @abstractmethod
    def _synchronise(self, marker: int) -> None:
        """Asks marker 0 or 1, and passes over everything before its reply."""

    def _send(self, request: bytes, reply_seconds: float | None = None) -> None:
        if self._clock.now() >= self._deadline:
            raise WireFault("too many faults")
        self._open().write(request)
        on_the_wire = 640 / self._settings.baud
        self._reply_deadline = (
            self._clock.now() + (reply_seconds or self._settings.reply_seconds) + on_the_wire
        )

    def _receive(self, size: int, awaited: str) -> bytes:
        """At most `size` bytes, and perhaps none."""
        if self._clock.now() >= self._reply_deadline:
            raise WireFault(f"no reply {awaited}")
        return self._open().read(size)

    def _open(self) -> Port:
        if self._port is None:
            self._port = self._connect()
        return self._port
