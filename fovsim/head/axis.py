"""One stepper axis: its steps, limits and speed ramp. The defaults are a PTU-D46's."""

import math
from typing import Any, NamedTuple, Self

from pydantic import Field, PositiveFloat, model_validator

from fovsim.inputs.settings import Settings

_D46_STEP_DEG = 185.1428 / 3600


class Axis(Settings):
    """Starts at once at the base speed, and ramps between that and the top speed."""

    step_deg: float = Field(default=_D46_STEP_DEG, ge=1e-6, le=5)
    min_deg: float = Field(default=-3090 * _D46_STEP_DEG, ge=-360, le=0)
    max_deg: float = Field(default=3090 * _D46_STEP_DEG, ge=0, le=360)
    base_speed_deg: PositiveFloat = 1000 * _D46_STEP_DEG
    speed_deg: PositiveFloat = 2902 * _D46_STEP_DEG
    acceleration_deg: PositiveFloat = 2000 * _D46_STEP_DEG

    @model_validator(mode="after")
    def _check_travel(self) -> Self:
        if self.max_deg - self.min_deg < self.step_deg:
            raise ValueError("max_deg must be at least one step above min_deg")
        return self

    @property
    def limits(self) -> tuple[float, float]:
        """The outermost whole steps, in radians."""
        step = math.radians(self.step_deg)
        lowest, highest = self.min_deg / self.step_deg, self.max_deg / self.step_deg
        return math.ceil(lowest - 1e-6) * step, math.floor(highest + 1e-6) * step

    @property
    def ramp(self) -> "Ramp":
        top = math.radians(self.speed_deg)
        start = min(math.radians(self.base_speed_deg), top)
        return Ramp(math.radians(self.step_deg), start, top, math.radians(self.acceleration_deg))

    def quantise(self, angle: float) -> float:
        return quantise(self.ramp, angle)

    def clamp(self, angle: float) -> float:
        lowest, highest = self.limits
        return min(max(angle, lowest), highest)

    def travel_time(self, distance: float) -> float:
        """Seconds to move `distance` radians."""
        return travel_time(self.ramp, distance)

    def travelled(self, distance: float, elapsed: float) -> float:
        """How far a move of `distance` radians has come after `elapsed` seconds."""
        return travelled(self.ramp, distance, elapsed)


class TiltAxis(Axis):
    min_deg: float = Field(default=-907 * _D46_STEP_DEG, ge=-89, le=0)
    max_deg: float = Field(default=604 * _D46_STEP_DEG, ge=0, le=89)


class Ramp(NamedTuple):
    """In radians. The functions below take anything with these four numbers, also inside a kernel."""

    step: float
    start_speed: float
    top_speed: float
    acceleration: float


def quantise(ramp: Any, angle: float) -> float:
    return round(angle / ramp.step) * ramp.step


def travel_time(ramp: Any, distance: float) -> float:
    ramp_time, cruise_time = _profile(ramp, distance)
    return 2 * ramp_time + cruise_time


def travelled(ramp: Any, distance: float, elapsed: float) -> float:
    ramp_time, cruise_time = _profile(ramp, distance)
    total = 2 * ramp_time + cruise_time
    elapsed = min(max(elapsed, 0.0), total)
    from_nearer_end = min(elapsed, total - elapsed)  # the profile is symmetric
    ramping = min(from_nearer_end, ramp_time)
    gained = ramp.acceleration * ramping * (from_nearer_end - ramping / 2)
    covered = math.copysign(ramp.start_speed * from_nearer_end + gained, distance)
    return covered if elapsed <= total / 2 else distance - covered


def _profile(ramp: Any, distance: float) -> tuple[float, float]:
    """The durations of one ramp and of the cruise."""
    start = ramp.start_speed
    peak = min(ramp.top_speed, math.sqrt(start**2 + ramp.acceleration * abs(distance)))
    ramp_time = (peak - start) / ramp.acceleration
    return ramp_time, max(0.0, abs(distance) - (peak + start) * ramp_time) / peak
