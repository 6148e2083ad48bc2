"""Paints wear, shade and glare onto signs. The head only turns, so they look the same all episode."""

from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np

from fovsim.sim.effects.boards import board_behind
from fovsim.sim.models.model import Part
from fovsim.sim.models.textures import Texture, mipmaps
from fovsim.sim.scenario.effects import Condition
from fovsim.sim.scenario.schema import Scenario
from fovsim.sim.world.plan import Item

_GRID = 64  # light and stains are smooth, so they are worked out this coarsely
_BLEACHED = 0.75
_GRIME = np.array([0.35, 0.3, 0.24])
_CASTS = np.array([[1, 0], [0, 0.3], [-1, 0]])  # warm to cool, and far less from green to purple
_SPOTS, _SCRATCHES = 40, 8  # at full strength
_UNMARKED = {name: getattr(Condition(), name) for name in ("shadow", "glare", "dirt")}
_PLACES = np.stack(np.meshgrid(*[np.linspace(0, 1, _GRID)] * 2), -1)


class Look(NamedTuple):
    picture: np.ndarray
    gain: float
    glow: float
    """These two as a `Part` has them."""


def as_found(items: list[Item], scenario: Scenario, seed: int) -> list[Item]:
    """With signs in the scenario's condition, and its daylight in the windows. Any boards come last."""
    signs, sky, mounting = np.random.default_rng([seed, 21]).spawn(3)
    daylight = scenario.light.daylight and sky.uniform(*scenario.light.daylight)
    found, boards = [], []
    for item in items:
        parts = item.model.parts
        if daylight and item.kind == "window":
            parts = tuple(replace(part, gain=daylight) for part in parts)
        elif (spec := scenario.signs) and item.kind in ("target", "look_alike"):
            if spec.board and mounting.random() < spec.board.share:
                # The same draws give it the sign's colours and light.
                even, same = spec.model_copy(update=_UNMARKED), deepcopy(signs)
                boards.append(board_behind(item, spec.board, partial(_painted, even, same), mounting))
            parts = (_painted(spec, signs, parts[0], parts[0].texture.image()),)
        found.append(
            item if parts is item.model.parts else replace(item, model=replace(item.model, parts=parts))
        )
    return found + boards


def _painted(spec: Condition, rng: np.random.Generator, part: Part, picture: np.ndarray) -> Part:
    picture, gain, glow = in_condition(picture, spec, rng)
    return replace(part, texture=Texture(mipmaps(picture)), gain=gain, glow=glow)


def in_condition(picture: np.ndarray, spec: Condition, rng: np.random.Generator) -> Look:
    """Each effect has a stream of its own, so that changing one leaves the others as they were."""
    lighting, shading, glaring, glowing, soiling, bleaching, printing = rng.spawn(7)
    if spec.inks:  # black and white stay, and the colours between them shift
        powers = 1 + spec.inks * (printing.uniform(-0.5, 0.5) + printing.uniform(-0.5, 0.5, 3))
        curves = 255 * np.linspace(0, 1, 256)[:, None, None] ** powers
        picture = cv2.LUT(np.ascontiguousarray(picture), np.rint(curves).astype(np.uint8))
    # Every effect maps a colour c, from 0 to 1, to c · scale + lift.
    scale, lift = np.ones((_GRID, _GRID, 3)), np.zeros((_GRID, _GRID, 3))

    def cover(share: np.ndarray, colour: np.ndarray | float) -> None:
        share = share.clip(0, 1)[..., None]
        scale[:], lift[:] = scale * (1 - share), lift * (1 - share) + colour * share

    if fading := spec.fading.draw(bleaching):
        cover(fading * (0.8 + 0.4 * _clouds(bleaching, 2)), _BLEACHED)
    if dirt := spec.dirt.draw(soiling):
        picture = _marked(picture, dirt, soiling)
        cover(dirt * (_clouds(soiling, 4) + _clouds(soiling, 14) - 0.7), _GRIME)
    light, cast = lighting.uniform(*spec.light), 1 + spec.cast * _CASTS @ lighting.uniform(-1, 1, 2)
    if glow := spec.glow.draw(glowing):  # its own lamp outshines whatever darkens it
        light = max(light, 1)
    elif shadow := spec.shadow.draw(shading):
        beyond = (_PLACES - shading.uniform(0.2, 0.8, 2)) @ _direction(shading) / shading.uniform(0.03, 0.3)
        cover(shadow * (beyond + 0.5).clip(0, 1), 0)
    glare = spec.glare.draw(glaring)
    gain = max(light * cast.max(), min(2 * glare, 1.2))  # a reflection is bright even where the sign is not
    scale *= light * cast / gain
    lift *= light * cast / gain
    if glare:
        cover(glare * _highlight(glaring), 1 - glaring.uniform(0, 0.3) * np.array([0, 0.4, 1]))
    size = picture.shape[1::-1]
    scale, lift = (cv2.resize(np.rint(255 * each).astype(np.uint8), size) for each in (scale, lift))
    return Look(cv2.add(cv2.multiply(np.ascontiguousarray(picture), scale, scale=1 / 255), lift), gain, glow)


def _clouds(rng: np.random.Generator, cells: int) -> np.ndarray:
    return cv2.resize(rng.random((cells, cells)), (_GRID, _GRID), interpolation=cv2.INTER_CUBIC)


def _direction(rng: np.random.Generator) -> np.ndarray:
    angle = rng.uniform(0, 2 * np.pi)
    return np.array([np.cos(angle), np.sin(angle)])


def _highlight(rng: np.random.Generator) -> np.ndarray:
    """A lamp's blurred reflection, from a round spot to a tube's streak; 1 in its middle."""
    offsets, (x, y) = _PLACES - rng.uniform(0.05, 0.95, 2), _direction(rng)
    across, along = offsets @ (x, y) / rng.uniform(0.05, 0.2), offsets @ (-y, x) / rng.uniform(0.1, 0.6)
    return np.exp(-(across**2 + along**2) / 2)


def _marked(picture: np.ndarray, dirt: float, rng: np.random.Generator) -> np.ndarray:
    """With spots and scratches."""
    marked, size = picture.copy(), np.array(picture.shape[1::-1])
    for place in rng.random((rng.poisson(_SPOTS * dirt), 2)) * size:
        radius = round(rng.uniform(0.002, 0.01) * size.max())
        cv2.circle(marked, place.astype(int).tolist(), radius, (255 * _GRIME).tolist(), -1, cv2.LINE_AA)
    for place in rng.random((rng.poisson(_SCRATCHES * dirt), 2)) * size:
        start, end = np.array([place, place + rng.normal(0, 0.08, 2) * size.max()], int).tolist()
        cv2.line(marked, start, end, (255 * _BLEACHED,) * 3, 1, cv2.LINE_AA)
    return marked
