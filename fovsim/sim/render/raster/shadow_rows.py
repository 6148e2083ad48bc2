"""Reads a shadow map along a row of the picture, as if its surface filled the view.

Shadows are soft, so a row in every few is enough, and shading blends between them.
"""

import numpy as np

from fovsim.compiled import compiled
from fovsim.sim.render.raster.simd import (
    WIDTH,
    at_least,
    at_most,
    convert,
    floor,
    lane_numbers,
    look_up,
    store,
)

_ROW_ANGLE, _MOST_ROWS = 0.02, 16
_MARGIN = 4  # texels; what hangs on a wall may seem to reach past its edge


def rows_apart(focal: float) -> int:
    return min(max(round(focal * _ROW_ANGLE), 1), _MOST_ROWS)


@compiled(error_model="numpy")
def homographies(matrix: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """(maps, 3, 3), from pixels to each map's columns and rows. `matrix` is the view's (3, 4)."""
    to_maps, seen = np.empty((len(frames), 3, 3), np.float32), np.empty((3, 3))
    for index in range(len(frames)):
        for row in range(3):  # a column's step, a row's step and the first texel, in homogeneous pixels
            for axis in range(3):
                seen[row, axis] = matrix[axis, 3] if row == 2 else 0.0
                for column in range(3):
                    seen[row, axis] += matrix[axis, column] * frames[index, (row + 1) % 3, column]
        for row in range(3):  # the adjugate is the inverse, up to scale
            for axis in range(3):
                a, b, i, j = (row + 1) % 3, (row + 2) % 3, (axis + 1) % 3, (axis + 2) % 3
                to_maps[index, row, axis] = seen[a, i] * seen[b, j] - seen[a, j] * seen[b, i]
        if (
            seen[0, 0] * to_maps[index, 0, 0]
            + seen[0, 1] * to_maps[index, 0, 1]
            + seen[0, 2] * to_maps[index, 0, 2]
            < 0
        ):
            for row in range(3):  # so that the last coordinate is positive in front of the camera
                for axis in range(3):
                    to_maps[index, row, axis] *= -1
    return to_maps


@compiled(error_model="numpy")
def _span(to_map: np.ndarray, columns: int, rows: int, y: int, apart: int, width: int) -> tuple[int, int]:
    """The first and the end pixel that lie inside all four sides of the map, generously."""
    left, right = 0.0, float(width)
    for side in range(4):
        axis, sign = side >> 1, 1 - 2 * (side & 1)
        limit = _MARGIN + (side & 1) * (rows if axis else columns)
        per_x, per_y = (
            sign * to_map[axis, 0] + limit * to_map[2, 0],
            sign * to_map[axis, 1] + limit * to_map[2, 1],
        )
        at = per_y * y + abs(per_y) * apart + sign * to_map[axis, 2] + limit * to_map[2, 2]
        if per_x > 0:
            left = max(left, -at / per_x)
        elif per_x < 0 or at < 0:
            right = min(right, at / abs(per_x) + 1)
    return (int(left), int(right)) if left < right else (0, 0)


@compiled(error_model="numpy")
def read_row(
    layouts: np.ndarray, to_maps: np.ndarray, y: int, apart: int, width: int, factors: np.ndarray
) -> None:
    """Fills `factors[1 + map]`, wherever the map's surface is within `apart` rows."""
    for index in range(len(layouts)):
        address, columns, rows = layouts[index, 0], layouts[index, 1], layouts[index, 2]
        left, right = _span(to_maps[index], columns, rows, y, apart, width)
        for start in range(left // WIDTH * WIDTH, right, WIDTH):
            xs = lane_numbers() + start
            scale = (xs * 0 + 1) / (
                xs * to_maps[index, 2, 0] + (to_maps[index, 2, 1] * y + to_maps[index, 2, 2])
            )
            across = (xs * to_maps[index, 0, 0] + (to_maps[index, 0, 1] * y + to_maps[index, 0, 2])) * scale
            down = (xs * to_maps[index, 1, 0] + (to_maps[index, 1, 1] * y + to_maps[index, 1, 2])) * scale
            across, down = at_most(at_least(across, 0), columns - 1), at_most(at_least(down, 0), rows - 1)
            column, row = floor(across), floor(down)
            four = look_up(address, convert(row * columns + column, np.int32))
            a, b = convert(four & 255, np.float32), convert((four >> 8) & 255, np.float32)
            c, d = convert((four >> 16) & 255, np.float32), convert(four >> 24, np.float32)
            upper, lower = a + (b - a) * (across - column), c + (d - c) * (across - column)
            store(
                factors,
                (index + 1) * factors.shape[1] + start,
                (upper + (lower - upper) * (down - row)) * (1 / 255),
            )
