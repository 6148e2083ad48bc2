"""Serial ports and sockets, as every unit's driver uses them."""

import errno
import re
from typing import Protocol

import serial

from fovsim.head import HeadError

READ_SECONDS = 0.02
SERIAL_DEVICE = re.compile(r"(?!.*://)/.*|[^:]+")
"""pyserial's URLs can write files. A path may hold colons, as under /dev/serial/by-path."""
_HELD = "another program has it open. Close that one; `fuser {port}` names it"
_OPENING_CAUSES = {
    errno.EAGAIN: _HELD,  # its lock
    errno.EBUSY: _HELD,
    errno.EACCES: "you may not use the port. Join the group that `ls -l {port}` shows, and log in again",
}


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


def cannot_open(device: str, key: str, port: str, error: Exception) -> HeadError:
    known = _OPENING_CAUSES.get(getattr(error, "errno", 0), "").format(port=port)
    cause = known or f"{error}. Check hardware.{key}.port, the cable, and that no other program uses it"
    return HeadError(f"Cannot open {device} at {port}: {cause}.")
