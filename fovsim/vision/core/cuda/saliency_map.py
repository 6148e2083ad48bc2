"""The GPU forms of the steps in `vision.saliency_map`. Sizes are (h, w), and any axes may lead them."""

import math
from typing import Any

import numpy as np

from fovsim.vision.core.cuda.kernels import Kernels, blocks
from fovsim.vision.core.cuda.runtime import cupy

_kernels = Kernels("saliency_map.cu")
_THREADS = 256
_ROWS_PER_THREAD = 4
_MAX_BLURRED_SIDE = 2048  # the kernel's shared memory


def average_pixels(images: Any, fy: int, fx: int) -> Any:
    """uint8 RGB reduced by a factor of 1 or 2 each way, exactly as by OpenCV's INTER_AREA."""
    *leading, height, width, _ = images.shape
    size = round(height / fy), round(width / fx)
    out = cupy().empty((*leading, *size, 3), np.uint8)
    _kernels.average_pixels(
        _grid(leading, *size), _THREADS, _packed(images), height, width, fy, fx, out, *size
    )
    return out


def resize_pixels(images: Any, size: tuple[int, ...]) -> Any:
    """uint8 RGB at `size`, exactly as by OpenCV's INTER_LINEAR."""
    *leading, height, width, _ = images.shape
    scales = 1 / (size[0] / height), 1 / (size[1] / width)  # rounded as OpenCV rounds them
    out = cupy().empty((*leading, *size, 3), np.uint8)
    _kernels.resize_pixels(
        _grid(leading, *size), _THREADS, _packed(images), height, width, *scales, out, *size
    )
    return out


def resize_maps(maps: Any, size: tuple[int, ...], gain: float) -> Any:
    *leading, height, width = maps.shape
    scales = height / size[0], width / size[1]
    out = cupy().empty((*leading, *size), np.float32)
    grid = _grid(leading, blocks(size[0], _ROWS_PER_THREAD), size[1])
    _kernels.resize_maps(
        grid, _THREADS, _packed(maps), height, width, *scales, gain, _ROWS_PER_THREAD, out, *size
    )
    return out


def blur(maps: Any, sigma: float, reach: int) -> Any:
    height, width = maps.shape[-2:]
    if max(height, width) > _MAX_BLURRED_SIDE:
        raise ValueError(
            f"A map to blur on the GPU may have {_MAX_BLURRED_SIDE} cells a side, not {maps.shape}."
        )
    out = cupy().empty(maps.shape, np.float32)
    threads, reach = min(32 * blocks(width, 32), _THREADS), min(reach, max(height, width) - 1)
    _kernels.blur(maps.size // width, threads, _packed(maps), height, width, sigma, reach, out)
    return out


def peak_to_one(maps: Any, least: float) -> Any:
    cells = math.prod(maps.shape[-2:])
    out = cupy().empty(maps.shape, np.float32)
    _kernels.peak_to_one(maps.size // cells, 2 * _THREADS, _packed(maps), cells, least, out)
    return out


def _grid(leading: list[int], rows: int, columns: int) -> int:
    return math.prod(leading) * blocks(rows * columns, _THREADS)


def _packed(array: Any) -> Any:
    return cupy().ascontiguousarray(array)
