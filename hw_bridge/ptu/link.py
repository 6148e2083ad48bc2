"""Commands and replies over a line that may lose, delay or corrupt any byte."""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Protocol, TypeVar

import serial

from fovsim.head import HeadError
from hw_bridge.clock import Clock
from hw_bridge.ptu.replies import MAX_LINE, Reply, WireFault, limit_hits, parse_reply, without_limit_hits
from hw_bridge.ptu.settings import PtuSettings

READ_SECONDS = 0.02
_QUIET_SECONDS = 0.1
_BANNER = b"Initializing"
Result = TypeVar("Result")


class Port(Protocol):
    """The part of pyserial that is used. `read` gives up after `READ_SECONDS`."""

    @property
    def in_waiting(self) -> int: ...

    def read(self, size: int) -> bytes: ...

    def write(self, data: bytes) -> int | None: ...

    def close(self) -> None: ...


def open_port(settings: PtuSettings) -> Port:
    return serial.serial_for_url(
        settings.port,
        settings.baud,
        timeout=READ_SECONDS,
        write_timeout=settings.reply_seconds,
        exclusive=True,
    )


class Refused(WireFault):
    """The unit answered `!`. A corrupted command is refused too, so this is worth one more try."""


class Link:
    def __init__(self, settings: PtuSettings, clock: Clock, connect: Callable[[PtuSettings], Port]) -> None:
        self._settings, self._clock, self._connect = settings, clock, connect
        try:
            self._port: Port | None = connect(settings)
        except (OSError, ValueError) as error:
            raise HeadError(
                f"Cannot open the pan-tilt unit at {settings.port}: {error}. "
                "Check hardware.ptu.port, the cable, and your permission to use the port."
            ) from None
        self.is_configured = False
        """Cleared by every fault, since the unit may have restarted or obeyed a corrupted command."""
        self.limit_hits: set[str] = set()
        self.faults = 0
        self._in_step = False
        self._unparsed = b""
        self._deadline = self._restart_deadline = 0.0
        self._restarting = False

    def exchange(self, talk: Callable[[], Result], seconds: float | None = None) -> Result:
        """Repeats all of `talk` until it goes through without a fault, or the time is up.

        A unit that greets as it does at power-up is given the time to calibrate as well.
        """
        seconds = seconds or self._settings.recovery_seconds
        self._deadline = self._clock.now() + seconds
        self._restart_deadline = self._deadline + self._settings.reset_seconds
        refusals: set[str] = set()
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
                logging.getLogger("fovsim").debug("Pan-tilt unit: %s", fault)
                if isinstance(fault, Refused):
                    if str(fault) in refusals:
                        raise HeadError(f"The pan-tilt unit {fault}.") from None
                    refusals.add(str(fault))
                if isinstance(fault, OSError):
                    self.close()
                    self._clock.sleep(_QUIET_SECONDS)
                if self._clock.now() >= self._deadline:
                    raise HeadError(
                        f"No sound answer from the pan-tilt unit at {self._settings.port} in {seconds:g} s "
                        f"({fault}). Check its power, the cable, and hardware.ptu.port and baud."
                    ) from None

    def ask(self, command: str, seconds: float | None = None, any_echo: bool = False) -> Reply:
        """One command and its accepted reply. Call it inside `exchange`."""
        if self._clock.now() >= self._deadline:
            raise WireFault("too many faults")
        self._write(f"{command} ")
        patience = (seconds or self._settings.reply_seconds) + 640 / self._settings.baud
        reply = parse_reply(self._read_line(command, self._clock.now() + patience))
        if reply.echo != (command if self._settings.echo else "") and not any_echo:
            raise WireFault(f"'{command}' was echoed as {reply.echo!r}")
        if not reply.accepted:
            raise Refused(f"refused '{command}': {reply.text}")
        return reply

    def is_quiet(self) -> bool:
        """Whether nothing has happened on the line since the last sound exchange."""
        try:
            return self._in_step and not self._unparsed.strip() and not self._open().in_waiting
        except OSError:
            return False

    def interrupt(self, command: str) -> None:
        """Sends at once, whatever state the line is in. The first space ends any half-sent command."""
        self._in_step = False
        with suppress(OSError):
            self._write(f" {command} ")

    def close(self) -> None:
        port, self._port = self._port, None
        if port:
            with suppress(OSError):
                port.close()

    def _synchronise(self) -> None:
        """Lets banners and late replies pass, and then sets the modes, whichever the unit was in."""
        self.is_configured = False
        self._write(" ")
        heard = self._clock.now()
        while self._clock.now() < heard + _QUIET_SECONDS:
            if self._read():
                heard = self._clock.now()
                self.limit_hits |= limit_hits(self._unparsed)
                self._unparsed = self._unparsed[-MAX_LINE:]
                if heard > self._deadline:
                    raise WireFault("it never stops sending")
        self._unparsed = b""
        self.ask("EE" if self._settings.echo else "ED", any_echo=True)
        for command in ("FV" if self._settings.verbose else "FT", "CI", "LE"):
            self.ask(command)
        if self._restarting:  # it has calibrated itself, touching the end stops as it should
            self._restarting = False
            self.limit_hits.clear()

    def _read_line(self, command: str, deadline: float) -> bytes:
        """Ends at CR. The LF that most units add is stripped from the start of the next line."""
        while True:
            line, ended, rest = self._unparsed.partition(b"\r")
            if ended:
                self._unparsed = rest
                self.limit_hits |= limit_hits(line)
                if without_limit_hits(line).strip():
                    if not rest:
                        self._read()  # the LF, so that a waiting byte always means news
                    return line
            elif self._clock.now() >= deadline or len(line) > MAX_LINE:
                self.limit_hits |= limit_hits(line)
                raise WireFault(f"no complete reply to '{command}'")
            else:
                self._read()

    def _read(self) -> bool:
        data = self._open().read(max(1, self._open().in_waiting))
        self._unparsed += data
        if data and _BANNER in self._unparsed[-len(data) - len(_BANNER) + 1 :]:
            self._restarting, self._deadline = True, self._restart_deadline
        return bool(data)

    def _write(self, text: str) -> None:
        self._open().write(text.encode())

    def _open(self) -> Port:
        if self._port is None:
            self._port = self._connect(self._settings)
        return self._port
