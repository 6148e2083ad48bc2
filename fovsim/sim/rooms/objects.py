"""Stands the objects to be named on the furniture, within range and in sight of the head."""

import math
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from fovsim.head.camera import bearing, gaze_rotation
from fovsim.inputs.errors import InputError
from fovsim.sim.models.catalogue import entries_of
from fovsim.sim.models.model import Model
from fovsim.sim.models.urdf import model_from_text
from fovsim.sim.rooms.furniture import Pieces, place_entry
from fovsim.sim.rooms.placement import Boxes, FreeSpace, deal, draw_count, hides
from fovsim.sim.scenario.schema import Exhibits, Scenario
from fovsim.sim.world.bullet import connect, silenced
from fovsim.sim.world.plan import CORNER_SIGNS, Item

_DROPS = 3
_STEPS, _CHECKS = 20, 20
_DAMPING = 0.9  # or round things would roll for ever
_REST_SPEED, _REST_SPIN = 0.002, 0.03
_DEEPEST = 0.01  # thin parts have no collider, and must not end up in the table


def tumble(item: Item, rng: np.random.Generator, client: Any) -> Item:
    """The item as it lies on the plane z = 0 after a drop; unchanged if it finds no rest. Resets `client`."""
    for _ in range(_DROPS):
        client.resetSimulation()
        client.setGravity(0, 0, -9.81)
        client.setTimeStep(1 / 120)
        client.createMultiBody(0, client.createCollisionShape(client.GEOM_PLANE))
        attitude = rng.normal(size=4)
        attitude /= np.linalg.norm(attitude)
        start = replace(item, position=(0, 0, 0), rotation=client.getEulerFromQuaternion(attitude))
        with silenced():
            body = client.loadURDF(
                str(item.model.urdf),
                (0, 0, 0.005 - hull(start)[:, 2].min()),
                attitude,
                flags=client.URDF_IGNORE_VISUAL_SHAPES,
                globalScaling=item.model.scale,
            )
        if _comes_to_rest(client, body):
            to_link = client.invertTransform(*client.getDynamicsInfo(body, -1)[3:5])
            position, turn = client.multiplyTransforms(*client.getBasePositionAndOrientation(body), *to_link)
            landed = replace(item, position=(0, 0, position[2]), rotation=client.getEulerFromQuaternion(turn))
            if hull(landed)[:, 2].min() > -_DEEPEST:
                return landed
    return item


def hull(item: Item) -> np.ndarray:
    """World points that span it: closer than `corners` when it is tilted."""
    if len({part.link for part in item.model.parts}) > 1:
        return item.corners
    roll, pitch, yaw = item.rotation
    vertices = np.concatenate([part.vertices for part in item.model.parts])
    return vertices @ gaze_rotation(yaw, -pitch, roll).T + item.position


def _comes_to_rest(client: Any, body: int) -> bool:
    client.changeDynamics(body, -1, linearDamping=_DAMPING, angularDamping=_DAMPING)
    for _ in range(_CHECKS):
        for _ in range(_STEPS):
            client.stepSimulation()
        if (np.linalg.norm(client.getBaseVelocity(body), axis=1) < (_REST_SPEED, _REST_SPIN)).all():
            return True
    return False


def at_origin(item: Item, kind: str) -> Item:
    """With the middle of its underside there."""
    points = hull(item)
    x, y, z = item.position - np.append((points.min(0) + points.max(0))[:2] / 2, points[:, 2].min())
    return replace(item, kind=kind, stand=None, position=(x, y, z))


_PLINTH = """<robot name="stand"><link name="stand">
<inertial><mass value="0"/><inertia ixx="0" iyy="0" izz="0" ixy="0" ixz="0" iyz="0"/></inertial>
<visual>{shape}<material name="paint"><color rgba="0.8 0.78 0.74 1"/></material></visual>
<collision>{shape}</collision>
</link></robot>"""
_SHAPE = '<origin xyz="0 0 {middle}"/><geometry><box size="{depth} {width} {height}"/></geometry>'
_MARGIN = 0.06


def stand_under(item: Item, ground: float = 0.0) -> Item:
    low, high = item.box
    depth, width = (high - low + 2 * _MARGIN)[:2].round(2)
    x, y = (low + high)[:2] / 2
    height = round(hull(item)[:, 2].min() - ground - 0.001, 3)
    return Item("stand", "stand", _plinth(depth, width, height), (x, y, ground))


@lru_cache(maxsize=256)
def _plinth(depth: float, width: float, height: float) -> Model:
    shape = _SHAPE.format(depth=depth, width=width, height=height, middle=height / 2)
    return model_from_text(_PLINTH.format(shape=shape), "stand")


_TRIES, _TRIES_BESIDE = 60, 8
_TRIES_APART = 400
_LEAST_STAND = 0.05
_EYE_ABOVE = 0.4  # metres over the middle of an exhibit that stands apart
_GAP = (0.01, 0.06)  # between the two of a pair
_CORE = 0.6  # of an exhibit's box, which stays in sight; other things may hide its rim
_FIELD = 0.85  # of the wide camera's height
NO_EXHIBITS = Exhibits.model_validate({"classes": [], "count": 0, "strangers": [], "stranger_count": 0})


