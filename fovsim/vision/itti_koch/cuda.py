"""The array primitives of Itti-Koch, for the GPU. `itti_koch_cpu` describes them, and gives the same bits."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fovsim.vision.core import filters
from fovsim.vision.core.cuda.kernels import Kernels, blocks
from fovsim.vision.core.cuda.runtime import cupy
from fovsim.vision.weights import CHANNELS

_pyramid, _maps = Kernels("itti_koch_pyramid.cu"), Kernels("itti_koch_maps.cu")
_TILE, _TILE_THREADS = 8, 256  # as in itti_koch.cuh
_THREADS = 128
_MAP_THREADS = 416  # three rounds cover 30×40 cells


@dataclass(frozen=True)
class Pyramids:
    planes: Any  # (frames, 7, cells), with the levels end to end
    height: int  # of the first level
    width: int

    @property
    def arguments(self) -> tuple[Any, int, int, int]:
        return self.planes, self.height, self.width, self.planes.shape[2]


def pyramids(images: Any, depth: int, colour_per_pixel: bool, damping: float) -> Pyramids:
    frames, height, width = len(images), images.shape[1] // 4, images.shape[2] // 4
    cells = [blocks(height, 2**level) * blocks(width, 2**level) for level in range(depth)]
    result = Pyramids(cupy().empty((frames, len(CHANNELS), sum(cells)), np.float32), height, width)
    colours = images, colour_per_pixel, 255 * damping, filters.DARK
    _pyramid.opponent_channels(frames * _tiles(height, width), _TILE_THREADS, *colours, *result.arguments)
    # Above the second level, one block makes a whole plane sooner than a launch per level would.
    _pyramid.halve((3 * frames, blocks(cells[1], _THREADS)), _THREADS, *result.arguments, 0, 1)
    _pyramid.halve(3 * frames, _MAP_THREADS, *result.arguments, 1, depth - 2)
    gabors = (filters.table(images, _gabor_table, part) for part in (0, 1))
    _pyramid.orientations((frames, blocks(sum(cells), _THREADS)), _THREADS, *result.arguments, *gabors)
    return result


def contrasts(pyramids: Pyramids, scales: Any, polarities: Any) -> Any:
    frames, grid = len(pyramids.planes), (pyramids.height // 4, pyramids.width // 4)
    maps = cupy().empty((frames, len(polarities) * len(scales), *grid), np.float32)
    fade = filters.table(maps, filters.border_fade, *grid)
    launch = frames * _tiles(*grid), len(scales), len(polarities)
    _pyramid.contrasts(launch, _TILE_THREADS, *pyramids.arguments, scales, polarities, fade, maps)
    return maps


def normalise(maps: Any, first: int, by_peaks: bool) -> Any:
    frames, count, height, width = maps.shape
    tops = cupy().empty((frames, count - first), np.float32)
    limits = filters.FLAT, filters.MIN_PEAK
    _maps.normalise(tops.shape, _MAP_THREADS, maps, count, height, width, first, by_peaks, *limits, tops)
    return tops


def join_opposites(maps: Any, tops: Any, start: int, kept: int) -> Any:
    frames, count, height, width = maps.shape
    joined = cupy().empty((frames, kept, height, width), np.float32)
    launch = frames, kept, blocks(height * width, _MAP_THREADS)
    _maps.join_opposites(launch, _MAP_THREADS, maps, tops, count, height * width, start, joined)
    return joined


def mix(maps: Any, matrix: Any) -> Any:
    frames, count, height, width = maps.shape
    sums = cupy().empty((frames, len(matrix), height, width), np.float32)
    launch = frames, len(matrix), blocks(height * width, _THREADS)
    _maps.mix(launch, _THREADS, cupy().ascontiguousarray(maps), count, height * width, matrix, sums)
    return sums


def smooth_roots(maps: Any, down: Any, across: Any) -> Any:
    smoothed = cupy().empty(maps.shape, np.float32)
    maps = cupy().ascontiguousarray(maps)
    _maps.smooth_roots(len(maps), _MAP_THREADS, maps, *maps.shape[1:], down, across, smoothed)
    return smoothed


def _tiles(height: int, width: int) -> int:
    return blocks(height, _TILE) * blocks(width, _TILE)


def _gabor_table(part: int) -> np.ndarray:
    return filters.gabor_factors()[part]
