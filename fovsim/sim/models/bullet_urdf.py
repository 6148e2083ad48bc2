"""Rewrites a user's URDF as one that PyBullet reads quickly and rightly.

PyBullet reads few mesh formats and little of their materials, seeks files in places of its own, remembers
them by name, and takes seconds over a detailed collider at every reset.
"""

import re
import shutil
from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import numpy as np
from PIL import Image

from fovsim.inputs.array_cache import array_digest, cached_arrays, code_digest
from fovsim.inputs.writing import writing_scratch
from fovsim.sim.models.mesh import Mesh
from fovsim.sim.models.model import Model
from fovsim.sim.models.urdf_reader import mesh_scale

_MOST_EXACT_TRIANGLES = 5000
_MOST_DECOMPOSED_BYTES = 2_000_000
_HULL_DIRECTIONS = 300
_UNSEEN = """<visual><geometry><box size="1e-4 1e-4 1e-4"/></geometry>
<material name="clear"><color rgba="0 0 0 0"/></material></visual>"""


@writing_scratch()
def rewritten(robot: Element, source: Path, read: Callable[[Path], list[Mesh]]) -> Path:
    """Changes `robot`, whose meshes have whole paths. It loses its visuals, which `with_visuals` makes."""
    folder = Path(mkdtemp(dir=_scratch().name))
    robot.set("name", "model")
    for parent in (robot, *robot.iterfind("link")):
        parent[:] = [child for child in parent if child.tag not in ("visual", "material")]
    for number, collision in enumerate(robot.iterfind("link/collision")):
        for mesh in collision.iterfind("geometry/mesh"):
            path, concave = Path(mesh.attrib["filename"]), "concave" in collision.attrib
            mesh.set("filename", str(_collider(path, read, concave, folder / str(number))))
            mesh.set("scale", " ".join(map(str, mesh_scale(mesh))))
    return _save(robot, folder / f"{source.stem}.urdf")


@lru_cache(maxsize=256)
@writing_scratch()
def with_visuals(model: Model) -> Model:
    """The model for a PyBullet that draws, with its parts as files."""
    if model.urdf is None or not model.urdf.is_relative_to(_scratch().name):
        return model
    robot, folder = ElementTree.parse(model.urdf).getroot(), Path(mkdtemp(dir=_scratch().name))
    links = {link.attrib["name"]: link for link in robot.iterfind("link")}
    skins = {
        texture: number for number, texture in enumerate(dict.fromkeys(part.texture for part in model.parts))
    }
    for texture, number in skins.items():
        Image.fromarray(texture.image()).save(folder / f"{number}.png", compress_level=1)
        (folder / f"{number}.mtl").write_text(f"newmtl skin\nKd 1 1 1\nmap_Kd {number}.png\n")
    for number, part in enumerate(model.parts):
        with (path := folder / f"{number}.obj").open("w") as file:
            file.write(f"mtllib {skins[part.texture]}.mtl\nusemtl skin\n")
            file.write(_lines("v %.7g %.7g %.7g", part.vertices / model.scale))
            file.write(_lines("vt %.7g %.7g", part.uv * (1, -1) + (0, 1)))
            file.write(_lines("vn %.4f %.4f %.4f", part.normals))
            file.write(_lines("f" + " %d/%d/%d" * 3, part.faces.repeat(3, 1) + 1))
        visual = SubElement(links[part.link], "visual")
        SubElement(SubElement(visual, "geometry"), "mesh", filename=str(path))
        SubElement(SubElement(visual, "material", name="white"), "color", rgba="1 1 1 1")
    for link in links.values():
        if link.find("visual") is None:  # or PyBullet would draw its colliders
            link.append(ElementTree.fromstring(_UNSEEN))
    return replace(model, urdf=_save(robot, folder / model.urdf.name))


@cache
def _scratch() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="fovsim-")  # PyBullet reads URDFs only from files


def _save(robot: Element, path: Path) -> Path:
    ElementTree.indent(robot)  # PyBullet breaks a line that is over 8 kB long
    path.write_text(ElementTree.tostring(robot, "unicode"), "utf-8", "surrogateescape")
    return path


def _is_native(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(84)
    if path.suffix.lower() == ".stl":
        return path.stat().st_size == 84 + 50 * int.from_bytes(start[80:], "little")
    is_plain = start[:2].isascii() and not re.search(rb"\0|\r[^\n]", start)  # no mark, UTF-16 or lone CR
    return path.suffix.lower() == ".obj" and is_plain


def _is_decomposed(path: Path) -> bool:
    """PyBullet makes a hull of each object in an OBJ file, which is how hollow things get their colliders."""
    is_small_obj = path.suffix.lower() == ".obj" and path.stat().st_size <= _MOST_DECOMPOSED_BYTES
    return is_small_obj and len(re.findall(rb"\n[og] ", b"\n" + path.read_bytes())) > 1


def _collider(path: Path, read: Callable[[Path], list[Mesh]], concave: bool, stem: Path) -> Path:
    meshes = read(path)  # also refuses a damaged file
    is_simple = sum(len(mesh.faces) for mesh in meshes) <= _MOST_EXACT_TRIANGLES
    if _is_native(path) and (concave or is_simple or _is_decomposed(path)):
        return Path(shutil.copyfile(path, stem.with_suffix(path.suffix.lower())))
    if concave:
        points = np.vstack([mesh.vertices[mesh.faces.ravel()] for mesh in meshes])
        faces = np.arange(len(points)).reshape(-1, 3)
    else:
        key = "hull", array_digest(*(mesh.vertices for mesh in meshes)), code_digest(__file__)
        (points,) = cached_arrays(key, lambda: (None, [_hull(meshes)]))[1]
        faces = (np.arange(len(points))[:, None] + (0, 1, 2)) % len(points)  # any will do that use each point
    stem.with_suffix(".obj").write_text(_lines("v %.9g %.9g %.9g", points) + _lines("f %d %d %d", faces + 1))
    return stem.with_suffix(".obj")


def _hull(meshes: list[Mesh]) -> np.ndarray:
    """The farthest vertex in each of many directions, spread evenly over its bounding box's own shape."""
    points = np.vstack([mesh.vertices for mesh in meshes]).T.copy()
    heights = np.linspace(-1, 1, _HULL_DIRECTIONS)
    turns, radii = np.arange(_HULL_DIRECTIONS) * np.pi * (3 - np.sqrt(5)), np.sqrt(1 - heights**2)
    spiral = np.column_stack([radii * np.cos(turns), radii * np.sin(turns), heights])
    low, extent = points.min(1, keepdims=True), np.ptp(points, axis=1, keepdims=True)
    unit_box = ((points - low) / (extent + 1e-12)).astype(np.float32)
    directions = np.vstack([spiral, np.eye(3), -np.eye(3)]).astype(np.float32)
    return points.T[np.unique([(direction @ unit_box).argmax() for direction in directions])]


def _lines(pattern: str, rows: np.ndarray) -> str:
    return f"{pattern}\n" * len(rows) % tuple(rows.ravel().tolist())
