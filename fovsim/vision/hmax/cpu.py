"""The steps of HMAX on the CPU, for one view at a time. `cuda.py` has the same ones for batches."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fovsim.vision.hmax import layers, primitives
from fovsim.vision.hmax.cells import Grid, places

ENTROPY_BINS = 32


def pooled_s1(grey: np.ndarray, grid: Grid, oriented: bool) -> np.ndarray:
    """C1 of `grey` (h, w), as (cells, 4) if `oriented`, else (cells, 1)."""
    maps = [(layers.oriented_c1 if oriented else layers.round_c1)(grey, band) for band in grid.bands]
    return np.concatenate([each.reshape(-1, each.shape[2]) for each in maps])


def pooled_means(image: np.ndarray, grid: Grid) -> np.ndarray:
    """(cells, channels): the mean of `image` (h, w, channels) over each cell's window."""
    channels = image.shape[2]
    return np.concatenate([primitives.mean_pool(image, each).reshape(-1, channels) for each in grid.strides])


def choose_places(inside: np.ndarray, grid: Grid, side: int, count: int, share: float) -> np.ndarray:
    """Up to `count` places, in rising order, whose centre's `inside` exceeds that share of the largest."""
    _, centres, order = places(grid, side)
    values = inside[centres]
    return np.sort(order[values[order] > np.float32(share) * values.max()][:count])


def cut_templates(maps: np.ndarray, grid: Grid, side: int, chosen: np.ndarray | None = None) -> np.ndarray:
    """(n, side²·channels) from `maps` (cells, channels), at the chosen places or else at all."""
    corners, channels = places(grid, side).corners, maps.shape[1]
    first, columns = (corners if chosen is None else corners[chosen]).T
    starts = (first[:, None] + columns[:, None] * np.arange(side)) * channels
    return sliding_window_view(maps.ravel(), side * channels)[starts].reshape(-1, side**2 * channels)


def entropies(templates: np.ndarray) -> np.ndarray:
    """Eq. 6: the entropy in bits of each row of values in [0, 1]."""
    count, length = templates.shape
    levels = np.minimum((templates * ENTROPY_BINS).astype(np.intp), ENTROPY_BINS - 1)
    levels += ENTROPY_BINS * np.arange(count)[:, None]
    shares = np.bincount(levels.ravel(), minlength=count * ENTROPY_BINS).reshape(-1, ENTROPY_BINS) / length
    return -(shares * np.log2(shares + 1e-12)).sum(axis=1)


def keep(templates: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    return templates[wanted]


def listed(templates: np.ndarray) -> np.ndarray:
    """One view's templates with no gaps between them, as they always are here."""
    return templates


def nearest(templates: np.ndarray, prototypes: np.ndarray, squared: bool) -> np.ndarray:
    """From each column of `prototypes` to its nearest template: ‖X − P‖² if `squared`, else mean |X − P|."""
    if squared:
        return primitives.nearest_squared_l2(templates, prototypes.T)
    return primitives.nearest_l1(templates, prototypes)
