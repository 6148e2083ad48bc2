"""Finds the nearest triangle at every pixel.

Edge equations are homogeneous (Olano and Greer, 1997), so nothing is clipped. They are set up in float64
without fused operations: a shared edge then has exactly opposite coefficients in its two triangles, which
leaves no pinholes even at 5°.
"""

import numpy as np

from fovsim.compiled import compiled
from fovsim.sim.render.raster.occlusion import FEWEST_FACES, is_hidden, new_tiles
from fovsim.sim.render.raster.simd import (
    WIDTH,
    at_least,
    at_most,
    ceil,
    convert,
    lane_numbers,
    load,
    store,
    where,
)

NEAR = 0.02
# A record holds what shading needs of one triangle. Each plane is (d/dx, d/dy, value at the origin).
ORIGIN_X, ORIGIN_Y, FOOTPRINT, PART, INVERSE_DEPTH, U, V, LIGHT = 0, 1, 2, 3, 4, 7, 10, 13
RECORD_SIZE = 16
_BEHIND = 16


@compiled(error_model="numpy", inline="always")
def _is_outside(sphere: np.ndarray, frustum: np.ndarray) -> bool:
    for side in range(4):
        a, b, c, d = frustum[side, 0], frustum[side, 1], frustum[side, 2], frustum[side, 3]
        if a * sphere[0] + b * sphere[1] + c * sphere[2] + d < -sphere[3]:
            return True
    return False


@compiled(error_model="numpy")
def _project(
    vertices: np.ndarray, matrix: np.ndarray, width: int, height: int, clip: np.ndarray, cells: np.ndarray
) -> None:
    """Homogeneous pixels into `clip`; the next column, the next row and the sides crossed into `cells`."""
    for i in range(len(vertices)):
        px, py, pz = np.float64(vertices[i, 0]), np.float64(vertices[i, 1]), np.float64(vertices[i, 2])
        x = matrix[0, 0] * px + matrix[0, 1] * py + matrix[0, 2] * pz + matrix[0, 3]
        y = matrix[1, 0] * px + matrix[1, 1] * py + matrix[1, 2] * pz + matrix[1, 3]
        w = matrix[2, 0] * px + matrix[2, 1] * py + matrix[2, 2] * pz + matrix[2, 3]
        clip[i, 0], clip[i, 1], clip[i, 2] = x, y, w
        scale = 1.0 / max(w, NEAR)
        cells[i, 0] = np.ceil(min(max(x * scale, 0.0), width))
        cells[i, 1] = np.ceil(min(max(y * scale, 0.0), height))
        cells[i, 2] = (
            (x < 0) + 2 * (x > w * width) + 4 * (y < 0) + 8 * (y > w * height) + _BEHIND * (w < NEAR)
        )


@compiled(error_model="numpy", inline="always")
def _edge(clip: np.ndarray, i: int, j: int) -> tuple[float, float, float]:
    """(a, b, c) with a·x + b·y + c > 0 inside a front face."""
    return (
        clip[j, 1] * clip[i, 2] - clip[j, 2] * clip[i, 1],
        clip[j, 2] * clip[i, 0] - clip[j, 0] * clip[i, 2],
        clip[j, 0] * clip[i, 1] - clip[j, 1] * clip[i, 0],
    )


@compiled(error_model="numpy", inline="always")
def _extent(cells: np.ndarray, i: int, j: int, k: int, axis: int) -> tuple[int, int]:
    a, b, c = cells[i, axis], cells[j, axis], cells[k, axis]
    return min(a, b, c), max(a, b, c)


@compiled(error_model="numpy")
def _worth_drawing(
    faces: np.ndarray, first: int, end: int, clip: np.ndarray, cells: np.ndarray, kept: np.ndarray
) -> int:
    """Lists in `kept` the front faces that may cover a pixel, and counts them.

    Most do not, and which cannot be foreseen, so nothing here branches.
    """
    count = np.uint64(0)
    for face in range(np.uint64(first), np.uint64(end)):
        i, j, k = faces[face, 0], faces[face, 1], faces[face, 2]
        across = (cells[i, 0] ^ cells[j, 0]) | (cells[i, 0] ^ cells[k, 0])
        down = (cells[i, 1] ^ cells[j, 1]) | (cells[i, 1] ^ cells[k, 1])
        behind = (cells[i, 2] | cells[j, 2] | cells[k, 2]) & _BEHIND
        outside = cells[i, 2] & cells[j, 2] & cells[k, 2]
        kept[count] = face
        count += np.uint64((((across != 0) & (down != 0)) | (behind != 0)) & (outside == 0))
    fronts = np.uint64(0)
    for face in kept[:count]:
        i, edge = faces[face, 0], _edge(clip, faces[face, 1], faces[face, 2])
        kept[fronts] = face
        fronts += np.uint64(edge[0] * clip[i, 0] + edge[1] * clip[i, 1] + edge[2] * clip[i, 2] > 0)
    return int(fronts)


@compiled(error_model="numpy", inline="always")
def _boundary(edge: tuple[float, float, float]) -> tuple[float, float, bool]:
    """The edge as x = slope·y + offset, and whether the inside is to its right."""
    a = edge[0] if edge[0] != 0 else edge[1] * 1e-18
    return -edge[1] / a, -edge[2] / a, a > 0


