"""Serial ports and sockets, as every unit's driver uses them."""

import errno
import logging
import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from typing import ClassVar, Protocol, TypeVar

import serial

from fovsim.head import HeadError
from hw_bridge.clock import Clock

READ_SECONDS = 0.02
SERIAL_DEVICE = re.compile(r"(?!.*://)/.*|[^:]+")
"""pyserial's URLs can write files. A path may hold colons, as under /dev/serial/by-path."""
_HELD = "another program has it open. Close that one; `fuser {port}` names it"
_OPENING_CAUSES = {
    errno.EAGAIN: _HELD,  # its lock
    errno.EBUSY: _HELD,
    errno.EACCES: "you may not use the port. Join the group that `ls -l {port}` shows, and log in again",
}
Result = TypeVar("Result")


class WireFault(Exception):
    """The exchange failed in a way that repeating it may cure."""


class Port(Protocol):
    """The part of pyserial that is used. `read` gives up after `READ_SECONDS`."""

    @property
    def in_waiting(self) -> int: ...

    def read(self, size: int) -> bytes: ...

    def write(self, data: bytes) -> int | None: ...

    def close(self) -> None: ...


def open_serial(address: str, baud: int, write_seconds: float) -> Port:
    return serial.serial_for_url(
        address, baud, timeout=READ_SECONDS, write_timeout=write_seconds, exclusive=True
    )


class Connection(ABC):
    """A port on which a failed exchange is repeated, and which is opened anew if it breaks."""

    DEVICE: ClassVar[str]
    """As messages call it."""

    def __init__(self, key: str, address: str, clock: Clock, connect: Callable[[], Port]) -> None:
        self._address, self._clock, self._connect = address, clock, connect
        try:
            self._port: Port | None = connect()
        except (OSError, ValueError) as error:
            known = _OPENING_CAUSES.get(getattr(error, "errno", 0), "").format(port=address)
            cause = (
                known or f"{error}. Check hardware.{key}.port, the cable, and that no other program uses it"
            )
            raise HeadError(f"Cannot open {self.DEVICE} at {address}: {cause}.") from None
        self.faults, self._in_step, self._deadline = 0, False, 0.0

    def close(self) -> None:
        port, self._port = self._port, None
        if port:
            with suppress(OSError):
                port.close()

    @abstractmethod
    def _synchronise(self) -> None:
        """Leaves nothing on its way that could pass for the next reply."""

    @abstractmethod
    def _before_repeating(self, fault: Exception) -> None: ...

    def _repeat(self, talk: Callable[[], Result], seconds: float, remedy: str) -> Result:
        """Repeats all of `talk` until it goes through without a fault, or the time is up."""
        self._deadline, cause = self._clock.now() + seconds, None
        while True:
            try:
                if not self._in_step:
                    self._synchronise()
                self._in_step = False  # stays so if Ctrl-C leaves a reply on its way
                result = talk()
                self._in_step = True
                return result
            except (WireFault, OSError) as fault:
                self.faults += 1
                logging.getLogger("fovsim").debug("%s: %s", self.DEVICE, fault)
                if isinstance(fault, OSError):
                    self.close()
                self._before_repeating(fault)
                if self._clock.now() >= self._deadline:
                    raise HeadError(
                        f"No sound answer from {self.DEVICE} at {self._address} in {seconds:g} s "
                        f"({cause or fault}). {remedy}."
                    ) from None
                cause = str(fault)  # the last fault is often only that the time is up

    def _check_time(self) -> None:
        if self._clock.now() >= self._deadline:
            raise WireFault("too many faults")

    def _open(self) -> Port:
        if self._port is None:
            self._port = self._connect()
        return self._port
