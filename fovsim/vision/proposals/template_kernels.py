"""The loops of `sample_finder`: dense coarse correlation, and affine alignment of one place at a time.

A pose is (x, y, ux, uy, vx, vy): the sample's point (u, v), each from −1 to 1, lies at the pixel
(x + ux·u + vx·v, y + uy·u + vy·v).
"""

import numpy as np

from fovsim.vision.core.kernel_options import inlined, kernel

COARSE_COLUMNS, COARSE_ROWS = 8, 6


@kernel
def coarse_peaks(
    level: np.ndarray, template: np.ndarray, contrasts: tuple[float, float], least: float, peaks: np.ndarray
) -> int:
    """Fills `peaks` with (correlation, column, row) of local maxima above `least`, and returns their number.

    `template` has zero mean and unit norm. `contrasts` bounds a window's deviation over its mean.
    """
    height, width = level.shape[0] - COARSE_ROWS + 1, level.shape[1] - COARSE_COLUMNS + 1
    cells = np.float32(COARSE_COLUMNS * COARSE_ROWS)
    low, high = np.float32(contrasts[0] ** 2) / cells, np.float32(contrasts[1] ** 2) / cells
    scores = np.zeros((height + 2, width + 2), np.float32)
    sums, squares = np.empty(level.shape[1], np.float32), np.empty(level.shape[1], np.float32)
    products = np.empty(width, np.float32)
    for y in range(height):
        sums[:], squares[:], products[:] = 0, 0, 0
        for row in range(COARSE_ROWS):
            pixels, weights = level[y + row], template[row]
            for x in range(len(pixels)):
                sums[x] += pixels[x]
                squares[x] += pixels[x] * pixels[x]
            for x in range(width):
                product = np.float32(0)
                for column in range(COARSE_COLUMNS):
                    product += weights[column] * pixels[np.uint64(x + column)]
                products[x] += product
        out = scores[y + 1, 1:]
        for x in range(width):
            total = square = np.float32(0)
            for column in range(COARSE_COLUMNS):
                total += sums[np.uint64(x + column)]
                square += squares[np.uint64(x + column)]
            spread = square - total * total / cells
            plausible = (spread > low * total * total + cells) & (spread < high * total * total)
            out[x] = products[x] / np.sqrt(spread) if plausible else np.float32(0)
    count = 0
    for y in range(1, height + 1):
        for x in range(1, width + 1):
            score = scores[np.uint64(y), np.uint64(x)]
            if score > least and count < len(peaks):
                sideways = max(scores[y, x - 1], scores[y, x + 1], scores[y - 1, x], scores[y + 1, x])
                if score >= sideways:
                    peaks[count, 0], peaks[count, 1], peaks[count, 2] = score, x - 1, y - 1
                    count += 1
    return count


@inlined
def _sample(image: np.ndarray, scale: float, pose: np.ndarray, grid: np.ndarray, values: np.ndarray) -> None:
    height, width = image.shape
    x0, y0 = np.float32((pose[0] + 0.5) / scale - 0.5), np.float32((pose[1] + 0.5) / scale - 0.5)
    ux, uy = np.float32(pose[2] / scale), np.float32(pose[3] / scale)
    vx, vy = np.float32(pose[4] / scale), np.float32(pose[5] / scale)
    last_x, last_y = np.float32(width - 1.01), np.float32(height - 1.01)
    flat = image.ravel()
    for i in range(len(values)):
        x = min(max(x0 + ux * grid[0, i] + vx * grid[1, i], np.float32(0)), last_x)
        y = min(max(y0 + uy * grid[0, i] + vy * grid[1, i], np.float32(0)), last_y)
        column, row = np.int32(x), np.int32(y)
        across, down = x - np.float32(column), y - np.float32(row)
        at = np.uint32(row * width + column)
        below = np.uint32(at + width)
        upper = flat[at] + across * (flat[np.uint32(at + 1)] - flat[at])
        lower = flat[below] + across * (flat[np.uint32(below + 1)] - flat[below])
        values[i] = upper + down * (lower - upper)


@inlined
def _dot(first: np.ndarray, second: np.ndarray) -> np.float32:
    total = np.float32(0)
    for i in range(len(first)):
        total += first[i] * second[i]
    return total


@kernel
def align(
    image: np.ndarray, scale: float, grid: np.ndarray, basis: np.ndarray, poses: np.ndarray, rounds: int
) -> np.ndarray:
    """Improves `poses` in place, by inverse compositional steps. `image` is reduced by `scale`.

    `grid` (2, n) holds the template's (u, v). The first four rows of `basis` (10, n) are orthonormal: a
    constant, the template, and two changes of blur. The other six give a step from the sampled values.
    Returns rows of (share of the variance left unexplained, mean, the template's amplitude).
    """
    fits = np.empty((len(poses), 3))
    values = np.empty(grid.shape[1], np.float32)
    step = np.empty(6)
    for index in range(len(poses)):
        pose = poses[index]
        for remaining in range(rounds, -1, -1):
            _sample(image, scale, pose, grid, values)
            amplitude = _dot(basis[1], values)
            if remaining == 0 or amplitude <= 1e-3:
                break
            for k in range(6):
                step[k] = min(max(-_dot(basis[4 + k], values) / amplitude, -0.2), 0.2)
            ux, uy, vx, vy = pose[2], pose[3], pose[4], pose[5]
            for k in range(0, 6, 2):
                pose[k] += ux * step[k] + vx * step[k + 1]
                pose[k + 1] += uy * step[k] + vy * step[k + 1]
        mean = _dot(basis[0], values) * basis[0, 0]
        for i in range(len(values)):
            values[i] -= mean
        variance = _dot(values, values) + 1e-3
        # Blur explains only so much: unchecked, its two rows would fit other patterns too.
        blur = min(_dot(basis[2], values) ** 2 + _dot(basis[3], values) ** 2, 0.1 * amplitude**2)
        fits[index, 0] = max(1 - (amplitude**2 + blur) / variance, 1e-4) if amplitude > 0 else 1.0
        fits[index, 1], fits[index, 2] = mean, amplitude * basis[0, 0]
    return fits
