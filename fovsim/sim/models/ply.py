"""PLY files, ASCII or binary.

trimesh cannot read a binary one that mixes triangles with other polygons, as Blender's do.
"""

import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fovsim.sim.models.mesh import Material, Mesh, Picture, Unsupported, as_shares, check_size
from fovsim.sim.models.polygons import counting, strips, triangulated

_MAX_HEADER_BYTES = 100_000
_C_TYPES = {
    "char": "b",
    "uchar": "B",
    "short": "h",
    "ushort": "H",
    "int": "i",
    "uint": "I",
    "float": "f",
    "double": "d",
}
_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
_COLOURS = ("red green blue", "diffuse_red diffuse_green diffuse_blue", "r g b")
_CUT_SHORT = "it is cut short"
Table = dict[str, np.ndarray]
"""An element's properties. A list's values lie end to end, with their lengths under "NAME lengths"."""


class _Property(NamedTuple):
    name: str
    kind: np.dtype
    length_kind: np.dtype | None


def read_ply(path: Path) -> list[Mesh]:
    elements = _elements(path)
    points, polygons = elements["vertex"], elements.get("face") or elements.get("tristrips") or {}
    key = "vertex_indices" if "vertex_indices" in polygons else "vertex_index"
    if not len(polygons.get(key, ())):
        raise Unsupported("is a point cloud, with no faces. Make a mesh of it first")
    vertices, corners = _columns(points, "x y z"), polygons[key].astype(int)
    if vertices is None:
        raise ValueError("its vertices lack x, y or z")
    vertices = vertices.astype(float)
    if corners.max() >= len(vertices) or corners.min() < (0 if elements.get("face") else -1):
        raise ValueError("a face uses a vertex that is not in the file")
    sides = polygons[f"{key} lengths"]
    if elements.get("face"):
        owners, triangles = triangulated(vertices, corners, sides)
    else:  # −1 ends a strip
        ends = np.union1d(np.cumsum(corners >= 0)[sides.cumsum() - 1], np.cumsum(corners >= 0)[corners < 0])
        corners, triangles = corners[corners >= 0], strips(np.diff(ends, prepend=0))
        owners, polygons = np.zeros(len(triangles), int), {}
    uv = _columns(points, "s t", "u v", "texture_u texture_v", "texture_s texture_t")
    mesh = Mesh(vertices, corners[triangles], _columns(points, "nx ny nz"), uv, _colours(points))
    if len(polygons.get("texcoord", ())):
        lengths = polygons["texcoord lengths"]  # a face without a picture may have none
        rows = (
            (lengths.cumsum() - lengths)[owners, None] // 2
            + triangles
            - (sides.cumsum() - sides)[owners, None]
        )
        mesh = replace(
            mesh.unshared(), uv=polygons["texcoord"].reshape(-1, 2).take(rows.ravel(), 0, mode="clip")
        )
    if (colours := _colours(polygons)) is not None and (
        mesh.colours is None or not np.ptp(mesh.colours, axis=0).any()
    ):
        mesh = replace(mesh.unshared(), colours=colours[owners].repeat(3, 0))
    names = named_pictures(path) if mesh.uv is not None else []
    numbers = polygons["texnumber"][owners].astype(int) if "texnumber" in polygons else np.zeros_like(owners)
    numbers[(numbers < 0) | (numbers >= len(names))] = -1
    return [
        mesh.of_faces(mesh.faces[numbers == number]).with_material(
            Material() if number < 0 else Material(names[number], picture=Picture(names[number]))
        )
        for number in np.unique(numbers)
    ]


def named_pictures(path: Path) -> list[str]:
    names = re.findall(
        r"(?im)^comment\s+TextureFile\s+(.*\S)", _header(path).decode(errors="surrogateescape")
    )
    return [name.replace("<this>", path.stem) for name in names]


