"""The targets, look-alikes and distractors that a scenario and a seed ask for, before they have places."""

import filecmp
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fovsim.inputs.errors import InputError
from fovsim.sim.models.files import printable
from fovsim.sim.models.textures import Texture, load_texture
from fovsim.sim.rooms.placement import deal, draw_count
from fovsim.sim.scenario.schema import Scenario
from fovsim.sim.scenario.targets import Place, Target

LEAST_DETAIL = 1024


class Sign(NamedTuple):
    kind: str
    label: str
    image: Path
    like: Target
    """Whose size and ranges it takes."""
    number: int
    """Among those of its kind."""
    place: Place | None = None


def wanted_signs(scenario: Scenario, rng: np.random.Generator) -> list[Sign]:
    """The targets, then the look-alikes, which hang as the first kind of target does."""
    posters: list[tuple[Target, Place | None]] = []
    for target in scenario.hung:
        if target.places is None:
            posters += [(target, None)] * draw_count(rng, target.count)
        else:
            posters += [(target, place) for place in target.places if not place.is_pictured]
    signs = [Sign("target", t.name, t.poster, t, number, place) for number, (t, place) in enumerate(posters)]
    if alike := scenario.look_alikes:
        images = deal(rng, alike.images, draw_count(rng, alike.count))
        signs += [
            Sign("look_alike", printable(image.stem), image, scenario.hung[0], number)
            for number, image in enumerate(images)
        ]
    return signs


def wanted_distractors(scenario: Scenario, rng: np.random.Generator) -> tuple[list[Path], np.ndarray]:
    """Their images and longer sides, the largest first."""
    spec, posters = scenario.distractors, [target.poster for target in scenario.hung]
    count = draw_count(rng, spec.count)
    # A copy of a target among the distractors would turn true reports into false ones.
    images = [image for image in spec.images if not any(filecmp.cmp(image, own, False) for own in posters)]
    if count and not images:
        raise InputError(f"{scenario.name}: distractors.images holds only the target. Add other images.")
    sides = np.sort(rng.uniform(spec.longer_side[0], spec.longer_side[1], count))[::-1]
    return list(deal(rng, images, count)), sides


def size_of(target: Target, detail: int = LEAST_DETAIL) -> tuple[float, float]:
    first, second = target.size
    return (first, second) if second else keep_shape(load_texture(target.poster, detail), first)


def keep_shape(texture: Texture, longer_side: float) -> tuple[float, float]:
    metres_per_texel = longer_side / max(texture.width, texture.height)
    return texture.width * metres_per_texel, texture.height * metres_per_texel
