"""Paints vertex colours into atlases, with a square patch for each face: renderers know only textures."""

import math
from dataclasses import replace

import cv2
import numpy as np

from fovsim.inputs.array_cache import Entry, array_digest, cached_arrays, code_digest
from fovsim.sim.models import textures
from fovsim.sim.models.mesh import Mesh
from fovsim.sim.models.textures import LEVELS, SKIN_SIDE, Texture, mipmaps, multiplied

_MOST_TEXELS, _MOST_PLAIN_TEXELS = 2**24, 2**22
_LEVELS_PER_TEXEL = 4  # PyBullet's camera does not blend texels, so it shows steps of this size
_MARGIN = 1 / 8  # of a patch, on each side of its face
_BATCH_TEXELS = 2**20


def painted(mesh: Mesh, under: Texture, linear: bool) -> tuple[list[tuple[Mesh, Texture]], int]:
    """`under` times the colours, as a mesh and an atlas for each size of patch.

    Also gives how many times the patches had to be halved, to keep the atlases in bounds.
    """
    digest = array_digest(mesh.faces, mesh.colours, mesh.uv, under.image())
    key = "vertex colours", digest, under.tiled, linear, code_digest(__file__, textures.__file__)
    (sides, halvings), arrays = cached_arrays(key, lambda: _atlases(mesh, under, linear))
    remaining, pieces = iter(arrays), []
    for side in sides:
        faces, pyramid = next(remaining), [next(remaining) for _ in range(_level_count(side))]
        texture = Texture(pyramid + pyramid[-1:] * (LEVELS - len(pyramid)), is_atlas=True)
        places = np.column_stack(np.divmod(np.arange(len(faces)), texture.width // side)[::-1]) * side
        corners = _margin(side) + np.array([(0, 0), (1, 0), (0, 1)]) * (side - 2 * _margin(side))
        uv = (places[:, None] + corners).reshape(-1, 2) / (texture.width, -texture.height) + (0, 1)
        piece = replace(mesh, faces=mesh.faces[faces], uv=None, colours=None).unshared()
        pieces.append((replace(piece, uv=uv), texture))
    return pieces, halvings


def _margin(side: int) -> float:
    return max(side * _MARGIN, 0.5)


def _level_count(side: int) -> int:
    """The mipmap levels at which the margin still keeps a patch's neighbours out of it."""
    return max(side.bit_length() - 2, 1)


def _atlases(mesh: Mesh, under: Texture, linear: bool) -> Entry:
    assert mesh.colours is not None and mesh.uv is not None
    colours, uv = mesh.colours[mesh.faces, :3].astype(np.float32), mesh.uv[mesh.faces] * (1, -1) + (0, 1)
    shown = multiplied(np.array(255, np.uint8), colours, linear)
    needs = np.ptp(shown, axis=1).max(1) / _LEVELS_PER_TEXEL
    if is_textured := under.width * under.height > 1:
        needs = np.maximum(needs, np.ptp(uv * (under.width, under.height), axis=1).max(1))
    budget = max(_MOST_TEXELS if is_textured else _MOST_PLAIN_TEXELS, 4 * len(needs))
    sides, halvings = 2 ** np.ceil(np.log2((needs / (1 - 2 * _MARGIN)).clip(2, 2 * SKIN_SIDE))).astype(int), 0
    while np.square(sides).sum() > budget:
        sides, halvings = np.maximum(sides // 2, 2), halvings + 1
    image = np.ascontiguousarray(under.image(halvings))
    arrays = []
    for side in np.unique(sides).tolist():
        faces = np.flatnonzero(sides == side)
        columns = math.ceil(math.sqrt(len(faces)))
        grid = np.resize(faces, (math.ceil(len(faces) / columns), columns))
        steps = ((np.arange(side) + 0.5 - _margin(side)) / (side - 2 * _margin(side))).astype(np.float32)
        atlas = np.empty((len(grid) * side, columns * side, 3), np.uint8)
        for rows in np.array_split(np.arange(len(atlas)), math.ceil(atlas.size / 3 / _BATCH_TEXELS)):
            patches, down = grid[rows // side], steps[rows % side]
            texels = _sampled(image, _spread(uv[patches], steps, down), under.tiled) if is_textured else image
            atlas[rows] = multiplied(texels, _spread(colours[patches], steps, down).clip(0, 1), linear)
        arrays += [faces.astype(np.int32), *mipmaps(atlas)[: _level_count(side)]]
    return (np.unique(sides).tolist(), halvings * is_textured), arrays


def _spread(corners: np.ndarray, across: np.ndarray, down: np.ndarray) -> np.ndarray:
    """Values at the corners, (texel rows, patches, 3, k), carried on to every texel of those rows."""
    a, b, c = np.moveaxis(corners, 2, 0)[:, :, :, None]
    values = a + (c - a) * down[:, None, None, None] + (b - a) * across[:, None]
    return values.reshape(len(corners), -1, corners.shape[3])


def _sampled(image: np.ndarray, uv: np.ndarray, tiled: tuple[bool, ...]) -> np.ndarray:
    size = np.array(image.shape[1::-1])
    places = np.where(tiled, uv % 1 * size - 0.5, (uv * size - 0.5).clip(0, size - 1))
    return cv2.remap(image, places.astype(np.float32), None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
