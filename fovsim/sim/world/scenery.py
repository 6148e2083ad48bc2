"""Gives a scene's pieces their colliders once something can touch them. For all, that can take seconds."""

from typing import Any

import numpy as np

from fovsim.sim.world.plan import Item

_REACH = 2.0  # metres that a dropped thing may roll


class Scenery:
    def __init__(self, client: Any, items: list[Item]) -> None:
        self._client = client
        self._soft = [item for item in items if item.kind == "scenery"]

    def make_solid(self, near: list[Item] | None = None) -> None:
        """The pieces round and beneath these items, or else all. Each collider is a body of its own."""
        if near == []:
            return
        boxes = np.reshape([item.box for item in near or ()], (-1, 2, 3))
        lows, highs = boxes[:, 0] - (_REACH, _REACH, np.inf), boxes[:, 1] + _REACH
        client, pieces, self._soft = self._client, self._soft, []
        for piece in pieces:
            low, high = piece.box
            if near is not None and not ((low < highs) & (high > lows)).all(1).any():
                self._soft.append(piece)
                continue
            (part,) = piece.model.parts
            shape = client.createCollisionShape(
                client.GEOM_MESH, vertices=part.vertices.tolist(), indices=part.faces.ravel().tolist()
            )
            client.createMultiBody(
                0, shape, -1, piece.position, client.getQuaternionFromEuler(piece.rotation)
            )
