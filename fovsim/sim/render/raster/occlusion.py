"""Passes over a part that lies wholly behind what has been drawn. It pays where near parts come first."""

import numpy as np

from fovsim.compiled import compiled
from fovsim.sim.render.raster.simd import WIDTH, as_bits, lane_numbers, load

FEWEST_FACES = 50
"""A smaller part is drawn sooner than it is tested."""


@compiled(inline="always")
def new_tiles(width: int, height: int) -> np.ndarray:
    """For each square of `WIDTH` pixels, an inverse depth that all of them are known to reach."""
    return np.zeros((-(-height // WIDTH), -(-width // WIDTH)), np.float32)


@compiled(error_model="numpy")
def is_hidden(
    sphere: np.ndarray, matrix: np.ndarray, width: int, inverse_depth: np.ndarray, tiles: np.ndarray
) -> bool:
    """Whether every tile that the sphere could touch already shows only what is nearer than all of it."""
    height, stride = inverse_depth.shape
    depth = matrix[2, 0] * sphere[0] + matrix[2, 1] * sphere[1] + matrix[2, 2] * sphere[2] + matrix[2, 3]
    if depth - sphere[3] < 0.1:
        return False
    left, right = _span(sphere, matrix, 0, depth, width)
    top, bottom = _span(sphere, matrix, 1, depth, height)
    nearness = np.float32(1.0001 / (depth - sphere[3]))
    for row in range(top // WIDTH, -(-bottom // WIDTH)):
        for column in range(left // WIDTH, -(-right // WIDTH)):
            if tiles[row, column] >= nearness:
                continue
            in_picture = lane_numbers() < width - column * WIDTH
            for y in range(row * WIDTH, min(row * WIDTH + WIDTH, height)):
                if as_bits((load(inverse_depth, y * stride + column * WIDTH) < nearness) & in_picture):
                    return False
            tiles[row, column] = nearness
    return True


@compiled(error_model="numpy", inline="always")
def _span(sphere: np.ndarray, matrix: np.ndarray, axis: int, depth: float, size: int) -> tuple[int, int]:
    """The first and the end pixel along one axis, generously."""
    middle = matrix[axis, 3]
    for column in range(3):
        middle += matrix[axis, column] * sphere[column]
    middle /= depth
    squared = 0.0
    for column in range(3):
        squared += (matrix[axis, column] - middle * matrix[2, column]) ** 2
    reach = sphere[3] * np.sqrt(squared) / (depth - sphere[3])
    return int(min(max(middle - reach, 0.0), size)), int(min(max(middle + reach + 2, 0.0), size))
