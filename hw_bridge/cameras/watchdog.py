"""A deadline for library calls that have none."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from fovsim.head import HeadError

Result = TypeVar("Result")


class Watchdog:
    """Runs one call at a time on a daemon thread, which cannot keep the program from exiting."""

    def __init__(self, device: str, is_real_time: bool = True) -> None:
        """On virtual time a call is slow only because a picture is being drawn, so it has no deadline."""
        self._device, self._is_real_time = device, is_real_time
        self._running: Future | None = None

    @property
    def is_stuck(self) -> bool:
        return self._running is not None and not self._running.done()

    def run(self, call: Callable[[], Result], seconds: float) -> Result:
        if not self._is_real_time:
            return call()
        future: Future[Result] = Future()

        def work() -> None:
            try:
                future.set_result(call())
            except Exception as error:
                future.set_exception(error)

        try:
            if self._running:
                self._running.exception(seconds)  # the library is never entered twice at once
            self._running = future
            threading.Thread(target=work, daemon=True).start()
            return future.result(seconds)
        except TimeoutError:
            raise HeadError(f"{self._device} gave nothing for {seconds:g} s. Check its cable.") from None