class Display:
    """Exhibits that find no room are left out, like furniture. A user's own gets a stand instead."""

    def __init__(
        self,
        scenario: Scenario,
        space: FreeSpace,
        pieces: Pieces,
        others: list[Item],
        rng: np.random.Generator,
        notch: np.ndarray | None = None,
    ) -> None:
        self._scenario, self._space, self._rng = scenario, space, rng
        self._spec = scenario.exhibits or NO_EXHIBITS
        self._eye = space.eye
        tops = [
            (item, max(entry.surfaces, key=lambda surface: surface["centre"][2]))
            for entry, item in pieces
            if entry.surfaces
        ]
        self._tops = [(item, top) for item, top in tops if item.position[2] + top["centre"][2] < self._eye[2]]
        self._others = others
        corner = [] if notch is None else [np.column_stack([notch, (0, space.size[2])])]
        self._obstacles = np.reshape([item.box for item in others] + corner, (-1, 2, 3))
        self._taken = Boxes(3)
        self._watched = np.empty((0, 3))

    def arrange(self, loose: list[Item]) -> list[Item]:
        """`loose` are the user's objects that have no position. They come first."""
        placed: list[Item] = []
        last, drop_world = None, connect()
        for index, item in enumerate([*loose, *(self._draw(loose) if self._tops else ())]):
            if item.movable and self._rng.random() < self._spec.tumbled:
                item = tumble(item, self._rng, drop_world)
            beside = last if self._rng.random() < self._spec.paired else None
            for attempt in range(_TRIES if self._tops else 0):
                top, moved, box = self._propose(item, beside if attempt < _TRIES_BESIDE else None)
                if moved and self._claim(box, self._tops[top][0]):
                    placed.append(moved)
                    last = top, box
                    break
            else:
                placed += self._stand_apart(item) if index < len(loose) else []
        return placed

    def leaves_room(self, item: Item) -> bool:
        """Whether clutter here would neither touch nor hide an exhibit."""
        return self._is_clear(item.box)

    def _draw(self, loose: list[Item]) -> list[Item]:
        """Upright at the origin. Users' labelled objects also stand where the scenario puts them."""
        spec, rng = self._spec, self._rng
        models = {
            entry.name: place_entry(entry, (0, 0, 0), 0, movable=True)
            for entry in entries_of("object", "stranger")
        }
        known = [replace(models[name], kind="object") for name in spec.classes]
        known += [
            at_origin(item, "object")
            for item in (*(other for other in self._others if other.kind == "user"), *loose)
            if spec.copies and item.label in self._scenario.classes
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
            axis = np.abs(neighbour - self._eye[:2]).argmin()  # the one more nearly across the line of sight
            apart = reach[axis] + np.ptp(beside[1][:, axis]) / 2 + rng.uniform(*_GAP)
            spot = neighbour + np.eye(2)[axis] * apart * rng.choice((-1, 1))
        else:
            spot = middle[:2] + rng.uniform(-1, 1, 2) * (half - reach)
        shift = np.array([*spot - box[:, :2].mean(0), middle[2]])
        fits = (np.abs(spot - middle[:2]) <= half - reach).all() and box[1, 2] <= top["clearance"]
        x, y, z = shift + item.position
        return index, replace(item, position=(x, y, z)) if fits else None, box + shift

    def _stand_apart(self, item: Item) -> list[Item]:
        """On the floor, and on a stand unless it is tall."""
        item, rng = at_origin(item, item.kind), self._rng
        lift = max(self._eye[2] - _EYE_ABOVE - hull(item)[:, 2].max() / 2, 0)
        walls = self._space.middle + np.outer((-0.5, 0.5), self._space.size[:2])
        for _ in range(_TRIES_APART):
            shift = gaze_rotation(rng.uniform(-math.pi, math.pi), 0)[:, 0] * rng.uniform(*self._spec.distance)
            x, y, z = item.position + shift + (*self._eye[:2], lift)
            moved = replace(item, position=(x, y, z))
            stands = [stand_under(moved)] if lift > _LEAST_STAND else []
            ground = (stands or [moved])[0].box
            is_free = (
                not ((ground[0] < self._obstacles[:, 1]) & (ground[1] > self._obstacles[:, 0])).all(1).any()
            )
            is_inside = (walls[0] < ground[0, :2]).all() and (ground[1, :2] < walls[1]).all()
            if is_free and is_inside and self._is_clear(ground) and self._claim(moved.box, None):
                self._obstacles = np.concatenate([self._obstacles, ground[None]])
                return [replace(moved, movable=False), *stands]
        raise InputError(
            f"{self._scenario.name}: there is no room for '{item.label}' in the head's sight. Check its "
            "size, enlarge the room or exhibits.distance, or give it a 'position' under 'objects'."
        )

    def _claim(self, box: np.ndarray, carrier: Item | None) -> bool:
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
        in_the_way = np.delete(self._obstacles, [self._others.index(carrier)] if carrier else [], axis=0)
        if hides(in_the_way, self._eye, core) or not self._space.take(corners, self._taken):
            return False
        self._watched = np.vstack([self._watched, core])
        self._obstacles = np.concatenate([self._obstacles, box[None]])
        return True

    def _is_clear(self, box: np.ndarray) -> bool:
        return not (self._taken.overlap(box[0], box[1]) or hides(box[None], self._eye, self._watched))
