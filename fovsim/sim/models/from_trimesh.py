"""STL files, and a URDF's simple shapes."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np
import trimesh

from fovsim.sim.models.mesh import Mesh

trimesh.util.log.addHandler(logging.NullHandler())  # it prints tracebacks for faults that do not matter


def read_stl(path: Path) -> list[Mesh]:
    with path.open("rb") as file:
        try:
            loaded = trimesh.exchange.stl.load_stl(file)
        except ImportError:  # it seeks an optional package to guess the encoding of what is not text
            raise ValueError("it is cut short, or is neither binary STL nor UTF-8 text") from None
    solids = loaded["geometry"].values() if "geometry" in loaded else [loaded]
    return [Mesh(solid["vertices"], solid["faces"]) for solid in solids]


@np.errstate(all="ignore")  # placeholders often have a size of zero
def simple_shape(kind: str, sizes: list[float]) -> list[Mesh]:
    """A box's three sides, a sphere's radius, or the radius and length of a cylinder or capsule."""
    if kind == "box":
        shape = trimesh.creation.box(sizes)
    elif kind == "sphere":
        shape = trimesh.creation.icosphere(3, *sizes)
    else:
        shape = getattr(trimesh.creation, kind)(radius=sizes[0], height=sizes[1])
    if kind in ("box", "cylinder"):
        shape.unmerge_vertices()  # keeps the edges hard
    mesh = Mesh(np.array(shape.vertices), np.array(shape.faces), np.array(shape.vertex_normals)).unshared()
    return [replace(mesh, uv=_coordinates(mesh, kind))]


def _coordinates(mesh: Mesh, kind: str) -> np.ndarray:
    """A picture goes once on each flat side, upright, and once round what is curved."""
    assert mesh.normals is not None
    x, y, z = points = np.nan_to_num(mesh.vertices / np.abs(mesh.vertices).max(0)).T
    is_end = np.abs(mesh.normals[:, 2]) > 0.999
    right = np.where(is_end[:, None], (1, 0, 0), np.cross((0, 0, 1), mesh.normals))
    flat = (
        np.column_stack([(axis * points.T).sum(1) for axis in (right, np.cross(mesh.normals, right))]) / 2
        + 0.5
    )
    if kind == "box":
        return flat
    turns = (np.arctan2(y, x) / (2 * np.pi)).reshape(-1, 3)
    turns -= np.round(turns - turns[:, :1])  # no face may span the seam
    heights = np.arcsin(z) / np.pi if kind == "sphere" else z / 2
    curved = np.column_stack([turns.ravel(), heights]) + 0.5
    return np.where((is_end & (kind == "cylinder"))[:, None], flat, curved)
