"""Stands each kind's landmarks against the walls, and hangs its signs beside them."""

from collections.abc import Iterator

import numpy as np

from fovsim.inputs.errors import InputError
from fovsim.sim.models.catalogue import Entry, entries_of
from fovsim.sim.models.model import panel
from fovsim.sim.models.textures import load_texture
from fovsim.sim.rooms.furniture import Pieces, against, with_headroom
from fovsim.sim.rooms.placement import FreeSpace, Wall
from fovsim.sim.scenario.schema import Scenario
from fovsim.sim.signage.choice import draw_signs
from fovsim.sim.signage.designs import HEIGHT, KINDS, WIDTH, texture_of
from fovsim.sim.signs.hanging import MAX_ROLL
from fovsim.sim.signs.site import STAND_OFF
from fovsim.sim.signs.wanted import LEAST_DETAIL, keep_shape
from fovsim.sim.world.plan import Item

_LANDMARKS = {
    "exit": ("door_oak", "door_glazed"),
    "warning": ("switch_cabinet", "boiler"),
    "window": ("window_town", "window_hills", "window_blind"),
    "library": ("bookcase_tall",),
}
_HEIGHTS = -0.3, 0.7  # from the head's
_REACH = 0.3  # metres of wall beside a landmark in which its signs hang
_APART = 0.12  # of bare wall round a sign, so that the telephoto sees one at a time
_TRIES = 40
Place = tuple[Wall, np.ndarray]


def hang_signage(scenario: Scenario, space: FreeSpace, seed: int) -> tuple[Pieces, list[Item]]:
    """The landmarks, and the signs in the order of `draw_signs`."""
    spec, rng = scenario.signage, np.random.default_rng([seed, 32])
    assert spec is not None
    designs, target = draw_signs(spec, seed)
    walls = space.walls if spec.walls == "all" else space.walls[:1]
    half = np.full(2, spec.size / 2)
    pieces: Pieces = []
    places: dict[int, Place] = {}
    for share in range(spec.landmarks):
        for kind in rng.permutation(sorted({design.kind for design in designs})):
            own = [index for index, design in enumerate(designs) if design.kind == kind]
            if found := _stand_landmark(KINDS[kind], space, walls, rng):
                pieces.append(found[0])
                beside = _places_beside(*found[1], half, space, rng)
                places |= zip(own[share :: spec.landmarks], beside, strict=False)
    for index in range(len(designs)):
        places[index] = places.get(index) or _any_place(scenario, walls, half, space, rng)
    strays = np.flatnonzero(rng.random(len(designs)) >= spec.context).tolist()
    places |= zip(strays, [places[index] for index in rng.permutation(strays)], strict=True)

    signs = []
    for index, design in enumerate(designs):
        label, texture, size = design.label, texture_of(design, spec.detail), (1, HEIGHT / WIDTH)
        if index == target and spec.image:
            label, texture = spec.image_label, load_texture(spec.image, LEAST_DETAIL)
            size = keep_shape(texture, 1)  # type: ignore[assignment]
        wall, (along, height) = places[index]
        model = panel(texture, *np.multiply(size, spec.size))
        pose = wall.point(along, height, STAND_OFF), (rng.uniform(-MAX_ROLL, MAX_ROLL), 0.0, wall.facing)
        signs.append(Item("target" if index == target else "look_alike", label, model, *pose))
    return pieces, signs


def _stand_landmark(
    kind: str, space: FreeSpace, walls: list[Wall], rng: np.random.Generator
) -> tuple[tuple[Entry, Item], Place] | None:
    """With its wall, and the rectangle of that which it hides."""
    entries = [e for e in entries_of("door", "machine", "window", "furniture") if e.name in _LANDMARKS[kind]]
    entry = entries[rng.integers(len(entries))]
    for _ in range(_TRIES):
        wall = walls[rng.integers(len(walls))]
        if item := against(wall, space, rng, entry, margin=2 * _REACH):
            corners = with_headroom(entry, item)
            hidden = wall.shadow(corners, space.eye[2])
            assert hidden is not None
            is_free = not wall.hidden.overlap(hidden[0] - (_REACH, 0), hidden[1] + (_REACH, 0))
            if is_free and space.take(corners):
                return (entry, item), (wall, hidden)
    return None


def _places_beside(
    wall: Wall, hidden: np.ndarray, half: np.ndarray, space: FreeSpace, rng: np.random.Generator
) -> Iterator[Place]:
    """To either side in turn, for as long as there is room."""
    side, failures = rng.integers(2), 0
    while failures < 2:
        side = 1 - side
        gaps = half[0] + _APART / 2 + rng.uniform(0, _REACH - _APART, _TRIES)
        place = _take(wall, hidden[side, 0] + (2 * side - 1) * gaps, half, space, rng)
        failures += place is None
        if place:
            yield place


def _any_place(
    scenario: Scenario, walls: list[Wall], half: np.ndarray, space: FreeSpace, rng: np.random.Generator
) -> Place:
    for index in rng.integers(len(walls), size=_TRIES):
        alongs = rng.uniform(-1, 1, _TRIES) * walls[index].half_width
        if place := _take(walls[index], alongs, half, space, rng):
            return place
    raise InputError(
        f"{scenario.name}: signage: no free wall is left for a sign. "
        "Lower its count, size or landmarks, or enlarge room.size."
    )


def _take(
    wall: Wall, alongs: np.ndarray, half: np.ndarray, space: FreeSpace, rng: np.random.Generator
) -> Place | None:
    """The first of these places along the wall that is free at a height drawn for it."""
    heights = np.minimum(space.eye[2] + rng.uniform(*_HEIGHTS, len(alongs)), space.size[2] - 2 * half[1])
    centres, clear = np.column_stack([alongs, np.maximum(heights, 2 * half[1])]), half + _APART / 2
    fits = np.abs(alongs) + clear[0] < wall.half_width
    free = centres[fits & ~wall.hidden.overlap(centres - clear, centres + clear)]
    if not len(free):
        return None
    for boxes in (wall.hidden, wall.kept_in_sight):
        boxes.add(np.array([free[0] - clear, free[0] + clear]))
    return wall, free[0]
