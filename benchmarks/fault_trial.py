"""What the fault campaigns share: using a head until a fault has passed, and judging it by the truth."""

import logging
import math
import random
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from benchmarks.measure import print_table
from fovsim.head import Frame, HeadError, Pose
from hw_bridge.clock import VirtualClock
from hw_bridge.emulators.cable import Noise
from hw_bridge.emulators.devices import EmulatedDevices
from hw_bridge.emulators.firewire_camera import CameraFaults

VIOLATIONS = ("hang", "stale frame", "wrong pose", "past a limit", "stays broken")
DEADLINE = 45.0
"""For any one call, with a recalibration in it: well inside what the drivers allow themselves."""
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


class FaultTrial(ABC):
    """Opens a head, and moves, reads and grabs until a fault has struck and passed."""

    KINDS: tuple[str, ...]
    bench: EmulatedDevices
    move_slack = reading_slack = 1e-6
    """Radians that a move may end from its goal, and that the unit's sensors cannot resolve."""

    def __init__(self, seed: int) -> None:
        self.seed, self.random = seed, random.Random(seed)
        self.outcome = Outcome(self.KINDS[seed % len(self.KINDS)])
        self.clock, self.exposures, self.head = ScriptedClock(), [], None
        self.may_strike_at_opening = False

    def run(self) -> Outcome:
        if self.may_strike_at_opening and self.random.random() < 0.3:
            self._inject()
        self._attempt(self._open)
        for _ in range(40 if self.head else 0):
            struck = self._injected()
            if not struck and not self.clock.event:  # again, if the last one fell between two calls
                self._inject()
            self._round()
            if self._after_round() or struck:
                break
        self.outcome.injected = self._injected()
        self._check_limits()
        self._check_it_works_again()
        return self.outcome

    @abstractmethod
    def _inject(self) -> None: ...

    @abstractmethod
    def _check_limits(self) -> None: ...

    def _after_round(self) -> bool:
        """Whether the trial is over."""
        return False

    def _is_excused(self, error: str) -> bool:
        """Whether it may still raise this once the fault is gone."""
        return False

    def _draw_fault(self) -> tuple[tuple[float, float], float]:
        """When it begins and ends, and its chance if it is noise."""
        draw = self.random
        start = self.clock.now() + draw.uniform(0, 3)
        span = start, start + draw.choice((draw.uniform(0.1, 2), draw.uniform(2, 12), math.inf))
        return span, 10 ** draw.uniform(-2.7, -1.3)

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
            partial(self._grab, ("left", "right") if self.head.rig.right else ("left",)),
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
        if abs(self.head.rig.pan.step_deg / self.bench.true_rig.pan.step_deg - 1) > 1e-6:
            self.outcome.violations.append("wrong pose")

    def _move(self, goal: tuple[float, float], wait: bool) -> None:
        self.head.move_to(*goal, wait=wait)
        wanted = Pose(*self.head.rig.check_reach(*goal))
        poses = [self.bench.true_pose(self.clock.now() - lag) for lag in (0, _LINE_SECONDS)]
        if wait and np.abs(np.subtract(poses, wanted)).max(1).min() > self.move_slack:
            self.outcome.violations.append("wrong pose")

    def _read_pose(self) -> None:
        """A moving head may report any place that it passed during the call."""
        pose = self.head.pose()
        times = np.linspace(self.called - _LINE_SECONDS, self.clock.now(), 30)
        path = np.array([self.bench.true_pose(time) for time in times])
        slack = np.where(np.ptp(path, axis=0) > 0, _RINGING, 0) + self.reading_slack
        if (pose < path.min(0) - slack).any() or (pose > path.max(0) + slack).any():
            self.outcome.violations.append("wrong pose")

    def _grab(self, names: tuple[str, ...]) -> None:
        frames: tuple[Frame, ...] = self.head.grab_stereo() if len(names) == 2 else (self.head.grab(*names),)
        for name, frame in zip(names, frames, strict=True):
            drawn, poses, start = self.exposures[
                -1 - (len(self.exposures) - 1 - int(frame.image[0, 0, 0])) % 256
            ]
            lens = self.bench.true_camera(name, start)
            if abs(frame.camera.fx / lens.fx - 1) > 1e-3:
                self.outcome.violations.append("wrong pose")
            if (
                drawn != self.head.rig.device_of(name)
                or start < self.called
                or frame.image.min() != frame.image.max()
            ):
                self.outcome.violations.append("stale frame")
            if np.abs(np.subtract(poses, frame.pose)).max() > self.reading_slack:
                self.outcome.violations.append("wrong pose")

    def _check_it_works_again(self) -> None:
        self.clock.event = None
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
        if not all(map(self._is_excused, self.outcome.errors[earlier:])):
            self.outcome.violations.append("stays broken")

    def _draw(self, name: str, poses: tuple[Pose, Pose, Pose], start: float, length: float) -> np.ndarray:
        """A flat picture whose grey level is the exposure's serial number."""
        self.exposures.append((name, poses, start))
        return np.full((120, 160, 3), (len(self.exposures) - 1) % 256, np.uint8)


def run_campaign(
    title: str, trial: type[FaultTrial], seeds: range, violations: tuple[str, ...] = VIOLATIONS
) -> list[int]:
    """Prints a table, and gives the seeds with a violation."""
    logging.getLogger("fovsim").setLevel(logging.ERROR)
    outcomes = {seed: trial(seed).run() for seed in seeds}
    rows = []
    for kind in (*trial.KINDS, "all"):
        group = [outcome for outcome in outcomes.values() if kind in (outcome.kind, "all")]
        failed = sum(bool(outcome.errors) for outcome in group)
        bad = Counter(violation for outcome in group for violation in set(outcome.violations))
        counts = sum(outcome.injected > 0 for outcome in group), len(group) - failed, failed
        longest = max((outcome.longest_call for outcome in group), default=0.0)
        rows.append((kind, len(group), *counts, *(bad[name] for name in violations), longest))
    header = title, "Trials", "Struck", "Recovered", "Clear error", *map(str.capitalize, violations)
    print_table((*header, "Longest call, s"), rows)
    return [seed for seed, outcome in outcomes.items() if outcome.violations]
