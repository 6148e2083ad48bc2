"""A motorised zoom lens: its range and its speed."""

import math
from typing import Self

from pydantic import Field, model_validator

from fovsim.inputs.settings import Settings


def magnification(wide: float, narrow: float) -> float:
    """How much larger things look in one field than in another. Fields are radians across the picture."""
    return math.tan(wide / 2) / math.tan(narrow / 2)


def magnified(fov: float, factor: float) -> float:
    return 2 * math.atan(math.tan(fov / 2) / factor)


class Zoom(Settings):
    """The magnification grows by the same factor in each second."""

    widest_deg: float = Field(ge=0.5, le=140)
    narrowest_deg: float = Field(ge=0.5, le=140)
    seconds: float = Field(default=2, ge=0, le=60)
    """From one end to the other."""
    distortion: tuple[float, float, float, float, float] = (0, 0, 0, 0, 0)
    """k1, k2, p1, p2 and k3 at the widest."""

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        if self.narrowest_deg >= self.widest_deg:
            raise ValueError("narrowest_deg must be less than widest_deg")
        return self

    @property
    def limits(self) -> tuple[float, float]:
        """The narrowest and the widest field, in radians."""
        return math.radians(self.narrowest_deg), math.radians(self.widest_deg)

    def clamp(self, fov: float) -> float:
        narrowest, widest = self.limits
        return min(max(fov, narrowest), widest)

    def travel_time(self, start: float, end: float) -> float:
        narrowest, widest = self.limits
        return self.seconds * abs(math.log(magnification(start, end), magnification(widest, narrowest)))

    def field_after(self, start: float, end: float, elapsed: float) -> float:
        """On the way from one field to another."""
        if elapsed >= (total := self.travel_time(start, end)):
            return end
        return magnified(start, magnification(start, end) ** (elapsed / total))
