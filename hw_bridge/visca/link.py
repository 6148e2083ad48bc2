"""The three ways in which VISCA's messages travel, and how each tells a reply from an older one."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from fovsim.head import HeadError
from hw_bridge.clock import Clock
from hw_bridge.motors.line import Line
from hw_bridge.ports import Port, WireFault, open_serial
from hw_bridge.visca import messages as visca
from hw_bridge.visca.datagrams import DatagramPort
from hw_bridge.visca.settings import ViscaSettings

_LONGEST_PACKET = 256
_CANCEL_SECONDS = 0.1
_MARKERS = (visca.ASK_POWER, 1), (visca.ASK_VERSION, 7)  # with the lengths of their answers
_REFUSALS = {
    visca.SYNTAX_ERROR: "as a syntax error; a position or a speed may be beyond its range",
    visca.BUFFER_FULL: "since it is busy with two others",
    visca.NOT_NOW: "as not executable; it may be starting up, on standby, or showing its menu",
}


class Busy(WireFault):
    """The camera has understood the command, and cannot take it now."""


class ViscaLink(Line):
    """Bare messages in a stream of bytes: a serial line or TCP. Call its requests inside `exchange`."""

    DEVICE = "the VISCA camera"
    _settings: ViscaSettings
    _unparsed = b""

    def command(self, body: bytes) -> None:
        """Returns once it is accepted. Its completion comes later, and is passed over."""
        next(reply for reply in self._replies(body) if len(reply) == 1 and reply[0] & 0xF0 == visca.ACCEPTED)

    def inquire(self, body: bytes, length: int) -> bytes:
        for reply in self._replies(body):
            if reply[0] == visca.DONE and len(reply) == 1 + length:
                break
            if body == visca.ASK_POSITION and reply[0] == visca.DONE and len(reply) == 2 + length:
                raise WireFault("its position has nine digits, and only cameras with eight are supported")
        return reply[1:]

    def cancel(self, socket: int) -> None:
        """Not every maker answers this."""
        answers = [bytes([visca.FAILED + socket, code]) for code in (visca.CANCELLED, visca.NO_SOCKET)]
        with suppress(WireFault):
            next(r for r in self._replies(bytes([visca.CANCEL + socket]), _CANCEL_SECONDS) if r in answers)

    def check_awake(self) -> None:
        if all(self.inquire(*_MARKERS[0])[0] == visca.STANDBY for _ in range(2)):
            raise HeadError(f"The VISCA camera at {self._settings.port} is on standby. Switch it on.")

    def _ask_marker(self, marker: int) -> None:
        self.inquire(*_MARKERS[marker])

    def _replies(self, body: bytes, seconds: float | None = None) -> Iterator[bytes]:
        """Until the time for one is up, which raises."""
        address, name = self._settings.address, body.hex(" ")
        self._post(bytes([0x80 + address]) + body + visca.END, seconds)
        while True:
            for message in self._collect(f"to {name}"):
                if len(message) < 2 or message[0] != 0x80 + (address << 4):
                    continue
                if len(message) == 3 and message[1] & 0xF0 == visca.FAILED and message[2] in _REFUSALS:
                    fault = WireFault if message[2] == visca.SYNTAX_ERROR else Busy
                    raise fault(f"it refuses {name} {_REFUSALS[message[2]]}")
                yield message[1:]

    def _post(self, message: bytes, seconds: float | None) -> None:
        self._send(message, seconds)

    def _collect(self, awaited: str) -> list[bytes]:
        """The messages that one read completes. Those left over answer nothing that is still to be asked."""
        data = self._receive(max(1, self._open().in_waiting), awaited)
        *messages, self._unparsed = (self._unparsed[-_LONGEST_PACKET:] + data).split(visca.END)
        return messages


class BareUdpLink(ViscaLink):
    """Packets can overtake each other. Each request leaves from a new port, which no older reply reaches."""

    def _post(self, message: bytes, seconds: float | None) -> None:
        self.close()
        self._send(message, seconds)

    def _collect(self, awaited: str) -> list[bytes]:
        return self._receive(_LONGEST_PACKET, awaited).split(visca.END)[:-1]

    def _synchronise(self) -> None:
        """There is nothing to pass over."""


class SonyLink(ViscaLink):
    """Every request has a new sequence number, a repeated one too: all that the driver sends is absolute."""

    _sequence, _is_counting = 0, False

    def _post(self, message: bytes, seconds: float | None) -> None:
        self._sequence = (self._sequence + 1) % 2**32
        kind = visca.INQUIRY if message[1] == visca.ASK_POWER[0] else visca.COMMAND
        self._send(visca.framed(kind, self._sequence, message), seconds)

    def _collect(self, awaited: str) -> list[bytes]:
        match visca.unframed(self._receive(_LONGEST_PACKET, awaited)):
            case visca.REPLY, self._sequence, payload:
                return payload.split(visca.END)[:-1]
            case _, self._sequence, visca.BAD_SEQUENCE:
                self._is_counting = False
                raise WireFault("it expects another sequence number")
        return []

    def _synchronise(self) -> None:
        if self._is_counting:
            return
        self._sequence = 0
        self._send(visca.framed(visca.CONTROL, 0, visca.RESET_SEQUENCE))
        while not self._is_counting:
            reply = visca.unframed(self._receive(_LONGEST_PACKET, "to the reset of its sequence number"))
            self._is_counting = reply is not None and reply[0::2] == (
                visca.CONTROL_REPLY,
                visca.RESET_SEQUENCE,
            )


def open_port(settings: ViscaSettings) -> Port:
    if settings.scheme in ("sony", "udp"):
        return DatagramPort(*settings.endpoint, answers_to_own_port=settings.scheme == "sony")
    address = settings.port
    if settings.scheme:
        host, port = settings.endpoint
        address = f"socket://[{host}]:{port}" if ":" in host else f"socket://{host}:{port}"
    return open_serial(address, settings.baud, settings.reply_seconds)


def open_link(settings: ViscaSettings, clock: Clock, connect: Callable[[], Port]) -> ViscaLink:
    return {"sony": SonyLink, "udp": BareUdpLink}.get(settings.scheme, ViscaLink)(settings, clock, connect)
