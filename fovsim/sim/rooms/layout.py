"""Draws a room from a scenario and a seed."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from fovsim.inputs.errors import InputError
from fovsim.sim.models.files import printable
from fovsim.sim.models.model import Model, panel
from fovsim.sim.models.textures import load_texture
from fovsim.sim.models.urdf import load_model, model_from_text
from fovsim.sim.rooms.furniture import furnish, scatter_clutter
from fovsim.sim.rooms.objects import Display, hull
from fovsim.sim.rooms.placement import FreeSpace, deal
from fovsim.sim.rooms.posters import hang_distractors, hang_signs
from fovsim.sim.scenario.schema import Scenario
from fovsim.sim.world.occluders import draw_occluders
from fovsim.sim.world.plan import PANEL_OUTLINE, Item, Lighting, WorldPlan

_PLINTH = """<robot name="stand"><link name="stand">
<inertial><mass value="0"/><inertia ixx="0" iyy="0" izz="0" ixy="0" ixz="0" iyz="0"/></inertial>
<visual>{shape}<material name="paint"><color rgba="0.8 0.78 0.74 1"/></material></visual>
<collision>{shape}</collision>
</link></robot>"""
_SHAPE = '<origin xyz="0 0 {middle}"/><geometry><box size="{depth} {width} {height}"/></geometry>'
_MARGIN = 0.06


def stand_under(item: Item) -> Item:
    low, high = item.box
    depth, width = (high - low + 2 * _MARGIN)[:2].round(2)
    x, y = (low + high)[:2] / 2
    return Item(
        "stand", "stand", _plinth(depth, width, round(hull(item)[:, 2].min() - 0.001, 3)), (x, y, 0.0)
    )


@lru_cache(maxsize=256)
def _plinth(depth: float, width: float, height: float) -> Model:
    shape = _SHAPE.format(depth=depth, width=width, height=height, middle=height / 2)
    return model_from_text(_PLINTH.format(shape=shape), "stand")


MAX_ROOM_TRIANGLES = 20_000_000
_SMALLEST_OBJECT = 0.001
_SURFACE_SIDE = 2048
_SEAM = 0.02  # the shell's panels overlap by this much, so that no corner shows a crack


def lay_out(scenario: Scenario, seed: int) -> WorldPlan:
    """What must be seen is placed first, and the rest keeps out of its way."""
    # Separate streams: changing one part of a scenario then disturbs the others as little as it can.
    shell, signs, furniture, clutter, posters, light, shown = np.random.default_rng(seed).spawn(7)
    space = FreeSpace(scenario.room.size, scenario.rig.height)
    items = [*_shell(scenario, space, shell), *_user_objects(scenario, space)]
    hung = list(hang_signs(scenario, space, signs))
    items += [item for _, item in hung]
    pieces = furnish(scenario, space, furniture)
    items += [item for _, item in pieces]
    if scenario.exhibits:
        display = Display(scenario, space, pieces, [item for item in items if item.kind != "shell"], shown)
        items += display.arrange()
        items += scatter_clutter(scenario, space, clutter, pieces, ("clutter",), display.leaves_room)
    else:
        items += scatter_clutter(scenario, space, clutter, pieces, ("clutter", "object"))
    items += hang_distractors(scenario, space, posters)
    outlines = ((kind, item.corners[PANEL_OUTLINE]) for kind, item in hung if kind and kind.hidden)
    items += draw_occluders(scenario, outlines, seed)
    return WorldPlan(scenario.room.size, _lighting(scenario, items, light), items)


def _shell(scenario: Scenario, space: FreeSpace, rng: np.random.Generator) -> Iterator[Item]:
    room = scenario.room
    depth, width, height = room.size

    def surface(
        label: str, image: Path, size: tuple[float, float], *pose: tuple[float, float, float]
    ) -> Item:
        model = panel(
            load_texture(image, _SURFACE_SIDE, tiled=True), size[0] + _SEAM, size[1] + _SEAM, tile=1.0
        )
        return Item("shell", label, model, pose[0], pose[1])

    for wall, image in zip(space.walls, deal(rng, room.walls, 4), strict=True):
        yield surface(
            "wall", image, (2 * wall.half_width, height), wall.point(0, height / 2), (0, 0, wall.facing)
        )
    yield surface("floor", next(deal(rng, room.floor, 1)), (width, depth), (0, 0, 0), (0, -math.pi / 2, 0))
    yield surface(
        "ceiling", next(deal(rng, room.ceiling, 1)), (width, depth), (0, 0, height), (0, math.pi / 2, 0)
    )


def _user_objects(scenario: Scenario, space: FreeSpace) -> Iterator[Item]:
    triangles = 0
    for index, spec in enumerate(scenario.objects):
        path = spec.urdf or spec.mesh
        assert path is not None
        roll, pitch, yaw = map(math.radians, spec.rotation_deg)
        label = spec.label or printable(path.parent.name if path.stem == "model" else path.stem)
        model = load_model(path, spec.scale)
        movable = spec.support == "drop" or (spec.support == "stand" and model.solid)
        item = Item("user", label, model, spec.position, (roll, pitch, yaw), movable)
        triangles += sum(len(part.faces) for part in model.parts)
        if fault := _fault(item, scenario.room.size, triangles):
            raise InputError(f"{scenario.name}: objects.{index}: {path.name} {fault}")
        low = item.box[0]
        if item.movable and low[2] < 0:  # sunk into the floor, it would be shot out
            item = replace(item, position=(*item.position[:2], item.position[2] - low[2]))
        corners = item.corners
        corners[corners[:, 2].argmin(), 2] = 0  # it may fall, or have a stand
        space.take(corners, insist=True)
        stand = stand_under(item) if spec.support == "stand" and low[2] > 0.05 else None
        yield replace(item, stand=stand)
        if stand:
            space.take(stand.corners, insist=True)
            yield stand


def _fault(item: Item, room_size: tuple[float, float, float], triangles: int) -> str | None:
    low, high = item.box
    across, (x, y, z) = (high - low).max(), (low + high) / 2
    if (high - low > room_size).any():
        return f"is {across:.3g} m across, larger than the room. If it is in millimetres, add 'scale: 0.001'."
    if across < _SMALLEST_OBJECT:
        return f"is {across * 1000:.2g} mm across, too small to see. Check 'scale' and the file's units."
    if abs(x) > room_size[0] / 2 or abs(y) > room_size[1] / 2 or low[2] > room_size[2]:
        return (
            f"lies outside the room, around ({x:.3g}, {y:.3g}, {z:.3g}), being far from its own origin. "
            "Centre the model, or change 'position'."
        )
    if item.movable and not item.model.solid:
        return "has no <collision> to rest on. Add one, or use 'support: fixed'."
    if triangles > MAX_ROOM_TRIANGLES:
        return f"brings the objects to over {MAX_ROOM_TRIANGLES // 10**6} million triangles. Decimate them."
    return None


def _lighting(scenario: Scenario, items: list[Item], rng: np.random.Generator) -> Lighting:
    spec = scenario.light
    positions = [item.box.mean(0) for item in items if item.glows] or [
        np.array([0, 0, scenario.room.size[2]])
    ]
    powers = rng.uniform(0.4, 1.0, len(positions))
    warmth = rng.uniform(-spec.tint, spec.tint)
    sources = np.column_stack([positions, powers / powers.sum()])
    tint = (1 + warmth, 1.0, 1 - warmth)
    return Lighting(sources, rng.uniform(*spec.brightness), rng.uniform(*spec.unevenness), tint)
