"""Which edges of one picture the other lacks. Light changes an edge's strength, not its place or direction."""

from typing import NamedTuple

import cv2
import numpy as np

from fovsim.vision.core.kernel_options import kernel

REACH = 1  # pixels that an edge may be out of place
_OFF_DIRECTION = 1.0  # how much an edge's part across another counts against its part along it
_GAIN_SLACK = 2.0


class Edges(NamedTuple):
    across: np.ndarray
    down: np.ndarray
    strength: np.ndarray

    def scaled(self, factor: np.ndarray | float) -> "Edges":
        return Edges(*(part * factor for part in self))


def find_edges(grey: np.ndarray) -> Edges:
    across, down = (cv2.Sobel(grey, -1, *axis, scale=1 / 8) for axis in ((1, 0), (0, 1)))
    return Edges(across, down, cv2.magnitude(across, down))


def unmatched(edges: Edges, others: Edges) -> np.ndarray:
    """From 0 to 1: how much of each edge has no counterpart nearby in `others`."""
    shares = np.zeros_like(edges.strength)
    _unmatched(*edges, others.across, others.down, shares)
    return shares


@kernel
def _unmatched(
    across: np.ndarray,
    down: np.ndarray,
    strength: np.ndarray,
    other_across: np.ndarray,
    other_down: np.ndarray,
    shares: np.ndarray,
) -> None:
    rows, columns = strength.shape
    for y in range(REACH, rows - REACH):
        best, xs, ys = shares[y, REACH:], across[y, REACH:], down[y, REACH:]
        for k in range((2 * REACH + 1) ** 2):
            row, column = y - REACH + k // (2 * REACH + 1), k % (2 * REACH + 1)
            us, vs = other_across[row, column:], other_down[row, column:]
            for x in range(columns - 2 * REACH):
                along, aside = xs[x] * us[x] + ys[x] * vs[x], abs(xs[x] * vs[x] - ys[x] * us[x])
                best[x] = max(best[x], along - np.float32(_OFF_DIRECTION) * aside)
        lengths = strength[y, REACH:]
        for x in range(columns - 2 * REACH):
            support = np.float32(_GAIN_SLACK) * best[x] / (lengths[x] * lengths[x] + np.float32(1e-9))
            best[x] = max(np.float32(1) - support, np.float32(0))
