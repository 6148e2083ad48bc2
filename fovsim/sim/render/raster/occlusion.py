"""Passes over a part that lies wholly behind what has been drawn. It pays where near parts come first."""

import numpy as np

from fovsim.compiled import compiled
from fovsim.sim.render.raster.simd import WIDTH, as_bits, lane_numbers, load

FEWEST_FACES = 500
"""A smaller part is drawn sooner than it is tested."""


@compiled(error_model="numpy")
def is_hidden(sphere: np.ndarray, matrix: np.ndarray, width: int, inverse_depth: np.ndarray) -> bool:
    """Whether every pixel that the sphere could cover already shows something nearer than all of it."""
    height, stride = inverse_depth.shape
    depth = matrix[2, 0] * sphere[0] + matrix[2, 1] * sphere[1] + matrix[2, 2] * sphere[2] + matrix[2, 3]
    if depth - sphere[3] < 0.1:
        return False
    left, right = _span(sphere, matrix, 0, depth, width)
    top, bottom = _span(sphere, matrix, 1, depth, height)
    nearness = np.float32(1.0001 / (depth - sphere[3]))
    for y in range(top, bottom):
        for x in range(left, right, WIDTH):
            if as_bits((load(inverse_depth, y * stride + x) < nearness) & (lane_numbers() < right - x)):
                return False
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
