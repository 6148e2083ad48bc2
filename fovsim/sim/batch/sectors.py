"""A room's triangles, sorted by direction. A telephoto then meets only the few that it may see."""

import math
from typing import NamedTuple

import numpy as np

from fovsim.compiled import compiled
from fovsim.head import Camera
from fovsim.sim.render.base import Scene

SECTORS = 36
_CELLS = 64  # round the horizon; the faces of one part in one cell make a cluster


class Clusters(NamedTuple):
    """As the rasteriser takes them. Rows `starts[k]` to `starts[k + 1]` are all that sector k may show.

    The rows after the last sector's are the parts that move, one each.
    """

    vertices: np.ndarray
    attributes: np.ndarray
    faces: np.ndarray
    ranges: np.ndarray
    spheres: np.ndarray
    parts: np.ndarray
    starts: np.ndarray


def sort_by_direction(scene: Scene, camera: Camera, error: float, moving: list[int]) -> Clusters:
    """`error` is the angle by which the camera may see past its stated field."""
    eye, sway = np.array([0, 0, camera.pivot_height]), math.hypot(*camera.position)
    ranks = np.full(len(scene.ranges), -1)
    ranks[moving] = np.arange(len(moving))
    keys: np.ndarray = np.empty(len(scene.faces), np.int64)
    corners: np.ndarray = np.empty(scene.faces.shape, np.int64)
    count = _key_faces(scene.vertices, scene.faces, scene.ranges, ranks, eye, sway, keys, corners)
    order = keys[:count].argsort(kind="stable")
    keys, corners = keys[order], corners[order].ravel()
    firsts = np.flatnonzero(np.diff(keys, prepend=-1))
    ends = np.append(firsts[1:], count)
    vertices = scene.vertices.take(corners, 0)
    low, high = np.minimum.reduceat(vertices, 3 * firsts), np.maximum.reduceat(vertices, 3 * firsts)
    spheres = np.column_stack([(low + high) / 2, np.linalg.norm(high - low, axis=1) / 2 + 1e-4]).astype(float)
    faces = 3 * (np.arange(count) - np.repeat(firsts, ends - firsts))[:, None] + np.arange(3)

    still = len(firsts) - len(moving)
    (x, y, z), radii = (spheres[:still, :3] - eye).T, spheres[:still, 3] + sway
    level = np.hypot(x, y)
    reach = np.arcsin((radii / np.hypot(level, z)).clip(0, 1)) + math.hypot(*camera.fov) / 2 + error
    share = np.sin(reach.clip(0, math.pi / 2)) * np.hypot(level, z) / (level + 1e-9)
    half_width = np.where(share < 1, np.arcsin(share.clip(0, 1)), math.pi) + math.pi / SECTORS
    middles = (np.arange(SECTORS)[:, None] + 0.5) * math.tau / SECTORS
    sectors, rows = np.nonzero(
        np.abs((np.arctan2(y, x) - middles + math.pi) % math.tau - math.pi) <= half_width
    )
    rows = np.append(rows, np.arange(still, len(firsts)))
    ranges = np.column_stack([3 * firsts, 3 * ends, firsts, ends])
    parts, starts = keys[firsts] % len(ranks), np.searchsorted(sectors, np.arange(SECTORS + 1))
    geometry = vertices, scene.attributes.take(corners, 0), faces.astype(np.uint32)
    return Clusters(*geometry, ranges[rows], spheres[rows], parts[rows], starts)


@compiled(error_model="numpy")
def _key_faces(
    vertices: np.ndarray,
    faces: np.ndarray,
    ranges: np.ndarray,
    ranks: np.ndarray,
    eye: np.ndarray,
    sway: float,
    keys: np.ndarray,
    corners: np.ndarray,
) -> int:
    """Lists the faces that can face the camera, each with a key of its cell and part, and counts them."""
    count, points = 0, np.empty((3, 3))
    for part in range(len(ranges)):
        for face in range(ranges[part, 2], ranges[part, 3]):
            for corner in range(3):
                corners[count, corner] = ranges[part, 0] + faces[face, corner]
                for axis in range(3):
                    points[corner, axis] = vertices[corners[count, corner], axis] - eye[axis]
            facing = area = 0.0
            for axis in range(3):
                i, j = (axis + 1) % 3, (axis + 2) % 3
                normal = (points[1, i] - points[0, i]) * (points[2, j] - points[0, j])
                normal -= (points[1, j] - points[0, j]) * (points[2, i] - points[0, i])
                facing, area = facing - normal * points[0, axis], area + normal * normal
            if ranks[part] >= 0:
                cell = 2 * _CELLS * _CELLS + ranks[part]
            elif facing < -sway * np.sqrt(area):
                continue
            else:
                x, y, z = points[0, 0], points[0, 1], points[0, 2]
                column, row = (
                    np.arctan2(y, x) / math.tau + 0.5,
                    np.arctan2(z, np.hypot(x, y)) / math.tau + 0.25,
                )
                cell = int(column * _CELLS) * _CELLS + int(row * _CELLS)
            keys[count] = cell * len(ranges) + part
            count += 1
    return count
