"""Reads mesh files into parts."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import trimesh

from fovsim.inputs.errors import InputError
from fovsim.inputs.images import as_rgb, read_image
from fovsim.sim.models import Part
from fovsim.sim.textures import Texture

MESH_SUFFIXES = (".obj", ".stl")
MAX_MESH_BYTES = 500_000_000
_TEXTURE_SIDE = 2048
_UNPAINTED = (0.75, 0.75, 0.75)


@dataclass(frozen=True)
class Paint:
    """What a URDF's material adds to the mesh's own."""

    colour: tuple[float, ...] | None = None
    texture: Path | None = None


class _Resolver(trimesh.resolvers.FilePathResolver):
    """Notes the files that trimesh would pass over in silence."""

    def __init__(self, path: Path) -> None:
        super().__init__(str(path), allow_anywhere=True)
        self.missing: list[str] = []

    def get(self, name: str) -> bytes:
        try:
            return super().get(name.strip().replace("\\", "/"))
        except (OSError, ValueError):
            self.missing.append(name.strip())
            raise


def read_meshes(path: Path) -> list[trimesh.Trimesh]:
    """One mesh for each material."""
    if path.suffix.lower() not in MESH_SUFFIXES:
        raise InputError(f"{path}: meshes must be OBJ or STL. Export it as OBJ.")
    if path.stat().st_size > MAX_MESH_BYTES:
        raise InputError(f"{path}: over {MAX_MESH_BYTES // 10**6} MB. Decimate the mesh.")
    resolver = _Resolver(path)
    try:
        scene = trimesh.load_scene(path, resolver=resolver, process=False)
    except Exception as error:  # trimesh's parsers raise whatever the damage happens to cause
        raise InputError(f"{path}: not a readable mesh ({error}). Export it again.") from None
    if resolver.missing:
        raise InputError(f"{path}: needs '{resolver.missing[0]}', which is missing. Put it beside the mesh.")
    meshes = [mesh for mesh in scene.geometry.values() if len(getattr(mesh, "faces", ()))]
    if not meshes or not all(np.isfinite(mesh.vertices).all() for mesh in meshes):
        raise InputError(f"{path}: holds no valid triangles. Export it again.")
    return meshes


def to_part(mesh: trimesh.Trimesh, transform: np.ndarray, paint: Paint, link: str) -> Part:
    """`transform` (4, 4) takes the mesh into its link's frame, and may scale or mirror it."""
    linear = transform[:3, :3]
    normals = mesh.vertex_normals @ np.linalg.inv(linear)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12
    vertices = mesh.vertices @ linear.T + transform[:3, 3]
    faces = mesh.faces if np.linalg.det(linear) > 0 else mesh.faces[:, ::-1]
    uv = getattr(mesh.visual, "uv", None)
    uv = np.zeros((len(vertices), 2)) if uv is None else uv * (1, -1) + (0, 1)
    image = _albedo(getattr(mesh.visual, "material", None), paint)
    texture = Texture(image, tiled=bool(uv.min() < -0.01 or uv.max() > 1.01))
    faces = np.ascontiguousarray(faces, np.int32)
    return Part(_floats(vertices), _floats(normals), _floats(uv), faces, texture, link)


def _floats(values: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(values, np.float32)


def _albedo(material: Any, paint: Paint) -> np.ndarray:
    picture = getattr(material, "image", None)
    colour = paint.colour
    if paint.texture:
        image = read_image(paint.texture, _TEXTURE_SIDE)
    elif picture is not None and picture.format:  # trimesh's own placeholder has no format
        picture.thumbnail((_TEXTURE_SIDE, _TEXTURE_SIDE))
        image = as_rgb(picture)
    else:
        image = np.full((1, 1, 3), 255, np.uint8)
        if colour in (None, (1, 1, 1)) and "kd" in getattr(material, "kwargs", ()):
            colour = tuple(material.diffuse[:3] / 255)
        colour = colour or _UNPAINTED
    return (
        image
        if colour in (None, (1, 1, 1))
        else np.rint(image * np.array(colour, np.float32)).astype(np.uint8)
    )
