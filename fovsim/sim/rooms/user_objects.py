"""Puts a scenario's `objects` where it states, in a generated room or a mesh."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from fovsim.inputs.errors import InputError
from fovsim.sim.models.files import printable
from fovsim.sim.models.urdf import load_model
from fovsim.sim.rooms.objects import at_origin, stand_under
from fovsim.sim.scenario.schema import Scenario
from fovsim.sim.world.plan import Item

MAX_ROOM_TRIANGLES = 20_000_000
_SMALLEST_OBJECT = 0.001


def user_objects(
    scenario: Scenario, bounds: np.ndarray, ground_under: Callable[[Item], float] = lambda _: 0.0
) -> Iterator[Item]:
    """Each is followed by its stand, if it has one. `bounds` are the world's lowest and highest corner.

    One without a position is left at the origin with the kind "object" or "stranger", for a `Display`.
    """
    triangles = 0
    for index, spec in enumerate(scenario.objects):
        path = spec.urdf or spec.mesh
        assert path is not None
        roll, pitch, yaw = map(math.radians, spec.rotation_deg)
        label = spec.label or printable(path.parent.name if path.stem == "model" else path.stem)
        model = load_model(path, spec.scale)
        movable = spec.support == "drop" or (spec.support == "stand" and model.solid)
        item = Item("user", label, model, spec.position or (0, 0, 0), (roll, pitch, yaw), movable)
        if spec.position is None:
            item = at_origin(item, "object" if spec.label else "stranger")
        triangles += sum(len(part.faces) for part in model.parts)
        if fault := _fault(item, bounds, triangles):
            raise InputError(f"{scenario.name}: objects.{index}: {path.name} {fault}")
        if spec.position is None:
            yield item
            continue
        ground = ground_under(item)
        gap = item.box[0, 2] - ground
        if item.movable and gap < 0:  # sunk into the floor, it would be shot out
            item = replace(item, position=(*item.position[:2], item.position[2] - gap))
        stand = stand_under(item, ground) if spec.support == "stand" and gap > 0.05 else None
        yield replace(item, stand=stand)
        if stand:
            yield stand


def _fault(item: Item, bounds: np.ndarray, triangles: int) -> str | None:
    low, high = item.box
    across, (x, y, z) = (high - low).max(), (low + high) / 2
    if (high - low > bounds[1] - bounds[0]).any():
        return f"is {across:.3g} m across, larger than the room. If it is in millimetres, add 'scale: 0.001'."
    if across < _SMALLEST_OBJECT:
        return f"is {across * 1000:.2g} mm across, too small to see. Check 'scale' and the file's units."
    if (bounds[0, :2] > (x, y)).any() or (bounds[1] < (x, y, low[2])).any():
        return (
            f"lies outside the room, around ({x:.3g}, {y:.3g}, {z:.3g}), being far from its own origin. "
            "Centre the model, or change 'position'."
        )
    if item.movable and not item.model.solid:
        return "has no <collision> to rest on. Add one, or use 'support: fixed'."
    if triangles > MAX_ROOM_TRIANGLES:
        return f"brings the objects to over {MAX_ROOM_TRIANGLES // 10**6} million triangles. Decimate them."
    return None
