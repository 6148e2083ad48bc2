"""Painted triangle meshes, and the ways to move and bend them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from PIL import Image
from trimesh.transformations import euler_matrix

from ..colours import Colour

Paint = Colour | Image.Image


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


@dataclass(frozen=True)
class Patch:
    """A grid of points with one paint. Seen from outside, columns run right and rows run up."""

    points: np.ndarray  # (rows, columns, 3), metres
    normals: np.ndarray  # (rows, columns, 3)
    uv: np.ndarray  # (rows, columns, 2), from the paint's bottom left corner
    paint: Paint

    def triangles(self) -> np.ndarray:
        """Counter-clockwise indices (n, 3) into the flattened grid."""
        rows, columns, _ = self.points.shape
        index = np.arange(rows * columns).reshape(rows, columns)
        a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
        return np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)


@dataclass(frozen=True)
class Shape:
    patches: tuple[Patch, ...] = ()

    def __add__(self, other: "Shape") -> "Shape":
        return Shape(self.patches + other.patches)

    def bounds(self) -> np.ndarray:
        """Lowest and highest corner (2, 3)."""
        points = np.concatenate([patch.points.reshape(-1, 3) for patch in self.patches])
        return np.array([points.min(axis=0), points.max(axis=0)])

    def warped(self, warp: Callable[[np.ndarray], np.ndarray]) -> Self:
        """Apply a smooth map of points (..., 3). Normals follow as n' ∝ J⁻ᵀ·n, with J its Jacobian."""
        patches = []
        for patch in self.patches:
            jacobian = np.stack(
                [warp(patch.points + h) - warp(patch.points - h) for h in 1e-6 * np.eye(3)], -2
            )
            normals = np.linalg.solve(jacobian, patch.normals[..., None])[..., 0]
            patches.append(replace(patch, points=warp(patch.points), normals=unit(normals)))
        return replace(self, patches=tuple(patches))

    def moved(self, x: float = 0, y: float = 0, z: float = 0) -> Self:
        return self.warped(lambda points: points + np.array([x, y, z]))

    def scaled(self, x: float = 1, y: float = 1, z: float = 1) -> Self:
        return self.warped(lambda points: points * np.array([x, y, z]))

    def turned(self, x: float = 0, y: float = 0, z: float = 0) -> Self:
        """Rotate by degrees about the fixed x, then y, then z axis."""
        rotation = euler_matrix(*np.radians([x, y, z]))[:3, :3]
        return self.warped(lambda points: points @ rotation.T)
