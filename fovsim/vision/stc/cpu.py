"""The array primitives of sampled template collation, for the CPU."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fovsim.vision.core.kernel_options import inlined, kernel

ENTROPY_BINS = 32
TILE = 64  # templates that stay in the first-level cache while all the others pass by
CHUNK = 16  # samples summed in registers
ZERO, ONE = np.float32(0), np.float32(1)
# Many pairs of pixels lie exactly half a diagonal apart. The margin keeps rounding from deciding on them.
SQUARED_REACH = np.float32(0.25 + 4e-7)


def to_lab(image: np.ndarray, halvings: int) -> np.ndarray:
    """OpenCV's 8-bit CIE Lab (D65), shape (h, w, 3), from uint8 RGB halved so many times.

    It is several times faster than the float form, and gives grey exactly no colour.
    """
    for _ in range(halvings):
        image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.cvtColor(image, cv2.COLOR_RGB2Lab)


def cut_templates(lab: np.ndarray, corners: np.ndarray, side: int, samples: int) -> np.ndarray:
    """Squares of `side` pixels at top-left `corners` (n, 2), each as samples² block means.

    Float32 of shape (n, 3, samples²), with L in 0–100. a and b keep their offset, which distances ignore.
    """
    block = side // samples
    means = cv2.boxFilter(lab, cv2.CV_32F, (block, block), anchor=(0, 0)) if block > 1 else lab
    windows = sliding_window_view(means, (side, side), axis=(0, 1))[..., ::block, ::block]
    templates = (
        windows[corners[:, 1], corners[:, 0]].astype(np.float32, order="C").reshape(len(corners), 3, -1)
    )
    templates[:, 0] *= 100 / 255
    return templates


def whiten(templates: np.ndarray, noise: float, trace_share: float, deviation: float) -> np.ndarray:
    """deviation·L⁻¹·(template − mean), where L·Lᵀ = covariance + (noise + trace_share·trace)·I."""
    rows = templates.reshape(len(templates), -1)
    rows = rows - rows.mean(axis=0)
    covariance = rows.T @ rows / len(rows)
    ridge = noise + trace_share * covariance.trace()
    factor = np.linalg.cholesky(covariance + ridge * np.eye(len(covariance)))
    whitening = (deviation * np.linalg.inv(factor)).astype(np.float32)
    return (rows @ whitening.T).reshape(templates.shape)


def cell_sums(scores: np.ndarray, cells: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """(2, h, w): the sum of the scores in each cell, and their number. `cells` counts row after row."""
    sums = [np.bincount(cells, part, shape[0] * shape[1]) for part in (scores, None)]
    return np.array(sums, np.float32).reshape(2, *shape)


def entropies(lab: np.ndarray, corners: np.ndarray, side: int) -> np.ndarray:
    """Eq. 6: the entropy of lightness in each square, in bits. Shape (n,)."""
    bins = cv2.extractChannel(lab, 0) // (256 // ENTROPY_BINS)
    shares = np.arange(side * side + 1, dtype=np.float32) / side**2
    return _sum_over_histograms(bins, corners, side, -shares * np.log2(np.maximum(shares, shares[1])))


@kernel
def _sum_over_histograms(bins: np.ndarray, corners: np.ndarray, side: int, terms: np.ndarray) -> np.ndarray:
    counts = np.zeros((len(corners), ENTROPY_BINS), np.uint16)
    # Templates are the inner loop: neighbouring pixels share a bin, and would wait on each other's count.
    for row in range(side):
        for column in range(side):
            for index in range(len(corners)):
                counts[
                    index, bins[np.uintp(corners[index, 1] + row), np.uintp(corners[index, 0] + column)]
                ] += 1
    sums = np.zeros(len(corners), np.float32)
    for index in range(len(corners)):
        total = ZERO
        for level in range(ENTROPY_BINS):
            total += terms[counts[index, level]]
        sums[index] = total
    return sums


def collate(
    templates: np.ndarray, positions: np.ndarray, gains: np.ndarray, offset: float
) -> tuple[np.ndarray, np.ndarray]:
    """Eq. 7 over all pairs. Returns Σⱼ sᵢⱼ and Σⱼ wᵢⱼ (with wᵢᵢ = 1), each of shape (n,).

        sᵢⱼ = [(l + offset)(a + b + offset) − offset²]·wᵢⱼ·gainᵢ·gainⱼ

    l, a and b are the Euclidean distances between `templates` (n, 3, a multiple of 16 samples) in each
    channel. w is 1 − d, or 0 beyond d = 0.5, for `positions` (n, 2) in units of the image's diagonal.
    """
    count = len(templates)
    padded = -(-count // TILE) * TILE
    rows = np.zeros((padded, templates[0].size), np.float32)
    rows[:count] = templates.reshape(count, -1)
    places = np.zeros((3, padded), np.float32)
    places[:2, count:] = 10  # out of every real template's reach
    places[:2, :count], places[2, :count] = positions.T, gains
    tiles = np.ascontiguousarray(rows.reshape(-1, TILE, rows.shape[1]).transpose(0, 2, 1))
    sums = _sum_over_pairs(rows, tiles.reshape(len(tiles), -1), places, np.float32(offset))
    return sums[0, :count], sums[1, :count]


@kernel
def _sum_over_pairs(rows: np.ndarray, tiles: np.ndarray, places: np.ndarray, offset: float) -> np.ndarray:
    count, values = rows.shape
    sums = np.zeros((2, count), np.float32)
    squares = np.zeros(3 * TILE, np.float32)
    for tile in range(len(tiles)):
        start = tile * TILE
        xs, ys, gains = places[0, start:], places[1, start:], places[2, start:]
        tile_sums = np.zeros(2 * TILE, np.float32)
        for i in range(start + TILE):
            for first in range(0, values, CHUNK):
                channel = first // (values // 3)
                _add_squares(rows[i, first:], tiles[tile, first * TILE :], squares[channel * TILE :])
            x, y, gain = places[0, i], places[1, i], places[2, i]
            score = reach = ZERO
            for j in range(TILE):
                apart = (xs[j] - x) ** 2 + (ys[j] - y) ** 2
                weight = ONE - np.sqrt(apart) if apart <= SQUARED_REACH else ZERO
                lightness, colour = (
                    np.sqrt(squares[j]),
                    np.sqrt(squares[TILE + j]) + np.sqrt(squares[2 * TILE + j]),
                )
                s = (lightness * colour + offset * (lightness + colour)) * weight * gain * gains[j]
                squares[j] = squares[TILE + j] = squares[2 * TILE + j] = ZERO
                tile_sums[j] += s
                tile_sums[TILE + j] += weight
                score += s
                reach += weight
            sums[0, i] += score
            sums[1, i] += reach
        # Within the tile each pair came up in both orders, so these replace what its rows just added.
        for j in range(TILE):
            sums[0, start + j], sums[1, start + j] = tile_sums[j], tile_sums[TILE + j]
    return sums


@inlined
def _add_squares(row: np.ndarray, tile: np.ndarray, squares: np.ndarray) -> None:
    for j in range(TILE):
        total = squares[j]
        for k in range(CHUNK):
            total += (tile[k * TILE + j] - row[k]) ** 2
        squares[j] = total
