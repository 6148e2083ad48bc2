"""Hangs targets, look-alikes and distractors in plain sight of a head in the middle of a plain room."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fovsim.inputs.errors import InputError
from fovsim.sim.models.files import printable
from fovsim.sim.models.model import panel
from fovsim.sim.models.textures import Texture, load_texture, load_textures
from fovsim.sim.rooms.placement import FreeSpace, Wall, deal
from fovsim.sim.scenario.schema import Scenario
from fovsim.sim.scenario.targets import Target
from fovsim.sim.signs.hanging import MAX_ROLL
from fovsim.sim.signs.site import STAND_OFF
from fovsim.sim.signs.wanted import LEAST_DETAIL, keep_shape, size_of, wanted_distractors, wanted_signs
from fovsim.sim.world.plan import Item

_SIDE_HALF_ANGLE = math.radians(30)
_SIDE_HALF_BAND = math.radians(13)  # what the paper's exhaustive scan covers


class _Effort(NamedTuple):
    gap: float
    """Between posters."""
    tries: int
    overhangs: bool = False
    """Only the poster's middle need lie in its band of the wall."""
    strays: bool = False
    """It may leave the middle of its own wall for any place on any."""


# Crowded walls get a closer hang and a longer look, and large posters more of the wall.
_EFFORTS = (
    _Effort(0.14, 24),
    _Effort(0.14, 400),
    _Effort(0.03, 2000),
    _Effort(0.03, 2000, overhangs=True),
    _Effort(0.03, 2000, overhangs=True, strays=True),
)


def hang_signs(
    scenario: Scenario, space: FreeSpace, rng: np.random.Generator
) -> Iterator[tuple[Target | None, Item]]:
    """Each target with its kind, then look-alikes, which hang as the first kind does.

    Whatever is placed later must leave them in sight.
    """
    for sign in wanted_signs(scenario, rng):
        detail = _detail(scenario, space, max(length or 0 for length in sign.like.size))
        texture, size = load_texture(sign.image, detail), size_of(sign.like, detail)
        side = sign.number % 4 if sign.like.placement == "sides" else None
        item = _hang(scenario, space, rng, sign.kind, sign.label, texture, size, side)
        yield sign.like if sign.kind == "target" else None, item


def hang_distractors(scenario: Scenario, space: FreeSpace, rng: np.random.Generator) -> Iterator[Item]:
    images, sides = wanted_distractors(scenario, rng)
    textures = load_textures(images, _detail(scenario, space, scenario.distractors.longer_side[1]))
    for image, texture, longer_side in zip(images, textures, sides, strict=True):
        size = keep_shape(texture, longer_side)
        yield _hang(scenario, space, rng, "distractor", printable(image.stem), texture, size)


def _detail(scenario: Scenario, space: FreeSpace, longer_side: float) -> int:
    """The texels along a poster: as many as the telephoto can resolve on the nearest wall."""
    pixels = longer_side * scenario.rig.camera("tele").fx / (min(space.size[:2]) / 2)
    return max(LEAST_DETAIL, 256 * math.ceil(pixels / 256))


def _hang(
    scenario: Scenario,
    space: FreeSpace,
    rng: np.random.Generator,
    kind: str,
    label: str,
    texture: Texture,
    size: tuple[float, float],
    side: int | None = None,
) -> Item:
    half = np.array(size) / 2 + MAX_ROLL * max(size) / 2
    for gap, tries, overhangs, strays in _EFFORTS:
        side = None if strays else side
        for wall in [space.walls[side]] if side is not None else deal(rng, space.walls, 4):
            lowest, highest = _middles(wall, space, half, side is not None, overhangs)
            if (lowest > highest).any():
                continue
            centres = lowest + rng.random((tries, 2)) * (highest - lowest)
            free = centres[~wall.hidden.overlap(centres - half - gap, centres + half + gap)]
            if len(free):
                rectangle = np.array([free[0] - half, free[0] + half])
                wall.hidden.add(rectangle)
                if kind != "distractor":
                    wall.kept_in_sight.add(rectangle + np.array([[-gap], [gap]]))
                rotation = (rng.uniform(-MAX_ROLL, MAX_ROLL), 0.0, wall.facing)
                position = wall.point(free[0, 0], free[0, 1], STAND_OFF)
                return Item(kind, label, panel(texture, *size), position, rotation)
    field = "target" if kind == "target" else f"{kind}s"
    raise InputError(
        f"{scenario.name}: {field}: no free wall is left for a {size[0]:.2f} × {size[1]:.2f} m poster. "
        f"Lower {field}.count or the size (in metres), or enlarge room.size."
    )


def _middles(wall: Wall, space: FreeSpace, half: np.ndarray, central: bool, overhangs: bool) -> np.ndarray:
    """The rectangle of the wall in which the middle of a poster of this half size may lie."""
    eye, inset = space.eye[2], np.array([half, -half])
    below, above = (-_SIDE_HALF_BAND, _SIDE_HALF_BAND) if central else (-math.radians(16), math.radians(21))
    along = wall.distance * math.tan(_SIDE_HALF_ANGLE) if central else math.inf
    bottom, top = (eye + wall.distance * math.tan(angle) for angle in (below, above))
    band = np.array([[-along, bottom], [along, top]]) + (0 if overhangs else inset)
    edge = wall.half_width - 0.1
    whole = np.array([[-edge, 0.2], [edge, space.size[2] - 0.1]]) + inset
    return np.array([np.maximum(band[0], whole[0]), np.minimum(band[1], whole[1])])