def _header(path: Path) -> bytes:
    with path.open("rb") as file:
        found = re.match(rb"(?s)(\xef\xbb\xbf)?ply\s.*?\nend_header[ \t]*\r?\n", file.read(_MAX_HEADER_BYTES))
    return found[0] if found else b""


def _elements(path: Path) -> dict[str, Table]:
    """Text becomes an array of doubles, which is then read as binary files are."""
    if not (header := _header(path)):
        raise ValueError("it does not start as a PLY file does")
    lines = [words for line in header.decode("latin-1").split("\n") if (words := line.split())]
    encoding = next(words[1] for words in lines if words[0] == "format")
    data = path.read_bytes()[len(header) :]
    if encoding == "ascii":
        data = np.fromstring(data.decode("latin-1"), float, sep=" ").tobytes()

    def kind(name: str) -> np.dtype:
        return np.dtype(_C_TYPES.get(name, name)).newbyteorder(_ORDERS[encoding])  # type: ignore[arg-type]

    layouts: list[tuple[str, int, list[_Property]]] = []
    for words in lines:
        if words[0] == "element":
            layouts.append((words[1], int(words[2]), []))
        elif words[0] == "property":
            layouts[-1][2].append(
                _Property(words[-1], kind(words[-2]), kind(words[2]) if words[1] == "list" else None)
            )
    elements, start = {}, 0
    for name, count, properties in layouts:
        check_size(count // 3)
        if count > 0 and properties:
            elements[name], start = _table(data, start, count, properties, encoding == "ascii")
    return elements


def _table(
    data: bytes, start: int, count: int, properties: list[_Property], is_text: bool
) -> tuple[Table, int]:
    """Also where it ends."""
    if count * len(properties) > len(data) - start:
        raise ValueError(_CUT_SHORT)

    def at_each_byte(kind: np.dtype) -> np.ndarray:
        kind = np.dtype(float) if is_text else kind
        return np.ndarray(max(len(data) - kind.itemsize + 1, 0), kind, data, strides=(1,))

    views = [
        (at_each_byte(each.kind), None if each.length_kind is None else at_each_byte(each.length_kind))
        for each in properties
    ]

    def row_end(place: int) -> int:
        for values, lengths in views:
            place += (
                values.itemsize
                if lengths is None
                else lengths.itemsize + max(int(lengths[place]), 0) * values.itemsize
            )
        return place

    def read(bounds: np.ndarray) -> Table | None:
        """None unless each row ends where the next is taken to start."""
        table, places = {}, bounds[:-1]
        for each, (values, lengths) in zip(properties, views, strict=True):
            if lengths is None:
                table[each.name], places = values[places].astype(each.kind), places + values.itemsize
                continue
            sizes = table[f"{each.name} lengths"] = lengths[places].astype(int)
            firsts, places = places + lengths.itemsize, places + lengths.itemsize + sizes * values.itemsize
            if sizes.min() < 0 or (places > bounds[1:]).any():
                return None
            rows, steps = counting(sizes)
            table[each.name] = values[firsts[rows] + steps * values.itemsize]
        return table if np.array_equal(places, bounds[1:]) else None

    try:
        bounds = start + (row_end(start) - start) * np.arange(count + 1)  # rows are usually all alike
        if bounds[-1] > len(data) or (table := read(bounds)) is None:
            for row in range(count):
                bounds[row + 1] = row_end(int(bounds[row]))
            table = read(bounds) if bounds[-1] <= len(data) else None
    except IndexError:
        table = None
    if table is None:
        raise ValueError(_CUT_SHORT)
    return table, int(bounds[-1])


def _columns(table: Table, *spellings: str) -> np.ndarray | None:
    for names in map(str.split, spellings):
        if set(names) <= set(table):
            return np.column_stack([table[name] for name in names])
    return None


def _colours(table: Table) -> np.ndarray | None:
    if (colours := _columns(table, *_COLOURS)) is None:
        return None
    return (
        as_shares(colours) if colours.dtype.kind == "f" else colours / (65535 if colours.max() > 255 else 255)
    )
