"""Seeded faults between the real drivers and the emulated devices, judged by what the devices really did.

python -m benchmarks.hardware_faults [--trials 1000] [--first 0]

Each trial draws its unit: serial or TCP, 10 or 100 commands a second, with or without its owner's limits, and
with a reset that reports the end stops or answers a plain `*`.
"""

import argparse
import logging
import math
import random
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from benchmarks.measure import print_table
from fovsim.head import Frame, HeadError, Pose, Rig
from hw_bridge.clock import VirtualClock
from hw_bridge.emulators.devices import DEFAULT_HARDWARE, EmulatedDevices, Emulator
from hw_bridge.emulators.firewire_camera import CameraFaults
from hw_bridge.emulators.ptu.cable import Noise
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
VIOLATIONS = ("hang", "stale frame", "wrong pose", "past a limit", "owner's limits off", "stays broken")
DEADLINE = 45.0
"""For any one call, with a recalibration in it: well inside what the drivers allow themselves."""
_SMALL = {"resolution": (160, 120)}
_CAMERAS = {"left": _SMALL, "right": _SMALL, "tele": _SMALL, "base": None}
_FREE_RIG = Rig.model_validate(_CAMERAS)
_NARROW_RIG = Rig.model_validate({**_CAMERAS, "pan": {"min_deg": -40, "max_deg": 40}})
_OWNER_LIMITS = {"pan": (-30, 60), "tilt": (-20, 15)}
_RINGING = math.radians(0.11)
_LINE_SECONDS = 0.05  # news of a fault may have to queue behind one verbose reply


class Hang(BaseException):
    """Not an Exception, so that no driver can swallow it."""


class ScriptedClock(VirtualClock):
    """Fires one event on time, and ends a call that overruns or spins."""

    def __init__(self) -> None:
        super().__init__()
        self.event: tuple[float, Callable[[float], None]] | None = None
        self.limit, self.readings = math.inf, 0

    def now(self) -> float:
        self.readings += 1
        if self._time > self.limit or self.readings > 2_000_000:
            self.limit, self.readings = math.inf, 0
            raise Hang
        return self._time

    def sleep(self, seconds: float) -> None:
        self.sleep_until(self._time + seconds)

    def sleep_until(self, moment: float) -> None:
        if self.event and self.event[0] <= moment:
            (time, fire), self.event = self.event, None
            fire(max(time, self._time))
        super().sleep_until(moment)


@dataclass
class Outcome:
    kind: str
    injected: int = 0
    errors: list[str] = field(default_factory=list)
    violations: list[str] = field(default_factory=list)
    longest_call: float = 0.0


