"""Wavefront OBJ and MTL files.

trimesh takes a second to import, is several times slower, and misreads relative indices.
"""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from fovsim.inputs.errors import InputError
from fovsim.sim.models.mesh import Mesh, check_size, coloured_by_vertex
from fovsim.sim.models.textures import Colour

MAX_MTL_BYTES = 5_000_000
_MAP_OPTIONS = re.compile(r"(-[a-z]+(\s+(on|off|[-+.\de]+|[rgbmlz])(?=\s)){1,3}\s+)*")


def read_obj(path: Path) -> list[Mesh]:
    text = _text(path)
    check_size(max(text.count("\n") // 10, text.count(" ") // 30, text.count("\nf")))
    pieces = re.split(r"\n[ \t]*usemtl[ \t]+(.*)", text)
    names, runs = ["", *map(str.strip, pieces[1::2])], [_rows("f", piece) for piece in pieces[::2]]
    del pieces
    if not any(runs):
        return []
    corners, sides = _corners([row for run in runs for row in run])
    ids = {name: index for index, name in enumerate(dict.fromkeys(names))}
    materials = np.repeat([ids[name] for name in names], [len(run) for run in runs])
    del runs
    tables = [_table(text, keyword, width) for keyword, width in (("v", 3), ("vt", 2), ("vn", 3))]
    if (corners < 0).any():  # these count back from the face's own line
        face_places = _places("f", text).repeat(sides)
        for column, keyword in zip(corners.T, ("v", "vt", "vn"), strict=False):
            column += (column < 0) * (np.searchsorted(_places(keyword, text), face_places) + 1)
    if corners[:, 0].min() < 1 or corners[:, 0].max() > len(tables[0]):
        raise ValueError("a face uses a vertex that is not in the file")

    polygons = np.arange(len(sides)).repeat(np.maximum(sides - 2, 0))
    first = (sides.cumsum() - sides)[polygons]
    second = first + 1 + np.arange(len(polygons)) - np.searchsorted(polygons, polygons)
    fans, materials = np.column_stack([first, second, second + 1]), materials[polygons]
    order = np.argsort(materials, kind="stable")
    groups = np.split(fans[order], np.bincount(materials, minlength=len(ids)).cumsum()[:-1])
    libraries = _library_names(text)
    meshes = [
        replace(_mesh(corners[group.ravel()], *tables), material=name, libraries=libraries)
        for name, group in zip(ids, groups, strict=True)
        if len(group)
    ]
    return meshes[::-1]


def read_materials(library: Path) -> dict[str, tuple[Colour | None, str | None]]:
    """Each material's diffuse colour, and the name of its texture's file."""
    if library.stat().st_size > MAX_MTL_BYTES:
        raise InputError(f"{library}: over {MAX_MTL_BYTES // 10**6} MB. Is it an MTL file?")
    pieces, materials = re.split(r"\n[ \t]*newmtl[ \t]+(.*)", _text(library)), {}
    for name, body in zip(pieces[1::2], pieces[2::2], strict=True):
        colour = texture = None
        for row in _rows("[Kk]d", body):
            try:
                shares = np.broadcast_to(np.array(row.split()[:3], float), 3)
            except ValueError:
                raise InputError(f"{library}: 'Kd {row[:40]}' must hold three numbers. Mend it.") from None
            colour = tuple((np.rint(np.nan_to_num(shares).clip(0, 1) * 255) / 255).tolist())
        for row in _names("(?i:map_kd)", body):
            texture = _MAP_OPTIONS.sub("", row, count=1)
        materials[name.strip()] = colour, texture
    return materials


def named_libraries(path: Path) -> tuple[str, ...]:
    return _library_names(_text(path))


def _library_names(text: str) -> tuple[str, ...]:
    """One `mtllib` line may name several files, or one whose name has spaces."""
    lines = _names("mtllib", text)
    return tuple(dict.fromkeys(name for line in lines for name in re.split(r"(?i)(?<=\.mtl)\s+", line)))


def _text(path: Path) -> str:
    """Every line follows a line feed, which lets patterns skip quickly to it."""
    with path.open("rb") as file:
        encoding = json.detect_encoding(file.read(4))
    errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
    return "\n" + path.read_text(encoding, errors).replace("\\\n", " ")


def _rows(keyword: str, text: str) -> list[str]:
    return re.findall(rf"\n[ \t]*{keyword}[ \t]+([^\s#][^\n#]*)", text)


def _names(keyword: str, text: str) -> list[str]:
    return [name.strip() for name in re.findall(rf"\n[ \t]*{keyword}[ \t]+(\S.*)", text)]


def _places(keyword: str, text: str) -> np.ndarray:
    return np.fromiter((found.start() for found in re.finditer(rf"\n[ \t]*{keyword}[ \t]+[^\s#]", text)), int)


def _table(text: str, keyword: str, width: int) -> np.ndarray:
    """Vertices keep their colours, as three more columns, if all have them."""
    if not (rows := _rows(keyword, text)):
        return np.empty((0, width))
    if keyword == "v" and all(len(row.split()) >= 6 for row in rows):
        width = 6
    return np.loadtxt(rows, usecols=range(width), ndmin=2)


def _corners(rows: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Rows of (v, vt, vn), counting from 1 with 0 for none; and the number of corners of each face."""
    sides = np.fromiter(map(len, map(str.split, rows)), int, len(rows))
    check_size(sides.sum() - 2 * len(sides))
    joined, width = " ".join(rows).replace("//", "/0/"), rows[0].split()[0].count("/") + 1
    if joined.count("/") != (width - 1) * sides.sum() or "/ " in joined or joined.endswith("/"):
        width = 3  # faces differ in what they give
        joined = " ".join("/".join(f"{word.rstrip('/')}/0/0".split("/")[:3]) for word in joined.split())
    numbers = np.fromstring(joined.replace("/", " "), int, sep=" ").reshape(sides.sum(), width)
    return np.pad(numbers[:, :3], ((0, 0), (0, max(3 - width, 0)))), sides


def _mesh(corners: np.ndarray, points: np.ndarray, uv: np.ndarray, normals: np.ndarray) -> Mesh:
    """Corners that agree in all three indices become one vertex."""
    keys, given = corners[:, 0], []
    for column, table in ((corners[:, 1], uv), (corners[:, 2], normals)):
        given.append(column.min() > 0 and column.max() <= len(table))
        if given[-1] and not np.array_equal(column, corners[:, 0]):
            keys = np.unique(keys * (len(table) + 1) + column, return_inverse=True)[1]
    kept, faces = np.unique(keys, return_inverse=True)
    rows = np.empty((len(kept), 3), int)
    rows[faces] = corners - 1
    points = points[rows[:, 0]]
    mesh = Mesh(
        points[:, :3],
        faces.reshape(-1, 3),
        normals[rows[:, 2]] if given[1] else None,
        uv[rows[:, 1]] if given[0] else None,
    )
    if points.shape[1] == 6 and mesh.uv is None:
        colours = np.nan_to_num(points[:, 3:])
        return coloured_by_vertex(mesh, (colours * (255 if colours.max() <= 1 else 1)).clip(0, 255))
    return mesh
