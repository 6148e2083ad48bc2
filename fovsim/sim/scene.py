"""The world's triangles as flat, lit arrays in world coordinates, kept in step with PyBullet."""

import numpy as np

from fovsim.compiled import compiled
from fovsim.sim.lighting import GLOW
from fovsim.sim.world import LinkPose, World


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
        self._revision = -1

    def follow_bodies(self) -> None:
        world = self.world
        if self._revision == world.revision and not world.shared:
            return
        self._revision = world.revision
        for index, (body, _, link) in enumerate(self.parts):
            pose = world.link_pose(body.id, link)
            if pose != self._poses[index]:
                self._poses[index] = pose
                self._place(index, pose)

    def _place(self, index: int, pose: LinkPose) -> None:
        body, part, _ = self.parts[index]
        rows = slice(*self.ranges[index, :2])
        rotation = np.array(self.world.client.getMatrixFromQuaternion(pose[1])).reshape(3, 3)
        normals = np.empty_like(part.normals)
        _transform(part.normals, rotation, (0.0, 0.0, 0.0), normals)
        self.spheres[index] = _transform(part.vertices, rotation, pose[0], self.vertices[rows])
        self.attributes[rows, :2] = part.uv
        lighting = self.world.plan.lighting
        self.attributes[rows, 2] = GLOW if body.item.glows else lighting.at(self.vertices[rows], normals)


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
