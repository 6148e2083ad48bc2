"""Places doors, windows, furniture, lamps and clutter. Pieces that find no room are left out."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from fovsim.head.camera import Vector, gaze_rotation
from fovsim.sim.models.catalogue import Entry, entries_of
from fovsim.sim.rooms.placement import Boxes, FreeSpace, Wall, deal, draw_count
from fovsim.sim.scenario.schema import Scenario
from fovsim.sim.world.plan import Item

_TRIES = 12
_CORRIDOR_DEPTH = 0.5  # deeper furniture would bar the way
_HAIR = 0.002  # keeps touching faces apart, for the depth buffer and for contact
Pieces = list[tuple[Entry, Item]]


def place_entry(entry: Entry, position: Vector, yaw: float, movable: bool = False) -> Item:
    return Item(entry.kind, entry.name, entry.model, position, (0.0, 0.0, yaw), movable, entry.glows)


def furnish(scenario: Scenario, space: FreeSpace, rng: np.random.Generator) -> Pieces:
    room, in_corridor = scenario.room, scenario.room.shape == "corridor"
    by_wall = partial(_by_a_wall, space, rng, _CORRIDOR_DEPTH if in_corridor else math.inf)
    wanted = [
        ("door", room.doors, by_wall),
        ("window", room.windows, by_wall),
        ("furniture", room.furniture, by_wall),
        ("fixture", room.fixtures, by_wall),
        (
            "table",
            (0, 0) if in_corridor else room.tables,
            partial(_in_the_open, space, rng, on_ceiling=False),
        ),
        (
            "lamp",
            scenario.light.lamps,
            partial(_in_the_open, space, rng, on_ceiling=True, in_corridor=in_corridor),
        ),
    ]
    pieces = []
    for kind, count, propose in wanted:
        for entry in deal(rng, entries_of(kind), draw_count(rng, count)):
            for _ in range(_TRIES):
                item = propose(entry)
                if item and space.take(with_headroom(entry, item)):
                    pieces.append((entry, item))
                    break
    return pieces


def with_headroom(entry: Entry, item: Item) -> np.ndarray:
    """Corners that include what may stand on top, and the floor that a door swings over."""
    corners = item.corners
    if entry.surfaces:
        loaded = max(surface["centre"][2] + min(surface["clearance"], 0.3) for surface in entry.surfaces)
        corners[1::2, 2] = item.position[2] + max(entry.size[2], loaded)
    if entry.kind == "door":
        corners[4:] += gaze_rotation(item.rotation[2], 0)[:, 0] * 0.1
    return corners


def _by_a_wall(space: FreeSpace, rng: np.random.Generator, deepest: float, entry: Entry) -> Item | None:
    wall = space.walls[rng.integers(len(space.walls))]
    return against(wall, space, rng, entry) if entry.size[0] <= deepest else None


def against(
    wall: Wall, space: FreeSpace, rng: np.random.Generator, entry: Entry, margin: float = 0.05
) -> Item | None:
    """Anywhere along the wall, at least `margin` from its ends."""
    depth, width, height = entry.size
    slack = wall.half_width - width / 2 - margin
    if slack < 0 or entry.elevation + height > space.size[2]:
        return None
    position = wall.point(rng.uniform(-slack, slack), entry.elevation, depth / 2 + _HAIR)
    return place_entry(entry, position, wall.facing)


def _in_the_open(
    space: FreeSpace, rng: np.random.Generator, entry: Entry, on_ceiling: bool, in_corridor: bool = False
) -> Item | None:
    slack = np.array(space.size[:2]) / 2 - max(entry.size[:2]) / 2 - 0.5
    if on_ceiling and in_corridor:  # along its middle, however narrow it is
        slack[slack.argmin()] = 0
    if slack.min() < 0:
        return None
    x, y = rng.uniform(-slack, slack) + space.middle
    z = space.size[2] - entry.size[2] - _HAIR if on_ceiling else 0.0
    return place_entry(entry, (x, y, z), rng.integers(4) * math.pi / 2)


def scatter_clutter(
    scenario: Scenario,
    space: FreeSpace,
    rng: np.random.Generator,
    pieces: Pieces,
    kinds: tuple[str, ...],
    fits: Callable[[Item], bool] = lambda _: True,
) -> Iterator[Item]:
    """Stands small things on the furniture's free surfaces, wherever `fits` allows."""
    surfaces = [(item, surface) for entry, item in pieces for surface in entry.surfaces]
    if not surfaces:
        return
    areas = np.cumsum([math.prod(surface["size"]) for _, surface in surfaces])
    taken = Boxes(3)
    for entry in deal(rng, entries_of(*kinds), draw_count(rng, scenario.room.clutter)):
        for _ in range(_TRIES):
            carrier, surface = surfaces[np.searchsorted(areas, rng.uniform(0, areas[-1]))]
            yaw = rng.uniform(-math.pi, math.pi)
            footprint = np.abs(gaze_rotation(yaw, 0)[:2, :2]) @ entry.size[:2]
            slack = (surface["size"] - footprint) / 2
            if slack.min() < 0 or entry.size[2] > surface["clearance"]:
                continue
            spot = np.add(surface["centre"], (*rng.uniform(-slack, slack), 0))
            x, y, z = gaze_rotation(carrier.rotation[2], 0) @ spot + carrier.position
            item = place_entry(entry, (x, y, z), yaw + carrier.rotation[2], movable=True)
            if fits(item) and space.take(item.corners, taken):
                yield item
                break
