"""Meshes from a file of any format, through the user's cache."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from fovsim.inputs import images
from fovsim.inputs.array_cache import Entry, cached_arrays, code_digest, file_digest
from fovsim.inputs.errors import InputError
from fovsim.sim.models import textures
from fovsim.sim.models.mesh import MAX_TRIANGLES, Mesh, TooLarge, smooth_normals

MAX_MESH_BYTES = 500_000_000
# The reader, imported only when the cache has no entry, and the package whose version may change its result.
_READERS = {
    ".obj": ("obj:read_obj", None),
    ".stl": ("from_trimesh:read_stl", None),
    ".dae": ("collada:read_collada", "pycollada"),
    ".glb": ("from_trimesh:read_glb", "trimesh"),
}
_ARRAYS = {
    "vertices": np.float64,
    "faces": np.int32,
    "normals": np.float64,
    "uv": np.float64,
    "image": np.uint8,
}
_FARTHEST = 1e12


def read_meshes(path: Path) -> list[Mesh]:
    """One mesh for each material, with normals."""
    if path.suffix.lower() not in _READERS:
        raise InputError(f"{path}: meshes must be OBJ, STL, DAE or GLB. Export it as one of those.")
    if path.stat().st_size > MAX_MESH_BYTES:
        raise InputError(f"{path}: over {MAX_MESH_BYTES // 10**6} MB. Decimate the mesh.")
    reader, package = _READERS[path.suffix.lower()]
    return _cached((reader, file_digest(path)), package, lambda: _read(reader, path))


def simple_shape(kind: str, sizes: list[float]) -> list[Mesh]:
    return _cached((kind, sizes), "trimesh", lambda: _function("from_trimesh:simple_shape")(kind, sizes))


def _function(name: str) -> Callable[..., list[Mesh]]:
    return resolve_name(f"{__package__}.{name}")


def _read(reader: str, path: Path) -> list[Mesh]:
    read = _function(reader)
    try:
        with warnings.catch_warnings(action="ignore"):
            meshes = [mesh for mesh in read(path) if len(mesh.faces)]
    except TooLarge:
        raise InputError(f"{path}: over {MAX_TRIANGLES // 10**6} million triangles. Decimate it.") from None
    except Exception as error:  # parsers raise whatever the damage happens to cause
        if isinstance(error, InputError) and str(path) in str(error):
            raise
        raise InputError(f"{path}: not a readable mesh ({str(error)[:200]}). Export it again.") from None
    if not meshes or not all(map(_is_sound, meshes)):
        with path.open("rb") as file:
            is_pointer = file.read(23) == b"version https://git-lfs"
        remedy = "It is a Git LFS pointer: run 'git lfs pull'." if is_pointer else "Export it again."
        raise InputError(f"{path}: holds no valid triangles. {remedy}")
    return [
        replace(mesh, normals=smooth_normals(mesh.vertices, mesh.faces)) if mesh.normals is None else mesh
        for mesh in meshes
    ]


def _is_sound(mesh: Mesh) -> bool:
    """The renderer follows indices unchecked."""
    count = len(mesh.vertices)
    return (
        0 <= mesh.faces.min() <= mesh.faces.max() < count
        and np.abs(mesh.vertices).max() < _FARTHEST
        and all(values is None or len(values) == count for values in (mesh.normals, mesh.uv))
    )


@cache
def _readers_version(package: str | None) -> object:
    sources = *sorted(Path(__file__).parent.glob("*.py")), images.__file__, textures.__file__
    return code_digest(*sources), package and version(package)


def _cached(key: tuple[object, ...], package: str | None, make: Callable[[], list[Mesh]]) -> list[Mesh]:
    notes, arrays = cached_arrays(("mesh", *key, _readers_version(package)), lambda: _pack(make()))
    return [
        Mesh(
            **{name: arrays[index] for name, index in note["arrays"].items()},
            texture=note["texture"],
            colour=note["colour"] and tuple(note["colour"]),
            material=note["material"],
            libraries=tuple(note["libraries"]),
        )
        for note in notes
    ]


def _pack(meshes: list[Mesh]) -> Entry:
    notes: list[dict[str, Any]] = []
    arrays: list[np.ndarray] = []
    places: dict[int, int] = {}  # by identity, since many meshes may share one image
    for mesh in meshes:
        fields = {name: values for name in _ARRAYS if (values := getattr(mesh, name)) is not None}
        for name, values in fields.items():
            if places.setdefault(id(values), len(arrays)) == len(arrays):
                arrays.append(np.nan_to_num(np.array(values, _ARRAYS[name], order="C"), False, 0, 0, 0))
        note = {name: getattr(mesh, name) for name in ("texture", "colour", "material", "libraries")}
        notes.append(note | {"arrays": {name: places[id(values)] for name, values in fields.items()}})
    return notes, arrays
