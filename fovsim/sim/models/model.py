"""What a body looks like: triangle meshes with textures."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from fovsim.sim.models.textures import Texture

_CELL = 0.7  # light is computed at vertices, so large flat things are cut into cells of this size


@dataclass(frozen=True, eq=False)
class Part:
    """One mesh with one texture, in its link's frame. `uv` is (0, 0) at the texture's top left."""

    vertices: np.ndarray
    normals: np.ndarray
    uv: np.ndarray
    faces: np.ndarray
    texture: Texture
    link: str = ""
    gain: float = 1.0
    """A factor on the light that it gives back, for what is brighter or darker than its texture can say."""
    glow: float = 0.0
    """The factor on its texture's colour in a dark room."""

    def lit_by(self, light: np.ndarray | float) -> np.ndarray | float:
        """The factor on its texture's colour. These go as the root of the light, so they add as squares."""
        return self.gain * (np.hypot(light, self.glow) if self.glow else light)

    @cached_property
    def texels_per_metre(self) -> float:
        corners, uv = self.vertices[self.faces], self.uv[self.faces]
        area = np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1)
        texels = np.abs(np.linalg.det(uv[:, 1:] - uv[:, :1])) * self.texture.width * self.texture.height
        return math.sqrt(texels.sum() / max(area.sum(), 1e-12))


@dataclass(frozen=True, eq=False)
class Model:
    """Parts, and the URDF that gives PyBullet the same body. Panels have none."""

    parts: tuple[Part, ...]
    bounds: np.ndarray
    """Lowest and highest corner in the base link's frame, with every joint at zero."""
    urdf: Path | None = None
    scale: float = 1.0
    solid: bool = True
    """Whether it has a collider."""


def panel(texture: Texture, width: float, height: float, tile: float | None = None) -> Model:
    """A rectangle about the origin that faces +x, with the picture once, or repeating every `tile` metres."""
    grid, normals, faces = panel_grid(math.ceil(width / _CELL), math.ceil(height / _CELL))
    vertices = np.zeros((len(grid), 3), np.float32)
    vertices[:, 1:] = (grid - 0.5) * (width, -height)
    uv = grid * np.array([width / tile, height / tile], np.float32) if tile else grid
    corner = np.array([0, width / 2, height / 2])
    return Model((Part(vertices, normals, uv, faces, texture),), np.array([-corner, corner]))


@lru_cache(maxsize=256)
def panel_grid(columns: int, rows: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    points = np.stack(np.meshgrid(np.linspace(0, 1, columns + 1), np.linspace(0, 1, rows + 1)), -1)
    index = np.arange(points.size // 2, dtype=np.int32).reshape(rows + 1, columns + 1)
    a, b, c, d = index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]
    faces = np.stack([a, b, c, a, c, d], -1).reshape(-1, 3)
    return (
        points.reshape(-1, 2).astype(np.float32),
        np.tile(np.array([1, 0, 0], np.float32), (index.size, 1)),
        faces,
    )
