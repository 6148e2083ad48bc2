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
from fovsim.sim.models.mesh_files import geometry_files, read_meshes, simple_shape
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


def files_of(path: Path) -> set[Path]:
    """The model's own file, and the meshes, materials and textures that it uses."""
    load_model(path)
    return set(_memory(path, 1.0)[1])


def model_from_text(urdf: str, name: str) -> Model:
    return _model(ElementTree.fromstring(urdf), Path(name), 1.0, read_meshes, set())


@lru_cache(maxsize=1024)
def _memory(path: Path, scale: float) -> list:
    """A place for a model and the stamps of its files."""
    return []


def _model(robot: Element, path: Path, scale: float, read: MeshReader, files: set[Path]) -> Model:
    drawn = list(_drawn(robot))
    for mesh in robot.iterfind("link/*/geometry/mesh"):
        file = find_named(mesh.attrib["filename"], path)
        files.update(geometry_files(file))
        mesh.set("filename", str(file))
    parts: list[Part] = []
    triangles = 0
    for part in _parts(robot, drawn, path, scale, read, files):
        parts.append(part)
        if (triangles := triangles + len(part.faces)) > MAX_TRIANGLES:
            raise InputError(f"{path}: over {MAX_TRIANGLES // 10**6} million triangles. Decimate its meshes.")
    if not drawn:
        raise InputError(
            f"{path}: no link has a <visual> or a <collision>, so nothing could be seen. Add one."
        )
    if not parts:
        raise InputError(f"{path}: all of it is transparent, so nothing could be seen. Raise its alpha.")
    frames = link_frames(robot, scale)
    corners = np.vstack([_bounds(part.vertices, frames[part.link]) for part in parts])
    is_shipped = path.is_relative_to(ASSETS) and path.suffix == ".urdf"
    urdf = path if is_shipped else rewritten(robot, path, read)
    solid = robot.find("link/collision") is not None
    return Model(tuple(parts), np.array([corners.min(0), corners.max(0)]), urdf, scale, solid)


def _bounds(vertices: np.ndarray, frame: np.ndarray) -> np.ndarray:
    columns = vertices.T if np.array_equal(frame[:3, :3], np.eye(3)) else frame[:3, :3] @ vertices.T
    return np.array([(column.min(), column.max()) for column in columns]).T + frame[:3, 3]


def _drawn(robot: Element) -> Iterator[tuple[str, Element]]:
    """Each <visual>, with its link's name. PyBullet draws the colliders of a link that has none.

    RViz does not, and ROS packages count on that for links that only guard against collisions.
    """
    names = (mesh.attrib["filename"] for mesh in robot.iterfind("link/visual/geometry/mesh"))
    is_for_rviz = any(name.startswith("package://") for name in names)
    for link in robot.iterfind("link"):
        for element in link.findall(
            "visual" if is_for_rviz or link.find("visual") is not None else "collision"
        ):
            if element.find("geometry/plane") is None:
                yield link.attrib["name"], element


def _parts(
    robot: Element,
    drawn: list[tuple[str, Element]],
    path: Path,
    scale: float,
    read: MeshReader,
    files: set[Path],
) -> Iterator[Part]:
    defined = (*robot.iterfind("link/visual/material"), *robot.iterfind("material"))
    materials = {material.get("name"): material for material in defined if len(material)}
    for link, element in drawn:
        shape = element.findall("geometry/*")[0]
        transform = origin(element, scale) @ np.diag([*mesh_scale(shape) * scale, 1])
        material = element.find("material")
        if material is not None and not len(material):
            material = materials.get(material.get("name"))
        if (paint := _paint(material, path)) is None:
            continue
        source = Path(shape.attrib["filename"]) if shape.tag == "mesh" else path
        meshes = read(source) if shape.tag == "mesh" else simple_shape(shape.tag, sizes(shape))
        if element.tag == "collision":  # colliders seldom come with the materials that they name
            meshes = [Mesh(mesh.vertices, mesh.faces, mesh.normals) for mesh in meshes]
        yield from to_parts(meshes, source, transform, paint, link, files)


def _paint(material: Element | None, path: Path) -> Paint | None:
    """None if it is wholly transparent. PyBullet's camera draws any other as solid."""
    if material is None:
        return Paint()
    colour, texture = material.find("color"), material.find("texture[@filename]")
    *rgb, alpha = (1,) if colour is None else numbers(colour, "rgba", 4).clip(0, 1).tolist()
    name = "" if texture is None else texture.attrib["filename"]
    return Paint(tuple(rgb) or None, find_named(name, path) if name else None) if alpha else None


def _wrap_mesh(path: Path, read: MeshReader) -> Element:
    meshes = read(path)
    centre = sum(mesh.vertices.sum(0) for mesh in meshes) / sum(len(mesh.vertices) for mesh in meshes)
    robot = ElementTree.fromstring(_BARE_MESH)
    robot.findall("link/inertial/origin")[0].set("xyz", " ".join(map(str, np.ravel(centre))))
    for mesh in robot.iter("mesh"):
        mesh.set("filename", str(path.absolute()))
    return robot
