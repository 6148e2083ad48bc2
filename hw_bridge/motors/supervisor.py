"""Gives plain `Motors` the rig's signs and limits, deadlines, and the knowledge that they have stopped."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple, cast

from fovsim.head import HeadError, Pose, Rig
from fovsim.head.axis import Axis
from hw_bridge.clock import Clock
from hw_bridge.motors.protocol import Motors, Mount, ZoomingMotors
from hw_bridge.motors.settings import ZOOM_TOLERANCE, SupervisedSettings

_POLL_SECONDS = 0.02
_STILL_SECONDS = 0.06
_STUCK_SECONDS = 0.5  # short of its goal, a unit may only be slow to start
_SLACK_SECONDS, _ZOOM_SECONDS = 5, 15
_ZOOM_JITTER = 1e-3  # a share of the magnification
_MOVE_ATTEMPTS = 3
_AXES = ("pan", "tilt")


class Travel(NamedTuple):
    """What a driver knows of one axis, in the unit's own angles."""

    step_deg: float
    min_deg: float = -math.inf
    max_deg: float = math.inf


class _Reading(NamedTuple):
    angles: tuple[float, float]
    zoom: float


@dataclass(frozen=True)
class _Mounting:
    axis: Axis
    sign: int
    zero: float

    def to_unit(self, angle: float) -> float:
        return self.zero + self.sign * angle

    def to_rig(self, angle: float) -> float:
        return self.sign * (angle - self.zero) + 0.0  # never −0


