"""Where STC samples its templates. The host draws them, so that a seed means the same on every device."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from fovsim.vision.frames import Array

GRID_CELL = 8  # pixels
GOLDEN_RATIO = (math.sqrt(5) - 1) / 2


class Places(NamedTuple):
    """Where templates lie. Each array is (sides, templates, ...)."""

    corners: Array
    """int32 (x, y) of the top left, in the halved image."""
    positions: Array
    """float32 (x, y) of the centre, in units of the image's diagonal."""
    cells: Array
    """int32: the centre's cell in the coarse map, counted row after row."""


def place_templates(
    sides: tuple[int, ...], halvings: int, lattice: bool, count: int, size: tuple[int, ...], seed: int | None
) -> Places:
    """`count` of each side, for a working `size` (h, w). The first three arguments are those of a preset."""
    rng, zoom = np.random.default_rng(seed), 2**halvings
    extent, spans = np.array(size[::-1]) // zoom, np.array(sides)[:, None, None] // zoom
    shares = np.array([_lattice(count, rng) if lattice else rng.random((count, 2)) for _ in spans])
    corners = (shares * (extent - spans + 1)).astype(np.int32)
    centres = corners + spans / 2
    cells = (centres * zoom / GRID_CELL).astype(np.int32) @ (1, size[1] // GRID_CELL)
    return Places(corners, (centres / np.hypot(*extent)).astype(np.float32), cells.astype(np.int32))


seeded_places = lru_cache(maxsize=16)(place_templates)


def _lattice(count: int, rng: np.random.Generator) -> np.ndarray:
    """A randomly shifted Fibonacci lattice in the unit square, shape (count, 2)."""
    points = np.arange(count)[:, None] * (GOLDEN_RATIO, 1 / count) + rng.random(2)
    return points - np.floor(points)
