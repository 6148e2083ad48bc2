"""How likely each pixel is to belong to the object at a reference template, under the `robust` profile.

Likeness to one template fragments a multicoloured object. So the first guess also asks what the picture's
border cannot reach, and each later round learns the object's colours from the guess before it. The weights
were tuned for overlap on half of the ECSSD sample, a few ETH-80 views and rendered tabletop scenes.
"""

import cv2
import numpy as np

from fovsim.vision.core.kernel_options import kernel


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


ROUNDS = 3
REFERENCE_RADIUS = 3
LIGHTNESS_WEIGHT = 0.75  # shading changes lightness within an object
NOISE_STEP = 3
EDGE_STEP = 8
BIN_WIDTHS = np.array([10, 3, 3], np.float32)


def object_log_odds(lab: np.ndarray, reference: tuple[int, int]) -> np.ndarray:
    """(h, w) float32, positive on the object, from a Lab picture of about 160×120 with no negative value."""
    lab = lab * np.array([LIGHTNESS_WEIGHT, 1, 1], np.float32)
    smooth = cv2.GaussianBlur(lab, (3, 3), 0.45)
    rows, columns = (np.arange(size, dtype=np.float32) for size in lab.shape[:2])
    radius = np.sqrt((columns - reference[0]) ** 2 + (rows[:, None] - reference[1]) ** 2)
    first_guess = _first_guess(smooth, radius)
    links = 0.92 * np.exp(colour_steps(lab) / -EDGE_STEP)
    bins = _colour_bins(smooth)
    log_odds = smooth_within_edges(first_guess, links)
    for _ in range(ROUNDS):
        belonging = 0.5 + 0.5 * np.tanh(0.5 * log_odds)
        colour, neighbours = _colour_log_ratio(bins, belonging), cv2.blur(belonging, (9, 9))
        log_odds = smooth_within_edges(0.55 * first_guess + 1.6 * colour + 3.8 * neighbours - 1.4, links)
    log_odds = cv2.GaussianBlur(log_odds, (3, 3), 0.6)
    log_odds[radius < REFERENCE_RADIUS] = 1
    return log_odds


def _first_guess(lab: np.ndarray, radius: np.ndarray) -> np.ndarray:
    template = radius < REFERENCE_RADIUS
    unlikeness = np.sqrt((lab - lab[template].mean(axis=0)) ** 2 @ np.ones(3, np.float32))
    costs = np.maximum(colour_steps(lab) - NOISE_STEP, 0) + 0.03
    edges_crossed = geodesic_distance(costs, np.where(template, np.float32(0), np.float32(1e6)))
    border = np.ones_like(template)
    border[1:-1, 1:-1] = False
    border &= edges_crossed >= 0.3 * np.median(edges_crossed[border])  # the frame may cut the object
    enclosure = np.log(barrier_distance(lab, border) + 1.7)
    return (
        1.8 * enclosure
        - 0.6 * enclosure[template].mean()  # a faint object needs less enclosure than a vivid one
        - 0.8 * np.log(unlikeness + 5)
        - 0.85 * np.log(edges_crossed + 5)
        - 0.85 * np.log(radius + 5)
        + 3.3
    )


def _colour_bins(lab: np.ndarray) -> np.ndarray:
    """Each pixel's colour bin, numbering only the bins in use."""
    side = 256 // BIN_WIDTHS[1] + 1
    codes = (np.floor(lab / BIN_WIDTHS) @ np.array([side**2, side, 1], np.float32)).astype(np.intp)
    numbers = np.zeros(codes.max() + 1, np.intp)
    numbers[codes] = 1
    return numbers.cumsum()[codes] - 1


def _colour_log_ratio(bins: np.ndarray, belonging: np.ndarray) -> np.ndarray:
    """log P(colour | object)/P(colour | background), with each pixel shared out by `belonging`."""
    on_object = np.bincount(bins.ravel(), belonging.ravel()) + 1e-6
    elsewhere = np.bincount(bins.ravel(), 1 - belonging.ravel()) + 1e-6
    ratio = (on_object / on_object.sum() + 2e-4) / (elsewhere / elsewhere.sum() + 2e-4)
    return np.log(ratio, dtype=np.float32)[bins]
