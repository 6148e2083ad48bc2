"""Seeded faults between the real drivers and the emulated devices, judged by what the devices really did.

python -m benchmarks.hardware_faults [--unit ptu|visca|dynamixel] [--trials 1000] [--first 0]

Each trial of the PTU draws its unit: serial or TCP, 10 or 100 commands a second, with or without its owner's
limits, and with a reset that reports the end stops or answers a plain `*`.
"""

import argparse
import math

from benchmarks.fault_trial import VIOLATIONS, FaultTrial, Outcome, run_campaign
from benchmarks.hardware_motor_faults import DynamixelTrial, ViscaTrial
from fovsim.head import Rig
from hw_bridge.emulators.cable import Noise
from hw_bridge.emulators.devices import DEFAULT_HARDWARE, EmulatedDevices, Emulator
from hw_bridge.ptu.lost_steps import LostSteps
from hw_bridge.settings import Hardware

NOISE = ("dropped bytes", "garbled bytes", "split replies", "late replies")
CAMERA_FAULTS = {
    "stalled frames": "stalled",
    "short frames": "short",
    "unstamped frames": "unstamped",
    "camera unplugged": "unplugged",
}
RECONNECTS = ("socket dropped", "!P, then socket dropped", "!P, then a new program")
KINDS = (*NOISE, "unit unplugged", "stray !P or !T", "unit restarts", *RECONNECTS, *CAMERA_FAULTS)
_SMALL = {"resolution": (160, 120)}
_CAMERAS = {"left": _SMALL, "right": _SMALL, "tele": _SMALL, "base": None}
_FREE_RIG = Rig.model_validate(_CAMERAS)
_NARROW_RIG = Rig.model_validate({**_CAMERAS, "pan": {"min_deg": -40, "max_deg": 40}})
_OWNER_LIMITS = {"pan": (-30, 60), "tilt": (-20, 15)}


class Trial(FaultTrial):
    KINDS = KINDS

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.may_strike_at_opening = self.outcome.kind in NOISE
        echo, verbose, starts_echoing, starts_verbose, narrow = (self.random.random() < 0.5 for _ in range(5))
        tcp, slow, owned, reset_marks = (self.random.random() < 0.5 for _ in range(4))
        ptu = {**DEFAULT_HARDWARE["ptu"], "echo": echo, "verbose": verbose, "reset_seconds": 20}
        if tcp or "socket" in self.outcome.kind:
            ptu["port"] = "socket://emulated:4000"
        hardware = Hardware.model_validate({**DEFAULT_HARDWARE, "ptu": ptu})
        emulator = Emulator(
            rig=_FREE_RIG,
            echo=starts_echoing,
            verbose=starts_verbose,
            commands_per_second=10 if slow else 100,
            owner_limits_deg=_OWNER_LIMITS if owned else {},
        )
        self.bench = EmulatedDevices(
            _NARROW_RIG if narrow else _FREE_RIG, hardware, emulator, self._draw, self.clock
        )
        self.bench.unit.controller.reset_marks = reset_marks
        self.owned, self.may_sweep, self.tcp = owned, not (narrow or owned), ptu["port"] != "emulated"
        self.lost_steps = self.asked_for_reset = False
        self._write, self.bench.unit.cable.write = self.bench.unit.cable.write, self._overhear

    def run(self) -> Outcome:
        super().run()
        if self.owned and self.head and self.bench.unit.controller.limits != "owner":
            self.outcome.violations.append("owner's limits off")
        return self.outcome

    def _after_round(self) -> bool:
        if is_over := self.outcome.kind == "!P, then a new program" and self._injected() > 0:
            self._start_anew()
        return is_over

    def _is_excused(self, error: str) -> bool:
        """Only a lost position that the rig may not recalibrate still stops it."""
        may_be_lost = self.lost_steps or self.outcome.kind in NOISE  # noise can forge a `!P`
        return may_be_lost and not self.may_sweep and "fovsim hw reset" in error

    def _overhear(self, data: bytes) -> int:
        self.asked_for_reset |= data == b"R "
        return self._write(data)

    def _inject(self) -> None:
        kind, cable = self.outcome.kind, self.bench.unit.cable
        span, chance = self._draw_fault()
        start = span[0]
        if kind in NOISE:
            delays = {"delay": 0.3, "longest_delay": 0.03}, {"delay": chance / 2, "longest_delay": 2.5}
            cable.add_noise(
                Noise(**({"drop": chance}, {"garble": chance}, *delays)[NOISE.index(kind)], seed=self.seed)
            )
        elif kind in CAMERA_FAULTS:
            for camera in self.bench.cameras.values():
                setattr(camera.faults, CAMERA_FAULTS[kind], span)
        elif kind == "unit unplugged":
            cable.unplugged = span
        elif kind == "socket dropped":
            cable.dropped_at = start
        else:
            self.clock.event = start, self._restart if kind == "unit restarts" else self._strike

    def _restart(self, time: float) -> None:
        self.bench.unit.controller.power_up(time)
        self.bench.unit.cable.injected = 1
        if self.tcp:
            self.bench.unit.cable.dropped_at = time

    def _strike(self, time: float) -> None:
        controller, cable = self.bench.unit.controller, self.bench.unit.cable
        controller.strike(self.random.choice("PT"), self.random.choice((0, 7, -40)), time)
        cable.injected, self.lost_steps = 1, True
        if self.outcome.kind == "!P, then socket dropped":  # once the mark has crossed the wire
            cable.dropped_at = controller.output[-1][0] + self.random.choice((0, 0.01, 0.5))

    def _start_anew(self) -> None:
        """The next program has this one's notes, or is another user's and has none."""
        self.clock.sleep(0.2)
        if self.random.random() < 0.5:
            self.head.close()
            self.bench.unit.lost_steps = LostSteps()
        else:
            self.head.mount.close()  # with no last word to the unit
        for camera in self.head.cameras.values():
            camera.close()
        self.head = None
        self._attempt(self._open)
        if self.head:
            self._round()

    def _check_limits(self) -> None:
        """Only a calibration may leave the limits, and the driver asks for none unless they allow it."""
        shaft, (_, highest) = self.bench.unit.controller.shafts["P"], self.bench.rig.pan.limits
        has_calibrated = {shaft.lowest, shaft.highest} <= set(shaft.goals)
        if not has_calibrated and max(map(abs, shaft.goals)) * math.radians(shaft.step_deg) > highest + 1e-9:
            self.outcome.violations.append("past a limit")
        if self.asked_for_reset and not self.may_sweep:
            self.outcome.violations.append("past a limit")
        if self.owned and any(
            "allowable" in error for error in self.outcome.errors
        ):  # the unit had to refuse
            self.outcome.violations.append("past a limit")


def main() -> None:
    trials = {"ptu": Trial, "visca": ViscaTrial, "dynamixel": DynamixelTrial}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--unit", choices=trials, action="append", help="all by default")
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--first", type=int, default=0)
    arguments = parser.parse_args()
    seeds, failed = range(arguments.first, arguments.first + arguments.trials), {}
    for unit in arguments.unit or trials:
        violations = (*VIOLATIONS, "owner's limits off") if unit == "ptu" else VIOLATIONS
        if bad := run_campaign(f"Fault, {unit}", trials[unit], seeds, violations):
            failed[unit] = bad
    if failed:
        raise SystemExit(f"Violations at the seeds {failed}")


if __name__ == "__main__":
    main()
