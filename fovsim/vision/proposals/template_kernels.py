"""The loops of `template_search`: dense coarse correlation, and the alignment of one place at a time.

A pose is (x, y, ux, uy, vx, vy, p, q): the plate's point (u, v), each from −1 to 1, lies at the pixel
(x, y) + (ux·u + vx·v, uy·u + vy·v) / (1 + p·u + q·v).
"""

import numpy as np

from fovsim.vision.core.kernel_options import inlined, kernel

RUN = 8
"""A coarse template's columns come in runs of this many, which the compiler unrolls."""
_MOST_PERSPECTIVE = 0.3
_COLOUR_POINTS = 6
_PATCH_TOLERANCE = 0.05


@kernel
def coarse_peaks(
    level: np.ndarray, templates: np.ndarray, least_contrast: float, least: float, peaks: np.ndarray
) -> int:
    """Fills `peaks` with (correlation, column, row, template) of maxima above `least`, and counts them.

    Each of `templates` has zero mean and unit norm. A window's contrast is its deviation over its mean.
    """
    _, rows, columns = templates.shape
    height, width = level.shape[0] - rows + 1, level.shape[1] - columns + 1
    cells = np.float32(rows * columns)
    flat = np.float32(least_contrast**2) / cells
    scores = np.zeros((height + 2, width + 2), np.float32)
    winners = np.zeros((height, width), np.uint8)
    sums, squares = np.zeros(level.shape[1], np.float32), np.zeros(level.shape[1], np.float32)
    totals, energies = np.empty(width, np.float32), np.empty(width, np.float32)
    products = np.empty(width, np.float32)
    for y in range(height):
        sums[:], squares[:], totals[:], energies[:] = 0, 0, 0, 0
        for row in range(rows):
            pixels = level[y + row]
            for x in range(len(pixels)):
                sums[x] += pixels[x]
                squares[x] += pixels[x] * pixels[x]
        for first in range(0, columns, RUN):
            _add_runs(sums[first:], totals)
            _add_runs(squares[first:], energies)
        best, winner = scores[y + 1, 1:], winners[y]
        for index in range(len(templates)):
            products[:] = 0
            for row in range(rows):
                for first in range(0, columns, RUN):
                    _add_products(level[y + row, first:], templates[index, row, first:], products)
            for x in range(width):
                winner[x] = np.uint8(index) if products[x] > best[x] else winner[x]
                best[x] = max(best[x], products[x])
        for x in range(width):
            spread = energies[x] - totals[x] * totals[x] / cells
            plausible = spread > flat * totals[x] * totals[x] + cells
            best[x] = best[x] / np.sqrt(spread) if plausible else np.float32(0)
    count = 0
    for y in range(1, height + 1):
        for x in range(1, width + 1):
            score = scores[np.uint64(y), np.uint64(x)]
            if score > least and count < len(peaks):
                sideways = max(scores[y, x - 1], scores[y, x + 1], scores[y - 1, x], scores[y + 1, x])
                if score >= sideways:
                    peaks[count, 0], peaks[count, 1], peaks[count, 2] = score, x - 1, y - 1
                    peaks[count, 3] = winners[y - 1, x - 1]
                    count += 1
    return count


@inlined
def _add_runs(values: np.ndarray, totals: np.ndarray) -> None:
    for x in range(len(totals)):
        total = np.float32(0)
        for column in range(RUN):
            total += values[np.uint64(x + column)]
        totals[x] += total


@inlined
def _add_products(values: np.ndarray, weights: np.ndarray, totals: np.ndarray) -> None:
    for x in range(len(totals)):
        total = np.float32(0)
        for column in range(RUN):
            total += weights[column] * values[np.uint64(x + column)]
        totals[x] += total


@kernel
def mean_colours(image: np.ndarray, poses: np.ndarray) -> np.ndarray:
    """(n, 3), from a lattice of pixels well inside each plate."""
    colours = np.empty((len(poses), 3))
    lattice = np.linspace(-0.7, 0.7, _COLOUR_POINTS)
    for index in range(len(poses)):
        pose, red, green, blue = poses[index], 0, 0, 0
        for v in lattice:
            for u in lattice:
                x = np.uint64(min(max(int(pose[0] + pose[2] * u + pose[4] * v + 0.5), 0), image.shape[1] - 1))
                y = np.uint64(min(max(int(pose[1] + pose[3] * u + pose[5] * v + 0.5), 0), image.shape[0] - 1))
                red, green, blue = red + image[y, x, 0], green + image[y, x, 1], blue + image[y, x, 2]
        colours[index, 0], colours[index, 1], colours[index, 2] = red, green, blue
    return colours / _COLOUR_POINTS**2


@inlined
def _sample(image: np.ndarray, scale: float, pose: np.ndarray, grid: np.ndarray, values: np.ndarray) -> None:
    height, width = image.shape
    x0, y0 = np.float32((pose[0] + 0.5) / scale - 0.5), np.float32((pose[1] + 0.5) / scale - 0.5)
    ux, uy = np.float32(pose[2] / scale), np.float32(pose[3] / scale)
    vx, vy = np.float32(pose[4] / scale), np.float32(pose[5] / scale)
    p, q = np.float32(pose[6]), np.float32(pose[7])
    last_x, last_y = np.float32(width - 1.01), np.float32(height - 1.01)
    flat = image.ravel()
    for i in range(len(values)):
        nearness = np.float32(1) / (np.float32(1) + p * grid[0, i] + q * grid[1, i])
        x = min(max(x0 + (ux * grid[0, i] + vx * grid[1, i]) * nearness, np.float32(0)), last_x)
        y = min(max(y0 + (uy * grid[0, i] + vy * grid[1, i]) * nearness, np.float32(0)), last_y)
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


