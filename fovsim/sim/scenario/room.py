"""A scenario's `room`: the size, shape, surfaces and furnishing of a generated room."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import AfterValidator, BeforeValidator, PlainSerializer, model_validator

from fovsim.head.camera import Vector
from fovsim.inputs.settings import Settings
from fovsim.sim.scenario.fields import Count, Images, by_default, range_of

_SHAPES = {"l": "L", "l-shaped": "L", "l_shaped": "L", "l shaped": "L"}
_SIZES = {"corridor": ((12, 20), (1.8, 2.6), 2.8), "L": ((8, 12), (8, 12), 2.8)}
LEAST_NOTCH = 0.5


def _one_if_equal(bounds: tuple[float, float]) -> Any:
    """A fixed side stays one number, as stored studies have it."""
    return bounds[0] if bounds[0] == bounds[1] else bounds


def _side(least: float, most: float) -> Any:
    return Annotated[
        range_of(float, least, most), AfterValidator(_one_if_equal), PlainSerializer(lambda s: s)
    ]


_Width: Any = _side(1.2, 100)
_Height: Any = _side(2, 30)
_Widths: Any = range_of(float, 1.2, 100)
_Shape = Annotated[
    Literal["rectangle", "corridor", "L"],
    BeforeValidator(lambda name: _SHAPES.get(str(name).lower(), str(name).lower())),
]


class Room(Settings):
    shape: _Shape | None = None
    size: tuple[_Width, _Width, _Height] = by_default((6.4, 6.2, 2.8))
    arm_width: _Widths | None = None
    walls: Images = by_default("fovsim:surfaces/wall_*")
    floor: Images = by_default("fovsim:surfaces/floor_*")
    ceiling: Images = by_default("fovsim:surfaces/ceiling_*")
    doors: Count = (1, 2)
    windows: Count = (1, 2)
    fixtures: Count = (4, 6)
    furniture: Count = (9, 12)
    tables: Count = (1, 2)
    clutter: Count = (30, 40)

    @property
    def smallest(self) -> Vector:
        """The least size that the seed may draw."""
        depth, width, height = (float(np.min(side)) for side in self.size)
        return depth, width, height

    @property
    def arm_widths(self) -> tuple[float, float]:
        """Of an L: by default up to half of its shorter side."""
        half = min(self.smallest[:2]) / 2
        return self.arm_width or (max(0.6 * half, 1.2), half)

    def excludes(self, position: Vector) -> str | None:
        """None if every room that the seed may draw holds this point, or else their bounds in words."""
        (x, y, z), (depth, width, height) = position, self.smallest
        if self.shape == "L":
            half, widest = self.arm_widths[0] / 2, self.arm_widths[1] / 2
            ends = depth - widest, width - widest
            arms = [
                (-half <= a <= end and abs(b) <= half) for a, b, end in ((x, y, ends[0]), (y, x, ends[1]))
            ]
            inside = any(arms)
            bounds = (
                f"the arms lie within ±{half:g} of the axes, and end at x = {ends[0]:g} and y = {ends[1]:g}"
            )
        else:
            inside = abs(x) <= depth / 2 and abs(y) <= width / 2
            bounds = f"x within ±{depth / 2:g}, y within ±{width / 2:g}"
        return None if inside and 0 <= z <= height else f"{bounds}, z from 0 to {height:g}"

    @model_validator(mode="before")
    @classmethod
    def _read_size(cls, values: Any) -> Any:
        if not isinstance(values, Mapping):
            return values
        if "size" in values:
            if not (isinstance(values["size"], list | tuple) and len(values["size"]) == 3):
                raise ValueError(
                    "size is [x, y, z] in metres, and each may be a range: [[5, 8], [4, 6], 2.8]"
                )
            return values
        shape = str(values.get("shape")).lower()
        size = _SIZES.get(_SHAPES.get(shape, shape))
        return {**values, "size": size} if size else values

    @model_validator(mode="after")
    def _check_arms(self) -> Self:
        if self.arm_width and self.shape != "L":
            raise ValueError("arm_width is for 'shape: L'. A corridor's width is the second number of size")
        narrowest = min(self.smallest[:2])
        if self.shape == "L" and narrowest < (self.arm_width[1] + LEAST_NOTCH if self.arm_width else 2.4):
            raise ValueError(
                f"an L's arms must be at least 1.2 m wide, and {LEAST_NOTCH} m narrower than both of its "
                "sides. Enlarge size, or lower arm_width"
            )
        return self
