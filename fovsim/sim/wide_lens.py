"""Lenses too wide for one pinhole drawing, put together from the faces of a cube."""

import math
from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from fovsim.head import Camera, Pose
from fovsim.head.camera import mounting_angles
from fovsim.head.distortion import PLUMB_BOB, reach
from fovsim.sim.render.base import Canvas
from fovsim.sim.render.raster.simd import as_bytes

_WIDEST_DRAWING = math.radians(55)  # off the axis; about a cube's corner
_FACES = np.array([[0, 0, 1], [1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, -1]], float)


def is_wide(camera: Camera) -> bool:
    if camera.model == PLUMB_BOB:  # the rig admits none that one drawing cannot hold
        return False
    corners = np.array([[0, 0], [1, 0], [0, 1], [1, 1]]) * camera.size
    return bool(
        camera.rays(corners)[:, 2].min() < math.cos(_WIDEST_DRAWING) or not _lit(camera, corners).all()
    )


class WideLens:
    """Pixels that the lens does not reach are black."""

    def __init__(self, camera: Camera) -> None:
        self._shape = camera.height, camera.width
        pixels = np.stack(np.meshgrid(np.arange(camera.width), np.arange(camera.height)), -1)
        rays = camera.rays(pixels)
        nearest_face = np.where(_lit(camera, pixels), (rays @ _FACES.T).argmax(-1), -1)
        self._faces = [
            _Face(camera, forward, rays, nearest_face == index)
            for index, forward in enumerate(_FACES)
            if (nearest_face == index).any()
        ]

    def picture(self, draw: Callable[[Camera], Canvas]) -> np.ndarray:
        """uint8 RGB, from what `draw` gives for each pinhole."""
        picture = np.zeros((*self._shape, 4), np.uint8)
        for face in self._faces:
            drawn = as_bytes(draw(face.pinhole).colour, face.pinhole.width)
            picture[face.box] += cv2.remap(drawn, face.sources, None, cv2.INTER_LINEAR)
        return cv2.cvtColor(picture, cv2.COLOR_RGBA2RGB)

    def labels(self, draw: Callable[[Camera], np.ndarray]) -> np.ndarray:
        """The same for body ids, which must not be mixed."""
        labels = np.full(self._shape, -1, np.int32)
        for face in self._faces:
            columns, rows = np.rint(face.sources[face.shown]).astype(int).T
            labels[face.box][face.shown] = draw(face.pinhole)[rows, columns]
        return labels


class _Face:
    """A pinhole that holds the `shown` pixels of a `box` of the picture, and where each looks in it."""

    def __init__(self, camera: Camera, forward: np.ndarray, rays: np.ndarray, shown: np.ndarray) -> None:
        left, top, width, height = cv2.boundingRect(shown.view(np.uint8))
        self.box = np.s_[top : top + height, left : left + width]
        self.shown = shown[self.box]
        right = np.array([1.0, 0, 0]) if forward[1] else np.cross((0, 1, 0), forward)
        turn = np.column_stack([right, np.cross(forward, right), forward])
        local = rays[shown] @ turn
        places = local[:, :2] / local[:, 2:] * (camera.fx, camera.fy)
        centre = np.ceil(-places.min(0)) + 0.5
        self.sources = np.full((height, width, 2), -2, np.float32)  # outside the drawing, so black
        self.sources[self.shown] = places + centre
        width, height = (int(side) + 2 for side in self.sources.max((0, 1)))
        rotation = mounting_angles(camera.placement(Pose())[0] @ turn)
        cx, cy = centre.tolist()
        self.pinhole = replace(
            camera, width=width, height=height, cx=cx, cy=cy, distortion=(0.0,) * 5, rotation=rotation
        )


def _lit(camera: Camera, pixels: np.ndarray) -> np.ndarray:
    seen = (pixels - (camera.cx, camera.cy)) / (camera.fx, camera.fy)
    return np.linalg.norm(seen, axis=-1) < reach(camera.distortion)[1]