class Supervisor(Mount):
    """Believes only what the motors measure. If they count `faults`, each one casts doubt on a rest."""

    settings: SupervisedSettings

    def __init__(
        self,
        motors: Motors,
        settings: SupervisedSettings,
        rig: Rig,
        clock: Clock,
        travel: tuple[Travel, Travel] | None = None,
    ) -> None:
        self.motors, self.settings, self._clock = motors, settings, clock
        self.has_zoom = isinstance(motors, ZoomingMotors)
        self._tolerance, self._jitter = map(math.radians, (settings.tolerance_deg, settings.jitter_deg))
        self._goal: tuple[float, float] | None = None
        self._zoom_goal: float | None = None
        self._rest: _Reading | None = None
        """Where it was last seen to have stopped; None while it may be moving."""
        self._due = self.stopped_at = -math.inf
        try:
            self._pan, self._tilt = map(self._mounting, _AXES, (rig.pan, rig.tilt), travel or (None, None))
            self.rig = rig.model_copy(update={"pan": self._pan.axis, "tilt": self._tilt.axis})
            self.halt()
            self.finish_move()
        except BaseException:
            self.close()
            raise

    def start_move(self, pan: float, tilt: float) -> None:
        """Motors with no sensor report their goal at once, so a move takes at least the rig's time for it."""
        goal = self.rig.check_reach(pan, tilt)
        if goal != self._goal or not self.has_stayed():
            start, self._goal = self._goal or self.angles(), goal
            self._send_angles(goal)
            now, ends = self._clock.now(), map(Pose, self.rig.pan.limits, self.rig.tilt.limits)
            queued = max(self._due, now) + self.rig.travel_time(Pose(*start), Pose(*goal))
            self._due = min(queued, now + self.rig.travel_time(*ends))  # from wherever it is

    def start_zoom(self, zoom: float) -> None:
        if not self.has_zoom:
            super().start_zoom(zoom)
        elif zoom != self._zoom_goal or not self.has_stayed():
            self._zoom_goal = zoom
            self._send_zoom(zoom)

    def finish_move(self) -> None:
        """A lost or damaged command, or a restart, leaves the unit elsewhere. So it is sent again."""
        if self._rest:
            return
        for attempts_left in reversed(range(_MOVE_ATTEMPTS)):
            reading = self._await_rest()
            if not (miss := self._miss(reading)):
                self._rest = reading
                return
            if attempts_left and self._goal:
                self._send_angles(self._goal)
            if attempts_left and self._zoom_goal:
                self._send_zoom(self._zoom_goal)
        raise HeadError(miss)

    def angles(self) -> tuple[float, float]:
        with self._calling():
            pan, tilt = self.motors.angles()
        if not math.isfinite(pan + tilt):
            raise HeadError(f"The motors report the angles {pan} and {tilt}.")
        angles = self._pan.to_rig(pan), self._tilt.to_rig(tilt)
        if self._rest and _apart(angles, self._rest.angles) > self._jitter:
            self._rest = None
        return angles

    def zoom(self) -> float:
        if not self.has_zoom:
            return 1.0
        with self._calling():
            zoom = cast(ZoomingMotors, self.motors).zoom()
        if not 0 < zoom < math.inf:
            raise HeadError(f"The motors report a zoom of {zoom}. It is a magnification, from 1 up.")
        if self._rest and abs(zoom / self._rest.zoom - 1) > _ZOOM_JITTER:
            self._rest = None
        return zoom

    def is_at_rest(self) -> bool:
        """Plain motors bring no news of their own accord, so they are asked."""
        if self._rest:
            self._read()
        return self._rest is not None

    def has_stayed(self) -> bool:
        faults = getattr(self.motors, "faults", 0)
        if self.is_at_rest() and faults != getattr(self.motors, "faults", 0):
            self._rest = None
        return self._rest is not None

    def halt(self) -> None:
        self._goal = self._zoom_goal = self._rest = None
        self._due = -math.inf
        with self._calling():
            self.motors.halt()

    def close(self) -> None:
        with self._calling():
            self.motors.close()

    @contextmanager
    def _calling(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise HeadError(f"The motors failed: {error}. Check their power and cable.") from None

    def _mounting(self, name: str, wanted: Axis, travel: Travel | None) -> _Mounting:
        step, first, last = travel or Travel(wanted.step_deg)
        sign = getattr(self.settings, f"{name}_sign")
        zero = round(getattr(self.settings, f"{name}_zero_deg") / step) * step
        lowest, highest = sorted(sign * (end - zero) for end in (first, last))
        lowest, highest = max(lowest, wanted.min_deg), min(highest, wanted.max_deg)
        if not (lowest <= 0 <= highest and highest - lowest >= step):
            raise HeadError(
                f"The {name} axis travels from {first:.1f}° to {last:.1f}°, which leaves it no room round "
                f"{zero:.1f}°. Check hardware.{self.settings.KEY}.{name}_zero_deg."
            )
        axis = wanted.model_copy(update={"step_deg": step, "min_deg": lowest, "max_deg": highest})
        return _Mounting(axis, sign, math.radians(zero))

    def _send_angles(self, goal: tuple[float, float]) -> None:
        self._rest = None
        with self._calling():
            self.motors.start_move(self._pan.to_unit(goal[0]), self._tilt.to_unit(goal[1]))

    def _send_zoom(self, zoom: float) -> None:
        self._rest = None
        with self._calling():
            cast(ZoomingMotors, self.motors).start_zoom(zoom)

    def _read(self) -> _Reading:
        return _Reading(self.angles(), self.zoom())

    def _await_rest(self) -> _Reading:
        longest = max(axis.travel_time(math.tau) for axis in (self.rig.pan, self.rig.tilt))
        seconds = longest + _SLACK_SECONDS + _ZOOM_SECONDS * self.has_zoom
        deadline = self._clock.now() + seconds
        anchor, changed = self._read(), self._clock.now()
        while True:
            self._clock.sleep(_POLL_SECONDS)
            asked, reading = self._clock.now(), self._read()
            has_turned = _apart(reading.angles, anchor.angles) > self._jitter
            if has_turned or abs(reading.zoom / anchor.zoom - 1) > _ZOOM_JITTER:
                if self._overshoot(reading) > max(self._overshoot(anchor), self._tolerance):
                    with self._calling():
                        self.motors.halt()
                anchor, changed = reading, self._clock.now()
            elif self._miss(reading):
                if asked >= changed + _STUCK_SECONDS:
                    return reading
            elif asked >= max(changed + _STILL_SECONDS, self._due):
                self.stopped_at = max(changed, self._due)
                return reading
            if changed > deadline:
                raise HeadError(
                    f"The motors are still moving after {seconds:.0f} s. Check speed_deg under pan and tilt, "
                    f"or raise hardware.{self.settings.KEY}.jitter_deg if their readings are noisy."
                )

    def _overshoot(self, reading: _Reading) -> float:
        """How far past the limits it is."""
        pan, tilt = reading.angles
        return _apart(reading.angles, (self.rig.pan.clamp(pan), self.rig.tilt.clamp(tilt)))

    def _miss(self, reading: _Reading) -> str | None:
        """What to say if it is not at its goal."""
        if self._goal and _apart(reading.angles, self._goal) > self._tolerance:
            actual, wanted = (
                "{:.2f}°, {:.2f}°".format(*map(math.degrees, angles))
                for angles in (reading.angles, self._goal)
            )
            return (
                f"The motors stop at {actual}, not at {wanted}. Is something in their way? If not, check the "
                f"limits under pan and tilt, and hardware.{self.settings.KEY}.tolerance_deg."
            )
        if self._zoom_goal and abs(reading.zoom / self._zoom_goal - 1) > ZOOM_TOLERANCE:
            return f"The zoom stops at {reading.zoom:.2f}×, not at {self._zoom_goal:.2f}×. Check its range."
        return None


def _apart(first: tuple[float, float], second: tuple[float, float]) -> float:
    return max(abs(first[0] - second[0]), abs(first[1] - second[1]))
