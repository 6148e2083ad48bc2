"""The default renderer: Numba kernels over the world's triangles."""

import numpy as np

from fovsim.head import Camera, Pose
from fovsim.sim.render.base import Canvas, Renderer, view_projection
from fovsim.sim.render.raster.shading import shade
from fovsim.sim.render.raster.shadow_rows import homographies, rows_apart
from fovsim.sim.render.raster.triangles import PART, RECORD_SIZE, rasterise
from fovsim.sim.world.bullet import World

# Keeps vertices off exact pixel centres, where a corner and its edges could round differently.
_NUDGE = np.array([[1, 0, 1.37e-6], [0, 1, 1.73e-6], [0, 0, 1]])


class RasterRenderer(Renderer):
    def __init__(self, world: World) -> None:
        super().__init__(world)
        self._reserve(0, 0)

    def _reserve(self, vertices: int, faces: int) -> None:
        self._clip, self._cells = np.empty((vertices, 3)), np.empty((vertices, 3), np.int32)
        self._kept = np.empty(faces, np.uint32)
        self._records = np.zeros((faces + 1, RECORD_SIZE), np.float32)  # row 0 draws nothing, in black

    def _draw(self, camera: Camera, pose: Pose, gains: tuple[float, float, float], canvas: Canvas) -> None:
        scene = self.scene
        if len(self._clip) < scene.largest_part or len(self._records) <= len(scene.faces):
            self._reserve(2 * scene.largest_part, 2 * len(scene.faces))
        matrix, frustum = view_projection(camera, pose)
        geometry = scene.vertices, scene.attributes, scene.faces, scene.ranges, scene.spheres
        scratch = self._clip, self._cells, self._kept, self._records
        count = rasterise(
            *geometry, _NUDGE @ matrix, frustum, camera.width, *scratch, canvas.inverse_depth, canvas.labels
        )
        shadows = scene.shadows
        maps = shadows.layouts, homographies(matrix, shadows.frames), rows_apart(camera.fy)
        shading = shadows.surfaces, shadows.dimming, *maps
        shade(
            self._records[:count], canvas.labels, scene.mipmaps, shading, camera.width, gains, canvas.colour
        )

    def _body_ids(self, labels: np.ndarray) -> np.ndarray:
        parts = self._records[: labels.max() + 1, PART].astype(np.intp)
        ids = self.scene.body_ids[parts]
        ids[0] = -1
        return ids[labels]
