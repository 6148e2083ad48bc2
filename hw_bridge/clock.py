"""Drivers and emulators read time from a `Clock`, so that a test need not wait for it."""

import time


class Clock:
    """Real time, in seconds."""

    is_real = True

    def now(self) -> float:
        return time.monotonic()

    def wall(self) -> float:
        """The calendar clock, which stamps FireWire frames and may jump."""
        return time.time()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    def sleep_until(self, moment: float) -> None:
        self.sleep(max(moment - self.now(), 0.0))


class VirtualClock(Clock):
    """Advances only by being slept on."""

    is_real = False

    def __init__(self) -> None:
        self._time = 0.0

    def now(self) -> float:
        return self._time

    def wall(self) -> float:
        return self._time + 1e9

    def sleep(self, seconds: float) -> None:
        self._time += seconds

    def sleep_until(self, moment: float) -> None:
        self._time = max(self._time, moment)  # exactly, where adding a difference could fall short
