"""Stands the objects to be named on the furniture, within range and in sight of the head."""

import math
from dataclasses import replace

import numpy as np

from fovsim.head.camera import bearing, gaze_rotation
from fovsim.sim.catalogue import entries_of
from fovsim.sim.chance import deal, draw_count
from fovsim.sim.free_space import Boxes, FreeSpace
from fovsim.sim.furnishing import Pieces, place_entry
from fovsim.sim.physics import connect
from fovsim.sim.plan import CORNER_SIGNS, Item
from fovsim.sim.scenario import Scenario
from fovsim.sim.tumbling import hull, tumble

_TRIES, _TRIES_BESIDE = 60, 8
_GAP = (0.01, 0.06)  # between the two of a pair
_CORE = 0.6  # of an exhibit's box, which stays in sight; other things may hide its rim
_FIELD = 0.85  # of the wide camera's height


class Display:
    """Exhibits that find no room are left out, like furniture."""

    def __init__(
        self,
        scenario: Scenario,
        space: FreeSpace,
        pieces: Pieces,
        others: list[Item],
        rng: np.random.Generator,
    ) -> None:
        assert scenario.exhibits is not None
        self._scenario, self._spec, self._space, self._rng = scenario, scenario.exhibits, space, rng
        self._eye = scenario.rig.pivot
        tops = [
            (item, max(entry.surfaces, key=lambda surface: surface["centre"][2]))
            for entry, item in pieces
            if entry.surfaces
        ]
        self._tops = [(item, top) for item, top in tops if item.position[2] + top["centre"][2] < self._eye[2]]
        self._others = others
        self._obstacles = np.reshape([item.box for item in others], (-1, 2, 3))
        self._taken = Boxes(3)
        self._watched = np.empty((0, 3))

    def arrange(self) -> list[Item]:
        placed: list[Item] = []
        last, drop_world = None, connect()
        for item in self._draw() if self._tops else ():
            if item.movable and self._rng.random() < self._spec.tumbled:
                item = tumble(item, self._rng, drop_world)
            beside = last if self._rng.random() < self._spec.paired else None
            for attempt in range(_TRIES):
                top, moved, box = self._propose(item, beside if attempt < _TRIES_BESIDE else None)
                if moved and self._claim(box, self._tops[top][0]):
                    placed.append(moved)
                    last = top, box
                    break
        return placed

    def leaves_room(self, item: Item) -> bool:
        """Whether clutter here would neither touch nor hide an exhibit."""
        return self._is_clear(item.box)

    def _draw(self) -> list[Item]:
        """Upright at the origin. Users' labelled objects also stand where the scenario puts them."""
        spec, rng = self._spec, self._rng
        models = {
            entry.name: place_entry(entry, (0, 0, 0), 0, movable=True)
            for entry in entries_of("object", "stranger")
        }
        known = [replace(models[name], kind="object") for name in spec.classes]
        known += [
            replace(item, kind="object", position=(0, 0, item.position[2] - hull(item)[:, 2].min()))
            for item in self._others
            if spec.copies and item.kind == "user" and item.label in self._scenario.classes
        ]
        strangers = [replace(models[name], kind="stranger") for name in spec.strangers]
        drawn = [
            item
            for pool, count in ((known, spec.count), (strangers, spec.stranger_count))
            if pool
            for item in deal(rng, pool, draw_count(rng, count))
        ]
        return list(deal(rng, drawn, len(drawn)))

    def _propose(
        self, item: Item, beside: tuple[int, np.ndarray] | None
    ) -> tuple[int, Item | None, np.ndarray]:
        """A top, the item on it at a random yaw (None if it would overhang), and its box."""
        rng = self._rng
        index = beside[0] if beside else int(rng.integers(len(self._tops)))
        carrier, top = self._tops[index]
        turn = gaze_rotation(carrier.rotation[2], 0)
        middle, half = turn @ top["centre"] + carrier.position, np.abs(turn[:2, :2] @ top["size"]) / 2
        item = replace(item, rotation=(*item.rotation[:2], rng.uniform(-math.pi, math.pi)))
        points = hull(item)
        box = np.array([points.min(0), points.max(0)])
        reach = (box[1] - box[0])[:2] / 2
        if beside:
            neighbour = beside[1][:, :2].mean(0)
            axis = np.abs(neighbour).argmin()  # the one that runs more nearly across the line of sight
            apart = reach[axis] + np.ptp(beside[1][:, axis]) / 2 + rng.uniform(*_GAP)
            spot = neighbour + np.eye(2)[axis] * apart * rng.choice((-1, 1))
        else:
            spot = middle[:2] + rng.uniform(-1, 1, 2) * (half - reach)
        shift = np.array([*spot - box[:, :2].mean(0), middle[2]])
        fits = (np.abs(spot - middle[:2]) <= half - reach).all() and box[1, 2] <= top["clearance"]
        x, y, z = shift + item.position
        return index, replace(item, position=(x, y, z)) if fits else None, box + shift

    def _claim(self, box: np.ndarray, carrier: Item) -> bool:
        centre, rig = box.mean(0), self._scenario.rig
        elevation = bearing(centre - self._eye)[1]
        nearest, farthest = self._spec.distance
        if not (
            nearest <= np.linalg.norm(centre - self._eye) <= farthest
            and abs(elevation) <= _FIELD * rig.camera("left").fov[1] / 2
            and rig.tilt.clamp(elevation) == elevation
            and self._is_clear(box)
        ):
            return False
        corners = box[CORNER_SIGNS, (0, 1, 2)]
        core = np.vstack([centre, centre + _CORE * (corners - centre)])
        in_the_way = np.delete(self._obstacles, self._others.index(carrier), axis=0)
        if _hides(in_the_way, self._eye, core) or not self._space.take(corners, self._taken):
            return False
        self._watched = np.vstack([self._watched, core])
        self._obstacles = np.concatenate([self._obstacles, box[None]])
        return True

    def _is_clear(self, box: np.ndarray) -> bool:
        return not (self._taken.overlap(box[0], box[1]) or _hides(box[None], self._eye, self._watched))


def _hides(boxes: np.ndarray, eye: np.ndarray, points: np.ndarray) -> bool:
    """Whether any of (n, 2, 3) boxes cuts a line from the eye to any of (m, 3) points."""
    crossings = (boxes[:, None] - eye) / (points - eye + 1e-12)[None, :, None]
    enters, leaves = crossings.min(2).max(2), crossings.max(2).min(2)
    return bool(((enters < leaves) & (enters < 1) & (leaves > 0)).any())
