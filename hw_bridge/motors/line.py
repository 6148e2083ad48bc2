"""Requests and replies over a line that may lose, delay or damage them, or be unplugged."""

from abc import abstractmethod
from collections.abc import Callable

from hw_bridge.clock import Clock
from hw_bridge.motors.settings import LineSettings
from hw_bridge.ports import READ_SECONDS, Connection, Port, Result, WireFault


class Line(Connection):
    """Replies do not say which request they answer, so after a fault a late one could pass for a new one.

    But a line keeps its order. `_synchronise` asks something whose reply looks like no other, and once that
    has come, nothing older can. Two such markers take turns, since a marker's reply may be late too.
    """

    def __init__(self, settings: LineSettings, clock: Clock, connect: Callable[[], Port]) -> None:
        super().__init__(settings.KEY, settings.port, clock, connect)
        self._settings, self._marker, self._reply_deadline = settings, 0, 0.0

    def exchange(self, talk: Callable[[], Result]) -> Result:
        remedy = f"Check the power, the cable, and hardware.{self._settings.KEY}"
        return self._repeat(talk, self._settings.recovery_seconds, remedy)

    def _synchronise(self) -> None:
        self._ask_marker(self._marker)
        self._marker ^= 1

    def _before_repeating(self, fault: Exception) -> None:
        self._clock.sleep(READ_SECONDS)

    @abstractmethod
    def _ask_marker(self, marker: int) -> None:
        """Asks marker 0 or 1, and passes over everything before its reply."""

    def _send(self, request: bytes, reply_seconds: float | None = None) -> None:
        self._check_time()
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
