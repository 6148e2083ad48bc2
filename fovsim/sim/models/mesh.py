"""Triangles of one material, as a file gives them."""

from dataclasses import dataclass

import numpy as np

from fovsim.sim.models.textures import Colour

MAX_TRIANGLES = 10_000_000


@dataclass(frozen=True, eq=False)
class Mesh:
    vertices: np.ndarray
    faces: np.ndarray
    normals: np.ndarray | None = None
    uv: np.ndarray | None = None
    """(0, 0) at the texture's bottom left."""
    image: np.ndarray | None = None
    """A texture that the file itself holds."""
    texture: str | None = None
    """The name of a texture's file."""
    colour: Colour | None = None
    material: str = ""
    libraries: tuple[str, ...] = ()
    """The MTL files that may describe `material`."""


class TooLarge(ValueError):
    pass


def check_size(triangles: int) -> None:
    if triangles > MAX_TRIANGLES:
        raise TooLarge


def smooth_normals(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """At each vertex, the sum of its faces' unit normals, weighted by their angles there."""
    columns = np.ascontiguousarray(vertices.T, float)
    sides = [columns[:, faces[:, (corner + 1) % 3]] - columns[:, faces[:, corner]] for corner in range(3)]
    facing = np.cross(sides[0], sides[1], axis=0)
    twice_area = np.sqrt(np.einsum("ij,ij->j", facing, facing))
    facing /= twice_area + 1e-300
    normals = np.zeros_like(columns)
    for corner in range(3):
        angles = np.arctan2(twice_area, -np.einsum("ij,ij->j", sides[corner], sides[corner - 1]))
        for axis in range(3):
            normals[axis] += np.bincount(faces[:, corner], facing[axis] * angles, len(vertices))
    return normals.T


def coloured_by_vertex(mesh: Mesh, colours: np.ndarray) -> Mesh:
    """The renderers know only textures: each face gets one texel, of its corners' mean uint8 colour."""
    packed = np.rint(colours[:, :3][mesh.faces].mean(1)).astype(np.int32) @ np.array([1, 1 << 8, 1 << 16])
    palette, texels = np.unique(packed, return_inverse=True)
    side = int(np.ceil(np.sqrt(len(palette))))
    image = np.resize(palette, (side, side))[..., None] >> np.array([0, 8, 16]) & 255
    uv = np.column_stack([texels % side + 0.5, side - texels // side - 0.5]).repeat(3, 0) / side
    normals = smooth_normals(mesh.vertices, mesh.faces) if mesh.normals is None else mesh.normals
    corners = mesh.faces.ravel()
    faces = np.arange(len(corners)).reshape(-1, 3)
    return Mesh(mesh.vertices[corners], faces, normals[corners], uv, image.astype(np.uint8))


def placed(mesh: Mesh, transform: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    """Its vertices, faces and normals under a (4, 4) `transform`, which may scale or mirror."""
    if np.array_equal(transform, np.eye(4)):
        return mesh.vertices, mesh.faces, mesh.normals
    linear = transform[:3, :3]
    normals = None if mesh.normals is None else mesh.normals @ np.linalg.pinv(linear)
    faces = mesh.faces if np.linalg.det(linear) >= 0 else mesh.faces[:, ::-1]
    return mesh.vertices @ linear.T + transform[:3, 3], faces, normals
