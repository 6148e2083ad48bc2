"""The S1 filters: Serre et al.'s oriented Gabors, and the orientation-free ones of equation 12."""

from functools import cache

import numpy as np

SIDES = range(7, 39, 2)
SIGMAS = (2.8, 3.6, 4.5, 5.4, 6.3, 7.3, 8.2, 9.2, 10.2, 11.3, 12.3, 13.4, 14.6, 15.8, 17.0, 18.2)
WAVELENGTHS = (3.5, 4.6, 5.6, 6.8, 7.9, 9.1, 10.3, 11.5, 12.7, 14.1, 15.4, 16.8, 18.2, 19.7, 21.2, 22.8)
ORIENTATIONS = 4
ASPECT = 0.3
RANK = 3  # within 1% of the whole kernel at every size; rank 1 is off by more than 60%


@cache
def oriented_gabor(scale: int, orientation: int) -> np.ndarray:
    """exp(−(u² + γ²v²)/2σ²)·cos(2πu/λ), cut to a disc, with zero mean and unit norm."""
    x, y = _offsets(scale)
    angle = np.pi * orientation / ORIENTATIONS
    u, v = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    kernel = _gabor(scale, np.hypot(u, ASPECT * v), u)
    disc = np.hypot(x, y) <= SIDES[scale] / 2
    return _unit_norm(disc * (kernel - kernel[disc].mean()))


def round_gabor(scale: int) -> np.ndarray:
    """exp(−r²/2σ²)·cos(2πr/λ), with zero mean and unit norm. It stays square: a disc has a high rank."""
    radius = np.hypot(*_offsets(scale))
    kernel = _gabor(scale, radius, radius)
    return _unit_norm(kernel - kernel.mean())


@cache
def round_gabor_factors(scale: int) -> tuple[np.ndarray, np.ndarray]:
    """`columns` and `rows`, each (3, side), such that `columns.T @ rows` is close to `round_gabor`."""
    left, strengths, right = np.linalg.svd(round_gabor(scale).astype(float))
    columns, rows = (left * strengths).T[:RANK], right[:RANK]
    # Truncation leaves a small mean, which would show as a response to blank walls.
    sums = rows.sum(axis=1)
    columns = columns - (columns.sum(axis=1) @ sums) * sums[:, None] / (sums @ sums * SIDES[scale])
    return np.ascontiguousarray(columns, np.float32), np.ascontiguousarray(rows, np.float32)


def _offsets(scale: int) -> tuple[np.ndarray, np.ndarray]:
    y, x = np.indices((SIDES[scale], SIDES[scale])) - SIDES[scale] // 2
    return x, y


def _gabor(scale: int, from_centre: np.ndarray, along_wave: np.ndarray) -> np.ndarray:
    envelope = np.exp(-(from_centre**2) / (2 * SIGMAS[scale] ** 2))
    return envelope * np.cos(2 * np.pi * along_wave / WAVELENGTHS[scale])


def _unit_norm(kernel: np.ndarray) -> np.ndarray:
    return (kernel / np.linalg.norm(kernel)).astype(np.float32)
