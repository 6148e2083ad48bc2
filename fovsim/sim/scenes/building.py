"""A scene's mesh, read once: its pieces, its floors and whether it carries its own light."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from fovsim.inputs.errors import InputError, warn_once
from fovsim.sim.models.mesh import MAX_TRIANGLES, Mesh
from fovsim.sim.models.mesh_files import geometry_files, read_meshes
from fovsim.sim.models.model import Model, Part
from fovsim.sim.models.parts import Paint, to_parts
from fovsim.sim.models.textures import file_stamp
from fovsim.sim.scenario.worlds import WorldSource
from fovsim.sim.scenes.detail import Detail
from fovsim.sim.scenes.pieces import cut_up
from fovsim.sim.world.rays import Hits, Triangles

_NARROWEST, _WIDEST, _FARTHEST = 1.5, 200, 2000  # metres; further out, float32 would blur the telephoto
_Y_TO_Z = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])
_NEAR_ZERO, _TALL_ROOM = 0.3, 4.0
_STOREY_STEP = 0.1
_FLOOR_SHARE = 0.3  # of the largest level area, which a storey's must reach
_SCANNED_SHARE = 0.95


@dataclass(frozen=True, eq=False)
class Building:
    """In the world's own frame."""

    models: list[Model]
    """One for each part of `triangles`."""
    triangles: Triangles
    bounds: np.ndarray
    storeys: list[float]
    """The heights of its large floors, the nearest to 0 first."""
    is_scan: bool

    @cached_property
    def detail(self) -> Detail:
        return Detail([model.parts[0] for model in self.models], self.triangles)

    def colours_at(self, hits: Hits) -> np.ndarray:
        """(n, 3): about the colour of each face that was met in this building, the first layer."""
        colours = []
        for piece, face in np.column_stack([hits.part, hits.face])[hits.layer == 0].tolist():
            (part,) = self.models[piece].parts
            image = part.texture.image()
            u, v = part.uv[part.faces[face - self.triangles.ranges[piece, 2]]].mean(0) % 1
            colours.append(image[int(v * (len(image) - 0.01)), int(u * (image.shape[1] - 0.01))])
        return np.reshape(colours, (-1, 3))


def load_building(world: WorldSource) -> Building:
    """Edited files are read again."""
    assert world.mesh is not None
    memory = _memory(world.mesh, world.scale, world.up)
    if not (
        memory and all(file.is_file() and file_stamp(file) == stamp for file, stamp in memory[1].items())
    ):
        files = set(geometry_files(world.mesh))
        memory[:] = _read(world.mesh, world, files), {file: file_stamp(file) for file in files}
    return memory[0]


@lru_cache(maxsize=4)
def _memory(path: Path, scale: float | None, up: str | None) -> list:
    """A place for a building and the stamps of its files."""
    return []


def _read(path: Path, world: WorldSource, files: set[Path]) -> Building:
    is_gltf = path.suffix.lower() in (".glb", ".gltf")  # whose reader has turned +y to +z
    meshes, scale = read_meshes(path), world.scale or 1
    up = world.up or ("y" if is_gltf else _guess_up(path, meshes, scale))
    turns = {("y", False): _Y_TO_Z, ("z", True): _Y_TO_Z.T}
    transform = np.eye(4)
    transform[:3, :3] = turns.get((up, is_gltf), np.eye(3)) * scale
    parts = list(to_parts(meshes, path, transform, Paint(), "", files))
    if not parts:
        raise InputError(f"{path}: it has no shape that is not transparent, so nothing could be seen.")
    if sum(len(part.faces) for part in parts) > MAX_TRIANGLES:
        raise InputError(
            f"{path}: over {MAX_TRIANGLES // 10**6} million triangles, two-sided ones twice. Decimate it."
        )
    bounds = _bounds(np.vstack([_bounds(part.vertices) for part in parts]))
    _check_bounds(path, bounds)
    pieces, triangles = cut_up(parts)
    models = [Model((piece,), _bounds(piece.vertices), solid=False) for piece in pieces]
    return Building(models, triangles, bounds, *_survey(pieces, bounds))


def _bounds(points: np.ndarray) -> np.ndarray:
    return np.array([(column.min(), column.max()) for column in points.T], float).T


def _check_bounds(path: Path, bounds: np.ndarray) -> None:
    extents = bounds[1] - bounds[0]
    if not _NARROWEST <= (across := extents.max()) <= _WIDEST:
        raise InputError(
            f"{path}: is {across:.3g} m across, and a world must be {_NARROWEST} to {_WIDEST} m. Give its "
            "unit in metres as world.scale, such as 0.001 for millimetres or 0.0254 for inches, or crop it."
        )
    if np.abs(bounds).max() > _FARTHEST:
        raise InputError(f"{path}: lies over {_FARTHEST} m from its own origin. Export it centred.")


def _guess_up(path: Path, meshes: list[Mesh], scale: float) -> str:
    """These formats do not say, and modelling programs often write +y up, with the floor at y = 0."""
    low, high = _bounds(np.vstack([_bounds(mesh.vertices) for mesh in meshes])) * scale
    _, along_y, along_z = high - low
    if abs(low[1]) < _NEAR_ZERO < abs(low[2]) and along_y < along_z:
        warn_once(f"{path}: has its floor at y = 0, so +y is taken as up. State world.up to end this note.")
        return "y"
    if 2 < along_y < 0.75 * along_z and along_z > _TALL_ROOM:
        warn_once(
            f"{path}: is {along_z:.1f} m high and only {along_y:.1f} m along y. If +y is up in this file, "
            "add 'up: y' to world. If not, 'up: z' ends this warning."
        )
    return "z"


def _survey(pieces: list[Part], bounds: np.ndarray) -> tuple[list[float], bool]:
    """The storeys; and whether nearly all is painted from photographs, which never repeat as materials do."""
    count = int((bounds[1, 2] - bounds[0, 2]) / _STOREY_STEP) + 2
    level_areas, moments, scanned, whole = np.zeros(count), np.zeros(count), 0.0, 0.0
    for piece in pieces:
        a, b, c = (piece.vertices[corner] for corner in piece.faces.T)
        normals = np.cross(b - a, c - a)
        areas = np.linalg.norm(normals, axis=1)
        level = areas * (normals[:, 2] > 0.9 * areas)
        steps = ((a[:, 2] - bounds[0, 2]) / _STOREY_STEP).astype(int).clip(0, count - 1)
        level_areas += np.bincount(steps, level, count)
        moments += np.bincount(steps, level * a[:, 2], count)
        texture, area = piece.texture, float(areas.sum())
        whole += area
        scanned += area * (texture.width * texture.height > 1 and not any(texture.tiled))
    # A scanned floor spreads over neighbouring steps.
    level_areas, moments = (np.convolve(each, np.ones(3), "same") for each in (level_areas, moments))
    storeys: list[float] = []
    for step in np.argsort(-level_areas).tolist():
        if level_areas[step] > _FLOOR_SHARE * level_areas.max():
            height = float(moments[step] / level_areas[step])
            storeys += [height] * all(abs(height - other) > 0.5 for other in storeys)
    return sorted(storeys, key=abs), scanned >= _SCANNED_SHARE * whole
