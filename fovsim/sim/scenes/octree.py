"""An octree over a mesh's points. Each cell has one point that could stand for its own, and an error.

Moving points together never parts two faces, so no choice of cells cracks (Luebke and Erikson, 1997).
"""

import numpy as np

from fovsim.compiled import compiled
from fovsim.sim.scenes.charts import WAY, area_normal

# A cell's row holds its stand-in point first. Its own points run from FIRST to END.
ERROR, SIZE, FIRST, END = 3, 4, 5, 6
_GRAIN = 2.0**-13  # metres; 21 bits of these span any world
_LEVELS = range(13, 6, -1)  # cells of 1 m down to 16 mm
_WORST_TO_TYPICAL = 3


def welded(vertices: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct points in the octree's order, their Morton codes, and each vertex's point."""
    codes = _codes(vertices, np.array([column.min() for column in vertices.T], float))
    order = codes.argsort()
    codes = codes[order]
    is_new = np.r_[True, codes[1:] != codes[:-1]]
    point_of = np.empty(len(order), np.int32)
    point_of[order] = is_new.cumsum(dtype=np.int32) - 1
    return vertices[order[is_new]], codes[is_new], point_of


def cells_of(
    points: np.ndarray,
    codes: np.ndarray,
    faces: np.ndarray,
    owners: np.ndarray,
    errors: np.ndarray,
    charts: np.ndarray,
) -> np.ndarray:
    """Those that can be merged, the largest first."""
    surroundings, levels = _surroundings(points, faces, owners, errors, charts), []
    for level in _LEVELS:
        starts = np.r_[0, np.flatnonzero(np.diff(codes >> 3 * level)) + 1, len(codes)]
        if len(starts) < len(points) / 2:
            cells = _fitted(points, starts, _GRAIN * 2**level, *surroundings)
            levels.append(cells[np.isfinite(cells[:, ERROR])])
    return np.vstack([np.empty((0, 7)), *levels])


@compiled()
def _codes(vertices: np.ndarray, low: np.ndarray) -> np.ndarray:
    codes = np.zeros(len(vertices), np.int64)
    for vertex in range(len(vertices)):
        for axis in range(3):
            # Floors and walls lie at round numbers, which the shift keeps off the cells' borders.
            bits = int((vertices[vertex, axis] - low[axis] + 0.3371) / _GRAIN)
            bits = (bits | bits << 32) & 0x1F00000000FFFF
            bits = (bits | bits << 16) & 0x1F0000FF0000FF
            bits = (bits | bits << 8) & 0x100F00F00F00F00F
            bits = (bits | bits << 4) & 0x10C30C30C30C30C3
            codes[vertex] |= ((bits | bits << 2) & 0x1249249249249249) << axis
    return codes


@compiled()
def _surroundings(
    points: np.ndarray, faces: np.ndarray, owners: np.ndarray, errors: np.ndarray, charts: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each point and way, its faces' summed normals and their chart; and the least error of moving it."""
    normals, sheets = np.zeros((len(points), 6, 3), np.float32), np.full((len(points), 6), -1, np.int32)
    least, unmatched = np.zeros(len(points), np.float32), np.zeros(len(points), np.int64)
    for face in range(len(faces)):
        chart, normal = owners[face], area_normal(points, faces[face, 0], faces[face, 1], faces[face, 2])
        for corner in range(3):
            point, after, before = faces[face, corner], faces[face, corner - 2], faces[face, corner - 1]
            unmatched[point] += np.int64(after) ** 3 - np.int64(before) ** 3  # cancels round a closed fan
            least[point] = max(least[point], errors[face])
            if chart >= 0:
                way = int(charts[chart, WAY])
                sheets[point, way] = chart
                for axis in range(3):
                    normals[point, way, axis] += normal[axis]
    for point in range(len(points)):
        if unmatched[point]:  # the rim of a hole, or a seam that would open
            least[point] = np.inf
    return normals, sheets, least


@compiled(error_model="numpy")
def _fitted(
    points: np.ndarray,
    starts: np.ndarray,
    size: float,
    normals: np.ndarray,
    sheets: np.ndarray,
    least: np.ndarray,
) -> np.ndarray:
    """Fits a plane to a cell's faces of each way. The stand-in lies where they meet, so corners last."""
    cells = np.full((len(starts) - 1, 7), np.inf)
    planes, sums, seen = np.empty((6, 4)), np.empty((6, 4)), np.empty(6, np.int32)
    for cell in range(len(cells)):
        first, end, error = starts[cell], starts[cell + 1], 0.0
        planes[:], sums[:], seen[:] = 0, 0, -1
        for point in range(first, end):
            error = max(error, least[point])
            for way in range(6):
                if sheets[point, way] >= 0:
                    if seen[way] >= 0 and seen[way] != sheets[point, way]:
                        error = np.inf  # a picture and the wall behind it must not become one
                    seen[way] = sheets[point, way]
                    sums[way, 3] += 1
                    for axis in range(3):
                        planes[way, axis] += normals[point, way, axis]
                        sums[way, axis] += points[point, axis]
        if error == np.inf or end - first < 2:
            continue
        for way in range(6):
            length = np.sqrt(planes[way, 0] ** 2 + planes[way, 1] ** 2 + planes[way, 2] ** 2) + 1e-30
            for axis in range(3):
                planes[way, axis] /= length
                planes[way, 3] -= planes[way, axis] * sums[way, axis] / max(sums[way, 3], 1)
        _meet(planes, sums, cells[cell])
        for way in range(6):
            squares = worst = 0.0
            for point in range(first, end if seen[way] >= 0 else first):
                if sheets[point, way] >= 0:
                    off = abs(_above(planes, way, points[point, 0], points[point, 1], points[point, 2]))
                    squares, worst = squares + off * off, max(worst, off)
            rough = max(np.sqrt(squares / max(sums[way, 3], 1)), worst / _WORST_TO_TYPICAL)
            error = max(
                error, rough + abs(_above(planes, way, cells[cell, 0], cells[cell, 1], cells[cell, 2]))
            )
        cells[cell, ERROR], cells[cell, SIZE], cells[cell, FIRST], cells[cell, END] = error, size, first, end
    return cells


@compiled(inline="always")
def _above(planes: np.ndarray, way: int, x: float, y: float, z: float) -> float:
    return planes[way, 0] * x + planes[way, 1] * y + planes[way, 2] * z + planes[way, 3]


@compiled(error_model="numpy")
def _meet(planes: np.ndarray, sums: np.ndarray, place: np.ndarray) -> None:
    """From the points' middle, steps onto each plane in turn. Planes that never meet cannot send it far."""
    for axis in range(3):
        place[axis] = sums[:, axis].sum() / sums[:, 3].sum()
    for _ in range(3):
        for way in range(6):
            off = _above(planes, way, place[0], place[1], place[2])
            for axis in range(3):
                place[axis] -= off * planes[way, axis]
