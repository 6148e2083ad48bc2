"""Meshes from a file of any format, through the user's cache."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from fovsim.inputs.array_cache import Entry, cached_arrays, code_digest, file_digest
from fovsim.inputs.errors import InputError
from fovsim.sim.models.collada_materials import image_name
from fovsim.sim.models.files import find_named, read_xml
from fovsim.sim.models.gltf_file import GltfFile
from fovsim.sim.models.mesh import MAX_TRIANGLES, Material, Mesh, Picture, TooLarge, Unsupported, with_normals
from fovsim.sim.models.obj import named_libraries, read_materials
from fovsim.sim.models.ply import named_pictures

MAX_MESH_BYTES = 500_000_000
# The reader, imported only when the cache has no entry, and the package whose version may change its result.
_READERS = {
    ".obj": ("obj:read_obj", None),
    ".stl": ("from_trimesh:read_stl", None),
    ".ply": ("ply:read_ply", None),
    ".dae": ("collada:read_collada", "pycollada"),
    ".glb": ("gltf:read_gltf", None),
    ".gltf": ("gltf:read_gltf", None),
}
MESH_SUFFIXES = tuple(_READERS)
_CLASSES = {kind.__name__: kind for kind in (Mesh, Material, Picture)}
_FARTHEST = 1e12


def read_meshes(path: Path) -> list[Mesh]:
    """Each has one material, and normals."""
    if path.suffix.lower() not in _READERS:
        raise InputError(
            f"{path}: meshes must be OBJ, STL, PLY, DAE, glTF or GLB. Export it as one of those."
        )
    reader, package = _READERS[path.suffix.lower()]
    # A PLY file may name its picture after itself.
    key = reader, *map(file_digest, geometry_files(path)), path.suffix.lower() == ".ply" and path.stem
    return _cached(key, package, lambda: _read(reader, path))


def geometry_files(path: Path) -> list[Path]:
    """A mesh file, and the buffers that it keeps apart."""
    files = [path]
    if path.suffix.lower() in (".gltf", ".glb") and path.stat().st_size <= MAX_MESH_BYTES:
        with _blamed_on(path):
            files += [find_named(name, path) for name in dict.fromkeys(GltfFile(path).names("buffers"))]
    if sum(file.stat().st_size for file in files) > MAX_MESH_BYTES:
        raise InputError(f"{path}: over {MAX_MESH_BYTES // 10**6} MB. Decimate the mesh.")
    return files


def names_in(path: Path) -> Iterable[str]:
    """The files that a mesh or MTL file names. Any other file names none."""
    suffix = path.suffix.lower() if path.stat().st_size <= MAX_MESH_BYTES else ""
    with _blamed_on(path):
        if suffix == ".mtl":
            return [
                each.name for found in read_materials(path) for each in (found.picture, found.mask) if each
            ]
        if suffix == ".dae":
            return [image_name(image) for image in read_xml(path, "COLLADA file").iter("image")]
        if suffix in (".gltf", ".glb"):
            return GltfFile(path).names("buffers", "images")
        return named_libraries(path) if suffix == ".obj" else named_pictures(path) if suffix == ".ply" else ()


def simple_shape(kind: str, sizes: list[float]) -> list[Mesh]:
    return _cached((kind, sizes), "trimesh", lambda: _function("from_trimesh:simple_shape")(kind, sizes))


def _function(name: str) -> Callable[..., list[Mesh]]:
    return resolve_name(f"{__package__}.{name}")


@contextmanager
def _blamed_on(path: Path) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except TooLarge:
        raise InputError(f"{path}: over {MAX_TRIANGLES // 10**6} million triangles. Decimate it.") from None
    except Unsupported as error:
        raise InputError(f"{path}: {error}.") from None
    except Exception as error:  # parsers raise whatever the damage happens to cause
        if isinstance(error, InputError) and str(path) in str(error):
            raise
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        raise InputError(f"{path}: not a readable mesh ({cause[:200]}). {_remedy(path)}") from None


def _remedy(path: Path) -> str:
    with path.open("rb") as file:
        is_pointer = file.read(23) == b"version https://git-lfs"
    return "It is a Git LFS pointer: run 'git lfs pull'." if is_pointer else "Export it again."


def _read(reader: str, path: Path) -> list[Mesh]:
    read = _function(reader)
    with _blamed_on(path):
        meshes = [mesh for mesh in read(path) if len(mesh.faces)]
        if not meshes or not all(map(_is_sound, meshes)):
            raise InputError(
                f"{path}: holds no valid triangles (points and lines are not drawn). {_remedy(path)}"
            )
        return [with_normals(mesh) for mesh in meshes]


def _is_sound(mesh: Mesh) -> bool:
    """The renderer follows indices unchecked."""
    count, tables = (
        len(mesh.vertices),
        ((mesh.vertices, [3]), (mesh.normals, [3]), (mesh.uv, [2]), (mesh.colours, [3, 4])),
    )
    return (
        0 <= mesh.faces.min() <= mesh.faces.max() < count
        and np.abs(mesh.vertices).max() < _FARTHEST
        and all(
            table is None or (len(table) == count and table.shape[1] in widths) for table, widths in tables
        )
    )


@cache
def _readers_version(package: str | None) -> object:
    return code_digest(*sorted(Path(__file__).parent.glob("*.py"))), package and version(package)


def _cached(key: tuple[object, ...], package: str | None, make: Callable[[], list[Mesh]]) -> list[Mesh]:
    (records, meshes), arrays = cached_arrays(
        ("mesh", *key, _readers_version(package)), lambda: _pack(make())
    )
    made: list[Any] = []

    def unpack(value: Any) -> Any:
        if isinstance(value, dict):
            return arrays[value["array"]] if "array" in value else made[value["record"]]
        return tuple(value) if isinstance(value, list) else value

    for kind, values in records:
        made.append(_CLASSES[kind](*map(unpack, values)))
    return list(map(unpack, meshes))


def _pack(meshes: list[Mesh]) -> Entry:
    """Each array and record is stored once, since many meshes may share it."""
    records: list[tuple[str, list[Any]]] = []
    arrays: list[np.ndarray] = []
    places: dict[int, dict[str, int]] = {}

    def pack(value: Any) -> Any:
        if id(value) in places:
            return places[id(value)]
        if isinstance(value, np.ndarray):
            kind = np.uint8 if value.ndim == 1 else np.float64 if value.dtype.kind == "f" else np.int32
            arrays.append(np.nan_to_num(np.array(value, kind, order="C"), False, 0, 0, 0))
            return places.setdefault(id(value), {"array": len(arrays) - 1})
        if is_dataclass(value):
            records.append(
                (type(value).__name__, [pack(getattr(value, each.name)) for each in fields(value)])
            )
            return places.setdefault(id(value), {"record": len(records) - 1})
        return value

    return (records, [pack(mesh) for mesh in meshes]), arrays
