"""What an emulated VISCA camera does with each message. It has no clock."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from hw_bridge.emulators.motors import Lens
from hw_bridge.emulators.shaft import Shaft
from hw_bridge.visca import messages as visca
from hw_bridge.visca.driver import ZoomTable

Answer = Callable[[bytes, float], None]
"""Sends a whole message back the way that its request came, at a time."""
_D70_POSITIONS = (
    *(0x0000, 0x1606, 0x2151, 0x2860, 0x2CB5, 0x3060, 0x32D3, 0x3545, 0x3727),
    *(0x38A9, 0x3A42, 0x3B4B, 0x3C85, 0x3D75, 0x3E4E, 0x3EF7, 0x3FA0, 0x4000),
)
D70_ZOOM = tuple(enumerate(_D70_POSITIONS, 1))
_TOP_SPEEDS = 0x18, 0x14
_VERSION = bytes.fromhex("0020 040e 0100 02")
_THINKING_SECONDS, _BOOT_SECONDS = 0.004, 1.5
_NUDGE, _HOME, _RESET = (bytes([1, 6, code]) for code in (3, 4, 5))
_POWER, _CLEAR = bytes.fromhex("01 04 00"), bytes.fromhex("01 00 01")


class _Refusal(Exception):
    """Holds the error's code."""


@dataclass(frozen=True)
class _Job:
    parts: tuple[Shaft | Lens, ...]
    answer: Answer


