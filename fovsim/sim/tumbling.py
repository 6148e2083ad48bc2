"""Finds how a model comes to rest when it is dropped, in a physics world of its own."""

from dataclasses import replace
from typing import Any

import numpy as np

from fovsim.head.camera import gaze_rotation
from fovsim.sim.physics import silenced
from fovsim.sim.plan import Item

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
