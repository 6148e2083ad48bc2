"""The trials of `hardware_faults` for a VISCA camera and for Dynamixel servos, on their templates' rigs.

A VISCA trial draws its link (serial, Sony's UDP, bare UDP or TCP), and whether the camera takes a position
while it goes to another. A Dynamixel trial draws its baud rate, and a load that holds the tilt short of its
goal and lets it fall when the torque goes.
"""

import math
from abc import abstractmethod
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from benchmarks.fault_trial import FaultTrial
from fovsim.head import Rig
from fovsim.head.rig_file import RigFile, load_rig_file
from fovsim.inputs.settings import merge
from hw_bridge.cli.bring_up import RIGS
from hw_bridge.dynamixel.driver import open_servos
from hw_bridge.emulators.cable import Cable, Noise
from hw_bridge.emulators.devices import EmulatedDevices, Emulator
from hw_bridge.settings import hardware_of

NOISE = ("lost", "garbled", "duplicated", "split", "late", "all noise")
_PAN_LIMIT_DEG = 40


@cache
def _template(name: str) -> tuple[RigFile, Rig]:
    """With small pictures and a narrow pan; and the rig as it really is, with all its travel."""
    file = load_rig_file(RIGS / f"{name}.yaml")
    small = {key: {"resolution": (160, 120)} for key in ("left", "tele") if getattr(file.rig, key)}
    true = merge(file.rig.model_dump(), small)
    narrow = merge(true, {"pan": {"min_deg": -_PAN_LIMIT_DEG, "max_deg": _PAN_LIMIT_DEG}})
    return replace(file, rig=Rig.model_validate(narrow)), Rig.model_validate(true)


class MotorTrial(FaultTrial):
    def _build(self, name: str, **unit: Any) -> None:
        file, true = _template(name)
        hardware = hardware_of(replace(file, sections=merge(file.sections, {"hardware": {name: unit}})))
        self.bench = EmulatedDevices(file.rig, hardware, Emulator(rig=true), self._draw, self.clock)
        self.unit, self.may_strike_at_opening = self.bench.unit, self.outcome.kind in NOISE

    def _inject(self) -> None:
        kind, cable = self.outcome.kind, self.unit.cable
        span, chance = self._draw_fault()
        if not isinstance(cable, Cable):
            chance *= 6  # for a packet, not a byte
        noises = {
            "lost": {"drop": chance},
            "garbled": {"garble": chance},
            "duplicated": {"duplicate": chance},
            "split": {"delay": 0.3, "longest_delay": 0.03},
            "late": {"delay": chance / 2, "longest_delay": 2.5},
            "all noise": dict.fromkeys(("drop", "garble", "duplicate", "delay"), chance / 4)
            | {"longest_delay": 1},
        }
        if kind in NOISE:
            cable.add_noise(Noise(**noises[kind], seed=self.seed))
        elif kind == "unplugged":
            cable.unplugged = span
        elif kind == "camera unplugged":
            for camera in self.bench.cameras.values():
                camera.faults.unplugged = span
        else:
            self.clock.event = span[0], self._fire

    def _fire(self, time: float) -> None:
        self.unit.cable.injected = 1
        if self.outcome.kind == "stall":
            self.random.choice((self.unit.pan, self.unit.tilt)).jam(time)
        else:
            self._strike(time)

    @abstractmethod
    def _strike(self, time: float) -> None: ...

    def _check_limits(self) -> None:
        goals = np.abs(self.unit.pan.goals) * self.unit.pan.step_deg
        if goals.max() > _PAN_LIMIT_DEG + 1e-6:
            self.outcome.violations.append("past a limit")

    def _check_it_works_again(self) -> None:
        self.unit.pan.is_jammed = self.unit.tilt.is_jammed = False
        super()._check_it_works_again()


class ViscaTrial(MotorTrial):
    KINDS = (*NOISE, "unplugged", "camera unplugged", "stall", "restart", "remote control")

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self._build("visca", port=self.random.choice(("COM1", "sony://ptz", "udp://ptz", "tcp://ptz")))
        self.unit.camera.is_strict = self.random.random() < 0.5
        self.move_slack = math.radians(self.unit.settings.tolerance_deg)

    def _strike(self, time: float) -> None:
        if self.outcome.kind == "restart":
            self.unit.camera.power_up(time)
            if self.unit.settings.scheme == "tcp":
                self.unit.cable.dropped_at = time
        else:
            self.unit.tilt.target = self.random.randrange(-300, 300)
            self.unit.tilt.go(time)
            self.unit.lens.go(self.random.uniform(1, 18), time)

    def _check_limits(self) -> None:
        """A camera sweeps when it starts, and obeys a garbled position, since there is no checksum."""
        if self.outcome.kind not in ("restart", "garbled", "all noise"):
            super()._check_limits()


class DynamixelTrial(MotorTrial):
    KINDS = (*NOISE, "unplugged", "camera unplugged", "stall", "reboot", "overload")

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self._build("dynamixel", baud=self.random.choice((57600, 1000000)))
        tilt = self.unit.servos[1]
        tilt.droop, tilt.fall = self.random.choice((0, 4)), self.random.choice((0, 30, 400))
        self.move_slack = math.radians(self.unit.settings.tolerance_deg)

    def _strike(self, time: float) -> None:
        servo = self.random.choice(self.unit.servos)
        if self.outcome.kind == "reboot":
            servo.power_up(time)
        else:
            servo.shut_down(0x20, time)

    def _check_it_works_again(self) -> None:
        if self.outcome.kind == "overload":  # as `fovsim hw reset` does
            open_servos(self.unit.settings, self.bench.rig, self.clock, self.unit.cable.connect, reboot=True)
        super()._check_it_works_again()
