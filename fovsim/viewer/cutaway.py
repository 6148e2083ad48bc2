"""The world seen from outside. The near walls face away, so they are not drawn."""

from functools import cached_property

import numpy as np

from fovsim.head import Camera, Pose
from fovsim.head.camera import bearing
from fovsim.sim.overhead import Roofless
from fovsim.sim.pictures.renderer import PictureRenderer
from fovsim.sim.render.base import Rendering
from fovsim.sim.truth import GroundTruth


class Cutaway(Roofless):
    @classmethod
    def of(cls, truth: GroundTruth) -> "Cutaway":
        return cls(truth.world)

    def render(self, camera: Camera, pose: Pose) -> Rendering:
        return (
            self._with_picture.render(camera, pose)
            if self.world.plan.picture
            else super().render(camera, pose)
        )

    @cached_property
    def _with_picture(self) -> PictureRenderer:
        return PictureRenderer(self)

    def hit(self, origin: np.ndarray, direction: np.ndarray) -> np.ndarray | None:
        """The first surface on a ray."""
        depth = self.render(camera_at(origin, origin + direction, (5, 5), 5000), Pose()).depth[2, 2]
        return origin + direction * depth / np.linalg.norm(direction) if np.isfinite(depth) else None


def camera_at(eye: np.ndarray, aim: np.ndarray, size: tuple[int, int], focal: float) -> Camera:
    """A free camera, for the pose `Pose()`."""
    width, height = size
    lens = width, height, focal, focal, (width - 1) / 2, (height - 1) / 2
    return Camera(*lens, position=tuple(eye), rotation=(*bearing(aim - eye), 0.0))
