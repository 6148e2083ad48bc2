"""The long board that a sign shares with others, so that it stands out less than it would alone."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from fovsim.head.camera import gaze_rotation
from fovsim.sim.models.model import Part, panel
from fovsim.sim.models.textures import load_texture
from fovsim.sim.scenario.effects import Board
from fovsim.sim.world.plan import Item

_HEIGHT = 1.3  # in heights of the sign
_CELL = 256  # texels along the longer side of each place
_FILLED = 0.6
_BEHIND = 0.0005, 0.0025  # metres; boards that overlap must not share a plane, nor sink into the wall


def board_behind(
    sign: Item, spec: Board, paint: Callable[[Part, np.ndarray], Part], rng: np.random.Generator
) -> Item:
    """`paint` puts a picture on a part."""
    places = int(rng.integers(spec.places[0], spec.places[1] + 1))
    own, texture = int(rng.integers(places)), sign.model.parts[0].texture
    width, height = 2 * sign.model.bounds[1, 1:]
    model = panel(texture, places * width + (_HEIGHT - 1) * height, _HEIGHT * height)
    cell = (math.ceil(_CELL * side / max(width, height)) for side in (width, height))
    part = paint(model.parts[0], _picture(texture.image(), tuple(cell), places, own, spec.images or (), rng))
    roll, pitch, yaw = sign.rotation
    offset = gaze_rotation(yaw, -pitch, roll) @ (-rng.uniform(*_BEHIND), ((places - 1) / 2 - own) * width, 0)
    position = tuple((offset + sign.position).tolist())
    return replace(sign, kind="mount", label="board", model=replace(model, parts=(part,)), position=position)


def _picture(
    sign: np.ndarray,
    cell: tuple[int, ...],
    places: int,
    own: int,
    others: Sequence[Path],
    rng: np.random.Generator,
) -> np.ndarray:
    """In the colour of the sign's rim."""
    width, height = cell
    rim = round(height * (_HEIGHT - 1) / 2)
    colour = np.median(np.concatenate([sign[0], sign[-1], sign[:, 0], sign[:, -1]]), axis=0)
    picture = np.tile(np.full((places * width + 2 * rim, 3), colour, np.uint8), (height + 2 * rim, 1, 1))
    for place in range(places if others else 0):
        if place != own and rng.random() < _FILLED:
            other = load_texture(others[int(rng.integers(len(others)))], _CELL).image()
            picture[rim : rim + height, rim + place * width :][:, :width] = cv2.resize(other, cell)
    return picture
