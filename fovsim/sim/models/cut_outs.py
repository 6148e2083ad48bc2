"""Cuts a mesh to the outline of its mask, so that no renderer needs to know of transparency."""

from collections.abc import Callable

import cv2
import numpy as np

from fovsim.inputs.array_cache import Entry, array_digest, cached_arrays, code_digest
from fovsim.sim.models import polygons
from fovsim.sim.models.mesh import Mesh, Unsupported
from fovsim.sim.models.polygons import Shards, clipped, counting, ear_cut, twice_areas, with_shards

MAX_SHARDS = 500_000
_MAX_OUTLINE_POINTS = 150_000
_MAX_COMPARISONS = 10**9
_SMALLEST_MASK = 8
_TOLERANCE = 0.004  # of the mask's side: how far smoothing may move an outline, if under 0.6 texels
_SEAM = 1e-4  # repeats overlap by this much
_PADDING = 2  # texels: more than smoothing moves an outline, so no crack opens between repeats


class _TooIntricate(Exception):
    pass


def cut_out(
    mesh: Mesh,
    uv: np.ndarray,
    mask: Callable[[], np.ndarray],
    key: object,
    repeats: tuple[bool, ...],
    least: float,
) -> tuple[Mesh, int]:
    """Leaves what lies where the uint8 mask is at `least` that; `key` stands for the mask in the cache.

    Also gives how many times the mask had to be halved, to keep the number of triangles in bounds.
    """

    def make() -> Entry:
        opacity, halvings = mask()[::-1].astype(np.float32), 0
        while True:
            try:
                tolerance = min(0.6 / max(opacity.shape), _TOLERANCE * 2**halvings)
                whole, (faces, weights) = _cut(
                    uv[mesh.faces], opacity, np.array(repeats), least - 1e-3, tolerance
                )
                return halvings, [whole.astype(np.int32), faces.astype(np.int32), weights]
            except _TooIntricate:
                if max(opacity.shape) <= _SMALLEST_MASK:
                    raise Unsupported(
                        f"needs over {MAX_SHARDS} triangles. Use fewer faces, or repeat its mask less"
                    ) from None
                size = [(side + 1) // 2 for side in opacity.shape[::-1]]
                opacity, halvings = cv2.resize(opacity, size, interpolation=cv2.INTER_AREA), halvings + 1

    code = code_digest(__file__, polygons.__file__)
    halvings, arrays = cached_arrays(("cut", key, array_digest(uv, mesh.faces), repeats, least, code), make)
    return with_shards(mesh, arrays[0], (arrays[1], arrays[2])), halvings


def _cut(
    faces: np.ndarray, opacity: np.ndarray, repeats: np.ndarray, least: float, tolerance: float
) -> tuple[np.ndarray, Shards]:
    """Of (n, 3, 2) faces on the mask: those that stay whole, and what is left of the others."""
    if opacity.min() > least:
        return np.arange(len(faces)), (np.empty(0), np.empty((0, 3, 3)))
    shapes, shape_of = np.unique(faces, axis=0, return_inverse=True)  # all the leaves of a tree are alike
    shape_of = shape_of.ravel()
    is_point = np.abs(twice_areas(shapes)) < 1e-14
    shapes[is_point] = shapes[is_point].mean(1, keepdims=True)
    owners, laid = _on_each_repeat(shapes, repeats)
    shares = _solid_shares(laid, opacity > least)
    is_whole = np.bincount(owners, np.where(is_point[owners], shares < 0.5, shares < 1), len(shapes)) == 0
    to_cut = ~is_whole[owners] & ~is_point[owners] & (shares > 0)
    owners, laid = owners[to_cut], laid[to_cut]
    reach = np.abs(laid).max(initial=1) + 1
    cut, weights = _overlaps(laid, _solid_triangles(opacity, repeats, least, tolerance, reach))
    weights, counts = weights[np.argsort(owners[cut])], np.bincount(owners[cut], minlength=len(shapes))
    if counts[shape_of].sum() > MAX_SHARDS:
        raise _TooIntricate
    cut_faces, steps = counting(counts[shape_of])
    rows = (counts.cumsum() - counts)[shape_of[cut_faces]] + steps
    return np.flatnonzero(is_whole[shape_of]), (cut_faces, weights[rows])


def _on_each_repeat(shapes: np.ndarray, repeats: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A copy of each triangle for every repeat of the mask that it may touch, moved on to the first."""
    first = np.floor(shapes.min(1)) * repeats
    spans = np.maximum(np.ceil(shapes.max(1)) * repeats - first, 1)
    if spans.prod(1).sum() > len(shapes) + MAX_SHARDS:
        raise _TooIntricate
    owners, steps = counting(spans.prod(1).astype(int))
    shifts = first[owners] + np.column_stack(np.divmod(steps, spans[owners, 1]))
    return owners, shapes[owners] - shifts[:, None]


def _solid_shares(triangles: np.ndarray, solid: np.ndarray) -> np.ndarray:
    """The share of solid texels among those that are blended anywhere in each triangle's box."""
    size, sums = np.array(solid.shape[::-1]), cv2.integral(solid.astype(np.uint8))
    left, top = np.floor(triangles.min(1) * size - 0.5).clip(0, size - 1).astype(int).T
    right, bottom = np.ceil(triangles.max(1) * size - 0.5).clip(0, size - 1).astype(int).T + 1
    count = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
    return count / ((right - left) * (bottom - top))


def _solid_triangles(
    opacity: np.ndarray, repeats: np.ndarray, least: float, tolerance: float, reach: float
) -> np.ndarray:
    """(n, 3, 2) that fill the mask's solid part. Where it does not repeat, its rim goes on for `reach`."""
    from contourpy import contour_generator

    centres = []
    for axis, repeat in zip((1, 0), repeats, strict=True):
        side = opacity.shape[axis]
        steps = np.arange(-_PADDING, side + _PADDING)
        opacity = opacity.take(steps, axis, mode="wrap" if repeat else "clip")
        centres.append((steps + 0.5) / side)
        if not repeat:
            centres[-1][[0, -1]] += -reach, reach
    areas: tuple = contour_generator(centres[0], centres[1], opacity, fill_type="OuterOffset").filled(
        least, np.inf
    )
    if sum(map(len, areas[0])) > _MAX_OUTLINE_POINTS:
        raise _TooIntricate
    pieces = [np.empty((0, 3, 2))]
    for points, offsets in zip(*areas, strict=True):
        rings = np.split(points.astype(np.float32), offsets[1:-1])
        rings = [cv2.approxPolyDP(ring[:-1], tolerance, closed=True)[:, 0] for ring in rings]
        points = np.vstack(rings)
        pieces.append(points[ear_cut(points, np.cumsum([len(ring) for ring in rings]))])
    triangles = np.concatenate(pieces)
    for axis in np.flatnonzero(repeats).tolist():
        for edge in (-_SEAM, 1 + _SEAM):
            triangles = clipped(np.arange(len(triangles)), triangles, triangles[..., axis] - edge, edge < 0)[
                1
            ]
    return triangles


def _overlaps(faces: np.ndarray, solids: np.ndarray) -> Shards:
    """Both are (n, 3, 2)."""
    if len(faces) * len(solids) > _MAX_COMPARISONS:
        raise _TooIntricate
    (left, bottom), (right, top) = solids.min(1).T, solids.max(1).T
    found, total, batch = [(np.empty(0, int), np.empty((0, 3, 3)))], 0, 10**6 // (len(solids) + 1) + 1
    for start in range(0, len(faces), batch):
        some = faces[start : start + batch]
        low, high = some.min(1).T[..., None], some.max(1).T[..., None]
        owners, near = np.nonzero((low[0] < right) & (high[0] > left) & (low[1] < top) & (high[1] > bottom))
        to_weights = np.linalg.inv(some[:, 1:] - some[:, :1])
        shares = (solids[near] - some[owners, :1]) @ to_weights[owners]
        weights = np.concatenate([1 - shares.sum(2, keepdims=True), shares], 2)
        for corner in range(3):
            owners, weights = clipped(owners, weights, weights[..., corner])
        areas = twice_areas(weights[..., 1:])
        weights = np.where((areas < 0)[:, None, None], weights[:, ::-1], weights)
        kept = np.abs(areas) > 1e-14
        found.append((start + owners[kept], weights[kept]))
        if (total := total + kept.sum()) > MAX_SHARDS:
            raise _TooIntricate
    owners, weights = map(np.concatenate, zip(*found, strict=True))
    return owners, weights
