"""Wavefront OBJ and MTL files.

trimesh takes a second to import, is several times slower, and misreads relative indices.
"""

import json
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from fovsim.inputs.errors import InputError
from fovsim.sim.models.mesh import Material, Mesh, Picture, Unsupported, as_shares, check_size
from fovsim.sim.models.polygons import triangulated
from fovsim.sim.models.textures import is_grey

MAX_MTL_BYTES = 5_000_000
_MAP_OPTION = re.compile(
    r"(?<!\S)-(?:(blend[uv]|cc|clamp|imfchan|type|colorspace|bm|boost|texres)\s+(\S+)"
    r"|([ost]|mm)((?:\s+[-+.\de]+(?!\S)){1,3}))"
)


def read_obj(path: Path) -> list[Mesh]:
    text = _text(path)
    check_size(max(text.count("\n") // 10, text.count(" ") // 30, text.count("\nf")))
    if _rows("surf", text):
        raise Unsupported("has free-form surfaces ('surf'), which are not supported. Export it as polygons")
    pieces = re.split(r"\n[ \t]*usemtl(?!\S)(.*)", text)
    names, runs = ["", *map(str.strip, pieces[1::2])], [_rows("f", piece) for piece in pieces[::2]]
    del pieces
    if not any(runs):
        return []
    corners, sides = _corners([row for run in runs for row in run])
    ids = {name: index for index, name in enumerate(dict.fromkeys(names))}
    materials = np.repeat([ids[name] for name in names], [len(run) for run in runs])
    del runs
    tables = [_table(text, keyword, width) for keyword, width in (("v", 3), ("vt", 2), ("vn", 3))]
    if tables[0].shape[1] == 6:
        tables[0][:, 3:] = as_shares(tables[0][:, 3:])
    if (corners < 0).any():  # these count back from the face's own line
        face_places = _places("f", text).repeat(sides)
        for column, keyword in zip(corners.T, ("v", "vt", "vn"), strict=False):
            column += (column < 0) * (np.searchsorted(_places(keyword, text), face_places) + 1)
    if corners[:, 0].min() < 1 or corners[:, 0].max() > len(tables[0]):
        raise ValueError("a face uses a vertex that is not in the file")

    polygons, triangles = triangulated(tables[0][:, :3], corners[:, 0] - 1, sides)
    # Faces without texture coordinates go apart, or those with them would lose theirs.
    kinds = 2 * materials[polygons] + (corners[triangles[:, 0], 1] > 0)
    groups = np.split(triangles[np.argsort(kinds, kind="stable")], np.bincount(kinds).cumsum()[:-1])
    libraries, names = _library_names(text), list(ids)
    meshes = [
        replace(
            _mesh(corners[group.ravel()], *tables), material=Material(names[kind // 2]), libraries=libraries
        )
        for kind, group in enumerate(groups)
        if len(group)
    ]
    return meshes[::-1]


def read_materials(library: Path) -> list[Material]:
    if library.stat().st_size > MAX_MTL_BYTES:
        raise InputError(f"{library}: over {MAX_MTL_BYTES // 10**6} MB. Is it an MTL file?")
    pieces = re.split(r"\n[ \t]*newmtl(?!\S)(.*)", _text(library))
    try:
        return [_material(name.strip(), body) for name, body in zip(pieces[1::2], pieces[2::2], strict=True)]
    except ValueError as error:
        raise InputError(f"{library}: {error}. Mend it.") from None


def _material(name: str, body: str) -> Material:
    colour, opacity = None, 1.0
    picture, mask = (
        next(map(_picture, _names(f"(?i:{key})", body)[::-1]), None) for key in ("map_kd", "map_d")
    )
    for row in _rows("[Kk]d", body):
        shares = np.broadcast_to(_numbers("Kd", row, (1, 3, 4))[:3], 3).clip(0, 1)
        colour = tuple((np.rint(shares * 255) / 255).tolist())
    if (
        picture and colour and is_grey(colour)
    ):  # exporters' stock values, from 0 to 0.8, are not meant to dim it
        colour = None
    for row in _rows("Tr", body):  # some exporters, MeshLab's among them, have written 1 for opaque
        opacity = 1 - _numbers("Tr", row, (1, 3))[0] % 1
    for row in _rows("d", body):
        opacity = min(_numbers("d", row.removeprefix("-halo"), (1,))[0], 1)
    return Material(name, colour, picture, opacity=1.0 if mask else opacity, mask=mask)


def _picture(row: str) -> Picture:
    options = {found[1] or found[3]: found[2] or found[4] for found in _MAP_OPTION.finditer(row)}

    def pair(key: str, *default: float) -> tuple[float, ...]:
        given = _numbers(f"-{key}", options[key], (1, 2, 3))[:2] if key in options else []
        return *given, *default[len(given) :]

    if any(pair("t", 0, 0)):
        raise ValueError("a texture's turbulence, '-t', is not supported")
    return Picture(
        _MAP_OPTION.sub("", row).strip(),
        wrap=("clamp" if options.get("clamp") == "on" else "repeat",) * 2,
        scale=pair("s", 1, 1),
        offset=pair("o", 0, 0),
        levels=pair("mm", 0, 1),
        channel={"r": "r", "g": "g", "b": "b"}.get(options.get("imfchan", ""), "l"),
    )


def _numbers(keyword: str, row: str, counts: tuple[int, ...]) -> list[float]:
    with suppress(ValueError):
        if len(words := re.sub(r"(?<=\d),(?=\d)", ".", row).split()) in counts:
            return np.nan_to_num([float(word) for word in words]).tolist()
    wanted = "three numbers" if keyword == "Kd" else "a number"
    raise ValueError(f"'{keyword} {row.strip()[:40]}' must hold {wanted}")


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
    if keyword == "vt" and len(rows[0].split()) == 1:
        rows = [f"{row} 0" for row in rows]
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
    return Mesh(
        points[:, :3],
        faces.reshape(-1, 3),
        normals[rows[:, 2]] if given[1] else None,
        uv[rows[:, 1]] if given[0] else None,
        points[:, 3:] if points.shape[1] == 6 else None,
    )
