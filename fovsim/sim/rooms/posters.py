"""Hangs targets, look-alikes and distractors where the head can see them whole."""

import filecmp
import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fovsim.inputs.errors import InputError
from fovsim.sim.models.files import printable
from fovsim.sim.models.model import panel
from fovsim.sim.models.textures import Texture, load_texture, load_textures
from fovsim.sim.rooms.placement import FreeSpace, Wall, deal, draw_count
from fovsim.sim.scenario.schema import Scenario
from fovsim.sim.scenario.targets import Target
from fovsim.sim.world.plan import Item

_SIDE_HALF_ANGLE = math.radians(30)
_SIDE_HALF_BAND = math.radians(13)  # what the paper's exhaustive scan covers
_STAND_OFF = 0.004
_MAX_ROLL = math.radians(1.5)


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
    targets = scenario.all_targets
    posters = [target for target in targets for _ in range(draw_count(rng, target.count))]
    alike = scenario.look_alikes
    images = list(deal(rng, alike.images, draw_count(rng, alike.count))) if alike else []
    looks = {target: _look(scenario, target) for target in targets}

    def hang(kind: str, label: str, image: Path, like: Target, index: int) -> Item:
        detail, size = looks[like]
        side = index % 4 if like.placement == "sides" else None
        return _hang(scenario, space, rng, kind, label, load_texture(image, detail), size, side)

    for index, target in enumerate(posters):
        yield target, hang("target", target.name, target.poster, target, index)
    for index, image in enumerate(images):
        yield None, hang("look_alike", printable(image.stem), image, targets[0], index)


def hang_distractors(scenario: Scenario, space: FreeSpace, rng: np.random.Generator) -> Iterator[Item]:
    spec, posters = scenario.distractors, [target.poster for target in scenario.all_targets]
    count = draw_count(rng, spec.count)
    # A copy of a target among the distractors would turn true reports into false ones.
    images = [image for image in spec.images if not any(filecmp.cmp(image, own, False) for own in posters)]
    if count and not images:
        raise InputError(f"{scenario.name}: distractors.images holds only the target. Add other images.")
    sides = np.sort(rng.uniform(spec.longer_side[0], spec.longer_side[1], count))[::-1]
    drawn = list(deal(rng, images, count))
    textures = load_textures(drawn, _detail(scenario, spec.longer_side[1]))
    for image, texture, longer_side in zip(drawn, textures, sides, strict=True):
        size = _keep_shape(texture, longer_side)
        yield _hang(scenario, space, rng, "distractor", printable(image.stem), texture, size)


def _look(scenario: Scenario, target: Target) -> tuple[int, tuple[float, float]]:
    """Its poster's texels along the longer side, and its width and height."""
    first, second = target.size
    detail = _detail(scenario, max(first, second or 0))
    texture = load_texture(target.poster, detail)
    return detail, (first, second) if second else _keep_shape(texture, first)


def _detail(scenario: Scenario, longer_side: float) -> int:
    """The texels along a poster: as many as the telephoto can resolve on the nearest wall."""
    pixels = longer_side * scenario.rig.camera("tele").fx / (min(scenario.room.size[:2]) / 2)
    return max(1024, 256 * math.ceil(pixels / 256))


def _keep_shape(texture: Texture, longer_side: float) -> tuple[float, float]:
    metres_per_texel = longer_side / max(texture.width, texture.height)
    return texture.width * metres_per_texel, texture.height * metres_per_texel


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
    half = np.array(size) / 2 + _MAX_ROLL * max(size) / 2
    for gap, tries, overhangs, strays in _EFFORTS:
        side = None if strays else side
        for wall in [space.walls[side]] if side is not None else deal(rng, space.walls, 4):
            lowest, highest = _middles(wall, scenario, half, side is not None, overhangs)
            if (lowest > highest).any():
                continue
            centres = lowest + rng.random((tries, 2)) * (highest - lowest)
            free = centres[~wall.hidden.overlap(centres - half - gap, centres + half + gap)]
            if len(free):
                rectangle = np.array([free[0] - half, free[0] + half])
                wall.hidden.add(rectangle)
                if kind != "distractor":
                    wall.kept_in_sight.add(rectangle + np.array([[-gap], [gap]]))
                rotation = (rng.uniform(-_MAX_ROLL, _MAX_ROLL), 0.0, wall.facing)
                position = wall.point(free[0, 0], free[0, 1], _STAND_OFF)
                return Item(kind, label, panel(texture, *size), position, rotation)
    field = "target" if kind == "target" else f"{kind}s"
    raise InputError(
        f"{scenario.name}: {field}: no free wall is left for a {size[0]:.2f} × {size[1]:.2f} m poster. "
        f"Lower {field}.count or the size (in metres), or enlarge room.size."
    )


def _middles(wall: Wall, scenario: Scenario, half: np.ndarray, central: bool, overhangs: bool) -> np.ndarray:
    """The rectangle of the wall in which the middle of a poster of this half size may lie."""
    eye, inset = scenario.rig.height, np.array([half, -half])
    below, above = (-_SIDE_HALF_BAND, _SIDE_HALF_BAND) if central else (-math.radians(16), math.radians(21))
    along = wall.distance * math.tan(_SIDE_HALF_ANGLE) if central else math.inf
    bottom, top = (eye + wall.distance * math.tan(angle) for angle in (below, above))
    band = np.array([[-along, bottom], [along, top]]) + (0 if overhangs else inset)
    edge = wall.half_width - 0.1
    whole = np.array([[-edge, 0.2], [edge, scenario.room.size[2] - 0.1]]) + inset
    return np.array([np.maximum(band[0], whole[0]), np.minimum(band[1], whole[1])])