@inlined
def _uncover(values: np.ndarray, template: np.ndarray, parts: np.ndarray) -> float:
    """Keeps the part that agrees best, and predicts the rest from it. Returns its share of the pattern."""
    best, chosen, offset, gain, share = 0.0, 0, 0.0, 0.0, 1.0
    for index in range(len(parts)):
        part = parts[index]
        count = t = tt = v = vv = tv = np.float32(0)
        for i in range(len(values)):
            value, expected = part[i] * (values[i] - values[0]), part[i] * template[i]
            count, t, tt = count + part[i], t + expected, tt + expected * expected
            v, vv, tv = v + value, vv + value * value, tv + value * expected
        tt, vv, tv = tt - t * t / count, vv - v * v / count, tv - t * v / count
        correlation = tv / np.sqrt(abs(tt * vv) + 1e-6)
        if correlation > best:
            best, chosen, gain, share = correlation, index, float(tv / tt), float(tt)
            offset = values[0] + (v - gain * t) / count
    if best > 0:
        for i in range(len(values)):
            values[i] = values[i] if parts[chosen, i] else offset + gain * template[i]
    return share


@kernel
def align(
    image: np.ndarray,
    scale: float,
    grid: np.ndarray,
    basis: np.ndarray,
    parts: np.ndarray,
    poses: np.ndarray,
    rounds: int,
) -> np.ndarray:
    """Improves `poses` in place, by inverse compositional steps. `image` is reduced by `scale`.

    `grid` (2, n) holds the template's (u, v). The first four rows of `basis` (12, n) are orthonormal: a
    constant, the template, and two changes of blur. The other eight give a step from the sampled values.
    If there are `parts`, (k, n) masks, only the one that agrees best is compared.
    Returns rows of (share of the variance left unexplained, mean, the template's amplitude).
    """
    fits = np.empty((len(poses), 3))
    values = np.empty(grid.shape[1], np.float32)
    step = np.empty(8)
    for index in range(len(poses)):
        pose = poses[index]
        for remaining in range(rounds, -1, -1):
            _sample(image, scale, pose, grid, values)
            share = _uncover(values, basis[1], parts)
            amplitude = _dot(basis[1], values)
            if remaining == 0 or amplitude <= 1e-3:
                break
            for k in range(8):
                step[k] = min(max(-_dot(basis[4 + k], values) / (amplitude * share), -0.2), 0.2)
            ux, uy, vx, vy = pose[2], pose[3], pose[4], pose[5]
            for k in range(0, 6, 2):
                pose[k] += ux * step[k] + vx * step[k + 1]
                pose[k + 1] += uy * step[k] + vy * step[k + 1]
            for k in range(6, 8):
                pose[k] = min(max(pose[k] + step[k], -_MOST_PERSPECTIVE), _MOST_PERSPECTIVE)
        mean = _dot(basis[0], values) * basis[0, 0]
        for i in range(len(values)):
            values[i] -= mean
        # Blur explains only so much: unchecked, its two rows would fit other patterns too.
        blur = min(_dot(basis[2], values) ** 2 + _dot(basis[3], values) ** 2, 0.1 * amplitude**2)
        unexplained = max(_dot(values, values) - amplitude**2 - blur, 0.0) + 1e-3
        fits[index, 0] = unexplained / (unexplained + share * amplitude**2 + blur) if amplitude > 0 else 1.0
        fits[index, 1], fits[index, 2] = mean, amplitude * basis[0, 0]
    return fits


@kernel
def coincidence(poses: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """From 0 to 1 for each pose: how near its edges come to those of any of `boxes`, which are poses too."""
    scores = np.zeros(len(poses))
    for index in range(len(poses)):
        x, y, ux, uy, vx, vy = poses[index, :6]
        # Both are taken as Gaussians, widened by a pixel, and compared by their Bhattacharyya coefficient.
        xx, xy, yy = ux * ux + vx * vx + 1, ux * uy + vx * vy, uy * uy + vy * vy + 1
        for box in boxes:
            dx, dy = box[0] - x, box[1] - y
            if dx * dx > xx or dy * dy > yy:
                continue
            bxx, bxy = box[2] ** 2 + box[4] ** 2 + 1, box[2] * box[3] + box[4] * box[5]
            byy = box[3] ** 2 + box[5] ** 2 + 1
            mxx, mxy, myy = (xx + bxx) / 2, (xy + bxy) / 2, (yy + byy) / 2
            mixed = mxx * myy - mxy * mxy
            apart = (myy * dx * dx - 2 * mxy * dx * dy + mxx * dy * dy) / mixed * 3 / 8
            unlike = np.log(mixed / np.sqrt((xx * yy - xy * xy) * (bxx * byy - bxy * bxy))) / 2
            scores[index] = max(scores[index], np.exp(-(apart + unlike) / _PATCH_TOLERANCE))
    return scores
