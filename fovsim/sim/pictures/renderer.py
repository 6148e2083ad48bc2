"""Draws the world's picture, unlit, behind whatever another renderer draws of its bodies."""

import cv2
import numpy as np

from fovsim.head import Camera, Pose
from fovsim.sim.pictures.picture import Panorama
from fovsim.sim.pictures.pyramid import load_pyramid
from fovsim.sim.render.base import Canvas, Renderer
from fovsim.sim.render.raster.simd import as_bytes

GREY = (128, 128, 128)


class PictureRenderer(Renderer):
    """The picture has the id −1, as nothing has."""

    def __init__(self, bodies: Renderer) -> None:
        super().__init__(bodies.world)
        self._bodies = bodies

    def _draw(self, camera: Camera, pose: Pose, gains: tuple[float, float, float], canvas: Canvas) -> None:
        image, inverse_depth = self._view(camera, pose)
        if gains != (1, 1, 1):
            image = cv2.transform(image, np.diag(gains))
        colour, labels = as_bytes(canvas.colour, camera.width), canvas.labels[:, : camera.width]
        cv2.cvtColor(image, cv2.COLOR_RGB2RGBA, colour)
        if self.world.bodies:
            self._bodies._draw(camera, pose, gains, front := self._bodies.canvas(*camera.size))
            nearness = front.inverse_depth[:, : camera.width]
            nearer = nearness > 0  # the picture's distance is a convention, and hides nothing
            np.copyto(canvas.colour[:, : camera.width], front.colour[:, : camera.width], where=nearer)
            np.copyto(inverse_depth, nearness, where=nearer)
            labels[:] = np.where(nearer, self._bodies._body_ids(front.labels[:, : camera.width]), -1)
        else:
            labels[:] = -1
        canvas.inverse_depth[:, : camera.width] = inverse_depth

    def _body_ids(self, labels: np.ndarray) -> np.ndarray:
        return labels.copy()

    def _view(self, camera: Camera, pose: Pose) -> tuple[np.ndarray, np.ndarray]:
        """The picture's colour and inverse depth at each pixel."""
        picture = self.world.plan.picture
        assert picture is not None
        axes, origin = camera.placement(pose)
        x, y, inverse_depth = np.empty((3, camera.height, camera.width), np.float32)
        picture.trace(origin, axes @ np.linalg.inv(camera.matrix), x, y, inverse_depth)
        level = load_pyramid(picture.path).reduced(
            picture.pixels_per_radian(axes[:, 2]) / min(camera.fx, camera.fy)
        )
        for coordinates, reduced, whole in zip((x, y), level.shape[1::-1], picture.size, strict=True):
            if reduced != whole:
                coordinates *= reduced / whole
                coordinates += (reduced / whole - 1) / 2
        border = cv2.BORDER_CONSTANT
        if isinstance(picture, Panorama):  # its sides meet, but its poles do not
            border = cv2.BORDER_WRAP
            y.clip(0, len(level) - 1, out=y)
        return cv2.remap(level, x, y, cv2.INTER_LINEAR, borderMode=border, borderValue=GREY), inverse_depth
