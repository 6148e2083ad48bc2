"""The loops of `template_search`: dense coarse correlation, and the alignment of one place at a time.

A pose is (x, y, ux, uy, vx, vy, p, q): the plate's point (u, v), each from −1 to 1, lies at the pixel
(x, y) + (ux·u + vx·v, uy·u + vy·v) / (1 + p·u + q·v).
"""

import numpy as np

from fovsim.vision.core.kernel_options import inlined, kernel

RUN, BAND = 8, 3
"""A coarse template is made of blocks of this many columns and rows, which the compiler unrolls."""
_UNEVEN_LIGHT = 0.08  # the deviation that a slope of light may add, as a share of the mean
_MOST_PERSPECTIVE = 0.3
_HOPELESS_MISFIT = 0.8  # after a first step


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
    scores, winners = np.zeros((3, width + 2), np.float32), np.zeros((3, width), np.uint8)  # the last rows
    sums, squares = np.zeros(level.shape[1], np.float32), np.zeros(level.shape[1], np.float32)
    totals, energies = np.empty(width, np.float32), np.empty(width, np.float32)
    products = np.empty(width, np.float32)
    flags = np.zeros((width + 7) // 8 * 8, np.uint8)
    count = 0
    for y in range(height + 1):
        best, winner = scores[y % 3, 1:], winners[y % 3]
        best[:] = 0
        if y < height:
            sums[:], squares[:], totals[:], energies[:] = 0, 0, 0, 0
            for row in range(y, y + rows, BAND):
                upper, middle, lower = level[row], level[row + 1], level[row + 2]
                for x in range(len(upper)):
                    sums[x] += upper[x] + middle[x] + lower[x]
                    squares[x] += upper[x] * upper[x] + middle[x] * middle[x] + lower[x] * lower[x]
            for first in range(0, columns, RUN):
                _add_runs(sums[first:], totals)
                _add_runs(squares[first:], energies)
            for index in range(len(templates)):
                products[:] = 0
                for row in range(0, rows, BAND):
                    for first in range(0, columns, RUN):
                        _add_products(level, y + row, templates[index], row, first, products)
                for x in range(width):
                    winner[x] = np.uint8(index) if products[x] > best[x] else winner[x]
                    best[x] = max(best[x], products[x])
            for x in range(width):
                spread = energies[x] - totals[x] * totals[x] / cells
                plausible = spread > flat * totals[x] * totals[x] + cells
                best[x] = best[x] / np.sqrt(spread) if plausible else np.float32(0)
        last = (y + 2) % 3
        _flag_maxima(scores[(y + 1) % 3], scores[last], scores[y % 3], np.float32(least), flags)
        for word, any_flag in enumerate(flags.view(np.uint64)):
            for x in range(8 * word, 8 * word + 8 * (any_flag > 0)):
                if flags[x] and count < len(peaks):
                    peaks[count, 0], peaks[count, 1], peaks[count, 2] = scores[last, x + 1], x, y - 1
                    peaks[count, 3] = winners[last, x]
                    count += 1
    return count


@inlined
def _flag_maxima(
    above: np.ndarray, row: np.ndarray, below: np.ndarray, least: np.float32, flags: np.ndarray
) -> None:
    """The rows have a margin of one on each side, which `flags` lacks."""
    for x in range(len(row) - 2):
        at, after = np.uint64(x + 1), np.uint64(x + 2)
        flags[x] = row[at] >= max(row[x], row[after], above[at], below[at], least)


@inlined
def _add_runs(values: np.ndarray, totals: np.ndarray) -> None:
    for x in range(len(totals)):
        total = np.float32(0)
        for column in range(RUN):
            total += values[np.uint64(x + column)]
        totals[x] += total


@inlined
def _add_products(
    level: np.ndarray, y: int, template: np.ndarray, row: int, first: int, totals: np.ndarray
) -> None:
    upper, middle, lower = level[y, first:], level[y + 1, first:], level[y + 2, first:]
    above, between, below = template[row, first:], template[row + 1, first:], template[row + 2, first:]
    for x in range(len(totals)):
        total = np.float32(0)
        for column in range(RUN):
            at = np.uint64(x + column)
            total += above[column] * upper[at] + between[column] * middle[at] + below[column] * lower[at]
        totals[x] += total


@kernel
def mean_colours(image: np.ndarray, poses: np.ndarray, areas: np.ndarray) -> np.ndarray:
    """(poses, areas, 3), of the nearest pixels. `areas` (m, k, 2) has k points (u, v) for each."""
    colours = np.empty((len(poses), len(areas), 3))
    for index in range(len(poses)):
        x0, y0, ux, uy, vx, vy = poses[index, :6]
        for area in range(len(areas)):
            red = green = blue = 0
            for point in range(areas.shape[1]):
                u, v = areas[area, point, 0], areas[area, point, 1]
                x = np.uint64(min(max(int(x0 + ux * u + vx * v + 0.5), 0), image.shape[1] - 1))
                y = np.uint64(min(max(int(y0 + uy * u + vy * v + 0.5), 0), image.shape[0] - 1))
                red, green, blue = red + image[y, x, 0], green + image[y, x, 1], blue + image[y, x, 2]
            colours[index, area, 0], colours[index, area, 1], colours[index, area, 2] = red, green, blue
    return colours / areas.shape[1]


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
            best, chosen, gain, share = (
                correlation,
                index,
                float(tv / tt),
                float(tt / _dot(template, template)),
            )
            offset = values[0] + (v - gain * t) / count
    if best > 0:
        for i in range(len(values)):
            values[i] = values[i] if parts[chosen, i] else offset + gain * template[i]
    return share


@inlined
def _move(pose: np.ndarray, step: np.ndarray, moved: np.ndarray) -> None:
    for k in range(0, 6, 2):
        moved[k] = pose[k] + pose[2] * step[k] + pose[4] * step[k + 1]
        moved[k + 1] = pose[k + 1] + pose[3] * step[k] + pose[5] * step[k + 1]
    for k in range(6, 8):
        moved[k] = min(max(pose[k] + step[k], -_MOST_PERSPECTIVE), _MOST_PERSPECTIVE)


@inlined
def _fit(values: np.ndarray, basis: np.ndarray, share: float) -> tuple[float, float, float]:
    """Centres `values`. Returns the unexplained share of their variance, their mean and the amplitude."""
    mean = _dot(basis[0], values) * basis[0, 0]
    for i in range(len(values)):
        values[i] -= mean
    amplitude = float(_dot(basis[3], values))
    # Blur explains only so much: unchecked, its two rows would fit other patterns too.
    blur = min(float(_dot(basis[4], values) ** 2 + _dot(basis[5], values) ** 2), 0.1 * amplitude**2)
    unexplained = float(_dot(values, values)) - amplitude**2 - blur
    for k in range(1, 3):
        slope = float(_dot(basis[k], values))
        surprise = abs(slope - amplitude * _dot(basis[k], basis[6]))
        unexplained += max(surprise - _UNEVEN_LIGHT * mean / basis[0, 0], 0.0) ** 2 - slope**2
    unexplained = max(unexplained, 0.0) + 1e-3
    misfit = unexplained / (unexplained + share * amplitude**2 + blur) if amplitude > 0 else 1.0
    return misfit, mean, amplitude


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

    `grid` (2, n) holds the template's (u, v). The first six rows of `basis` (15, n) are orthonormal: a
    constant, two slopes, the template less its slopes, and two changes of blur. The next is the template with
    its slopes, and the last eight give a step from the sampled values.
    If there are `parts`, (k, n) masks, only the one that agrees best is compared.
    Returns rows of (share of the variance left unexplained, mean, the template's amplitude).
    """
    fits = np.empty((len(poses), 3))
    values = np.empty(grid.shape[1], np.float32)
    step, trial = np.empty(8), np.empty(8)
    for index in range(len(poses)):
        pose, fit = poses[index], fits[index]
        for k in range(8):
            step[k] = 0
        for done in range(rounds + 1):
            _move(pose, step, trial)
            _sample(image, scale, trial, grid, values)
            share = _uncover(values, basis[6], parts)
            misfit, mean, amplitude = _fit(values, basis, share)
            better = done == 0 or misfit < fit[0]
            if better:
                fit[0], fit[1], fit[2] = misfit, mean, amplitude * basis[0, 0]
                for k in range(8):
                    pose[k] = trial[k]
            if done == rounds or fit[2] <= 1e-3 or (done > 0 and fit[0] > _HOPELESS_MISFIT):
                break
            for k in range(8):  # a picture that is sharper than the template makes steps overshoot
                wanted = -_dot(basis[7 + k], values) / (amplitude * share) if better else 0.4 * step[k]
                step[k] = min(max(wanted, -0.2), 0.2)
    return fits
