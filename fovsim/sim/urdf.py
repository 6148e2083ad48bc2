"""Reads a URDF's visuals, which PyBullet cannot hand back, and wraps bare meshes in a URDF."""

from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
import trimesh

from fovsim.inputs.errors import InputError
from fovsim.sim.mesh_files import Paint, read_meshes, to_part
from fovsim.sim.models import Model, Part
from fovsim.sim.textures import file_stamp

MAX_URDF_BYTES = 5_000_000
_BARE_MESH = """<robot name="mesh"><link name="mesh">
<inertial><origin/><mass value="0.2"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial>
<visual><geometry><mesh/></geometry></visual><collision><geometry><mesh/></geometry></collision>
</link></robot>"""


def load_model(path: Path, scale: float = 1.0) -> Model:
    """From a URDF, or from an OBJ or STL file, which collides as its convex hull."""
    return _load_model(path, file_stamp(path), scale)


@lru_cache(maxsize=256)
def _load_model(path: Path, stamp: tuple[int, int], scale: float) -> Model:
    if path.suffix.lower() != ".urdf":
        return model_from_text(_wrap_mesh(path), path.stem, scale)
    if path.stat().st_size > MAX_URDF_BYTES:
        raise InputError(f"{path}: over {MAX_URDF_BYTES // 10**6} MB. Is it a URDF?")
    try:
        robot = ElementTree.parse(path).getroot()
        parts = tuple(_parts(robot, path, scale))
        if not parts:
            raise InputError(f"{path}: no link has a <visual>, so nothing could be seen. Add one.")
        frames = [_link_frame(robot, part.link, scale) for part in parts]
    except InputError:
        raise
    except (ElementTree.ParseError, ValueError, KeyError, IndexError, TypeError) as error:
        raise InputError(f"{path}: not a valid URDF ({error}). Expand xacro first, or mend it.") from None
    points = np.vstack([trimesh.transform_points(p.vertices, f) for p, f in zip(parts, frames, strict=True)])
    return Model(parts, np.array([points.min(0), points.max(0)]), path, scale)


def _parts(robot: Element, path: Path, scale: float) -> Iterator[Part]:
    materials = {material.get("name"): material for material in robot.iter("material") if len(material)}
    for collision_mesh in robot.iterfind("link/collision/geometry/mesh"):
        _find_file(collision_mesh, path)
    for link in robot.iterfind("link"):
        for visual in link.iterfind("visual"):
            shape = visual.findall("geometry/*")[0]
            transform = _origin(visual, scale) @ np.diag([*_numbers(shape, "scale", "1 1 1") * scale, 1])
            material = visual.find("material")
            if material is not None and not len(material):
                material = materials.get(material.get("name"))
            for mesh in _meshes(shape, path):
                yield to_part(mesh, transform, _paint(material, path), link.attrib["name"])


def _meshes(shape: Element, path: Path) -> list[trimesh.Trimesh]:
    if shape.tag == "mesh":
        return read_meshes(_find_file(shape, path))
    if shape.tag == "box":
        mesh = trimesh.creation.box(_numbers(shape, "size"))
    elif shape.tag == "sphere":
        mesh = trimesh.creation.icosphere(3, float(shape.attrib["radius"]))
    elif shape.tag in ("cylinder", "capsule"):
        radius, length = float(shape.attrib["radius"]), float(shape.attrib["length"])
        mesh = getattr(trimesh.creation, shape.tag)(radius=radius, height=length)
    else:
        raise InputError(f"{path}: cannot draw <{shape.tag}>. Use box, cylinder, capsule, sphere or mesh.")
    if shape.tag in ("box", "cylinder"):
        mesh.unmerge_vertices()  # keeps the edges hard
    return [mesh]


def _paint(material: Element | None, path: Path) -> Paint:
    if material is None:
        return Paint()
    colour, texture = material.find("color"), material.find("texture[@filename]")
    return Paint(
        None if colour is None else tuple(_numbers(colour, "rgba")[:3].clip(0, 1)),
        None if texture is None else _find_file(texture, path),
    )


def _find_file(element: Element, urdf: Path) -> Path:
    """Searches as PyBullet does: beside the URDF, then up to three folders above it."""
    name = element.attrib["filename"].removeprefix("package://").removeprefix("file://")
    for folder in urdf.parents[:4]:
        if (folder / name).is_file():
            return folder / name
    raise InputError(f"{urdf}: cannot find '{element.attrib['filename']}'. Give its path from the URDF.")


def _numbers(element: Element, name: str, default: str | None = None) -> np.ndarray:
    return np.array(element.get(name, default or "missing-" + name).split(), float)


def _origin(parent: Element, scale: float) -> np.ndarray:
    origin = [*parent.iterfind("origin"), Element("origin")][0]
    transform = trimesh.transformations.euler_matrix(*_numbers(origin, "rpy", "0 0 0"))
    transform[:3, 3] = _numbers(origin, "xyz", "0 0 0") * scale
    return transform


def _link_frame(robot: Element, link: str, scale: float) -> np.ndarray:
    joints = {joint.findall("child")[0].attrib["link"]: joint for joint in robot.iterfind("joint")}
    frame = np.eye(4)
    while (joint := joints.pop(link, None)) is not None:
        frame, link = _origin(joint, scale) @ frame, joint.findall("parent")[0].attrib["link"]
    return frame


@cache
def _scratch() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="fovsim-")


def model_from_text(urdf: str, name: str, scale: float = 1.0) -> Model:
    path = Path(mkdtemp(dir=_scratch().name), f"{name}.urdf")  # PyBullet reads URDFs only from files
    path.write_text(urdf, encoding="utf-8")
    return load_model(path, scale)


def _wrap_mesh(path: Path) -> str:
    points = np.vstack([mesh.vertices for mesh in read_meshes(path)])
    robot = ElementTree.fromstring(_BARE_MESH)
    robot.findall("link/inertial/origin")[0].set("xyz", " ".join(map(str, points.mean(0))))
    for mesh in robot.iter("mesh"):
        mesh.set("filename", str(path))
    return ElementTree.tostring(robot, encoding="unicode")
