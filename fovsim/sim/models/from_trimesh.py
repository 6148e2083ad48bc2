"""STL and GLB files, and a URDF's simple shapes."""

import json
import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import trimesh

from fovsim.inputs.images import as_rgb
from fovsim.sim.models.mesh import Mesh, check_size, coloured_by_vertex, placed
from fovsim.sim.models.textures import as_skin

_Y_UP_TO_Z_UP = np.array([[1, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]], float)
_MAX_NODES = 10_000
trimesh.util.log.addHandler(logging.NullHandler())  # it prints tracebacks for faults that do not matter


def read_stl(path: Path) -> list[Mesh]:
    with path.open("rb") as file:
        try:
            loaded = trimesh.exchange.stl.load_stl(file)
        except ImportError:  # it seeks an optional package to guess the encoding of what is not text
            raise ValueError("it is cut short, or is neither binary STL nor UTF-8 text") from None
    solids = loaded["geometry"].values() if "geometry" in loaded else [loaded]
    return [Mesh(solid["vertices"], solid["faces"]) for solid in solids]


def read_glb(path: Path) -> list[Mesh]:
    """Turned so that glTF's up, +y, becomes +z."""
    _check_glb(path)
    scene = trimesh.load(path, file_type="glb", force="scene", process=False)
    instances = [scene.graph[node] for node in scene.graph.nodes_geometry]
    shapes = {name: shape for name, shape in scene.geometry.items() if len(getattr(shape, "faces", ()))}
    check_size(sum(len(shapes[name].faces) for _, name in instances if name in shapes))
    skins: dict[int, np.ndarray] = {}
    meshes, placed_meshes = {name: _painted(shape, skins) for name, shape in shapes.items()}, []
    for transform, name in instances:
        if name in meshes:
            vertices, faces, normals = placed(meshes[name], _Y_UP_TO_Z_UP @ transform)
            placed_meshes.append(replace(meshes[name], vertices=vertices, faces=faces, normals=normals))
    return placed_meshes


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
    return [Mesh(shape.vertices, shape.faces, shape.vertex_normals)]


def _check_glb(path: Path) -> None:
    """What trimesh would pass over in silence, or run out of memory on."""
    with path.open("rb") as file:
        start = file.read(20)
        if not start.startswith(b"glTF"):
            raise ValueError("it does not start as a GLB file does")
        header = json.loads(file.read(min(int.from_bytes(start[12:16], "little"), path.stat().st_size)))
    for extension in header.get("extensionsRequired", ()):
        if extension.endswith(("_compression", "_basisu")):
            raise ValueError(f"it is compressed with {extension}")
    for item in (*header.get("images", ()), *header.get("buffers", ())):
        if not item.get("uri", "data:").startswith("data:"):
            raise ValueError(f"it does not embed '{item['uri']}'")
    if len(header.get("nodes", ())) > _MAX_NODES:
        raise ValueError(f"it has over {_MAX_NODES} nodes")
    counts = [accessor["count"] for accessor in header.get("accessors", ())]
    check_size(sum(counts) // 12)
    shapes = [shape for mesh in header.get("meshes", ()) for shape in mesh["primitives"]]
    check_size(sum(counts[shape.get("indices", shape["attributes"]["POSITION"])] for shape in shapes) // 3)


def _painted(shape: Any, skins: dict[int, np.ndarray]) -> Mesh:
    visual = shape.visual
    mesh = Mesh(shape.vertices, shape.faces, shape.vertex_normals, getattr(visual, "uv", None))
    if visual.kind == "vertex":
        return coloured_by_vertex(mesh, visual.vertex_colors)
    material = getattr(visual, "material", None)
    if (picture := getattr(material, "baseColorTexture", None)) is not None:
        if id(picture) not in skins:
            skins[id(picture)] = as_skin(as_rgb(picture))
        return replace(mesh, image=skins[id(picture)])
    factor = getattr(material, "baseColorFactor", None)
    return mesh if factor is None else replace(mesh, colour=tuple((factor[:3] / 255).tolist()))