@compiled(error_model="numpy", inline="always")
def _spans(boundaries: tuple, first_row: int, left: int, right: int, spans: np.ndarray) -> None:
    """The first columns, then the end columns, of sixteen rows."""
    rows = convert(convert(lane_numbers(), np.int32) + first_row, np.float64)
    low, high = rows * 0 + left, rows * 0 + right
    for slope, offset, opens in boundaries:
        low = at_least(rows * slope + (offset if opens else -np.inf), low)
        high = at_most(rows * slope + (np.inf if opens else offset), high)
    store(spans, 0, convert(ceil(at_most(low, right)), np.int32))
    store(spans, WIDTH, convert(ceil(at_least(high, left)), np.int32))


@compiled(error_model="numpy")
def rasterise(
    vertices: np.ndarray,
    attributes: np.ndarray,
    faces: np.ndarray,
    parts: np.ndarray,
    spheres: np.ndarray,
    matrix: np.ndarray,
    frustum: np.ndarray,
    width: int,
    clip: np.ndarray,
    cells: np.ndarray,
    kept: np.ndarray,
    records: np.ndarray,
    inverse_depth: np.ndarray,
    nearest: np.ndarray,
    count: int,
    first_part: int,
) -> int:
    """Fills `inverse_depth` and `nearest`, the row of `records` seen at each pixel (0 for nothing).

    It draws over what they hold, from row `count` on, and returns the number of rows then used.

    `parts` rows are (first vertex, end vertex, first face, end face), and faces count from their part's first
    vertex. `attributes` rows are (u, v, light). Image rows are padded by `WIDTH` at least.
    """
    height, stride = nearest.shape
    spans, tiles = np.empty(2 * WIDTH, np.int32), new_tiles(width, height)
    for part in range(len(parts)):
        if parts[part, 2] == parts[part, 3] or _is_outside(spheres[part], frustum):
            continue
        is_large = parts[part, 3] - parts[part, 2] >= FEWEST_FACES
        if is_large and is_hidden(spheres[part], matrix, width, inverse_depth, tiles):
            continue
        first = np.uint32(parts[part, 0])
        _project(vertices[first : parts[part, 1]], matrix, width, height, clip, cells)
        for face in kept[: _worth_drawing(faces, parts[part, 2], parts[part, 3], clip, cells, kept)]:
            i, j, k = faces[face, 0], faces[face, 1], faces[face, 2]
            left, right = _extent(cells, i, j, k, 0)
            top, bottom = _extent(cells, i, j, k, 1)
            if (cells[i, 2] | cells[j, 2] | cells[k, 2]) & _BEHIND:
                left, right, top, bottom = 0, width, 0, height
            e0, e1, e2 = _edge(clip, j, k), _edge(clip, k, i), _edge(clip, i, j)
            volume = e0[0] * clip[i, 0] + e0[1] * clip[i, 1] + e0[2] * clip[i, 2]
            scale = 1.0 / volume
            at0, at1 = e0[0] * left + e0[1] * top + e0[2], e1[0] * left + e1[1] * top + e1[2]
            at2 = e2[0] * left + e2[1] * top + e2[2]
            depth_dx, depth_dy = (e0[0] + e1[0] + e2[0]) * scale, (e0[1] + e1[1] + e2[1]) * scale
            depth_at = (at0 + at1 + at2) * scale
            boundaries = _boundary(e0), _boundary(e1), _boundary(e2)
            drawn = False
            for y in range(top, bottom):
                if (y - top) % WIDTH == 0:
                    _spans(boundaries, y, left, right, spans)
                x, end = int(spans[(y - top) & (WIDTH - 1)]), int(spans[WIDTH + ((y - top) & (WIDTH - 1))])
                drawn |= x < end
                row_at = depth_at + depth_dy * (y - top)
                while True:  # an empty span costs less than the mispredicted branch that would skip it
                    index = y * stride + x
                    new = lane_numbers() * depth_dx + (row_at + depth_dx * (x - left))
                    old, owners = load(inverse_depth, index), load(nearest, index)
                    wins = (new > old) & (lane_numbers() < end - x)
                    store(inverse_depth, index, where(wins, new, old))
                    store(nearest, index, where(wins, count, owners))
                    x += WIDTH
                    if x >= end:
                        break
            if not drawn:
                continue

            distance = max((clip[i, 2] + clip[j, 2] + clip[k, 2]) / 3, NEAR)
            i, j, k = i + first, j + first, k + first
            records[count, ORIGIN_X], records[count, ORIGIN_Y] = left, top
            records[count, PART] = first_part + part
            records[count, INVERSE_DEPTH], records[count, INVERSE_DEPTH + 1] = depth_dx, depth_dy
            records[count, INVERSE_DEPTH + 2] = depth_at
            for column in range(3):
                a, b, c = attributes[i, column], attributes[j, column], attributes[k, column]
                records[count, U + 3 * column] = (a * e0[0] + b * e1[0] + c * e2[0]) * scale
                records[count, U + 3 * column + 1] = (a * e0[1] + b * e1[1] + c * e2[1]) * scale
                records[count, U + 3 * column + 2] = (a * at0 + b * at1 + c * at2) * scale
            # The texture area under one pixel grows with the cube of the depth.
            du, dv = attributes[j, 0] - attributes[i, 0], attributes[j, 1] - attributes[i, 1]
            area = du * (attributes[k, 1] - attributes[i, 1]) - dv * (attributes[k, 0] - attributes[i, 0])
            records[count, FOOTPRINT] = abs(area) * scale * distance**3
            count += 1
    return count
