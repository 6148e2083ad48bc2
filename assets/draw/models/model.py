"""A model under construction: what is seen, what collides, and where things can stand."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from .shape import Shape
from .solids import Span, corners

Primitive = Literal["box", "cylinder", "sphere"]


class Collider(NamedTuple):
    primitive: Primitive  # cylinders stand upright
    bounds: np.ndarray  # lowest and highest corner (2, 3)


@dataclass
class Model:
    kind: str
    mass: float  # kg
    atlas_size: int = 512
    glows: bool = False
    elevation: float | None = None
    shape: Shape = field(default_factory=Shape)
    colliders: list[Collider] = field(default_factory=list)
    free_spaces: list[np.ndarray] = field(default_factory=list)

    def add(self, shape: Shape, collides_as: Primitive | None = None) -> "Model":
        """Add a visible part and, if asked, a collider that fills its bounds."""
        self.shape += shape
        if collides_as:
            self.colliders.append(Collider(collides_as, shape.bounds()))
        return self

    def collide(self, primitive: Primitive, xs: Span, ys: Span, zs: Span) -> "Model":
        self.colliders.append(Collider(primitive, corners(xs, ys, zs)))
        return self

    def carry(self, xs: Span, ys: Span, z: float, clearance: float = 0.5) -> "Model":
        """Declare a free area at height z, on top of a box collider."""
        self.free_spaces.append(corners(xs, ys, (z, z + clearance)))
        return self
