"""A dense scan with only the detail that a camera can make out from one standing place.

A patch of up to 1 m is flattened if its points then move by at most `_MOST_PIXELS` (root mean square), and
none by three times that. Every triangle stays round signs, objects, holes and thin layers. The renderer asks
at a camera's first frame after a reset, and never for a focal length over 1,440 pixels.
"""

import numpy as np

from fovsim.compiled import compiled
from fovsim.inputs.array_cache import Entry, array_digest, cached_arrays, code_digest
from fovsim.sim.models.model import Part
from fovsim.sim.models.textures import Texture, mipmaps
from fovsim.sim.scenes import charts, octree
from fovsim.sim.scenes.charts import HEIGHT, WIDTH, in_texels
from fovsim.sim.scenes.octree import END, ERROR, FIRST, SIZE
from fovsim.sim.world.plan import Simplified
from fovsim.sim.world.rays import Triangles

_MOST_PIXELS = 0.5
_WORTHWHILE = 0.85  # the share of faces that may remain


class Detail:
    """What serves every standing place is kept in the user's cache."""

    def __init__(self, pieces: list[Part], triangles: Triangles) -> None:
        textures = dict.fromkeys(piece.texture for piece in pieces)
        digests = [array_digest(each.padded(0)) for each in textures], [array_digest(p.uv) for p in pieces]
        code = code_digest(__file__, charts.__file__, octree.__file__)
        key = "detail", array_digest(*triangles), digests, code
        _, arrays = cached_arrays(key, lambda: _prepare(pieces, triangles))
        self._points, self._faces, self._cells, self._owners, self._charts, self._texels = arrays
        self._pieces, self._triangles = pieces, triangles
        self._textures: dict[int, Texture] = {}

    def simplified(self, eye: np.ndarray, focal: float, spared: np.ndarray) -> Simplified | None:
        """For a camera within the sphere `eye`, with all detail round the spheres `spared`.

        None if that saves little. The parts come nearest first.
        """
        targets = _merged(self._cells, len(self._points), eye, _MOST_PIXELS / focal, spared)
        kept, owners = _survivors(self._faces, self._owners, targets)
        if not 0 < len(kept) < _WORTHWHILE * len(self._faces):
            return None
        # A face that has not moved keeps its piece's texture, and any other takes its chart's.
        ranges, spheres = self._triangles.ranges, self._triangles.spheres
        pieces = np.searchsorted(ranges[:, 3], kept, "right")
        ranks = np.linalg.norm(spheres[:, :3] - eye[:3], axis=1).argsort(kind="stable").argsort()
        keys = ranks[pieces] * (len(self._charts) + 1) + owners + 1
        order = keys.argsort(kind="stable")
        kept, owners, pieces = kept[order], owners[order], pieces[order]
        starts = np.r_[0, np.flatnonzero(np.diff(keys[order])) + 1, len(kept)]
        places = np.vstack([self._points, self._cells[:, :3]], dtype=np.float32)
        sources = self._triangles.faces[kept].astype(np.int64)
        *triangles, uv, originals = _assemble(
            places, targets[self._faces[kept]], sources, owners, starts, self._charts
        )
        textures = []
        for first, (low, high) in zip(starts.tolist(), triangles[2][:, :2].tolist(), strict=False):
            piece, chart = self._pieces[pieces[first]], int(owners[first])
            textures.append(piece.texture if chart < 0 else self._texture(chart))
            if chart < 0:
                uv[low:high] = piece.uv[originals[low:high]]
        return Simplified(Triangles(*triangles), uv, textures)

    def _texture(self, chart: int) -> Texture:
        if chart not in self._textures:
            self._textures[chart] = Texture(mipmaps(charts.picture_of(self._charts[chart], self._texels)))
        return self._textures[chart]


def _prepare(pieces: list[Part], triangles: Triangles) -> Entry:
    points, codes, point_of = octree.welded(triangles.vertices)
    faces = np.vstack([point_of[a:b][triangles.faces[c:d]] for a, b, c, d in triangles.ranges.tolist()])
    owners, errors, rows, texels = charts.draw_charts(pieces, points, faces)
    cells = octree.cells_of(points, codes, faces, owners, errors, rows)
    return None, [points, faces, cells, owners, rows, texels]


