"""Hangs targets, look-alikes and distractors where the head can see them whole."""

import filecmp
import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from fovsim.inputs.errors import InputError
from fovsim.sim.models.files import printable
from fovsim.sim.models.model import panel
from fovsim.sim.models.textures import Texture, load_texture, load_textures
from fovsim.sim.rooms.placement import FreeSpace, Wall, deal, draw_count
from fovsim.sim.scenario.schema import Scenario
from fovsim.sim.world.plan import Item

_SIDE_HALF_ANGLE = math.radians(30)
_SIDE_HALF_BAND = math.radians(13)  # what the paper's exhaustive scan covers
_STAND_OFF = 0.004
_MAX_ROLL = math.radians(1.5)
# (gap between posters, places tried): crowded walls get a closer hang and a longer look.
_EFFORTS = ((0.14, 24), (0.14, 400), (0.03, 2000))


def hang_signs(scenario: Scenario, space: FreeSpace, rng: np.random.Generator) -> Iterator[Item]:
    """Targets, then look-alikes of the same size. Whatever is placed later must leave them in sight."""
    if (target := scenario.target) is None:
        return
    first, second = target.size
    longer_side = max(first, second or 0)
    detail = _detail(scenario, longer_side)
    texture = load_texture(target.image, detail)
    size = (first, second) if second else _keep_shape(texture, longer_side)
    signs = [("target", [target.image] * draw_count(rng, target.count))]
    if alike := scenario.look_alikes:
        signs.append(("look_alike", list(deal(rng, alike.images, draw_count(rng, alike.count)))))
    for kind, images in signs:
        for index, image in enumerate(images):
            side = index % 4 if target.placement == "sides" else None
            yield _hang(scenario, space, rng, kind, image, load_texture(image, detail), size, side)


def hang_distractors(scenario: Scenario, space: FreeSpace, rng: np.random.Generator) -> Iterator[Item]:
    spec, target = scenario.distractors, scenario.target
    count = draw_count(rng, spec.count)
    # A copy of the target among the distractors would turn true reports into false ones.
    images = [image for image in spec.images if not (target and filecmp.cmp(image, target.image, False))]
    if count and not images:
        raise InputError(f"{scenario.name}: distractors.images holds only the target. Add other images.")
    sides = np.sort(rng.uniform(spec.longer_side[0], spec.longer_side[1], count))[::-1]
    drawn = list(deal(rng, images, count))
    textures = load_textures(drawn, _detail(scenario, spec.longer_side[1]))
    for image, texture, longer_side in zip(drawn, textures, sides, strict=True):
        yield _hang(scenario, space, rng, "distractor", image, texture, _keep_shape(texture, longer_side))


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
    image: Path,
    texture: Texture,
    size: tuple[float, float],
    side: int | None = None,
) -> Item:
    half = np.array(size) / 2 + _MAX_ROLL * max(size) / 2
    for gap, tries in _EFFORTS:
        for wall in [space.walls[side]] if side is not None else deal(rng, space.walls, 4):
            lowest, highest = _reach(wall, scenario, central=side is not None) + np.array([half, -half])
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
                return Item(kind, printable(image.stem), panel(texture, *size), position, rotation)
    field = "target" if kind == "target" else f"{kind}s"
    raise InputError(
        f"{scenario.name}: {field}: no free wall is left for a {size[0]:.2f} × {size[1]:.2f} m poster. "
        f"Lower {field}.count or the size (in metres), or enlarge room.size."
    )


def _reach(wall: Wall, scenario: Scenario, central: bool) -> np.ndarray:
    """The rectangle of the wall that posters may use."""
    eye = scenario.rig.height
    below, above = (-_SIDE_HALF_BAND, _SIDE_HALF_BAND) if central else (-math.radians(16), math.radians(21))
    along = min(wall.half_width - 0.1, wall.distance * math.tan(_SIDE_HALF_ANGLE) if central else math.inf)
    bottom = max(eye + wall.distance * math.tan(below), 0.2)
    top = min(eye + wall.distance * math.tan(above), scenario.room.size[2] - 0.1)
    return np.array([[-along, bottom], [along, top]])
