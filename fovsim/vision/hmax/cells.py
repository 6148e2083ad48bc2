"""Where C1's cells lie. They are numbered band after band and row after row, so that one array holds all.

Band b pools the S1 scales 2b and 2b + 1 over windows of side 2·stride, with stride b + 4.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

BANDS = 8


class Grid(NamedTuple):
    shape: tuple[int, int]
    """(h, w) of the picture."""
    bands: tuple[int, ...]

    @property
    def scales(self) -> tuple[int, ...]:
        return tuple(2 * band + step for band in self.bands for step in (0, 1))

    @property
    def strides(self) -> tuple[int, ...]:
        return tuple(map(stride_of, self.bands))

    @property
    def band_shapes(self) -> list[tuple[int, int]]:
        return [(self.shape[0] // stride - 1, self.shape[1] // stride - 1) for stride in self.strides]


class Positions(NamedTuple):
    """Everywhere that a template of one side fits, as int32."""

    corners: np.ndarray
    """(n, 2): its first cell, and the number of columns in its band."""
    centres: np.ndarray
    """(n,): its middle cell."""
    order: np.ndarray
    """(n,): the order in which places are tried when sampling."""


def stride_of(band: int) -> int:
    return band + 4


def windows(grid: Grid) -> np.ndarray:
    """(cells, 4) int32: the left, top and side of each cell's window, and its band's place in the grid."""
    return np.array(
        [
            (column * stride, row * stride, 2 * stride, index)
            for index, (stride, shape) in enumerate(zip(grid.strides, grid.band_shapes, strict=True))
            for row, column in np.ndindex(shape)
        ],
        np.int32,
    )


@lru_cache(maxsize=64)
def places(grid: Grid, side: int) -> Positions:
    by_band, first = [], 0
    for rows, columns in grid.band_shapes:
        cells = first + np.add.outer(np.arange(rows - side + 1) * columns, np.arange(columns - side + 1))
        by_band.append(np.column_stack([cells.ravel(), np.full(cells.size, columns)]))
        first += rows * columns
    corners = np.concatenate(by_band, dtype=np.int32)
    # RandomState's stream is frozen, so a saved model meets the same samples under any NumPy release.
    order = np.random.RandomState(0).permutation(len(corners)).astype(np.int32)
    return Positions(corners, corners[:, 0] + side // 2 * (corners[:, 1] + 1), order)