@compiled(inline="always")
def _gap(cells: np.ndarray, cell: int, sphere: np.ndarray) -> float:
    x, y, z = cells[cell, 0] - sphere[0], cells[cell, 1] - sphere[1], cells[cell, 2] - sphere[2]
    return np.sqrt(x * x + y * y + z * z) - sphere[3]


@compiled()
def _merged(cells: np.ndarray, points: int, eye: np.ndarray, angle: float, spared: np.ndarray) -> np.ndarray:
    """Where each point goes: to itself, or to `points` plus the number of its largest cell that will do."""
    targets = np.arange(points).astype(np.int32)
    for cell in range(len(cells)):
        first, size = int(cells[cell, FIRST]), cells[cell, SIZE]
        if targets[first] != first or cells[cell, ERROR] > angle * (_gap(cells, cell, eye) - size):
            continue
        for sphere in spared:
            if _gap(cells, cell, sphere) < 2 * size:  # its faces reach into the next cells
                break
        else:
            targets[first : int(cells[cell, END])] = points + cell
    return targets


@compiled()
def _survivors(faces: np.ndarray, owners: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The faces that keep three corners, and the charts of those that have moved."""
    kept, moved, count = np.empty(len(faces), np.int32), np.empty(len(faces), np.int32), 0
    for face in range(len(faces)):
        a, b, c = targets[faces[face, 0]], targets[faces[face, 1]], targets[faces[face, 2]]
        if a != b and b != c and c != a:
            kept[count], moved[count] = face, owners[face] if max(a, b, c) >= len(targets) else -1
            count += 1
    return kept[:count], moved[:count]


@compiled()
def _assemble(
    places: np.ndarray,
    corners: np.ndarray,
    sources: np.ndarray,
    owners: np.ndarray,
    starts: np.ndarray,
    rows: np.ndarray,
) -> tuple[np.ndarray, ...]:
    """The arrays of `Triangles`, with a part from each start; uv in charts; and each vertex in its piece."""
    vertices, uv = np.empty((corners.size, 3), np.float32), np.empty((corners.size, 2), np.float32)
    faces, originals = np.empty(corners.shape, np.uint32), np.empty(corners.size, np.int32)
    ranges, spheres = np.empty((len(starts) - 1, 4), np.int64), np.zeros((len(starts) - 1, 4))
    latest, count = np.full(max(len(places), sources.max() + 1), -1, np.int32), 0
    for part in range(len(ranges)):
        first, chart = count, owners[starts[part]]
        for face in range(starts[part], starts[part + 1]):
            for corner in range(3):
                place = corners[face, corner]
                name = place if chart >= 0 else sources[face, corner]
                if latest[name] < first:
                    latest[name], originals[count] = count, name
                    for axis in range(3):
                        vertices[count, axis] = places[place, axis]
                    if chart >= 0:
                        x, y = in_texels(rows, chart, places, place)
                        uv[count, 0] = min(max(x, 0.5), rows[chart, WIDTH] - 0.5) / rows[chart, WIDTH]
                        uv[count, 1] = min(max(y, 0.5), rows[chart, HEIGHT] - 0.5) / rows[chart, HEIGHT]
                    count += 1
                faces[face, corner] = latest[name] - first
        ranges[part, 0], ranges[part, 1], ranges[part, 2], ranges[part, 3] = (
            first,
            count,
            starts[part],
            starts[part + 1],
        )
        for axis in range(3):
            low, high = vertices[first:count, axis].min(), vertices[first:count, axis].max()
            spheres[part, axis] = (low + high) / 2
            spheres[part, 3] += ((high - low) / 2) ** 2
        spheres[part, 3] = np.sqrt(spheres[part, 3]) + 1e-3
    return vertices[:count], faces, ranges, spheres, uv[:count], originals[:count]
