"""The boxes that stand for a body when it casts a shadow.

A box is five rows of three: its centre, its three axes and its half sizes.
"""

from weakref import WeakKeyDictionary

import numpy as np

from fovsim.sim.models.model import Model, Part
from fovsim.sim.world.bullet import Body, World

CENTRE, AXES, HALF = 0, 1, 4
_ROUND = 0.85  # a box this much smaller than a round thing's bounds casts about as much shadow
_THINNEST = 0.001
_known: WeakKeyDictionary[Model, list[np.ndarray]] = WeakKeyDictionary()


def boxes_of(world: World, body: Body) -> list[np.ndarray]:
    """For each part, (n, 5, 3) in its link's frame: the colliders if they are simple, and else its bounds."""
    model = body.item.model
    if model.urdf is None:
        return [_bounds(part, 1) for part in model.parts]
    if model not in _known:
        colliders = _colliders(world, body) if set(body.links) == {-1} else None
        _known[model] = (
            [_bounds(part, _ROUND) for part in model.parts]
            if colliders is None
            else [colliders] + [colliders[:0]] * (len(model.parts) - 1)
        )
    return _known[model]


def _bounds(part: Part, scale: float) -> np.ndarray:
    low, high = part.vertices.min(0), part.vertices.max(0)
    return np.vstack([(low + high) / 2, np.eye(3), np.maximum(scale * (high - low) / 2, _THINNEST)])[None]


def _colliders(world: World, body: Body) -> np.ndarray | None:
    client, boxes = world.client, []
    centre_of_mass = client.getDynamicsInfo(body.id, -1)[3:5]
    for _, _, shape, size, _, *pose in client.getCollisionShapeData(body.id, -1):
        if shape == client.GEOM_BOX:
            half = np.array(size) / 2
        elif shape == client.GEOM_SPHERE:
            half = np.full(3, _ROUND * size[0])
        elif shape in (client.GEOM_CYLINDER, client.GEOM_CAPSULE):
            half = np.array([_ROUND * size[1], _ROUND * size[1], size[0] / 2])
        else:
            return None
        centre, orientation = client.multiplyTransforms(*centre_of_mass, *pose)
        boxes.append(
            np.vstack([centre, np.reshape(client.getMatrixFromQuaternion(orientation), (3, 3)).T, half])
        )
    return np.array(boxes) if boxes else None
