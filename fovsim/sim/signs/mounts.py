"""What a sign needs where no wall holds it: a back, and rods to the ceiling."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fovsim.sim.models.model import panel
from fovsim.sim.models.textures import plain_texture
from fovsim.sim.signs.site import Site, Spot
from fovsim.sim.world.plan import Item

_GREY, _ROD_WIDTH, _THICKNESS = (0.45, 0.45, 0.47), 0.006, 0.004


def back_of(sign: Item, spot: Spot, two_faced: bool) -> Item:
    model = sign.model if two_faced else panel(plain_texture(_GREY), *spot.size)
    position = tuple((spot.centre - _THICKNESS * spot.normal).tolist())
    return replace(
        sign, kind="mount", model=model, position=position, rotation=(0.0, 0.0, spot.yaw + math.pi)
    )


def rods_above(site: Site, spot: Spot) -> Iterator[Item]:
    """Each is a strip that faces the head."""
    for side in (-1, 1):
        foot = spot.centre + side * 0.35 * spot.size[0] * spot.along + (0, 0, spot.size[1] / 2)
        length = min(float(site.cast(foot, (0, 0, 1), backs=True).distance[0]), site.top - foot[2])
        if length > 0.005:
            x, y, z = foot + np.array([0, 0, length / 2])
            facing = math.atan2(site.eye[1] - y, site.eye[0] - x)
            yield Item(
                "mount", "rod", panel(plain_texture(_GREY), _ROD_WIDTH, length), (x, y, z), (0, 0, facing)
            )
