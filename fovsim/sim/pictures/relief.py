"""Bends a panorama in and out, so that round each hung sign it lies just behind it, as a wall would.

From the pivot nothing changes. Stereo, whose window takes in more than a small sign, measures the sign's own
distance.
"""

import math

import numpy as np

RELIEF_SHAPE = _ROWS, _COLUMNS = 90, 180
_BEHIND = 0.02
_LEVEL_RIM = math.radians(3)


def relief_behind(outlines: list[np.ndarray]) -> np.ndarray:
    """An equirectangular map of distances, from signs' (4, 3) corners about the pivot."""
    azimuth = (0.5 - (np.arange(_COLUMNS) + 0.5) / _COLUMNS) * math.tau
    elevation = (0.5 - (np.arange(_ROWS)[:, None] + 0.5) / _ROWS) * math.pi
    level = np.cos(elevation)
    ways = np.dstack(np.broadcast_arrays(level * np.cos(azimuth), level * np.sin(azimuth), np.sin(elevation)))
    weights, nearness = np.zeros((2, _ROWS, _COLUMNS))
    for outline in outlines:
        centre, ranges = outline.mean(0), np.linalg.norm(outline, axis=1)
        direction = centre / np.linalg.norm(centre)
        radius = np.arccos((outline @ direction / ranges).clip(-1, 1)).max()
        outside = (np.arccos((ways @ direction).clip(-1, 1)) - radius).clip(0)
        weight = (outside + _LEVEL_RIM) ** -4.0
        weights += weight
        nearness += weight / (ranges.max() + _BEHIND)
    return (weights / nearness).astype(np.float32)


def distances_at(relief: np.ndarray, ways: np.ndarray) -> np.ndarray:
    """Bilinearly, for directions (..., 3) from the pivot."""
    x, y, z = np.moveaxis(ways, -1, 0)
    column = (0.5 - np.arctan2(y, x) / math.tau) * _COLUMNS - 0.5
    row = ((0.5 - np.arctan2(z, np.hypot(x, y)) / math.pi) * _ROWS - 0.5).clip(0, _ROWS - 1.001)
    left, top = np.floor(column).astype(int), row.astype(int)
    across, down = column - left, row - top
    upper, lower = (
        relief[at, left % _COLUMNS] * (1 - across) + relief[at, (left + 1) % _COLUMNS] * across
        for at in (top, top + 1)
    )
    return upper * (1 - down) + lower * down
