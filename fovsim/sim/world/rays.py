"""Casts rays at triangles, for laying a world out and for judging what is in sight."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fovsim.compiled import compiled

# Two triangles for each side, facing out, of a box whose corners run as `CORNER_SIGNS` does.
_SIDES = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
_BOX_FACES = _SIDES[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3).astype(np.uint32)
_MANY_FACES = 100_000
_SLACK = 1e-7  # of a triangle, so that no ray slips between two


class Triangles(NamedTuple):
    """Parts, laid out as the renderers keep them."""

    vertices: np.ndarray
    faces: np.ndarray
    """Counting from their part's first vertex."""
    ranges: np.ndarray
    """Rows of (first vertex, end vertex, first face, end face)."""
    spheres: np.ndarray
    """Rows of centre and radius."""

    @classmethod
    def of_boxes(cls, corners: ArrayLike) -> "Triangles":
        """From (boxes, 8, 3) corners."""
        boxes = np.reshape(corners, (-1, 8, 3))
        centres, number = boxes.mean(1), np.arange(len(boxes))[:, None]
        radii = np.linalg.norm(boxes[:, 0] - centres, axis=1) + 1e-4
        return cls(
            boxes.reshape(-1, 3).astype(np.float32),
            np.tile(_BOX_FACES, (len(boxes), 1)),
            np.hstack([8 * number, 8 * number + 8, 12 * number, 12 * number + 12]),
            np.column_stack([centres, radii]),
        )

    @classmethod
    def of_panels(cls, corners: ArrayLike) -> "Triangles":
        """Only each box's side towards its own +x."""
        boxes = cls.of_boxes(corners)
        return boxes._replace(ranges=boxes.ranges + np.array([0, 0, 2, -8]))

    def only(self, parts: ArrayLike) -> "Triangles":
        return self._replace(ranges=self.ranges[np.asarray(parts)], spheres=self.spheres[np.asarray(parts)])


class Hits(NamedTuple):
    distance: np.ndarray
    """Infinite where a ray meets nothing."""
    points: np.ndarray
    normals: np.ndarray
    """Of the face's front."""
    layer: np.ndarray
    """Which of the sets of triangles was met, or −1."""
    part: np.ndarray
    face: np.ndarray


def cast(layers: list[Triangles], origins: ArrayLike, directions: ArrayLike, backs: bool = False) -> Hits:
    """The first face on each ray. Like the cameras, rays pass through faces from behind, unless `backs`."""
    starts, ways = (np.array(each, float).reshape(-1, 3) for each in np.broadcast_arrays(origins, directions))
    ways /= np.linalg.norm(ways, axis=1, keepdims=True)
    distance, normals, met = np.full(len(ways), np.inf), np.zeros_like(ways), np.full((len(ways), 3), -1)
    for number, layer in enumerate(layers):
        _cast(
            *map(_frozen, layer), _order(layer, starts), number, starts, ways, backs, distance, normals, met
        )
    points = starts + ways * np.where(np.isfinite(distance), distance, 0)[:, None]
    return Hits(distance, points, normals, *met.T)


def _order(layer: Triangles, starts: np.ndarray) -> np.ndarray:
    """Of a large mesh, the nearest parts come first, since their hits rule the rest out."""
    if len(layer.faces) < _MANY_FACES or not len(starts):
        return np.arange(len(layer.ranges))
    return np.linalg.norm(layer.spheres[:, :3] - starts[0], axis=1).argsort(kind="stable")


def _frozen(array: np.ndarray) -> np.ndarray:
    """Cached arrays are read-only, and Numba would compile the kernel again for each mixture."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


@compiled(error_model="numpy")
def _cast(
    vertices: np.ndarray,
    faces: np.ndarray,
    ranges: np.ndarray,
    spheres: np.ndarray,
    order: np.ndarray,
    layer: int,
    starts: np.ndarray,
    ways: np.ndarray,
    backs: bool,
    distance: np.ndarray,
    normals: np.ndarray,
    met: np.ndarray,
) -> None:
    """Möller and Trumbore's test, on the parts whose spheres a ray enters before its nearest hit so far."""
    for part in order:
        first, radius = ranges[part, 0], spheres[part, 3]
        for ray in range(len(starts)):
            start, way = _row(starts, ray), _row(ways, ray)
            centre = _minus(_row(spheres, part), start)
            along = _dot(centre, way)
            if not -radius < along < distance[ray] + radius or _dot(centre, centre) - along**2 > radius**2:
                continue
            for face in range(ranges[part, 2], ranges[part, 3]):
                corner = _row(vertices, first + faces[face, 0])
                one = _minus(_row(vertices, first + faces[face, 1]), corner)
                other = _minus(_row(vertices, first + faces[face, 2]), corner)
                normal = _cross(one, other)
                facing = -_dot(way, normal)
                if facing == 0 or (facing < 0 and not backs):
                    continue
                offset = _minus(start, corner)
                swept = _cross(offset, way)
                u, v = _dot(other, swept) / facing, -_dot(one, swept) / facing
                length = _dot(offset, normal) / facing
                if min(u, v, 1 - u - v) >= -_SLACK and 0 < length < distance[ray]:
                    distance[ray], met[ray, 0], met[ray, 1], met[ray, 2] = length, layer, part, face
                    for axis in range(3):
                        normals[ray, axis] = normal[axis] / np.sqrt(_dot(normal, normal))


@compiled(inline="always")
def _row(table: np.ndarray, row: int) -> tuple:
    return np.float64(table[row, 0]), np.float64(table[row, 1]), np.float64(table[row, 2])


@compiled(inline="always")
def _minus(a: tuple, b: tuple) -> tuple:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@compiled(inline="always")
def _dot(a: tuple, b: tuple) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@compiled(inline="always")
def _cross(a: tuple, b: tuple) -> tuple:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]
