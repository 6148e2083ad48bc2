"""Boards that stand in front of targets, and hide a share of each."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from fovsim.sim.models.model import Model, panel
from fovsim.sim.models.textures import Texture, load_texture, plain_texture
from fovsim.sim.scenario.schema import Scenario
from fovsim.sim.scenario.targets import Target
from fovsim.sim.world.plan import Item

_NEARER = 0.01  # as a share of the sign's distance: so little that all three cameras see the same part hidden
_OVERHANG = 0.1  # past the sign's edges, as a share of its shorter side
_TEXTURE_SIDE = 1024


def draw_occluders(
    scenario: Scenario, signs: Iterable[tuple[Target, np.ndarray]], seed: int
) -> Iterator[Item]:
    """`signs` have their corners in the world, clockwise from the top left."""
    rng, eye = np.random.default_rng([seed, 13]), scenario.rig.pivot
    for target, outline in signs:
        if target.hidden and (share := rng.uniform(*target.hidden)):
            corners = _cover(outline, share, rng)
            yield _board(eye + (corners - eye) * (1 - _NEARER), _surface(scenario, rng))


def _cover(outline: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    """The corners of a patch over one side or one corner."""
    width = share ** (rng.uniform(0.35, 0.65) if rng.random() < 0.5 else rng.integers(2))
    hidden = np.array([width, share / width])
    sides = np.linalg.norm(outline[[1, 3]] - outline[0], axis=1)
    overhang = _OVERHANG * sides.min() / sides
    spans = np.array([-overhang, np.where(hidden < 1, hidden, 1 + overhang)])
    (left, top), (right, bottom) = np.where(rng.random(2) < 0.5, spans, 1 - spans[::-1])
    return _within(outline, np.array([[left, top], [right, top], [right, bottom], [left, bottom]]))


def _within(outline: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The points that lie these shares of the way across and down."""
    across, down = shares.T
    weights = (1 - across) * (1 - down), across * (1 - down), across * down, (1 - across) * down
    return np.column_stack(weights) @ outline


def _surface(scenario: Scenario, rng: np.random.Generator) -> Texture:
    if rng.random() < 0.5:
        return plain_texture(tuple(rng.uniform(0.1, 0.6) + rng.uniform(0, 0.35, 3)))
    images = scenario.room.walls + scenario.room.floor
    return load_texture(images[rng.integers(len(images))], _TEXTURE_SIDE)


def _board(corners: np.ndarray, texture: Texture) -> Item:
    centre, (part,) = corners.mean(0), panel(texture, 0.1, 0.1).parts
    offsets = corners - centre
    normal = np.cross(offsets[1], offsets[0])
    part = replace(
        part,
        vertices=_within(offsets, part.uv).astype(np.float32),
        normals=np.tile(normal / np.linalg.norm(normal), (len(part.uv), 1)).astype(np.float32),
    )
    return Item(
        "occluder", "board", Model((part,), np.array([offsets.min(0), offsets.max(0)])), tuple(centre)
    )
