"""A pan-tilt controller at the wire."""

import math
import re
from typing import get_args

from hw_bridge.emulators.ptu.commands import (
    ILLEGAL,
    Refusal,
    change_owner_limit,
    change_setting,
    check_position,
    check_speed,
    query,
)
from hw_bridge.emulators.shaft import Shaft
from hw_bridge.emulators.wire import WireDevice
from hw_bridge.ptu.settings import Baud

BANNER = b"\r\n\r\n### PAN-TILT CONTROLLER\r\n### emulated by fovsim\r\nInitializing..."
_NAMES = {"P": "Pan", "T": "Tilt"}
_SWITCHES = {
    "EE": ("echo", True),
    "ED": ("echo", False),
    "FV": ("verbose", True),
    "FT": ("verbose", False),
    "LE": ("limits", "factory"),
    "LU": ("limits", "owner"),
    "LD": ("limits", "off"),
    "CI": ("independent", True),
    "CV": ("independent", False),
    "S": ("slaved", True),
}
_LIMIT_MODES = {
    "factory": "Limit bounds are ENABLED (soft limits enabled)",
    "owner": "Limit user defined bounds are enabled",
    "off": "Limit bounds are DISABLED",
}
_LONGEST_COMMAND = 64
D46_COMMAND_RATE = 10.0


