"""The peaks of a saliency map."""

import cv2
import numpy as np

_PEAK_SPACING = 1 / 50  # of the map's width


def find_peaks(saliency: np.ndarray, size: tuple[int, int], most: int) -> list[tuple[float, float, float]]:
    """The highest local maxima as (x, y, value), in the pixels of an image of `size` (width, height)."""
    side = 2 * max(round(_PEAK_SPACING * saliency.shape[1]), 1) + 1
    highest = cv2.dilate(saliency, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side)))
    rows, columns = np.nonzero((saliency >= highest) & (saliency > 0))
    best = np.argsort(-saliency[rows, columns], kind="stable")[:most]
    x, y = ((np.column_stack([columns, rows])[best] + 0.5) * size / saliency.shape[::-1] - 0.5).T
    return list(zip(x.tolist(), y.tolist(), saliency[rows, columns][best].tolist(), strict=True))
