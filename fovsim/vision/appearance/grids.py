"""The three grids of a comparison: the template's pixels, half of that, and cells."""

import cv2
import numpy as np

CELL = 8


def halved(image: np.ndarray) -> np.ndarray:
    return cv2.resize(image, (image.shape[1] // 2, len(image) // 2), interpolation=cv2.INTER_AREA)


def to_cells(half: np.ndarray) -> np.ndarray:
    return halved(halved(half))


def from_cells(cells: np.ndarray, smooth: bool = True) -> np.ndarray:
    """On the half grid."""
    method = cv2.INTER_LINEAR if smooth else cv2.INTER_NEAREST
    return cv2.resize(cells, None, fx=CELL // 2, fy=CELL // 2, interpolation=method)


def smoothed(image: np.ndarray, sigma: float) -> np.ndarray:
    side = 2 * int(2.5 * sigma + 0.5) + 1
    return cv2.GaussianBlur(image, (side, side), sigma, borderType=cv2.BORDER_CONSTANT)


def filled_in(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Local weighted means of cells, given as `values` × `weights`. Gaps take them from further away."""
    near, total = (
        smoothed(x, 1) + 0.02 * smoothed(x, 3.5) + 1e-4 * x.mean((0, 1)) for x in (values, weights)
    )
    return near / (total if values.ndim == 2 else total[..., None])


def grown(mask: np.ndarray, radius: int) -> np.ndarray:
    return cv2.dilate(mask.view(np.uint8), np.ones((2 * radius + 1,) * 2, np.uint8)).view(bool)


def ramp(values: np.ndarray, low: float, high: float) -> np.ndarray:
    """0 up to `low`, and 1 from `high`."""
    return np.minimum(np.maximum((values - low) * (1 / (high - low)), 0), 1)
