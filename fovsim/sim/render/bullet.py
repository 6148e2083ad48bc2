"""The reference renderer: PyBullet's `getCameraImage`.

That camera has one distant light and no mipmaps. So it draws unlit, with each body's texture swapped for the
level that suits its distance, and the room's light is applied from the depth image.
"""

import math
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cv2
import numpy as np

from fovsim.head import Camera, Pose
from fovsim.inputs.writing import writing_scratch
from fovsim.sim.models.textures import LEVELS, Texture
from fovsim.sim.render.base import Canvas, Renderer, Scene, view_projection
from fovsim.sim.render.raster.simd import as_bytes
from fovsim.sim.world.bullet import World

_NEAR, _FAR = 0.05, 300.0
_UNLIT = {"lightAmbientCoeff": 1, "lightDiffuseCoeff": 0, "lightSpecularCoeff": 0}
_file_numbers = count()  # PyBullet caches textures by file name


def camera_arguments(camera: Camera, pose: Pose) -> dict[str, Any]:
    """The arguments that make `getCameraImage` see what `camera` sees."""
    axes, origin = camera.placement(pose)
    view = np.eye(4)
    view[:3, :3] = (axes * (1, -1, -1)).T
    view[:3, 3] = view[:3, :3] @ -origin
    width, height = camera.size
    # It samples half a pixel left of and below each pixel's centre.
    projection: list[list[float]] = [
        [2 * camera.fx / width, 0, 1 - 2 * camera.cx / width, 0],
        [0, 2 * camera.fy / height, 2 * (camera.cy + 1) / height - 1, 0],
        [0, 0, (_FAR + _NEAR) / (_NEAR - _FAR), 2 * _FAR * _NEAR / (_NEAR - _FAR)],
        [0, 0, -1, 0],
    ]
    matrices = {
        "viewMatrix": view.ravel("F").tolist(),
        "projectionMatrix": np.ravel(projection, "F").tolist(),
    }
    return {"width": width, "height": height, **matrices}


class BulletRenderer(Renderer):
    def __init__(self, world: World) -> None:
        super().__init__(world)
        self._painted_scene: Scene | None = None

    def _draw(self, camera: Camera, pose: Pose, gains: tuple[float, float, float], canvas: Canvas) -> None:
        client, (width, height) = self.world.client, camera.size
        self._choose_mipmaps(camera, pose)
        _, _, albedo, buffer, ids = client.getCameraImage(
            **camera_arguments(camera, pose), **_UNLIT, renderer=client.ER_TINY_RENDERER
        )
        ids = np.reshape(ids, (height, width))
        depth = _FAR * _NEAR / (_FAR - (_FAR - _NEAR) * np.reshape(buffer, (height, width)).astype(float))
        light = self._light(camera, pose, depth)
        for fixed in {body.item.fixed_light for body in self.world.bodies} - {None}:
            light[np.isin(ids, [body.id for body in self.world.bodies if body.item.fixed_light == fixed])] = (
                fixed
            )
        self._shade(camera, pose, depth, ids, light)
        light[ids < 0] = 0
        lit = np.reshape(albedo, (height, width, 4))[..., :3] * (
            light[..., None] * np.array(gains, np.float32)
        )
        as_bytes(canvas.colour, width)[..., :3] = np.minimum(lit + 0.5, 255)
        as_bytes(canvas.colour, width)[..., 3] = ids & 255
        canvas.inverse_depth[:, :width] = np.where(ids < 0, 0, 1 / depth)
        canvas.labels[:, :width] = ids

    def _body_ids(self, labels: np.ndarray) -> np.ndarray:
        return labels.copy()

    def _light(self, camera: Camera, pose: Pose, depth: np.ndarray) -> np.ndarray:
        x = (np.arange(camera.width) - camera.cx) / camera.fx
        y = (np.arange(camera.height)[:, None] - camera.cy) / camera.fy
        # On a plane n·p = d, inverse depth is linear in x and y, with n / d as its coefficients.
        inverse = 1 / depth
        per_x, per_y = _slope(inverse.T).T * camera.fx, _slope(inverse) * camera.fy
        normals = -np.dstack([per_x, per_y, inverse - per_x * x - per_y * y]).reshape(-1, 3)
        normals /= np.sqrt(np.einsum("ij,ij->i", normals, normals))[:, None]
        axes, origin = camera.placement(pose)
        points = np.dstack([x * depth, y * depth, depth]).reshape(-1, 3) @ axes.T + origin
        light = self.world.plan.lighting.at(points.astype(np.float32), (normals @ axes.T).astype(np.float32))
        return light.reshape(depth.shape)

    def _shade(
        self, camera: Camera, pose: Pose, depth: np.ndarray, ids: np.ndarray, light: np.ndarray
    ) -> None:
        """Applies each body's shadows, gain and glow, as its first part has them."""
        scene, (axes, origin) = self.scene, camera.placement(pose)
        to_world = axes @ np.linalg.inv(camera.matrix)
        for body in np.flatnonzero(np.bincount(ids.ravel() + 1)[1:]):
            for index in np.flatnonzero(scene.body_ids == body)[:1].tolist():
                y, x = pixels = np.nonzero(ids == body)
                points = (
                    np.column_stack([x, y, np.ones_like(x)]) @ to_world.T * depth[pixels][:, None] + origin
                )
                light[pixels] = scene.parts[index][1].lit_by(light[pixels]) * scene.shadows.at(index, points)

    def _choose_mipmaps(self, camera: Camera, pose: Pose) -> None:
        scene = self.scene
        if scene is not self._painted_scene:
            self._painted_scene = scene
            self._levels: dict[int, int] = {}
            self._loaded: dict[tuple[Texture, int], int] = {}
        spheres, (_, frustum) = scene.spheres, view_projection(camera, pose)
        in_view = (spheres[:, :3] @ frustum[:, :3].T + frustum[:, 3] > -spheres[:, 3:]).all(1)
        distances = np.linalg.norm(spheres[:, :3] - camera.placement(pose)[1], axis=1)
        for index in np.flatnonzero(in_view).tolist():
            body, part, link = scene.parts[index]
            if body.links.count(link) > 1:  # PyBullet holds one texture for a link: leave it the file's
                continue
            # The shell's centre may be close by while the part in view is not.
            distance = max(distances[index], spheres[index, 3] / 2)
            texels_per_pixel = max(part.texels_per_metre * distance / camera.fx, 1)
            level = min(round(math.log2(texels_per_pixel)), LEVELS - 1)
            if self._levels.get(index) != level:
                self._levels[index] = level
                texture = self._texture_id(part.texture, level)
                self.world.client.changeVisualShape(
                    body.id, link, textureUniqueId=texture, rgbaColor=(1, 1, 1, 1)
                )

    def _texture_id(self, texture: Texture, level: int) -> int:
        if (texture, level) not in self._loaded:
            with writing_scratch(), TemporaryDirectory() as folder:
                path = Path(folder, f"{next(_file_numbers)}.bmp")
                path.write_bytes(cv2.imencode(".bmp", texture.image(level)[..., ::-1])[1])
                self._loaded[texture, level] = self.world.client.loadTexture(str(path))
        return self._loaded[texture, level]


def _slope(values: np.ndarray) -> np.ndarray:
    """The change per row, on the smoother side, so that it never spans a depth edge."""
    steps = np.pad(np.diff(values, axis=0), ((1, 1), (0, 0)), mode="edge")
    return np.where(np.abs(steps[:-1]) < np.abs(steps[1:]), steps[:-1], steps[1:])
