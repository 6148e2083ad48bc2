"""Explains each small window of an aligned image I by the template T:

    I ≈ offset + gain·T + a·Tx + b·Ty + c·Txx + d·Tyy + e·T² + f·x + g·y

The terms stand for light, a shift, a change of blur, a bent tone curve and a slope in the light.
What is left is noise, or a real difference. A window is 2 × 2 cells, so neighbours overlap by half.
"""

from typing import NamedTuple

import numpy as np

from fovsim.vision.appearance.grids import CELL
from fovsim.vision.core.kernel_options import inlined, kernel

TERMS = 8
# Each term is penalised by this share of the window's variance, which stops the lesser ones from
# explaining away a changed letter. As 1/prior², they allow about 1.5 px of shift and 2 px² of blur.
PENALTIES = np.array([0, 0.002, 0.002, 0.004, 0.004, 0.002, 0, 0])


class WindowFits(NamedTuple):
    """One row per window. Variances are per pixel, in grey levels squared."""

    coefficients: np.ndarray
    """(n, 8): gain, then a to g."""
    residuals: np.ndarray
    """(n,): the variance of I that is left."""
    moments: np.ndarray
    """(n, 9, 9): the covariance of the eight terms and I."""


def fit_windows(template: np.ndarray, image: np.ndarray, origins: np.ndarray) -> WindowFits:
    """Both images are float32; `origins` (n, 2) are top left pixels, on one lattice of cells, off the rim."""
    moments = np.zeros((len(origins), TERMS + 1, TERMS + 1))
    coefficients, residuals = np.empty((len(origins), TERMS)), np.empty(len(origins))
    rows, columns = template.shape[0] // CELL + 1, template.shape[1] // CELL + 1
    _covariances(template, image, origins, np.zeros((rows, columns, TERMS + 2, TERMS + 2)), moments)
    _solve(moments, coefficients, residuals)
    return WindowFits(coefficients, residuals, moments)


@inlined
def _cell_sums(
    template: np.ndarray, image: np.ndarray, x: int, y: int, terms: np.ndarray, sums: np.ndarray
) -> None:
    half, middle = np.float32(0.5), np.float32(128)
    for j in range(CELL):
        row, above, below = np.uint32(y + j), np.uint32(y + j - 1), np.uint32(y + j + 1)
        for i in range(CELL):
            k, column = j * CELL + i, np.uint32(x + i)
            centre, up, down = template[row, column], template[above, column], template[below, column]
            left, right = template[row, np.uint32(x + i - 1)], template[row, np.uint32(x + i + 1)]
            terms[0, k] = centre - middle
            terms[1, k], terms[2, k] = half * (right - left), half * (down - up)
            terms[3, k], terms[4, k] = left + right - centre - centre, up + down - centre - centre
            terms[5, k] = (centre - middle) * (centre - middle) / middle
            terms[6, k], terms[7, k] = x + i, y + j
            terms[8, k] = image[row, column] - middle
    for a in range(TERMS + 2):
        for b in range(a + 1):
            total = np.float32(0)
            for k in range(CELL * CELL):
                total += terms[a, k] * terms[b, k]
            sums[a, b] = total


@kernel
def _covariances(
    template: np.ndarray, image: np.ndarray, origins: np.ndarray, cells: np.ndarray, moments: np.ndarray
) -> None:
    terms = np.ones((TERMS + 2, CELL * CELL), np.float32)  # the last row stays 1, and gives the plain sums
    for k in range(4 * len(origins)):  # one loop, which LLVM cannot unroll into four copies of `_cell_sums`
        x, y = origins[k // 4, 0] + k % 2 * CELL, origins[k // 4, 1] + k // 2 % 2 * CELL
        if cells[y // CELL, x // CELL, -1, -1] == 0:
            _cell_sums(template, image, x, y, terms, cells[y // CELL, x // CELL])
    for n in range(len(origins)):
        row, column = origins[n, 1] // CELL, origins[n, 0] // CELL
        for a in range(TERMS + 1):
            for b in range(a + 1):
                product = sum_a = sum_b = 0.0
                for j in range(row, row + 2):
                    for i in range(column, column + 2):
                        product += cells[j, i, a, b]
                        sum_a += cells[j, i, TERMS + 1, a]
                        sum_b += cells[j, i, TERMS + 1, b]
                covariance = (product - sum_a * sum_b / (4 * CELL * CELL)) / (4 * CELL * CELL)
                moments[n, a, b] = moments[n, b, a] = covariance


@kernel
def _solve(moments: np.ndarray, coefficients: np.ndarray, residuals: np.ndarray) -> None:
    """Ridge regression by elimination, which leaves the unexplained variance in the last corner."""
    system = np.empty((TERMS + 1, TERMS + 1))
    for n in range(len(moments)):
        for a in range(TERMS + 1):
            for b in range(TERMS + 1):
                system[a, b] = moments[n, a, b]
        slope = system[0, 5] / (system[0, 0] + 0.05)  # take T out of T², so that the gain stays the gain
        for a in range(TERMS + 1):
            system[5, a] -= slope * system[0, a]
        for a in range(TERMS + 1):
            system[a, 5] -= slope * system[a, 0]
        for a in range(TERMS):
            system[a, a] += PENALTIES[a] * moments[n, 0, 0] + 0.05
        for a in range(TERMS):
            for b in range(a + 1, TERMS + 1):
                factor = system[a, b] / system[a, a]
                for c in range(b, TERMS + 1):
                    system[b, c] -= factor * system[a, c]
        residuals[n] = max(system[TERMS, TERMS], 0.0)
        for a in range(TERMS - 1, -1, -1):
            rest = system[a, TERMS]
            for b in range(a + 1, TERMS):
                rest -= system[a, b] * coefficients[n, b]
            coefficients[n, a] = rest / system[a, a]
