"""The steps of HMAX on the GPU. They are those of `hmax/cpu.py`, and arrays may have a leading batch axis.

A graph needs fixed shapes, so a template that is missing or rejected keeps its row, filled with `ABSENT`.
"""

import math

import numpy as np

from fovsim.vision.core.arrays import Array
from fovsim.vision.core.cuda.kernels import Kernels, blocks
from fovsim.vision.core.cuda.runtime import cupy, per_device
from fovsim.vision.hmax import cells, gabors
from fovsim.vision.hmax.cells import Grid

ABSENT = 2.0  # C1 lies in [0, 1], so such a template is flat, and at least 1 from every prototype
_THREADS = 256
_S1_TILE = 64, 16  # these five are as in the kernels
_TAPS = 40
_PAIR_TILE = 64
_PAIR_BLOCK = 16, 16
_CHOOSERS = 512

_s1, _c1, _s2 = Kernels("hmax_s1.cu"), Kernels("hmax_c1.cu"), Kernels("hmax_s2.cu")


def s1(grey: Array, scales: tuple[int, ...], oriented: bool = False) -> Array:
    """S1 of float32 `grey` (..., h, w), as (..., scales, h, w, 4) if `oriented`, else with 1 for the 4."""
    *batch, height, width = grey.shape
    responses = cupy().empty((*batch, len(scales), height, width, 4 if oriented else 1), np.float32)
    grid = blocks(height, _S1_TILE[0]) * blocks(width, _S1_TILE[1]), len(scales), math.prod(batch)
    if oriented:
        _s1.oriented_s1(grid, _THREADS, grey, *_factors(scales), _filters(scales), responses, height, width)
    else:
        _s1.round_s1(grid, _THREADS, grey, *_factors(scales), responses, height, width)
    return responses


def pooled_s1(grey: Array, grid: Grid, oriented: bool) -> Array:
    responses, windows = s1(grey, grid.scales, oriented), _windows(grid)
    batch, count, channels = grey.shape[:-2], len(windows), responses.shape[-1]
    pooled = cupy().empty((*batch, count, channels), np.float32)
    launch = (blocks(count * channels, _THREADS), math.prod(batch)), _THREADS
    _c1.max_pool(*launch, responses, windows, pooled, len(grid.bands), *grid.shape, channels, count)
    return pooled


def pooled_means(image: Array, grid: Grid) -> Array:
    image, windows = cupy().ascontiguousarray(image), _windows(grid)
    batch, count, channels = image.shape[:-3], len(windows), image.shape[-1]
    pooled = cupy().empty((*batch, count, channels), np.float32)
    launch = (blocks(count * channels, _THREADS), math.prod(batch)), _THREADS
    _c1.mean_pool(*launch, image, windows, pooled, *grid.shape, channels, count)
    return pooled


def choose_places(inside: Array, grid: Grid, side: int, count: int, share: float) -> Array:
    """Always `count` of them, with −1 for those that are missing."""
    assert count <= _CHOOSERS
    *batch, size = inside.shape
    _, centres, order = _places(grid, side)
    chosen = cupy().empty((*batch, count), np.int32)
    _s2.choose_places(
        math.prod(batch), _CHOOSERS, inside, centres, order, chosen, size, len(order), count, share
    )
    return chosen


def cut_templates(maps: Array, grid: Grid, side: int, chosen: Array | None = None) -> Array:
    *batch, size, channels = maps.shape
    corners, length = _places(grid, side).corners, side**2 * channels
    count = len(corners) if chosen is None else chosen.shape[-1]
    templates = cupy().empty((*batch, count, length), np.float32)
    launch = (blocks(count * length, _THREADS), math.prod(batch)), _THREADS
    _s2.cut_templates(*launch, maps, corners, chosen, templates, size, channels, count, side, ABSENT)
    return templates


def entropies(templates: Array) -> Array:
    bits = cupy().empty(templates.shape[:-1], np.float64)
    _s2.entropies(blocks(bits.size, 32), 32, templates, bits, bits.size, templates.shape[-1])
    return bits


def keep(templates: Array, wanted: Array) -> Array:
    return cupy().where(wanted[..., None], templates, np.float32(ABSENT))


def listed(templates: Array) -> Array:
    """It waits for the GPU, so it has no place in a graph."""
    return templates[templates[:, 0] != ABSENT]


def nearest(templates: Array, prototypes: Array, squared: bool) -> Array:
    *batch, count, length = templates.shape
    kinds = prototypes.shape[1]
    distances = cupy().full((*batch, kinds), np.inf if squared else 1, np.float32)
    grid = blocks(count, _PAIR_TILE), blocks(kinds, _PAIR_TILE), math.prod(batch)
    _s2.nearest_templates(grid, _PAIR_BLOCK, templates, prototypes, distances, count, length, kinds, squared)
    return distances


@per_device
def _factors(scales: tuple[int, ...]) -> tuple[Array, Array]:
    """The filters' sides, and their taps along rows and down columns: three ranks, and a box."""
    taps = np.zeros((len(scales), 2, _TAPS, 4), np.float32)
    for each, scale in zip(taps, scales, strict=True):
        columns, rows = gabors.round_gabor_factors(scale)
        each[:, : gabors.SIDES[scale], :3], each[:, : gabors.SIDES[scale], 3] = (rows.T, columns.T), 1
    return cupy().asarray(np.array([gabors.SIDES[scale] for scale in scales], np.int32)), cupy().asarray(taps)


@per_device
def _filters(scales: tuple[int, ...]) -> Array:
    taps = np.zeros((len(scales), max(gabors.SIDES), _TAPS, gabors.ORIENTATIONS), np.float32)
    for index, orientation in np.ndindex(len(scales), gabors.ORIENTATIONS):
        kernel = gabors.oriented_gabor(scales[index], orientation)
        taps[index, : len(kernel), : len(kernel), orientation] = kernel.T
    return cupy().asarray(taps)


@per_device
def _windows(grid: Grid) -> Array:
    return cupy().asarray(cells.windows(grid))


@per_device
def _places(grid: Grid, side: int) -> cells.Positions:
    return cells.Positions(*map(cupy().asarray, cells.places(grid, side)))
