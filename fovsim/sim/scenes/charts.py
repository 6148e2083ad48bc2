"""Photographs a scan's surfaces square on, so that any coarser mesh of them can carry their colours.

A chart is a connected sheet of faces that lean towards the same one of six ways: +x, −x, +y, −y, +z or −z.
A point's place in the chart's picture follows from its other two coordinates.
"""

import cv2
import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from fovsim.compiled import compiled
from fovsim.sim.models.model import Part
from fovsim.sim.models.textures import MAX_SIDE

# A chart's row holds the corner of its picture in metres, its texels per metre, and where it is kept.
WAY, LEFT, TOP, DENSITY, WIDTH, HEIGHT, START = range(7)
_FEWEST_FACES = 32
_MOST_TEXELS = 2**25
_MARGIN = 2
_OVERSAMPLING = 2
_WRONG_COLOUR = 24  # grey levels
_LAYER_GAP, _VOXEL, _MOST_VOXELS = 0.02, 0.125, 2**22


def draw_charts(pieces: list[Part], points: np.ndarray, faces: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each face's chart, or −1; its error there; the charts' rows; and all their texels.

    `faces` are the pieces', welded. An error is in metres, and infinite for a face that must stay as it is.
    """
    ways, areas = _ways(points, faces)
    owners = _sheets(faces, ways, len(points))
    sources = np.concatenate([_texel_areas(piece) for piece in pieces])
    charts = _laid_out(points, faces, owners, ways, areas, sources)
    total = int((charts[:, WIDTH] * charts[:, HEIGHT]).sum())
    texels, heights = np.zeros((total, 3), np.uint8), np.full(total, np.nan, np.float32)
    ends = np.cumsum([len(piece.faces) for piece in pieces]).tolist()
    spans = [(piece, slice(end - len(piece.faces), end)) for piece, end in zip(pieces, ends, strict=True)]
    for piece, own in spans:
        if (chart := owners[own].max()) >= 0:
            finer = np.sqrt(sources[own].sum() / (areas[own].sum() + 1e-12)) / charts[chart, DENSITY]
            source = piece.uv[piece.faces], piece.texture.padded(int(np.log2(max(finer, 1))))
            _paint(points, faces[own], owners[own], *source, charts, texels, heights)
    for chart in charts:
        _spread(picture_of(chart, texels), np.isnan(picture_of(chart, heights)))
    errors = np.empty(len(faces), np.float32)
    for piece, own in spans:
        source = piece.uv[piece.faces], piece.texture.padded(0)
        errors[own] = _errors(points, faces[own], owners[own], *source, charts, texels, heights)
    errors[_are_layered(points, faces, owners, ways)] = np.inf
    return owners, errors, charts, texels


def picture_of(chart: np.ndarray, texels: np.ndarray) -> np.ndarray:
    width, height, start = chart[[WIDTH, HEIGHT, START]].astype(int)
    return texels[start : start + width * height].reshape(height, width, *texels.shape[1:])


@compiled(inline="always")
def _along(axis: int, side: int) -> int:
    """The axis of a chart's width (0) or height (1). A wall's rows are level, as a camera reads them."""
    return side + (side >= axis)


@compiled(inline="always")
def in_texels(charts: np.ndarray, chart: int, points: np.ndarray, point: int) -> tuple[float, float]:
    axis, density = int(charts[chart, WAY]) // 2, charts[chart, DENSITY]
    x, y = points[point, _along(axis, 0)], points[point, _along(axis, 1)]
    return (x - charts[chart, LEFT]) * density, (y - charts[chart, TOP]) * density


@compiled(inline="always")
def area_normal(points: np.ndarray, i: int, j: int, k: int) -> tuple[float, float, float]:
    ax, ay, az = points[j, 0] - points[i, 0], points[j, 1] - points[i, 1], points[j, 2] - points[i, 2]
    bx, by, bz = points[k, 0] - points[i, 0], points[k, 1] - points[i, 1], points[k, 2] - points[i, 2]
    return ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx


@compiled()
def _ways(points: np.ndarray, faces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each face's way, and twice its area. The axes are favoured unequally, so a wall at 45° stays whole."""
    ways, areas = np.empty(len(faces), np.int8), np.empty(len(faces), np.float32)
    for face in range(len(faces)):
        x, y, z = normal = area_normal(points, faces[face, 0], faces[face, 1], faces[face, 2])
        axis = 2 if abs(z) > max(abs(x), abs(y)) else 0 if 1.5 * abs(x) > abs(y) else 1
        ways[face], areas[face] = 2 * axis + (normal[axis] < 0), np.sqrt(x * x + y * y + z * z)
    return ways, areas


def _sheets(faces: np.ndarray, ways: np.ndarray, points: int) -> np.ndarray:
    labels = np.empty(len(faces), np.int64)
    for way in range(6):
        a, b, c = faces[ways == way].T
        links = coo_array((np.ones(2 * len(a), bool), (np.r_[a, a], np.r_[b, c])), (points, points))
        labels[ways == way] = connected_components(links, directed=False)[1][a] + way * points
    is_large = np.bincount(labels) >= _FEWEST_FACES
    return np.where(is_large[labels], np.searchsorted(np.flatnonzero(is_large), labels), -1).astype(np.int32)


def _laid_out(
    points: np.ndarray,
    faces: np.ndarray,
    owners: np.ndarray,
    ways: np.ndarray,
    areas: np.ndarray,
    sources: np.ndarray,
) -> np.ndarray:
    charts = np.zeros((owners.max() + 1, 7))
    charts[owners[owners >= 0], WAY] = ways[owners >= 0]
    low, high = _extents(points, faces, owners, ways, len(charts))
    source, area = (np.bincount(owners + 1, each)[1:] for each in (np.maximum(sources, 1), areas))
    wanted = _OVERSAMPLING * np.sqrt(source / (area + 1e-12))
    density = np.minimum(wanted, (MAX_SIDE - 2 * _MARGIN - 1) / ((high - low).max(1) + 1e-6))
    while ((high - low).prod(1) * density**2).sum() > _MOST_TEXELS:
        density = density.clip(max=0.8 * density.max())
    sizes = np.ceil((high - low) * density[:, None]) + 2 * _MARGIN
    charts[:, [LEFT, TOP]], charts[:, [WIDTH, HEIGHT]] = low - _MARGIN / density[:, None], sizes
    charts[:, DENSITY], charts[:, START] = density, sizes.prod(1).cumsum() - sizes.prod(1)
    return charts


def _texel_areas(piece: Part) -> np.ndarray:
    u, v = (column.take(piece.faces.T) for column in piece.uv.T)
    spans = np.abs((u[1] - u[0]) * (v[2] - v[0]) - (v[1] - v[0]) * (u[2] - u[0]))
    return spans * np.float32(piece.texture.width * piece.texture.height)


@compiled()
def _extents(
    points: np.ndarray, faces: np.ndarray, owners: np.ndarray, ways: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    low, high = np.full((count, 2), np.inf), np.full((count, 2), -np.inf)
    for face in range(len(faces)):
        chart = owners[face]
        for corner in range(3 if chart >= 0 else 0):
            for side in range(2):
                value = points[faces[face, corner], _along(ways[face] // 2, side)]
                low[chart, side], high[chart, side] = (
                    min(low[chart, side], value),
                    max(high[chart, side], value),
                )
    return low, high


@compiled(error_model="numpy")
def _paint(
    points: np.ndarray,
    faces: np.ndarray,
    owners: np.ndarray,
    uv: np.ndarray,
    image: np.ndarray,
    charts: np.ndarray,
    texels: np.ndarray,
    heights: np.ndarray,
) -> None:
    """`uv` is (faces, 3, 2), and `image` has a border of one texel."""
    for face in range(len(faces)):
        chart, i, j, k = owners[face], faces[face, 0], faces[face, 1], faces[face, 2]
        if chart < 0:
            continue
        (ax, ay), (bx, by) = in_texels(charts, chart, points, i), in_texels(charts, chart, points, j)
        (cx, cy), axis = in_texels(charts, chart, points, k), int(charts[chart, WAY]) // 2
        scale = 1 / ((bx - ax) * (cy - ay) - (by - ay) * (cx - ax))
        for y in range(int(min(ay, by, cy) + 0.5), int(max(ay, by, cy) + 0.5)):
            for x in range(int(min(ax, bx, cx) + 0.5), int(max(ax, bx, cx) + 0.5)):
                b = ((x + 0.5 - ax) * (cy - ay) - (y + 0.5 - ay) * (cx - ax)) * scale
                c = ((bx - ax) * (y + 0.5 - ay) - (by - ay) * (x + 0.5 - ax)) * scale
                a = 1 - b - c
                if not (a > -1e-6 and b > -1e-6 and c > -1e-6):
                    continue
                texel = int(charts[chart, START] + y * charts[chart, WIDTH]) + x
                heights[texel] = a * points[i, axis] + b * points[j, axis] + c * points[k, axis]
                column, row = _in_source(uv, face, a, b, c, image)
                for channel in range(3):
                    texels[texel, channel] = _blend(image, column, row, channel) + 0.5


@compiled(inline="always")
def _in_source(
    uv: np.ndarray, face: int, a: float, b: float, c: float, image: np.ndarray
) -> tuple[float, float]:
    u = a * uv[face, 0, 0] + b * uv[face, 1, 0] + c * uv[face, 2, 0]
    v = a * uv[face, 0, 1] + b * uv[face, 1, 1] + c * uv[face, 2, 1]
    return (u - np.floor(u)) * (image.shape[1] - 2) + 0.5, (v - np.floor(v)) * (image.shape[0] - 2) + 0.5


@compiled(inline="always")
def _blend(image: np.ndarray, x: float, y: float, channel: int) -> float:
    column, row = int(x), int(y)
    right, down = x - column, y - row
    upper = (1 - right) * image[row, column, channel] + right * image[row, column + 1, channel]
    lower = (1 - right) * image[row + 1, column, channel] + right * image[row + 1, column + 1, channel]
    return upper + (lower - upper) * down


@compiled(error_model="numpy")
def _errors(
    points: np.ndarray,
    faces: np.ndarray,
    owners: np.ndarray,
    uv: np.ndarray,
    image: np.ndarray,
    charts: np.ndarray,
    texels: np.ndarray,
    heights: np.ndarray,
) -> np.ndarray:
    """Tries one point of each face. A chart may be too coarse for it, or show a face that lies over it."""
    errors = np.full(len(faces), np.inf, np.float32)
    for face in range(len(faces)):
        chart, i, j, k = owners[face], faces[face, 0], faces[face, 1], faces[face, 2]
        if chart < 0:
            continue
        (ax, ay), (bx, by) = in_texels(charts, chart, points, i), in_texels(charts, chart, points, j)
        (cx, cy), axis = in_texels(charts, chart, points, k), int(charts[chart, WAY]) // 2
        x, y, side = (ax + bx + cx) / 3, (ay + by + cy) / 3, 1 / charts[chart, DENSITY]
        start, width = int(charts[chart, START]), int(charts[chart, WIDTH])
        height = (points[i, axis] + points[j, axis] + points[k, axis]) / 3
        if abs(height - heights[start + int(y) * width + int(x)]) > _LAYER_GAP + 2 * side:
            continue
        picture = texels[start : start + width * int(charts[chart, HEIGHT])].reshape(-1, width, 3)
        (column, row), errors[face] = _in_source(uv, face, 1 / 3, 1 / 3, 1 / 3, image), 0
        for channel in range(3):
            if (
                abs(_blend(image, column, row, channel) - _blend(picture, x - 0.5, y - 0.5, channel))
                > _WRONG_COLOUR
            ):
                errors[face] = side / 2
    return errors


def _are_layered(points: np.ndarray, faces: np.ndarray, owners: np.ndarray, ways: np.ndarray) -> np.ndarray:
    """Faces close to another sheet of their way, as a rug is to the floor. Moved, they could cross it."""
    low = np.array([column.min() for column in points.T], float) - 2 * _LAYER_GAP
    extents = np.array([column.max() for column in points.T]) - low + 2 * _LAYER_GAP
    voxel = max(_VOXEL, (extents.prod() / _MOST_VOXELS) ** (1 / 3))
    voxels = np.zeros((6, *(extents / voxel + 1).astype(int)), np.int32)
    return _share_voxels(points, faces, owners, ways, low, voxel, voxels)


@compiled(inline="always")
def _voxel_span(
    points: np.ndarray, faces: np.ndarray, face: int, axis: int, low: np.ndarray, voxel: float
) -> tuple[int, int]:
    a, b, c = points[faces[face, 0], axis], points[faces[face, 1], axis], points[faces[face, 2], axis]
    least, most = min(a, b, c) - _LAYER_GAP / 2 - low[axis], max(a, b, c) + _LAYER_GAP / 2 - low[axis]
    return int(least / voxel), int(most / voxel) + 1


@compiled(error_model="numpy")
def _share_voxels(
    points: np.ndarray,
    faces: np.ndarray,
    owners: np.ndarray,
    ways: np.ndarray,
    low: np.ndarray,
    voxel: float,
    voxels: np.ndarray,
) -> np.ndarray:
    """A voxel holds 0, the mark of its one sheet, or −1. The second round finds the faces that came first."""
    shares = np.zeros(len(faces), np.bool_)
    for _ in range(2):
        for face in range(len(faces)):
            way, mark = ways[face], owners[face] + 2
            xs, ys = (
                _voxel_span(points, faces, face, 0, low, voxel),
                _voxel_span(points, faces, face, 1, low, voxel),
            )
            zs = _voxel_span(points, faces, face, 2, low, voxel)
            for x in range(xs[0], xs[1]):
                for y in range(ys[0], ys[1]):
                    for z in range(zs[0], zs[1]):
                        is_alone = voxels[way, x, y, z] == 0 or voxels[way, x, y, z] == mark
                        voxels[way, x, y, z] = mark if is_alone else -1
                        shares[face] |= not is_alone
    return shares


def _spread(picture: np.ndarray, is_blank: np.ndarray) -> None:
    """Gives each blank texel the nearest colour, so that filtering brings in no black."""
    if not is_blank.all():
        _, nearest = cv2.distanceTransformWithLabels(
            is_blank.view(np.uint8), cv2.DIST_L1, 3, labelType=cv2.DIST_LABEL_PIXEL
        )
        picture[is_blank] = picture.reshape(-1, 3)[np.flatnonzero(~is_blank)[nearest[is_blank] - 1]]
