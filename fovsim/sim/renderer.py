"""What the two renderers share. Both draw ideal pinhole pictures; `sensor` adds the faults."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from fovsim.head import Camera, Pose
from fovsim.sim.raster.pixels import as_bytes, padded_buffer
from fovsim.sim.scene import Scene
from fovsim.sim.world import World


@dataclass(frozen=True, eq=False)
class Rendering:
    rgb: np.ndarray
    depth: np.ndarray
    """Metres along the optical axis; infinite where there is nothing."""
    ids: np.ndarray
    """PyBullet body ids; −1 where there is nothing."""


class Canvas:
    """Padded working buffers for one picture size. The next drawing of that size overwrites them."""

    def __init__(self, width: int, height: int) -> None:
        self.width = width
        self.colour = padded_buffer(width, height, np.int32)
        self.spare = padded_buffer(width, height, np.int32)
        self.inverse_depth = padded_buffer(width, height, np.float32)
        self.labels = padded_buffer(width, height, np.int32)


class Renderer(ABC):
    def __init__(self, world: World) -> None:
        self.world = world
        self._scene: Scene | None = None
        self.canvas = lru_cache(maxsize=8)(Canvas)

    @property
    def scene(self) -> Scene:
        """As the world stands now."""
        if self._scene is None or self._scene.bodies is not self.world.bodies:
            self._scene = Scene(self.world)
        self._scene.follow_bodies()
        return self._scene

    def render(self, camera: Camera, pose: Pose) -> Rendering:
        """Ignores the camera's distortion."""
        canvas = self.draw(camera, pose)
        with np.errstate(divide="ignore"):
            depth = 1 / canvas.inverse_depth[:, : camera.width]
        rgb = as_bytes(canvas.colour, camera.width)[..., :3].copy()
        return Rendering(rgb, depth, self._body_ids(canvas.labels[:, : camera.width]))

    def draw(self, camera: Camera, pose: Pose, exposure: float = 1.0) -> Canvas:
        canvas = self.canvas(*camera.size)
        red, green, blue = (exposure * gain for gain in self.world.plan.lighting.tint)
        self._draw(camera, pose, (red, green, blue), canvas)
        return canvas

    @abstractmethod
    def _draw(
        self, camera: Camera, pose: Pose, gains: tuple[float, float, float], canvas: Canvas
    ) -> None: ...

    @abstractmethod
    def _body_ids(self, labels: np.ndarray) -> np.ndarray:
        """Translates the labels of the latest drawing."""


def view_projection(camera: Camera, pose: Pose) -> tuple[np.ndarray, np.ndarray]:
    """The (3, 4) matrix from world points to homogeneous pixels, and the unit planes of its four sides."""
    axes, origin = camera.placement(pose)
    matrix = np.empty((3, 4))
    matrix[:, :3] = camera.matrix @ axes.T
    matrix[:, 3] = matrix[:, :3] @ -origin
    sides = np.array([[1, 0, 1], [-1, 0, camera.width], [0, 1, 1], [0, -1, camera.height]]) @ matrix
    return matrix, sides / np.sqrt(np.square(sides[:, :3]).sum(1, keepdims=True))
