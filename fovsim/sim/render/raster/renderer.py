"""The default renderer: Numba kernels over the world's triangles."""

import numpy as np

from fovsim.head import Camera, Pose
from fovsim.sim.render.base import Canvas, Renderer, Rendering, Scene, view_projection
from fovsim.sim.render.raster.layers import Layers, LayersByLens
from fovsim.sim.render.raster.shading import shade
from fovsim.sim.render.raster.shadow_rows import homographies, rows_apart
from fovsim.sim.render.raster.simd import as_bytes
from fovsim.sim.render.raster.triangles import PART, RECORD_SIZE, rasterise
from fovsim.sim.world.bullet import World

# Keeps vertices off exact pixel centres, where a corner and its edges could round differently.
_NUDGE = np.array([[1, 0, 1.37e-6], [0, 1, 1.73e-6], [0, 0, 1]])


class RasterRenderer(Renderer):
    def __init__(self, world: World) -> None:
        super().__init__(world)
        self._reserve(0, 0)
        self._is_exact = False
        self._by_lens: LayersByLens | None = None

    def _reserve(self, vertices: int, faces: int) -> None:
        self._clip, self._cells = np.empty((vertices, 3)), np.empty((vertices, 3), np.int32)
        self._kept = np.empty(faces, np.uint32)
        self._records = np.zeros((faces + 1, RECORD_SIZE), np.float32)  # row 0 draws nothing, in black

    def _draw(self, camera: Camera, pose: Pose, gains: tuple[float, float, float], canvas: Canvas) -> None:
        scene = self.scene
        layers, count, parts = self._layers(scene, camera), 1, 0
        if len(self._clip) < layers.largest_part or len(self._records) <= len(scene.faces):
            self._reserve(2 * layers.largest_part, 2 * len(scene.faces))
        matrix, frustum = view_projection(camera, pose)
        view = _NUDGE @ matrix, frustum, camera.width
        buffers = self._clip, self._cells, self._kept, self._records, canvas.inverse_depth, canvas.labels
        canvas.inverse_depth.fill(0)
        canvas.labels.fill(0)
        for geometry in layers.geometries:
            count = rasterise(*geometry, *view, *buffers, count, parts)
            parts += len(geometry[-1])
        shadows = scene.shadows
        maps = shadows.layouts, homographies(matrix, shadows.frames), rows_apart(camera.fy)
        shading = layers.extended(shadows.surfaces, -1), layers.extended(shadows.dimming, 1), *maps
        shade(
            self._records[:count], canvas.labels, layers.mipmaps, shading, camera.width, gains, canvas.colour
        )

    def render(self, camera: Camera, pose: Pose) -> Rendering:
        """Ground truth has every triangle, though the sensors may be shown fewer."""
        self._is_exact = True
        try:
            return super().render(camera, pose)
        finally:
            self._is_exact = False

    def draw_marked(self, camera: Camera, pose: Pose, exposure: float, marks: np.ndarray) -> np.ndarray:
        """uint8 (h, w, 4), whose fourth byte is `marks[body id]`. The next drawing overwrites it."""
        canvas = self.draw(camera, pose, exposure)
        parts = self._records[: canvas.labels.max() + 1, PART].astype(np.intp)
        own = marks[self._layers(self.scene, camera).extended(self.scene.body_ids, -1)[parts]]
        pixels = as_bytes(canvas.colour, camera.width)
        pixels[..., 3] = own.take(canvas.labels[:, : camera.width])
        return pixels

    def _layers(self, scene: Scene, camera: Camera) -> Layers:
        if self._is_exact:
            return Layers.whole(scene)
        if self._by_lens is None or self._by_lens.scene is not scene:
            self._by_lens = LayersByLens(scene)
        return self._by_lens.for_camera(camera)

    def _body_ids(self, labels: np.ndarray) -> np.ndarray:
        parts = self._records[: labels.max() + 1, PART].astype(np.intp)
        ids = self.scene.body_ids[parts]
        ids[0] = -1
        return ids[labels]
