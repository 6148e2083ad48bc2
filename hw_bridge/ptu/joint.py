"""One axis as the unit describes it, and the way between its steps and the rig's angles."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from fovsim.head import HeadError
from fovsim.head.axis import Axis

NAMES = {"P": "pan", "T": "tilt"}
_LOST_SPEED_OFFSET = 6  # above the least speed, where no other program is likely to leave it


@dataclass(frozen=True)
class Joint:
    letter: str
    axis: Axis
    """The unit's step and ramp, within its own limits, its owner's and the rig's."""
    sign: int
    zero: int
    speed: int
    """Steps per second."""
    lost_speed: int
    """A crawl that is never used for a move. Set in the unit, it means that the axis has lost steps."""
    has_whole_travel: bool

    def to_steps(self, angle: float) -> int:
        return self.zero + self.sign * round(math.degrees(angle) / self.axis.step_deg)

    def to_angle(self, steps: int) -> float:
        return self.sign * (steps - self.zero) * math.radians(self.axis.step_deg)


def read_joint(
    letter: str, query: Callable[[str], float], wanted: Axis, sign: int, zero_deg: float, owner_limits: bool
) -> Joint:
    """`wanted` gives the rig's limits and top speed. The ramp is only read: changing it takes seconds."""
    name = NAMES[letter]
    resolution, first, last, slowest, fastest, base, acceleration = (query(letter + key) for key in "RNXLUBA")
    if owner_limits:
        first, last = max(first, query(f"{letter}NU")), min(last, query(f"{letter}XU"))
    step = resolution / 3600
    zero = round(zero_deg / step) if 1e-6 <= step <= 5 else math.nan
    if not (first <= zero <= last and first < last and min(fastest, acceleration) > 0):
        remedy = "the limits that its owner stored" if owner_limits else "recalibrate with `fovsim hw reset`"
        raise HeadError(
            f"Cannot use the unit's {name} axis, with {resolution:g}″ steps from {first:g} to {last:g}. "
            f"Check hardware.ptu.{name}_zero_deg, or {remedy}."
        )
    lowest, highest = sorted(sign * (end - zero) * step for end in (first, last))
    speed = round(min(max(wanted.speed_deg / step, slowest, 1), fastest))
    lost_speed = round(slowest) + _LOST_SPEED_OFFSET
    speed -= speed == lost_speed
    axis = type(wanted)(
        step_deg=step,
        min_deg=max(lowest, wanted.min_deg),
        max_deg=min(highest, wanted.max_deg),
        base_speed_deg=max(base, 1) * step,
        speed_deg=speed * step,
        acceleration_deg=acceleration * step,
    )
    whole = not owner_limits and wanted.min_deg < lowest + step and wanted.max_deg > highest - step
    return Joint(letter, axis, sign, int(zero), speed, lost_speed, whole)
