"""Commands and replies over a line that may lose, delay or corrupt any byte."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Literal

from fovsim.head import HeadError
from hw_bridge.clock import Clock
from hw_bridge.ports import Connection, Port, Result, WireFault, open_serial
from hw_bridge.ptu.lost_steps import EndStops, LostSteps
from hw_bridge.ptu.replies import MAX_LINE, Reply, parse_reply, without_limit_hits
from hw_bridge.ptu.settings import PtuSettings

_QUIET_SECONDS = 0.1
_MOST_UNREAD = 4096
Limits = Literal["factory", "owner", "off"]


def open_port(settings: PtuSettings) -> Port:
    return open_serial(settings.port, settings.baud, settings.reply_seconds)


class Refused(WireFault):
    """The unit answered `!`. A corrupted command is refused too, so this is worth one more try."""


class Link(Connection):
    DEVICE = "the pan-tilt unit"

    def __init__(
        self, settings: PtuSettings, clock: Clock, connect: Callable[[PtuSettings], Port], lost: LostSteps
    ) -> None:
        super().__init__(settings.KEY, settings.port, clock, partial(connect, settings))
        self._settings = settings
        self.is_configured = False
        """Cleared by every fault, since the unit may have restarted or obeyed a corrupted command."""
        self.limits: Limits | None = None
        """Whose limits the unit enforces. None until it has said."""
        self._lost, self._lost_before, self._end_stops = lost, set(lost.axes), EndStops(lost)
        self._has_answered = False
        self._heard_while_deaf: set[str] = set()
        self._refusals: set[str] = set()
        self._unparsed = b""
        self._restart_deadline = 0.0

    def exchange(self, talk: Callable[[], Result], seconds: float | None = None) -> Result:
        """Repeats all of `talk` until it goes through without a fault, or the time is up.

        A unit that greets as it does at power-up is given the time to calibrate as well.
        """
        seconds = seconds or self._settings.recovery_seconds
        self._restart_deadline = self._clock.now() + seconds + self._settings.reset_seconds
        self._refusals.clear()
        return self._repeat(talk, seconds, "Check its power, the cable, and hardware.ptu.port and baud")

    def ask(self, command: str, seconds: float | None = None, any_echo: bool = False) -> Reply:
        """One command and its accepted reply. Call it inside `exchange`."""
        self._check_time()
        self._write(f"{command} ")
        patience = (seconds or self._settings.reply_seconds) + 640 / self._settings.baud
        reply = parse_reply(self._read_line(command, self._clock.now() + patience))
        if not self._has_answered:  # a unit that touched end stops and then ignored us was starting up
            self._has_answered = True
            self._lost.discard(self._heard_while_deaf - self._lost_before)
        if reply.echo != (command if self._settings.echo else "") and not any_echo:
            raise WireFault(f"'{command}' was echoed as {reply.echo!r}")
        if not reply.accepted:
            raise Refused(f"refused '{command}': {reply.text}")
        return reply

    def calibrate(self) -> set[str]:
        """Sends `R`, and gives the axes that were heard to touch both ends. Call it inside `exchange`."""
        self._end_stops.expect_calibration()
        self._restart_deadline = self._deadline  # or a damaged answer would cost a second sweep
        self.ask("R", self._settings.reset_seconds)
        return self._end_stops.calibrated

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
        """First hears what is unread: a connection's last words may be `!P`."""
        if port := self._port:
            with suppress(OSError):
                for _ in range(_MOST_UNREAD):
                    if not port.in_waiting:
                        break
                    self._end_stops.hear(port.read(1))
        super().close()

    def _before_repeating(self, fault: Exception) -> None:
        if isinstance(fault, Refused):
            if str(fault) in self._refusals:
                raise HeadError(f"The pan-tilt unit {fault}.") from None
            self._refusals.add(str(fault))
        if isinstance(fault, OSError):
            self._clock.sleep(_QUIET_SECONDS)

    def _synchronise(self) -> None:
        """Lets banners and late replies pass, and then sets the modes, whichever the unit was in."""
        self.is_configured = False
        self._write(" ")
        heard = self._clock.now()
        while self._clock.now() < heard + _QUIET_SECONDS:
            if self._read():
                heard = self._clock.now()
                self._unparsed = self._unparsed[-MAX_LINE:]
                if heard > self._deadline:
                    raise WireFault("it never stops sending")
        self._unparsed = b""
        self.limits = self.limits or self._ask_whose_limits()
        self.ask("EE" if self._settings.echo else "ED", any_echo=True)
        self.ask("FV" if self._settings.verbose else "FT")
        self.ask("CI")
        if self.limits == "owner":
            self.ask("LU")  # a restart or a corrupted command may have switched them off
        elif self.limits == "off":
            self.ask("LE")
            self.limits = "factory"

    def _ask_whose_limits(self) -> Limits:
        """Comes before `EE`, which one wrong byte makes `LE`, the end of the owner's limits."""
        self.ask("FV", any_echo=True)
        answers = set()
        for _ in range(3):
            answers.add(said := self.ask("L", any_echo=True).text.lower())
            if "user" in said:
                return "owner"
        if len(answers) > 1:
            raise WireFault("its answers to 'L' disagree")
        return "off" if "disabled" in said else "factory"

    def _read_line(self, command: str, deadline: float) -> bytes:
        """Ends at CR. The LF that most units add is stripped from the start of the next line."""
        while True:
            line, ended, rest = self._unparsed.partition(b"\r")
            if ended:
                self._unparsed = rest
                if without_limit_hits(line).strip():
                    if not rest:
                        self._read()  # the LF, so that a waiting byte always means news
                    return line
            elif self._clock.now() >= deadline or len(line) > MAX_LINE:
                self._heard_while_deaf = set(self._lost.axes)
                raise WireFault(f"no complete reply to '{command}'")
            else:
                self._read()

    def _read(self) -> bool:
        start = self._clock.now()
        data = self._open().read(max(1, self._open().in_waiting))
        self._unparsed += data
        self._end_stops.hear(data)
        if self._end_stops.may_be_calibrating:  # that time does not count
            self._deadline = min(self._deadline + self._clock.now() - start, self._restart_deadline)
        return bool(data)

    def _write(self, text: str) -> None:
        self._open().write(text.encode())
