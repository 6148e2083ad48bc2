"""Cuts a scene into small, compact pieces, so that a frame or a ray pays only for those that it meets."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from fovsim.inputs.array_cache import Entry, array_digest, cached_arrays, code_digest
from fovsim.sim.models.model import Part
from fovsim.sim.models.textures import Texture
from fovsim.sim.world.rays import Triangles

_MOST_FACES, _FEW_FACES, _WIDEST = 2048, 128, 4.0
_LONGEST_EDGE = 1.0  # light is computed at vertices, and a face has one mipmap level
_MOST_ADDED_FACES = 200_000


def cut_up(parts: Iterable[Part]) -> tuple[list[Part], Triangles]:
    """The pieces, and the same as flat arrays. The work is kept in the user's cache."""
    groups: dict[Texture, list[Part]] = defaultdict(list)
    for part in parts:
        groups[part.texture].append(part)
    digests = [[array_digest(p.vertices, p.normals, p.uv, p.faces) for p in each] for each in groups.values()]
    key = "scene", digests, code_digest(__file__)
    owners, arrays = cached_arrays(key, lambda: _cut(list(groups.values())))
    vertices, normals, uv, faces, ranges, spheres = arrays
    textures = list(groups)
    pieces = [
        Part(vertices[a:b], normals[a:b], uv[a:b], faces[c:d], textures[owner])
        for (a, b, c, d), owner in zip(ranges.tolist(), owners, strict=True)
    ]
    return pieces, Triangles(vertices, faces.view(np.uint32), ranges.astype(np.int64), spheres)


def _cut(groups: list[list[Part]]) -> Entry:
    joined = [_joined(group) for group in groups]
    longest = _affordable_edge(np.concatenate([_edges(*mesh).max(1) for mesh in joined]))
    owners, tables, face_lists, spheres = [], [], [], []
    for owner in range(len(joined)):
        table, faces = _refined(*joined.pop(0), longest)
        for chosen in _clusters(table[:, :3][faces].mean(1)):
            used, renumbered = np.unique(faces[chosen], return_inverse=True)
            owners.append(owner)
            tables.append(table[used])
            face_lists.append(renumbered.reshape(-1, 3).astype(np.int32))
            low, high = tables[-1][:, :3].min(0), tables[-1][:, :3].max(0)
            spheres.append((*(low + high) / 2, np.linalg.norm(high - low) / 2 + 1e-3))
    sizes = np.array([list(map(len, tables)), list(map(len, face_lists))]).T
    ranges = np.stack([sizes.cumsum(0) - sizes, sizes.cumsum(0)], -1).reshape(-1, 4).astype(np.int32)
    columns = [np.concatenate([table[:, span] for table in tables]) for span in np.s_[:3, 3:6, 6:]]
    return owners, [*columns, np.concatenate(face_lists), ranges, np.array(spheres, np.float64)]


def _joined(parts: list[Part]) -> tuple[np.ndarray, np.ndarray]:
    """A table with each vertex's position, normal and uv, and the faces."""
    starts = np.cumsum([0, *(len(part.vertices) for part in parts)]).tolist()
    table = np.vstack([np.hstack([part.vertices, part.normals, part.uv]) for part in parts])
    return table, np.vstack([part.faces + start for part, start in zip(parts, starts, strict=False)])


def _edges(table: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """(faces, 3): the length from each corner to the next."""
    sides = (table[faces[:, corner], :3] - table[faces[:, (corner + 1) % 3], :3] for corner in range(3))
    return np.sqrt(np.column_stack([np.einsum("ij,ij->i", side, side) for side in sides]))


def _affordable_edge(lengths: np.ndarray) -> float:
    longest = _LONGEST_EDGE
    while 3 * np.square(lengths[lengths > longest] / longest).sum() > _MOST_ADDED_FACES:
        longest *= 1.3
    return longest


def _refined(table: np.ndarray, faces: np.ndarray, longest: float) -> tuple[np.ndarray, np.ndarray]:
    """Halves each face's longest edge until all are short. Neighbours halve alike, so no crack opens."""
    done = []
    while len(faces):
        edges = _edges(table, faces)
        is_long = edges.max(1) > longest
        done.append(faces[~is_long])
        order = (edges[is_long].argmax(1)[:, None] + np.arange(3)) % 3
        a, b, c = np.take_along_axis(faces[is_long], order, 1).T
        ends, which = np.unique(np.sort([a, b], axis=0), axis=1, return_inverse=True)
        middle = len(table) + which.ravel()
        if len(middle):
            table = np.vstack([table, (table[ends[0]] + table[ends[1]]) / 2])
        faces = np.vstack([np.column_stack([a, middle, c]), np.column_stack([middle, b, c])])
    return table, np.vstack(done)


def _clusters(centres: np.ndarray) -> Iterator[np.ndarray]:
    """The leaves of a k-d tree over the faces' centres."""
    columns, pending = np.ascontiguousarray(centres.T), [np.arange(len(centres))]
    while pending:
        chosen = pending.pop()
        own = columns.take(chosen, axis=1)
        extents = np.ptp(own, axis=1)
        if len(chosen) <= (_FEW_FACES if extents.max() > _WIDEST else _MOST_FACES):
            yield np.sort(chosen)
        else:
            pending += np.array_split(
                chosen[own[extents.argmax()].argpartition(len(chosen) // 2)], [len(chosen) // 2]
            )