class Trial:
    """Opens a head, and moves, reads and grabs until a fault has struck and passed."""

    def __init__(self, seed: int) -> None:
        self.seed, self.random, self.outcome = seed, random.Random(seed), Outcome(KINDS[seed % len(KINDS)])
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
        self.clock, self.exposures = ScriptedClock(), []
        self.bench = EmulatedDevices(
            _NARROW_RIG if narrow else _FREE_RIG, hardware, emulator, self._draw, self.clock
        )
        self.bench.unit.controller.reset_marks = reset_marks
        self.head, self.owned, self.may_sweep, self.tcp = (
            None,
            owned,
            not (narrow or owned),
            ptu["port"] != "emulated",
        )
        self.lost_steps = self.asked_for_reset = False
        self._write, self.bench.unit.cable.write = self.bench.unit.cable.write, self._overhear

    def run(self) -> Outcome:
        if self.outcome.kind in NOISE and self.random.random() < 0.3:
            self._inject()
        self._attempt(self._open)
        for _ in range(40 if self.head else 0):
            struck = self._injected()
            if not struck and not self.clock.event:  # again, if the last one fell between two calls
                self._inject()
            self._round()
            if self.outcome.kind == "!P, then a new program" and self._injected():
                self._start_anew()
                break
            if struck:
                break
        self.outcome.injected = self._injected()
        self._check_limits()
        self._check_it_works_again()
        if self.owned and self.head and self.bench.unit.controller.limits != "owner":
            self.outcome.violations.append("owner's limits off")
        return self.outcome

    def _overhear(self, data: bytes) -> int:
        self.asked_for_reset |= data == b"R "
        return self._write(data)

    def _inject(self) -> None:
        kind, draw, cable = self.outcome.kind, self.random, self.bench.unit.cable
        start = self.clock.now() + draw.uniform(0, 3)
        span = start, start + draw.choice((draw.uniform(0.1, 2), draw.uniform(2, 12), math.inf))
        chance = 10 ** draw.uniform(-2.7, -1.3)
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

    def _injected(self) -> int:
        return self.bench.unit.cable.injected + sum(c.faults.injected for c in self.bench.cameras.values())

    def _round(self) -> None:
        pan, tilt = self.random.uniform(-0.69, 0.69), self.random.uniform(-0.4, 0.4)
        goal = self.head.rig.pan.clamp(pan), self.head.rig.tilt.clamp(tilt)
        for action in (
            partial(self._move, goal, wait=self.random.random() < 0.6),
            self._read_pose,
            partial(self._grab, ("tele",)),
            self._read_pose,
            partial(self.head.wait, self.random.choice((0, 0, 0.2, 7.95, 8.0))),  # stamps wrap at 8 s
            partial(self._grab, ("left", "right")),
        ):
            self._attempt(action)

    def _attempt(self, action: Callable[[], None]) -> None:
        self.called = self.clock.now()
        self.clock.limit, self.clock.readings = self.called + DEADLINE, 0
        try:
            action()
        except HeadError as error:
            self.outcome.errors.append(str(error))
        except Hang:
            self.outcome.violations.append("hang")
        self.clock.limit = math.inf
        if not isinstance(action, partial) or action.func != getattr(self.head, "wait", None):
            self.outcome.longest_call = max(self.outcome.longest_call, self.clock.now() - self.called)

    def _open(self) -> None:
        self.head = self.bench.open_head()
        if abs(self.head.rig.pan.step_deg / _FREE_RIG.pan.step_deg - 1) > 1e-6:
            self.outcome.violations.append("wrong pose")

    def _move(self, goal: tuple[float, float], wait: bool) -> None:
        self.head.move_to(*goal, wait=wait)
        wanted = Pose(*self.head.rig.check_reach(*goal))
        poses = [self.bench.true_pose(self.clock.now() - lag) for lag in (0, _LINE_SECONDS)]
        if wait and np.abs(np.subtract(poses, wanted)).max(1).min() > 1e-6:
            self.outcome.violations.append("wrong pose")

    def _read_pose(self) -> None:
        """A moving head may report any place that it passed during the call."""
        pose = self.head.pose()
        times = np.linspace(self.called - _LINE_SECONDS, self.clock.now(), 30)
        path = np.array([self.bench.true_pose(time) for time in times])
        slack = np.where(np.ptp(path, axis=0) > 0, _RINGING, 1e-6)
        if (pose < path.min(0) - slack).any() or (pose > path.max(0) + slack).any():
            self.outcome.violations.append("wrong pose")

    def _grab(self, names: tuple[str, ...]) -> None:
        frames: tuple[Frame, ...] = self.head.grab_stereo() if len(names) == 2 else (self.head.grab(*names),)
        for name, frame in zip(names, frames, strict=True):
            drawn, poses, start = self.exposures[
                -1 - (len(self.exposures) - 1 - int(frame.image[0, 0, 0])) % 256
            ]
            if drawn != name or start < self.called or frame.image.min() != frame.image.max():
                self.outcome.violations.append("stale frame")
            if np.abs(np.subtract(poses, frame.pose)).max() > 1e-6:
                self.outcome.violations.append("wrong pose")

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

    def _check_it_works_again(self) -> None:
        """Once the fault is gone, only a lost position that the rig may not recalibrate still stops it."""
        self.bench.unit.cable.add_noise(Noise())
        self.bench.unit.cable.unplugged = CameraFaults().unplugged
        for camera in self.bench.cameras.values():
            camera.faults = CameraFaults()
        self.clock.sleep(20)
        earlier = len(self.outcome.errors)
        if not self.head:
            self._attempt(self._open)
        if self.head:
            self._attempt(partial(self._move, (0.1, 0.1), wait=True))
            self._attempt(partial(self._grab, ("tele",)))
        may_be_lost = self.lost_steps or self.outcome.kind in NOISE  # noise can forge a `!P`
        excused = may_be_lost and not self.may_sweep
        if any(not excused or "fovsim hw reset" not in error for error in self.outcome.errors[earlier:]):
            self.outcome.violations.append("stays broken")

    def _draw(self, name: str, poses: tuple[Pose, Pose, Pose], start: float, length: float) -> np.ndarray:
        """A flat picture whose grey level is the exposure's serial number."""
        self.exposures.append((name, poses, start))
        return np.full((120, 160, 3), (len(self.exposures) - 1) % 256, np.uint8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--first", type=int, default=0)
    arguments = parser.parse_args()
    logging.getLogger("fovsim").setLevel(logging.ERROR)
    outcomes = {
        seed: Trial(seed).run() for seed in range(arguments.first, arguments.first + arguments.trials)
    }
    rows = []
    for kind in (*KINDS, "all"):
        group = [outcome for outcome in outcomes.values() if kind in (outcome.kind, "all")]
        failed = sum(bool(outcome.errors) for outcome in group)
        bad = Counter(violation for outcome in group for violation in set(outcome.violations))
        counts = sum(outcome.injected > 0 for outcome in group), len(group) - failed, failed
        longest = max((outcome.longest_call for outcome in group), default=0.0)
        rows.append((kind, len(group), *counts, *(bad[name] for name in VIOLATIONS), longest))
    header = "Fault", "Trials", "Struck", "Recovered", "Clear error", *map(str.capitalize, VIOLATIONS)
    print_table((*header, "Longest call, s"), rows)
    if seeds := [seed for seed, outcome in outcomes.items() if outcome.violations]:
        raise SystemExit(f"Violations at the seeds {seeds}")


if __name__ == "__main__":
    main()
