"""What the two renderers share. Both draw ideal pinhole pictures; `sensor` adds the faults."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from fovsim.compiled import compiled
from fovsim.head import Camera, Pose
from fovsim.head.camera import Vector
from fovsim.sim.render.raster.simd import as_bytes, padded_buffer
from fovsim.sim.render.shadows.maps import Shadows
from fovsim.sim.world.bullet import Body, LinkPose, World


class Scene:
    """Row i of `ranges`, `spheres`, `mipmaps` and `body_ids` describes `parts[i]`."""

    def __init__(self, world: World) -> None:
        self.world, self.bodies = world, world.bodies
        self.parts = [
            (body, part, link)
            for body in world.bodies
            for part, link in zip(body.item.model.parts, body.links, strict=True)
        ]
        meshes = [part for _, part, _ in self.parts]
        sizes = np.array([(len(part.vertices), len(part.faces)) for part in meshes])
        ends = sizes.cumsum(0)
        self.ranges = np.stack([ends - sizes, ends], -1).reshape(-1, 4)
        self.largest_part = int(sizes[:, 0].max())
        self.faces = np.concatenate([part.faces for part in meshes]).view(np.uint32)
        self.vertices = np.empty((ends[-1, 0], 3), np.float32)
        self.attributes = np.empty_like(self.vertices)
        self.spheres = np.empty((len(meshes), 4))
        self.mipmaps = np.stack([part.texture.levels for part in meshes])
        self.body_ids = np.array([body.id for body, _, _ in self.parts], np.int32)
        self._poses: list[LinkPose | None] = [None] * len(meshes)
        self._placements = np.empty((len(meshes), 4, 3))
        self._revision, self._slid_to = -1, world.slid_to
        self._part_of = {body: index for index, (body, _, _) in enumerate(self.parts)}  # a poster has one
        self.shadows = Shadows(world, self.parts)

    def part_of(self, poster: Body) -> int:
        return self._part_of[poster]

    def follow_bodies(self) -> None:
        world = self.world
        if self._revision != world.revision or world.shared:
            poses: list = [world.link_pose(body.id, link) for body, _, link in self.parts]
            moved = [index for index, pose in enumerate(poses) if pose != self._poses[index]]
            self._poses = poses
            for index in moved:
                self._turn(index, poses[index][1])
                self._place(index, poses[index][0])
            if moved:
                self.shadows.cast(self._placements, self.spheres)
        elif self._slid_to != world.slid_to:
            for body, position in world.slid_positions().items():
                self._poses[self._part_of[body]] = None
                self._place(self._part_of[body], position)
        self._revision, self._slid_to = world.revision, world.slid_to

    def _turn(self, index: int, orientation: tuple[float, ...]) -> None:
        self._placements[index, 1:] = np.reshape(
            self.world.client.getMatrixFromQuaternion(orientation), (3, 3)
        ).T
        attributes = self.attributes[slice(*self.ranges[index, :2])]
        attributes[:, 0], attributes[:, 1] = self.parts[index][1].uv.T  # far sooner than row by row

    def _place(self, index: int, position: tuple[float, ...]) -> None:
        body, part, _ = self.parts[index]
        first, end = self.ranges[index, :2].tolist()
        rotation, vertices = self._placements[index, 1:].T, self.vertices[first:end]
        self._placements[index, 0] = position
        self.spheres[index] = _transform(part.vertices, rotation, position, vertices)
        self.shadows.pin(index, part, vertices)
        light: np.ndarray | float | None = body.item.fixed_light
        if light is None:
            _transform(part.normals, rotation, (0.0, 0.0, 0.0), normals := np.empty_like(part.normals))
            light = self.world.plan.lighting.at(vertices, normals)
        self.attributes[first:end, 2] = part.lit_by(light) if part.glow or part.gain != 1 else light


@compiled(fastmath=True)
def _transform(
    points: np.ndarray, rotation: np.ndarray, shift: tuple[float, float, float], moved: np.ndarray
) -> tuple[float, float, float, float]:
    """Fills `moved`, and returns a sphere that holds it: centre and radius."""
    low, high = np.full(3, 1e9), np.full(3, -1e9)
    for i in range(len(points)):
        x, y, z = points[i, 0], points[i, 1], points[i, 2]
        for axis in range(3):
            value = rotation[axis, 0] * x + rotation[axis, 1] * y + rotation[axis, 2] * z + shift[axis]
            moved[i, axis] = value
            low[axis], high[axis] = min(low[axis], value), max(high[axis], value)
    diagonal = (high[0] - low[0]) ** 2 + (high[1] - low[1]) ** 2 + (high[2] - low[2]) ** 2
    return (
        (low[0] + high[0]) / 2,
        (low[1] + high[1]) / 2,
        (low[2] + high[2]) / 2,
        np.sqrt(diagonal) / 2 + 1e-4,
    )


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

    def draw(self, camera: Camera, pose: Pose, exposure: float = 1.0, balance: Vector = (1, 1, 1)) -> Canvas:
        canvas = self.canvas(*camera.size)
        red, green, blue = (
            exposure * a * b for a, b in zip(self.world.plan.lighting.tint, balance, strict=True)
        )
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
    matrix, sides = np.empty((3, 4)), np.empty((4, 4))
    matrix[:, :3] = camera.matrix @ axes.T
    matrix[:, 3] = matrix[:, :3] @ -origin
    sides_of(matrix, camera.width, camera.height, sides)
    return matrix, sides


@compiled(error_model="numpy")
def sides_of(matrix: np.ndarray, width: int, height: int, sides: np.ndarray) -> None:
    for side in range(4):
        axis, sign, limit = side >> 1, 1 - 2 * (side & 1), (1, width, 1, height)[side]
        for column in range(4):
            sides[side, column] = sign * matrix[axis, column] + limit * matrix[2, column]
        length = np.sqrt(sides[side, 0] ** 2 + sides[side, 1] ** 2 + sides[side, 2] ** 2)
        for column in range(4):
            sides[side, column] /= length