class Controller(WireDevice):
    def __init__(
        self,
        pan: Shaft,
        tilt: Shaft,
        echo: bool = True,
        verbose: bool = True,
        baud: int = 9600,
        command_rate: float = math.inf,
    ) -> None:
        """Commands that come faster than `command_rate` a second wait their turn."""
        super().__init__(baud)
        self.shafts, self._command_seconds = {"P": pan, "T": tilt}, 1 / command_rate
        self.reset_axes, self.reset_marks = "TP", True
        """Which axes a calibration takes in, and whether it reports their end stops."""
        self._saved = echo, verbose, "factory"
        self._restore_defaults()
        self._command = ""
        self._time = self._ready = -math.inf

    def receive(self, data: bytes, time: float) -> None:
        for byte in data:
            if not self._hears_next_byte(time):
                continue
            self._time = max(self._time, self._received)  # commands queue behind `A` and `R`
            if self.echo:
                self.send(bytes([byte]), self._time)
            if byte not in b" \r\n":
                self._command = (self._command + chr(byte).upper())[:_LONGEST_COMMAND]
            elif self._command:
                self._time = max(self._time, self._ready)
                self._ready = self._time + self._command_seconds
                self._answer()

    def power_up(self, time: float) -> None:
        """Greets, and hears nothing until it has calibrated."""
        self._time, self._command = max(self._time, time), ""
        self._restore_defaults()
        self.send(BANNER, self._time)
        self._calibrate()
        self.send(b"*\r\n", self._time)
        self.deaf_until = self._time

    def greet(self, time: float) -> None:
        """As an E-series unit does on every TCP connection, without calibrating."""
        super().greet(time)
        self.send(BANNER + b"*\r\n", time)

    def store_owner_limits(self, letter: str, lowest: int, highest: int) -> None:
        """As `PNU`, `PXU`, `LU` and `DS` would."""
        self.shafts[letter].owner_limits = lowest, highest
        self.limits, self._saved = "owner", (*self._saved[:2], "owner")

    def strike(self, letter: str, lost_steps: int, time: float) -> None:
        """An axis meets an obstacle, and goes on counting steps that it does not make."""
        self.shafts[letter].slip += lost_steps
        self.shafts[letter].go(max(time, self._time))
        self.send(b"!" + letter.encode(), time)

    def _restore_defaults(self) -> None:
        self.echo, self.verbose, self.limits = self._saved
        self.independent, self.slaved = True, False

    def _answer(self) -> None:
        command, self._command, baud = self._command, "", self.baud
        try:
            if match := re.fullmatch(r"@\((\d+),0,[FT]\)", command, re.ASCII):
                baud = int(match[1]) if int(match[1]) in get_args(Baud) else 0
            if not baud:
                raise Refusal(ILLEGAL)
            reply = "*" if match else f"* {self._execute(command)}".rstrip()
        except Refusal as refusal:
            reply = f"! {refusal}"
        self.send(reply.encode() + b"\r\n", self._time)
        self.baud = baud or self.baud

    def _execute(self, command: str) -> str:
        states = {
            "E": f"Echoing {'ON' if self.echo else 'OFF'}",
            "F": f"ASCII {'verbose' if self.verbose else 'terse'} mode",
            "L": _LIMIT_MODES[self.limits],
            "C": f"PTU is in {'Independent' if self.independent else 'Pure Velocity'} Mode",
            "V": "Pan-Tilt Controller v2.12.1, emulated by fovsim",
        }
        if command in states:
            return states[command]
        if command in _SWITCHES:
            setattr(self, *_SWITCHES[command])
        elif command in ("I", "A"):
            self.slaved &= command == "A"
            for shaft in self.shafts.values():
                shaft.go(self._time)
            if command == "A":
                self._await_arrival()
        elif command in ("H", "HP", "HT"):
            for letter in command[1:] or _NAMES:
                self.shafts[letter].halt(self._time)
        elif command == "R":
            self._calibrate()
        elif command == "DS":
            self._saved = self.echo, self.verbose, self.limits
        elif match := re.fullmatch(r"([PT])([NX]U)(-?\d{1,9})", command, re.ASCII):
            change_owner_limit(self.shafts[match[1]], _NAMES[match[1]], match[2], int(match[3]))
        elif match := re.fullmatch(r"B(-?\d+),(-?\d+),(\d+),(\d+)", command, re.ASCII):
            pan, tilt, pan_speed, tilt_speed = map(int, match.groups())
            for key, value in (("PS", pan_speed), ("TS", tilt_speed), ("PP", pan), ("TP", tilt)):
                self._set(key[0], key[1], value)
        elif match := re.fullmatch(r"([PT])([NX]U|[A-Z])(-?\d{1,9})?", command, re.ASCII):
            letter, key, argument = match.groups()
            if argument is None:
                return query(self.shafts[letter], _NAMES[letter], key, self._time, self.verbose)
            self._set(letter, key, int(argument))
        else:
            raise Refusal(ILLEGAL)
        return ""

    def _set(self, letter: str, key: str, value: int) -> None:
        shaft, name = self.shafts[letter], _NAMES[letter]
        if key in "PO":
            value += shaft.position(self._time) if key == "O" else 0
            if self.limits != "off":
                check_position(shaft.owner_limits if self.limits == "owner" else shaft.ends, name, value)
            shaft.target = min(max(value, shaft.lowest), shaft.highest)
        elif key == "S" and not self.independent:
            if not value:
                return shaft.halt(self._time)
            check_speed(shaft, name, abs(value))
            shaft.speed, shaft.target = abs(value), shaft.highest if value > 0 else shaft.lowest
        else:
            change_setting(shaft, name, key, value)
        if not self.slaved:
            shaft.go(self._time)
            if key in "PO" and shaft.target != value:  # with the limits off, it runs into the end stop
                self.send(b"!" + letter.encode(), shaft.arrival)
        return None

    def _await_arrival(self) -> None:
        self._time = max(self._time, *(shaft.arrival for shaft in self.shafts.values()))

    def _calibrate(self) -> None:
        for letter in self.reset_axes:
            shaft = self.shafts[letter]
            shaft.slip, speed, shaft.speed = 0, shaft.speed, shaft.top_speed
            for target in (shaft.lowest, shaft.highest, 0):
                shaft.target = target
                shaft.go(self._time)
                self._await_arrival()
                if target and self.reset_marks:
                    self.send(b"!" + letter.encode(), self._time)
            shaft.speed = speed