class Camera:
    """Its speed is in proportion to the code, which a real one's is not.

    `is_strict` refuses a position while it goes to another, as some makers' cameras may.
    """

    def __init__(
        self,
        pan: Shaft,
        tilt: Shaft,
        lens: Lens,
        zoom_positions: tuple[tuple[float, int], ...] = D70_ZOOM,
        address: int = 1,
    ) -> None:
        self.shafts, self.lens, self._table = (pan, tilt), lens, ZoomTable(zoom_positions)
        self.address, self.is_on, self.is_strict = address, True, False
        self.deaf_until = self._starting_until = -math.inf
        self._jobs: dict[int, _Job] = {}

    def hear(self, message: bytes, time: float, answer: Answer) -> None:
        """`message` is without its FF."""
        self.advance(time)
        time += _THINKING_SECONDS
        if time < self.deaf_until or not message:
            return
        if message[:2] == b"\x88\x30" and len(message) == 3:  # numbers the cameras of a chain
            self.address = message[2] % 8 or 1
            answer(bytes([0x88, 0x30, self.address + 1]) + visca.END, time)
        elif message == b"\x88" + _CLEAR:
            self._jobs.clear()
            answer(message + visca.END, time)
        elif message[0] == 0x80 + self.address:
            try:
                self._obey(message[1:], time, answer)
            except _Refusal as refusal:
                self._say(answer, time, visca.FAILED, *refusal.args)

    def advance(self, time: float) -> None:
        for socket, job in list(self._jobs.items()):
            if (end := max(part.arrival for part in job.parts)) <= time:
                del self._jobs[socket]
                self._say(job.answer, end, visca.DONE + socket)

    def power_up(self, time: float) -> None:
        self._jobs.clear()
        self.deaf_until, self.is_on = time + _BOOT_SECONDS, True
        self.lens.go(1, time)
        self._calibrate(time)

    def _say(self, answer: Answer, time: float, *body: int) -> None:
        answer(bytes([0x80 + (self.address << 4), *body]) + visca.END, time)

    def _obey(self, body: bytes, time: float, answer: Answer) -> None:
        if body[:1] == visca.ASK_POWER[:1]:
            self._say(answer, time, visca.DONE, *self._inquiry(body, time))
        elif body == _CLEAR:
            self._jobs.clear()
            self._say(answer, time, visca.DONE)
        elif len(body) == 1 and body[0] & 0xF0 == visca.CANCEL:
            job = self._jobs.pop(socket := body[0] & 0xF, None)
            for part in job.parts if job else ():
                part.halt(time)
            self._say(answer, time, visca.FAILED + socket, visca.CANCELLED if job else visca.NO_SOCKET)
        elif free := [socket for socket in visca.SOCKETS if socket not in self._jobs]:
            parts = self._command(body, time)
            self._say(answer, time, visca.ACCEPTED + free[0])
            if parts:
                self._jobs[free[0]] = _Job(parts, answer)
            else:
                self._say(answer, time, visca.DONE + free[0])
        else:
            raise _Refusal(visca.BUFFER_FULL)

    def _inquiry(self, body: bytes, time: float) -> bytes:
        if body == visca.ASK_POWER:
            return bytes([visca.POWER_ON if self.is_on else visca.STANDBY])
        if body == visca.ASK_VERSION:
            return _VERSION
        if body not in (visca.ASK_POSITION, visca.ASK_ZOOM):
            raise _Refusal(visca.SYNTAX_ERROR)
        self._check_ready(time)
        if body == visca.ASK_ZOOM:
            return visca.to_digits(self._table.position(self.lens.zoom(time)))
        return visca.to_digits(-self.shafts[0].position(time), self.shafts[1].position(time))

    def _command(self, body: bytes, time: float) -> tuple[Shaft | Lens, ...]:
        """Gives the parts whose arrival completes it."""
        name, values = body[:3], body[3:]
        if name == _POWER and values in (bytes([visca.POWER_ON]), bytes([visca.STANDBY])):
            if values[0] == visca.POWER_ON and not self.is_on:
                self._calibrate(time)
            self.is_on = values[0] == visca.POWER_ON
            return ()
        self._check_ready(time)
        if name in (visca.MOVE, _NUDGE) and len(values) == 10:
            return self._move(values[:2], self._numbers(values[2:]), name == _NUDGE, time)
        if name == _HOME and not values:
            return self._move(bytes(_TOP_SPEEDS), (0, 0), False, time)
        if name == _RESET and not values:
            self._calibrate(time)
            return self.shafts
        if name == visca.DRIVE and len(values) == 4 and set(values[2:]) <= {1, 2, 3}:
            self._check_free(self.shafts[0])
            for shaft, code, top, way in zip(self.shafts, values[:2], _TOP_SPEEDS, values[2:], strict=True):
                if way == 3:
                    shaft.halt(time)
                else:
                    _start(shaft, shaft.highest if way == 1 else shaft.lowest, code / top, time)
            return ()
        if name == visca.ZOOM_TO and len(values) == 4:
            if self.is_strict:
                self._check_free(self.lens)
            self.lens.go(self._table.zoom(self._numbers(values)[0] & 0xFFFF), time)
            return (self.lens,)
        if (
            name == visca.ZOOM_STOP[:3]
            and len(values) == 1
            and (way := values[0] >> 4 or values[0]) in (0, 2, 3)
        ):
            self.lens.go({0: self.lens.zoom(time), 2: math.inf, 3: 1}[way], time)
            return ()
        raise _Refusal(visca.SYNTAX_ERROR)

    def _move(
        self, codes: bytes, place: tuple[int, ...], is_relative: bool, time: float
    ) -> tuple[Shaft, ...]:
        if self.is_strict:
            self._check_free(self.shafts[0])
        goals = [
            steps + is_relative * shaft.position(time)
            for shaft, steps in zip(self.shafts, (-place[0], place[1]), strict=True)
        ]
        if not all(s.lowest <= goal <= s.highest for s, goal in zip(self.shafts, goals, strict=True)):
            raise _Refusal(visca.SYNTAX_ERROR)
        for shaft, goal, code, top in zip(self.shafts, goals, codes, _TOP_SPEEDS, strict=True):
            _start(shaft, goal, code / top, time)
        return self.shafts

    def _calibrate(self, time: float) -> None:
        """Each axis finds one end, and returns to the middle."""
        for shaft in self.shafts:
            _start(shaft, shaft.highest, 1, time)
            _start(shaft, 0, 1, max(shaft.arrival, time))
        self._starting_until = max(shaft.arrival for shaft in self.shafts)

    def _check_ready(self, time: float) -> None:
        if not self.is_on or time < self._starting_until:
            raise _Refusal(visca.NOT_NOW)

    def _check_free(self, part: Shaft | Lens) -> None:
        if any(part in job.parts for job in self._jobs.values()):
            raise _Refusal(visca.NOT_NOW)

    @staticmethod
    def _numbers(digits: bytes) -> tuple[int, ...]:
        if not (numbers := visca.from_digits(digits, signed=True)):
            raise _Refusal(visca.SYNTAX_ERROR)
        return numbers


def _start(shaft: Shaft, goal: int, share_of_speed: float, time: float) -> None:
    shaft.target, shaft.speed = goal, max(round(min(share_of_speed, 1) * shaft.top_speed), 1)
    shaft.go(time)
