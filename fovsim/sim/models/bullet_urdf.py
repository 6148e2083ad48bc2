"""Rewrites a user's URDF as one that PyBullet reads quickly and rightly.

PyBullet reads neither GLB nor ASCII STL, seeks files in places of its own, remembers them by name, and takes
seconds over a detailed collider at every reset.
"""

import re
import shutil
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import numpy as np
from PIL import Image

from fovsim.inputs.array_cache import cached_arrays, code_digest, file_digest
from fovsim.sim.models.mesh import Mesh
from fovsim.sim.models.model import Model, Part
from fovsim.sim.models.urdf_reader import mesh_scale

_MOST_EXACT_TRIANGLES = 5000
_MOST_DECOMPOSED_BYTES = 2_000_000
_HULL_DIRECTIONS = 300


def rewritten(robot: Element, source: Path, parts: list[Part], read: Callable[[Path], list[Mesh]]) -> Path:
    """Changes `robot`, whose meshes have whole paths. Drops the visuals that `with_visuals` must make."""
    folder = Path(mkdtemp(dir=_scratch().name))
    robot.set("name", "model")
    for number, collision in enumerate(robot.iterfind("link/collision")):
        for mesh in collision.iterfind("geometry/mesh"):
            path, concave = Path(mesh.attrib["filename"]), "concave" in collision.attrib
            mesh.set("filename", str(_collider(path, read, concave, folder / str(number))))
    for mesh in robot.iterfind("link/*/geometry/mesh"):
        mesh.set("scale", " ".join(map(str, mesh_scale(mesh))))
    part_counts = Counter(part.link for part in parts)
    textured = {material.get("name") for material in robot.iterfind(".//material[texture]")}
    for link in robot.iterfind("link"):
        visuals = link.findall("visual")
        if (
            len(visuals) != part_counts[link.attrib["name"]]
            or any(material.get("name") in textured for material in link.iterfind("visual/material"))
            or not all(_is_native(Path(m.attrib["filename"])) for m in link.iterfind("visual/geometry/mesh"))
        ):
            link[:] = [child for child in link if child.tag != "visual"]
    for number, material in enumerate(robot.iterfind("link/visual/material")):
        material.attrib.setdefault("name", f"unnamed {number}")
    return _save(robot, folder / f"{source.stem}.urdf")


@lru_cache(maxsize=256)
def with_visuals(model: Model) -> Model:
    """The model for a PyBullet that draws: each link that `rewritten` left bare gets its parts as files."""
    if model.urdf is None or not model.urdf.is_relative_to(_scratch().name):
        return model
    robot, folder = ElementTree.parse(model.urdf).getroot(), Path(mkdtemp(dir=_scratch().name))
    bare = {link.attrib["name"]: link for link in robot.iterfind("link") if link.find("visual") is None}
    for number, part in enumerate(model.parts):
        if part.link in bare:
            path = folder / f"{number}.obj"
            Image.fromarray(part.texture.image()).save(path.with_suffix(".png"), compress_level=1)
            path.with_suffix(".mtl").write_text(f"newmtl skin\nKd 1 1 1\nmap_Kd {number}.png\n")
            with path.open("w") as file:
                file.write(f"mtllib {number}.mtl\nusemtl skin\n")
                file.write(_lines("v %.7g %.7g %.7g", part.vertices / model.scale))
                file.write(_lines("vt %.7g %.7g", part.uv * (1, -1) + (0, 1)))
                file.write(_lines("vn %.4f %.4f %.4f", part.normals))
                file.write(_lines("f" + " %d/%d/%d" * 3, part.faces.repeat(3, 1) + 1))
            visual = SubElement(bare[part.link], "visual")
            SubElement(SubElement(visual, "geometry"), "mesh", filename=str(path))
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
        key = "hull", file_digest(path), code_digest(__file__)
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
