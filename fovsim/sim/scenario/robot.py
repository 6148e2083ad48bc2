"""A scenario's `robot`: where it stands, and which way it faces."""

import math
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from pydantic import model_validator

from fovsim.inputs.settings import Settings
from fovsim.sim.scenario.fields import Angles, Coordinate

ANYWHERE = "anywhere"


class Robot(Settings):
    position: tuple[Coordinate, Coordinate] | None = None
    anywhere: Literal[True] | None = None
    """Files write it as `position: anywhere`."""
    floor: Coordinate | None = None
    """In a mesh, about how high the floor to stand on lies."""
    yaw_deg: Angles | None = None

    def draw_yaw(self, rng: np.random.Generator) -> float:
        return math.radians(rng.uniform(*self.yaw_deg or ((-180, 180) if self.anywhere else (0, 0))))

    @model_validator(mode="before")
    @classmethod
    def _read_position(cls, values: Any) -> Any:
        if values == ANYWHERE:
            return {"anywhere": True}
        if not isinstance(values, Mapping):
            raise ValueError(f"write it as {{position: [x, y], yaw_deg: 0}} or {{position: {ANYWHERE}}}")
        position = values.get("position")
        if position == ANYWHERE:
            return {**values, "position": None, "anywhere": True}
        if position is None:
            return values
        if not isinstance(position, list | tuple) or len(position) not in (2, 3):
            raise ValueError(f"position is [x, y] in metres, or '{ANYWHERE}', not {str(position)[:60]!r}")
        floor = position[2] if len(position) == 3 else values.get("floor")
        return {**values, "position": position[:2], "anywhere": None, "floor": floor}
