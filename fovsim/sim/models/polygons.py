"""Turns polygons and strips into triangles, and cuts triangles along lines."""

import numpy as np

from fovsim.sim.models.mesh import Mesh, check_size

_OVERLAP = 1e-5  # of the mesh's size
Shards = tuple[np.ndarray, np.ndarray]
"""Pieces of faces: the face of each, and (n, 3, 3) its corners as weights of that face's corners."""


def counting(lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For runs of these lengths laid end to end: the run of each element, and its place in that run."""
    runs = np.arange(len(lengths)).repeat(lengths)
    return runs, np.arange(len(runs)) - (lengths.cumsum() - lengths)[runs]


def fans(sides: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of runs of corners laid end to end: each triangle's run, and its three places among the corners."""
    check_size(int(np.maximum(sides - 2, 0).sum()))
    runs, steps = counting(np.maximum(sides - 2, 0))
    first = (sides.cumsum() - sides)[runs]
    return runs, np.column_stack([first, first + steps + 1, first + steps + 2])


def strips(lengths: np.ndarray) -> np.ndarray:
    """Each triangle's three places among the corners. Every other one is turned, so that all face alike."""
    first, second, third = fans(lengths)[1].T
    is_odd = (second - 1 - first) % 2
    return np.column_stack([second - 1, second + is_odd, third - is_odd])


def triangulated(
    vertices: np.ndarray, corners: np.ndarray, sides: np.ndarray, holes: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """As `fans`, for polygons that may be concave. A ring marked in `holes` is cut from the one before."""
    polygons, triangles = fans(sides)
    holes = np.zeros(len(sides), bool) if holes is None else holes
    if sides.max(initial=0) <= 3 and not holes.any():
        return polygons, triangles
    points, starts = vertices[corners], np.append(0, sides.cumsum())
    a, b, c = points[triangles.T]
    facing = np.cross(b - a, c - a)
    normals = np.column_stack([np.bincount(polygons, column, len(sides)) for column in facing.T])
    # A fan covers its polygon exactly, unless one of its triangles faces backwards.
    is_hard = holes | np.roll(holes, -1)
    is_hard[polygons[np.einsum("ij,ij->i", facing, normals[polygons]) < 0]] = True
    owners, pieces = [polygons[~is_hard[polygons]]], [triangles[~is_hard[polygons]]]
    outlines = np.append(np.flatnonzero(~holes), len(sides))
    for index in np.flatnonzero(is_hard[outlines[:-1]]):
        polygon, following = outlines[index : index + 2]
        start, axis = starts[polygon], np.abs(normals[polygon]).argmax()
        flat = points[start : starts[following], [(axis + 1) % 3, (axis + 2) % 3]]
        piece = start + ear_cut(flat, starts[polygon + 1 : following + 1] - start)
        pieces.append(piece if normals[polygon, axis] > 0 else piece[:, ::-1])
        owners.append(np.full(len(piece), polygon))
    return np.concatenate(owners), np.concatenate(pieces)


def ear_cut(points: np.ndarray, ring_ends: np.ndarray) -> np.ndarray:
    """Anticlockwise triangles that fill the first ring of (n, 2) points, less the other rings."""
    from mapbox_earcut import triangulate_float64

    points = np.nan_to_num(np.array(points, float, order="C"))
    triangles = triangulate_float64(points, ring_ends.astype(np.uint32)).reshape(-1, 3).astype(np.int64)
    is_clockwise = twice_areas(points[triangles]) < 0
    return np.where(is_clockwise[:, None], triangles[:, ::-1], triangles)


def twice_areas(triangles: np.ndarray) -> np.ndarray:
    """Signed, of (n, 3, 2) triangles."""
    first, second = triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]
    return first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]


def clipped(owners: np.ndarray, triangles: np.ndarray, heights: np.ndarray, above: bool = True) -> Shards:
    """What is left of (n, 3, k) triangles on one side of the line where their (n, 3) `heights` are zero."""
    inside = (heights >= 0) == above
    count = inside.sum(1)
    cut = np.flatnonzero((count == 1) | (count == 2))
    is_tip = count[cut] == 1
    order = ((inside[cut] == is_tip[:, None]).argmax(1) + np.arange(3)[:, None]) % 3  # the odd one out first
    (a, b, c), (over_a, over_b, over_c) = triangles[cut, order], heights[cut, order][..., None]
    ab, ac = a + (b - a) * (over_a / (over_a - over_b)), a + (c - a) * (over_a / (over_a - over_c))
    made = ((a, ab, ac), is_tip), ((ab, b, c), ~is_tip), ((ab, c, ac), ~is_tip)
    return (
        np.concatenate([owners[count == 3], *(owners[cut[kept]] for _, kept in made)]),
        np.concatenate([triangles[count == 3], *(np.stack(corners, 1)[kept] for corners, kept in made)]),
    )


def cut_along(mesh: Mesh, heights: np.ndarray, keep_below: bool) -> Mesh:
    """Cuts its faces where the vertices' `heights` pass zero."""
    corners = heights[mesh.faces]
    is_crossed = (corners.min(1) < 0) & (corners.max(1) > 0)
    is_whole = ~is_crossed & (keep_below | (corners.min(1) >= 0))
    if is_whole.all():
        return mesh
    faces = np.flatnonzero(is_crossed)
    whole = np.broadcast_to(np.eye(3), (len(faces), 3, 3))
    halves = [clipped(faces, whole, corners[faces], above) for above in (True, False)[: 1 + keep_below]]
    owners, weights = map(np.concatenate, zip(*halves, strict=True))
    return with_shards(mesh, np.flatnonzero(is_whole), (owners, weights))


def with_shards(mesh: Mesh, whole: np.ndarray, shards: Shards) -> Mesh:
    """Made of the faces numbered in `whole`, and of these pieces of others."""
    corners, weights, count = mesh.faces[shards[0]], shards[1], len(mesh.vertices)
    faces = np.vstack([mesh.faces[whole], count + np.arange(corners.size).reshape(-1, 3)])
    grown = _grown(mesh.vertices[corners], _OVERLAP * np.ptp(mesh.vertices, axis=0).max())
    mesh = mesh.remade(
        faces, lambda table: np.vstack([table, (weights @ table[corners]).reshape(-1, table.shape[1])])
    )
    mesh.vertices[count:] = (weights @ grown).reshape(-1, 3)
    return mesh.of_faces(faces)


def _grown(triangles: np.ndarray, margin: float) -> np.ndarray:
    """Cuts put corners on a neighbour's side, where rounding would open a crack unless faces overlap."""
    opposite = triangles[:, [1, 2, 0]] - triangles[:, [2, 0, 1]]
    lengths = np.linalg.norm(opposite, axis=2, keepdims=True)
    perimeters = lengths.sum(1, keepdims=True) + 1e-100
    centres = (triangles * lengths).sum(1, keepdims=True) / perimeters
    radii = np.linalg.norm(np.cross(opposite[:, :1], opposite[:, 1:2]), axis=2, keepdims=True) / perimeters
    radii = np.maximum(radii, perimeters / 100)  # or a sliver's tip would shoot out
    return triangles + (triangles - centres) * (margin / radii)
