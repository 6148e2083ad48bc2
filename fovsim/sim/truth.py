"""What is really in the room. Only referees and the making of training sets read this."""

from dataclasses import replace
from typing import Any

import numpy as np

from fovsim.head import Camera, Frame, Pose
from fovsim.sim.render.base import Renderer
from fovsim.sim.sensor import lens_for
from fovsim.sim.world.bullet import Body
from fovsim.sim.world.plan import CORNER_SIGNS

_COARSENING = 4


class GroundTruth:
    head: Any = None
    """The simulated head, which knows where its cameras really pointed."""

    def __init__(self, renderer: Renderer) -> None:
        self._renderer, self.world = renderer, renderer.world

    @property
    def room_size(self) -> tuple[float, float, float]:
        return self.world.plan.size

    def bodies(self, *kinds: str) -> list[Body]:
        """Those of these kinds, or all."""
        return [body for body in self.world.bodies if not kinds or body.item.kind in kinds]

    def corners(self, body: Body) -> np.ndarray:
        """The (8, 3) corners of its bounding box, where it is now."""
        position, orientation = self.world.link_pose(body.id)
        rotation = np.reshape(self.world.client.getMatrixFromQuaternion(orientation), (3, 3))
        return body.item.model.bounds[CORNER_SIGNS, (0, 1, 2)] @ rotation.T + position

    def centre(self, body: Body) -> np.ndarray:
        return self.corners(body).mean(0)

    def as_it_was(self, frame: Frame) -> Frame:
        """With its true camera and pose, where the head's faults make them differ from the believed ones."""
        return (self.head and self.head.as_it_was(frame)) or frame

    def ids(self, camera: Camera, pose: Pose) -> np.ndarray:
        """The body id at each pixel of a camera's picture, distortion included."""
        lens = lens_for(camera)
        return lens.distort_labels(self._renderer.render(lens.pinhole, pose).ids)

    def poster_shares(self, frame: Frame, posters: list[Body]) -> list[tuple[float, float]]:
        """For each poster, the share of it that the frame shows, and the share of the frame that it fills."""
        width, height = frame.camera.size
        camera = frame.camera.resized(width // _COARSENING, height // _COARSENING)
        ids = self.ids(camera, frame.pose)
        shares = []
        for poster in posters:
            seen = int(np.count_nonzero(ids == poster.id))
            whole = self._projected_area(poster, camera, frame.pose) if seen else 1.0
            shares.append((seen / whole, seen / ids.size))
        return shares

    def _projected_area(self, poster: Body, camera: Camera, pose: Pose) -> float:
        x, y = replace(camera, distortion=(0.0,) * 5).project(self.corners(poster)[[0, 1, 3, 2]], pose).T
        return float(abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2)
