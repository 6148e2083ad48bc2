"""Finds small patches of a sign's colour in a coarse picture, where the sign is only a few pixels across."""

import numpy as np

from fovsim.compiled import compiled

_DARK = 40.0  # added to r+g+b, so that noise in shadows is not colour
_LEAST_SCORE = 0.22
_RING = 1 / 40  # of the picture's width: the radius at which the background is read
_AROUND = (-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)


def find_spots(pictures: np.ndarray, colours: np.ndarray, most: int) -> np.ndarray:
    """(n, most, 3) rows of score, x and y, best first, from (n, h, w, 3) pictures and an RGB colour for each.

    A score is the share of the way from its background's colour to the one sought. Empty rows score 0.
    """
    spots = np.zeros((len(pictures), most + 1, 3), np.float32)
    _find(np.ascontiguousarray(pictures), colours.astype(np.float32), spots)
    return spots[:, :most]


@compiled(inline="always")
def _hue(red: float, green: float, blue: float) -> tuple:
    scale = np.float32(1) / (red + green + blue + np.float32(_DARK))
    return (red - green) * scale, (blue - np.float32(0.5) * (red + green)) * scale


@compiled(nogil=True, fastmath=True, error_model="numpy")
def _find(pictures: np.ndarray, colours: np.ndarray, spots: np.ndarray) -> None:
    height, width = pictures.shape[1:3]
    distances, radius = np.empty((height, width), np.float32), max(round(_RING * width), 2)
    flat = distances.reshape(-1)
    for index in range(len(pictures)):
        values, found = pictures[index].reshape(-1), spots[index]
        redder, bluer = _hue(colours[index, 0], colours[index, 1], colours[index, 2])
        for i in range(len(flat)):
            a, b = _hue(
                np.float32(values[3 * i]), np.float32(values[3 * i + 1]), np.float32(values[3 * i + 2])
            )
            flat[i] = np.sqrt((a - redder) ** 2 + (b - bluer) ** 2)
        farthest = 0.75 * np.sqrt(redder**2 + bluer**2) + 0.02
        for y in range(1, height - 1):
            for x in range(1, width - 1):
                if distances[y, x] < farthest and _is_least(distances, x, y):
                    _note(distances, x, y, radius, found)


@compiled(inline="always")
def _is_least(distances: np.ndarray, x: int, y: int) -> bool:
    here = distances[y, x]
    for dx, dy in _AROUND:
        there = distances[y + dy, x + dx]
        if there < here or (there == here and (dy, dx) < (0, 0)):
            return False
    return True


@compiled(fastmath=True, error_model="numpy", forceinline=True)
def _note(distances: np.ndarray, x: int, y: int, radius: int, found: np.ndarray) -> None:
    """Puts it in its place among `found`, whose last row is spare."""
    (height, width), here = distances.shape, distances[y, x]
    nearest = background = np.inf  # the second nearest in colour, so that one neighbour does no harm
    for dx, dy in _AROUND:
        there = distances[min(max(y + radius * dy, 0), height - 1), min(max(x + radius * dx, 0), width - 1)]
        nearest, background = min(nearest, there), min(background, max(nearest, there))
    score, row = (background - here) / (background + 0.05), len(found) - 1
    if score < _LEAST_SCORE:
        return
    total, across, down = background - here, 0.0, 0.0
    for dx, dy in _AROUND:
        weight = max(background - distances[y + dy, x + dx], 0.0)
        total, across, down = total + weight, across + weight * dx, down + weight * dy
    while row and found[row - 1, 0] < score:
        for column in range(3):
            found[row, column] = found[row - 1, column]
        row -= 1
    found[row, 0], found[row, 1], found[row, 2] = score, x + across / total, y + down / total
