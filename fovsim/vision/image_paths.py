"""Distances and smoothing along paths through an image, by raster sweeps."""

import numpy as np

from fovsim.vision.kernel_options import kernel


@kernel
def colour_steps(lab: np.ndarray) -> np.ndarray:
    """(2, h, w): each pixel's colour distance to its left [0] and upper [1] neighbour, 0 if it has none."""
    height, width, _ = lab.shape
    steps = np.zeros((2, height, width), np.float32)
    for y in range(height):
        for x in range(width):
            across = down = np.float32(0)
            for channel in range(3):
                across += (lab[y, x, channel] - lab[y, max(x - 1, 0), channel]) ** 2
                down += (lab[y, x, channel] - lab[max(y - 1, 0), x, channel]) ** 2
            steps[0, y, x], steps[1, y, x] = np.sqrt(across), np.sqrt(down)
    return steps


@kernel
def geodesic_distance(costs: np.ndarray, start: np.ndarray) -> np.ndarray:
    """The least start value plus summed step costs over 4-connected paths that double back at most thrice.

    `costs` is laid out as `colour_steps`; `start` is (h, w), and large where no path may start.
    """
    height, width = start.shape
    distance = start.copy()
    for sweep in range(4):
        for row in range(height):
            y = height - 1 - row if sweep % 2 else row
            if row:
                before = y + 1 if sweep % 2 else y - 1
                for x in range(width):
                    distance[y, x] = min(distance[y, x], distance[before, x] + costs[1, max(y, before), x])
            line, cost = distance[y], costs[0, y]
            best = line[0]
            for x in range(1, width):
                line[x] = best = min(line[x], best + cost[x])
            for x in range(width - 2, -1, -1):
                line[x] = best = min(line[x], best + cost[x + 1])
    return distance


@kernel
def barrier_distance(lab: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """The least colour range, Σ over channels of (max − min), along a path from a source pixel.

    Texture does not add up along a path, as it does in a geodesic distance. The sweeps give an upper bound.
    """
    height, width = sources.shape
    distance = np.full((height, width), 1e4, np.float32)
    high, low = lab.copy(), lab.copy()
    for y in range(height):
        for x in range(width):
            if sources[y, x]:
                distance[y, x] = 0
    for sweep in range(3):
        step = -1 if sweep % 2 else 1
        for row in range(height):
            y = height - 1 - row if sweep % 2 else row
            for column in range(width):
                x = width - 1 - column if sweep % 2 else column
                for v, u in ((y - step if row else y, x), (y, x - step if column else x)):
                    if distance[v, u] >= distance[y, x]:
                        continue
                    span = np.float32(0)
                    for c in range(3):
                        span += max(high[v, u, c], lab[y, x, c]) - min(low[v, u, c], lab[y, x, c])
                    if span < distance[y, x]:
                        distance[y, x] = span
                        for c in range(3):
                            high[y, x, c] = max(high[v, u, c], lab[y, x, c])
                            low[y, x, c] = min(low[v, u, c], lab[y, x, c])
    return distance


@kernel
def smooth_within_edges(values: np.ndarray, links: np.ndarray) -> np.ndarray:
    """Recursive smoothing, v ← v + link·(neighbour − v), both ways along rows and then columns.

    `links` lies in [0, 1) and is laid out as `colour_steps`; a link of 0 stops the smoothing.
    """
    height, width = values.shape
    smooth = values.copy()
    for x in range(1, width):
        for y in range(height):
            smooth[y, x] += links[0, y, x] * (smooth[y, x - 1] - smooth[y, x])
    for x in range(width - 2, -1, -1):
        for y in range(height):
            smooth[y, x] += links[0, y, x + 1] * (smooth[y, x + 1] - smooth[y, x])
    for y in range(1, height):
        for x in range(width):
            smooth[y, x] += links[1, y, x] * (smooth[y - 1, x] - smooth[y, x])
    for y in range(height - 2, -1, -1):
        for x in range(width):
            smooth[y, x] += links[1, y + 1, x] * (smooth[y + 1, x] - smooth[y, x])
    return smooth
