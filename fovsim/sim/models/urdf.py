"""Makes a model from a URDF, whose visuals PyBullet cannot hand back, or from a bare mesh."""

from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from fovsim.inputs.errors import InputError
from fovsim.sim.models.bullet_urdf import rewritten
from fovsim.sim.models.files import find_named
from fovsim.sim.models.mesh import MAX_TRIANGLES, Mesh
from fovsim.sim.models.mesh_files import read_meshes, simple_shape
from fovsim.sim.models.model import Model, Part
from fovsim.sim.models.parts import Paint, to_parts
from fovsim.sim.models.shipped import ASSETS
from fovsim.sim.models.textures import file_stamp
from fovsim.sim.models.urdf_reader import link_frames, mesh_scale, numbers, origin, read_urdf, sizes

URDF_SUFFIXES = (".urdf", ".xacro", ".xml", ".sdf")  # the others get a message that fits them
_BARE_MESH = """<robot name="mesh"><link name="mesh">
<inertial><origin/><mass value="0.2"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial>
<visual><geometry><mesh/></geometry></visual><collision><geometry><mesh/></geometry></collision>
</link></robot>"""
MeshReader = Callable[[Path], list[Mesh]]


def load_model(path: Path, scale: float = 1.0) -> Model:
    """From a URDF, or from a mesh file, which collides as its convex hull. Edited files are read again."""
    memory = _memory(path, scale)
    if memory and all(file.is_file() and file_stamp(file) == stamp for file, stamp in memory[1].items()):
        return memory[0]
    read, files = cache(read_meshes), {path}
    robot = read_urdf(path) if path.suffix.lower() in URDF_SUFFIXES else _wrap_mesh(path, read)
    model = _model(robot, path, scale, read, files)
    memory[:] = model, {file: file_stamp(file) for file in files}
    return model


def model_from_text(urdf: str, name: str) -> Model:
    return _model(ElementTree.fromstring(urdf), Path(name), 1.0, read_meshes, set())


@lru_cache(maxsize=1024)
def _memory(path: Path, scale: float) -> list:
    """A place for a model and the stamps of its files."""
    return []


def _model(robot: Element, path: Path, scale: float, read: MeshReader, files: set[Path]) -> Model:
    for mesh in robot.iterfind("link/*/geometry/mesh"):
        files.add(file := find_named(mesh.attrib["filename"], path))
        mesh.set("filename", str(file))
    parts: list[Part] = []
    triangles = 0
    for part in _parts(robot, path, scale, read, files):
        parts.append(part)
        if (triangles := triangles + len(part.faces)) > MAX_TRIANGLES:
            raise InputError(f"{path}: over {MAX_TRIANGLES // 10**6} million triangles. Decimate its meshes.")
    if not parts:
        raise InputError(f"{path}: no link has a <visual>, so nothing could be seen. Add one.")
    frames = link_frames(robot, scale)
    corners = np.vstack([_bounds(part.vertices, frames[part.link]) for part in parts])
    is_shipped = path.is_relative_to(ASSETS) and path.suffix == ".urdf"
    urdf = path if is_shipped else rewritten(robot, path, parts, read)
    solid = robot.find("link/collision") is not None
    return Model(tuple(parts), np.array([corners.min(0), corners.max(0)]), urdf, scale, solid)


def _bounds(vertices: np.ndarray, frame: np.ndarray) -> np.ndarray:
    columns = vertices.T if np.array_equal(frame[:3, :3], np.eye(3)) else frame[:3, :3] @ vertices.T
    return np.array([(column.min(), column.max()) for column in columns]).T + frame[:3, 3]


def _parts(robot: Element, path: Path, scale: float, read: MeshReader, files: set[Path]) -> Iterator[Part]:
    materials = {material.get("name"): material for material in robot.iter("material") if len(material)}
    for link in robot.iterfind("link"):
        for visual in link.iterfind("visual"):
            shape = visual.findall("geometry/*")[0]
            transform = origin(visual, scale) @ np.diag([*mesh_scale(shape) * scale, 1])
            material = visual.find("material")
            if material is not None and not len(material):
                material = materials.get(material.get("name"))
            source = Path(shape.attrib["filename"]) if shape.tag == "mesh" else path
            meshes = read(source) if shape.tag == "mesh" else simple_shape(shape.tag, sizes(shape))
            yield from to_parts(meshes, source, transform, _paint(material, path), link.attrib["name"], files)


def _paint(material: Element | None, path: Path) -> Paint:
    if material is None:
        return Paint()
    colour, texture = material.find("color"), material.find("texture[@filename]")
    return Paint(
        None if colour is None else tuple(numbers(colour, "rgba", 4)[:3].clip(0, 1).tolist()),
        find_named(name, path) if texture is not None and (name := texture.attrib["filename"]) else None,
    )


def _wrap_mesh(path: Path, read: MeshReader) -> Element:
    meshes = read(path)
    centre = sum(mesh.vertices.sum(0) for mesh in meshes) / sum(len(mesh.vertices) for mesh in meshes)
    robot = ElementTree.fromstring(_BARE_MESH)
    robot.findall("link/inertial/origin")[0].set("xyz", " ".join(map(str, np.ravel(centre))))
    for mesh in robot.iter("mesh"):
        mesh.set("filename", str(path))
    return robot
