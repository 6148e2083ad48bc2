"""Made-up scenes of any number of triangles."""

import math
from pathlib import Path

import numpy as np
import trimesh

_HEIGHT, _ROUGHNESS = 3.0, 0.003


def scanned_building(path: Path, triangles: int, rooms: int, side: float) -> Path:
    """A PLY file like a scan's: `rooms` × `rooms` rooms of rough, evenly meshed surfaces with vertex colours.

    The origin lies in the middle of the corner room. Each inner wall has a doorway.
    """
    rng, meshes = np.random.default_rng(0), []
    step = math.sqrt(2 * rooms**2 * (2 * side**2 + 4 * side * _HEIGHT) / triangles)
    x, y, z = np.diag([side, side, _HEIGHT])
    sheets = [(0 * x, x, y), (z, y, x), (0 * x, z, x), (y, x, z), (0 * x, y, z), (x, z, y)]
    for column, row in np.ndindex(rooms, rooms):
        for corner, one, other in sheets:  # one × other points into the room
            counts = [math.ceil(np.linalg.norm(edge) / step) + 1 for edge in (one, other)]
            u, v = (each.reshape(-1, 1) for each in np.meshgrid(*map(_shares, counts), indexing="ij"))
            points = corner + u * one + v * other + (column - 0.5) * x + (row - 0.5) * y
            index = np.arange(len(points)).reshape(counts)
            a, b, c, d = index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]
            faces = np.stack([a, b, c, a, c, d], -1).reshape(-1, 3)
            middle = points.mean(0)
            if (
                0 < middle[2] < _HEIGHT - 0.1
                and (np.abs(middle[:2] / side - (rooms - 1) / 2) < rooms / 2 - 0.1).all()
            ):
                offsets = points[faces[:, 0]] - middle
                faces = faces[(np.abs(offsets[:, :2]).max(1) > 0.6) | (offsets[:, 2] > 0.6)]
            shade = 0.85 + 0.1 * np.sin(points @ rng.normal(0, 3, 3)) + rng.normal(0, 0.02, len(points))
            colours = (shade[:, None] * rng.uniform(150, 230, 3)).clip(0, 255).astype(np.uint8)
            points += rng.normal(0, _ROUGHNESS, points.shape) * (u * (1 - u) * v * (1 - v) > 0)
            meshes.append(trimesh.Trimesh(points, faces, vertex_colors=colours, process=False))
    trimesh.util.concatenate(meshes).export(path)
    return path


def repeated(path: Path, scene: Path, columns: int, rows: int) -> Path:
    """A GLB file with copies of a scene side by side. The origin stays in the first."""
    one, many = trimesh.load_scene(scene), trimesh.Scene()
    many.geometry.update(one.geometry)
    for column, row in np.ndindex(columns, rows):
        shift = trimesh.transformations.translation_matrix(one.extents * (column, 0, row))
        for node in one.graph.nodes_geometry:
            transform, geometry = one.graph[node]
            many.graph.update(f"{node} {column} {row}", matrix=shift @ transform, geometry=geometry)
    many.export(path)
    return path


def _shares(count: int) -> np.ndarray:
    return np.linspace(0, 1, count)
