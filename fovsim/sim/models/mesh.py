"""Triangles of one material, as a file gives them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from fovsim.sim.models.textures import Colour

MAX_TRIANGLES = 10_000_000
MAX_NODES = 50_000
_CREASE = np.cos(np.radians(30))


@dataclass(frozen=True, eq=False)
class Picture:
    """An image, and how a material lays it on a mesh."""

    name: str
    """Of its file, unless `data` holds the file's bytes."""
    data: np.ndarray | None = None
    wrap: tuple[str, ...] = ("repeat", "repeat")
    """Or "clamp" or "mirror", along u and v."""
    scale: tuple[float, ...] = (1, 1)
    offset: tuple[float, ...] = (0, 0)
    levels: tuple[float, ...] = (0, 1)
    """A base to add to its values, and a gain to multiply them by."""
    blocky: bool = False
    """Whether enlarged texels stay squares."""
    channel: str = "a"
    """A mask's, where the image has no alpha: "r", "g", "b", "l" for lightness, "d" for darkness, or "a"."""


@dataclass(frozen=True, eq=False)
class Material:
    """The colour, the picture and the vertices' colours multiply."""

    name: str = ""
    colour: Colour | None = None
    picture: Picture | None = None
    linear: bool = False
    """Whether the colours, but not the picture, are in linear light instead of sRGB."""
    opacity: float = 1.0
    mask: Picture | None = None
    cutoff: float | None = None
    """The least opacity that is drawn. Without one, the file asks for blending."""
    two_sided: bool = False


@dataclass(frozen=True, eq=False)
class Mesh:
    vertices: np.ndarray
    faces: np.ndarray
    normals: np.ndarray | None = None
    uv: np.ndarray | None = None
    """(0, 0) at the picture's bottom left."""
    colours: np.ndarray | None = None
    """(vertices, 3) from 0 to 1, with opacity as a fourth column where it counts."""
    material: Material = Material()
    libraries: tuple[str, ...] = ()
    """The MTL files that may describe the material of that name."""

    def with_material(self, material: Material) -> "Mesh":
        """Outside glTF, a picture hides vertex colours, and those hide a colour unless they are white."""
        if self.colours is None or material.picture or (material.colour and self.colours.min() == 1):
            return replace(self, material=material, colours=None)
        return replace(self, material=replace(material, colour=None))

    def remade(self, faces: np.ndarray, change: Callable[[np.ndarray], np.ndarray]) -> "Mesh":
        """With other faces, and `change` applied to every table that has a row for each vertex."""
        normals, uv, colours = (
            None if table is None else change(table) for table in (self.normals, self.uv, self.colours)
        )
        return replace(
            self, vertices=change(self.vertices), faces=faces, normals=normals, uv=uv, colours=colours
        )

    def of_faces(self, faces: np.ndarray) -> "Mesh":
        """With these faces, and only the vertices that they use."""
        used = np.zeros(len(self.vertices), bool)
        used[faces] = True
        return self.remade((used.cumsum() - 1)[faces], lambda table: table[used])

    def unshared(self) -> "Mesh":
        """With three vertices of its own for each face."""
        corners = self.faces.ravel()
        return self.remade(np.arange(len(corners)).reshape(-1, 3), lambda table: table[corners])


class TooLarge(ValueError):
    pass


class Unsupported(ValueError):
    """A sound file that uses what is not read. The message names that, and the remedy."""


def check_size(triangles: int) -> None:
    if triangles > MAX_TRIANGLES:
        raise TooLarge


def as_shares(colours: np.ndarray) -> np.ndarray:
    """From numbers that may run to 1 or to 255."""
    colours = np.nan_to_num(colours)
    return (colours / (255 if colours.max() > 1.5 else 1)).clip(0, 1)


def with_normals(mesh: Mesh) -> Mesh:
    """Each vertex gets the sum of its faces' normals, weighted by their angles there. Sharp edges stay so."""
    if mesh.normals is not None:
        return mesh
    columns, faces = np.ascontiguousarray(mesh.vertices.T, float), mesh.faces
    sides = [columns[:, faces[:, (corner + 1) % 3]] - columns[:, faces[:, corner]] for corner in range(3)]
    facing = np.cross(sides[0], sides[1], axis=0)
    twice_area = np.sqrt(np.einsum("ij,ij->j", facing, facing))
    facing /= twice_area + 1e-300
    normals = np.zeros_like(columns)
    for corner in range(3):
        angles = np.arctan2(twice_area, -np.einsum("ij,ij->j", sides[corner], sides[corner - 1]))
        for axis in range(3):
            normals[axis] += np.bincount(faces[:, corner], facing[axis] * angles, len(mesh.vertices))
    normals /= np.sqrt(np.einsum("ij,ij->j", normals, normals)) + 1e-300
    agreement = np.column_stack([np.einsum("ij,ij->j", facing, normals[:, corner]) for corner in faces.T])
    sharp = (agreement < _CREASE) & (twice_area > 0)[:, None]
    copies, faces = faces[sharp], faces.astype(np.int64)
    faces[sharp] = len(mesh.vertices) + np.arange(len(copies))
    mesh = mesh.remade(faces, lambda table: np.concatenate([table, table[copies]]))
    return replace(mesh, normals=np.hstack([normals, facing[:, sharp.nonzero()[0]]]).T).of_faces(faces)


def placed(mesh: Mesh, transform: np.ndarray) -> Mesh:
    """Under a (4, 4) `transform`, which may scale or mirror."""
    if np.array_equal(transform, np.eye(4)):
        return mesh
    linear = transform[:3, :3]
    is_mirror = np.linalg.det(linear) < 0
    # Cofactors, unlike the inverse, also serve a scale of zero.
    cofactors = np.cross(linear[[1, 2, 0]], linear[[2, 0, 1]]) * (-1 if is_mirror else 1)
    return replace(
        mesh,
        vertices=mesh.vertices @ linear.T + transform[:3, 3],
        faces=mesh.faces[:, ::-1] if is_mirror else mesh.faces,
        normals=None if mesh.normals is None else mesh.normals @ (cofactors.T / (abs(cofactors).max() or 1)),
    )
