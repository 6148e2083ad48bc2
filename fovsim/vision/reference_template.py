"""The reference template at a fixation, and how the rest of the picture compares with it."""

import cv2
import numpy as np

SIDE = 5
REACH = 6
ENTROPY_BINS = 32


def template_distance(lab: np.ndarray, fixation: tuple[int, int]) -> np.ndarray:
    """Equation 9, s = a + b + l/3 + |H₁ − H₂|, for the 5×5 template at every pixel. Low means object.

    l, a and b are root-mean-square differences per channel; H is the entropy of lightness in bits.
    """
    x, y = fixation
    height, width = lab.shape[:2]
    padded = cv2.copyMakeBorder(lab, *[SIDE // 2] * 4, cv2.BORDER_REFLECT)
    squares = np.zeros_like(lab)
    for v, u in np.ndindex(SIDE, SIDE):
        squares += (padded[v : v + height, u : u + width] - padded[y + v, x + u]) ** 2
    entropy = _local_entropy(lab[..., 0])
    return np.sqrt(squares) @ np.array([1 / 3, 1, 1], np.float32) / SIDE + np.abs(entropy - entropy[y, x])


def move_off_edge(lab: np.ndarray, fixation: tuple[int, int]) -> tuple[int, int]:
    """The nearby template that is most even and least like the picture as a whole.

    Saliency peaks on edges, and a reference that straddles one resembles only the outline. This maximises
    ‖template mean − image median‖ − 2√(summed channel variances) − distance moved, within 6 pixels.
    """
    x, y = fixation
    left, top = max(x - REACH - SIDE, 0), max(y - REACH - SIDE, 0)
    near = lab[top : y + REACH + SIDE + 1, left : x + REACH + SIDE + 1]
    near = near - np.median(lab[::5, ::5].reshape(-1, 3), axis=0)
    mean = cv2.blur(near, (SIDE, SIDE))
    variance = (cv2.blur(near**2, (SIDE, SIDE)) - mean**2).sum(axis=2).clip(0)
    rows, columns = np.indices(variance.shape)
    moved = np.hypot(columns + left - x, rows + top - y)
    merit = np.linalg.norm(mean, axis=2) - 2 * np.sqrt(variance) - moved
    row, column = np.unravel_index(np.where(moved <= REACH, merit, -np.inf).argmax(), merit.shape)
    return left + int(column), top + int(row)


def _local_entropy(lightness: np.ndarray) -> np.ndarray:
    levels = np.minimum(lightness * (ENTROPY_BINS / 100), ENTROPY_BINS - 1).astype(np.uint8)
    shares = np.arange(256).clip(1, SIDE**2) / SIDE**2
    bits_of_count = np.where(np.arange(256) > 0, -shares * np.log2(shares), 0).astype(np.float32)
    entropy = np.zeros_like(lightness)
    for level in np.unique(levels):
        present = (levels == level).view(np.uint8)
        counts = cv2.boxFilter(present, -1, (SIDE, SIDE), normalize=False, borderType=cv2.BORDER_REFLECT)
        entropy += cv2.LUT(counts, bits_of_count)
    return entropy
