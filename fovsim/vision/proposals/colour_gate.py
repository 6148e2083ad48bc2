"""Where a picture has a target's colour.

The feature maps hold the size of a colour contrast but not its sign, so no choice of weights can prefer a
green sign to a red one. The robust search multiplies its weighted map by this gate.
"""

import cv2
import numpy as np

_GRID_WIDTH = 160
_PATCH = (3, 3)  # cells: a little smaller than a sign 3 m away
_DARK = 40.0  # added to r+g+b, so that noise in shadows is not colour
_TOLERANCES = np.array([0.05, 0.05, 0.4], np.float32)  # light changes brightness far more than hue


def colour_coordinates(rgb: np.ndarray) -> np.ndarray:
    """(..., 3) of red-green, blue-yellow and log brightness, in units of tolerance."""
    red, green, blue = rgb[..., 0], rgb[..., 1], rgb[..., 2]
    total = red + green + blue + _DARK
    return (
        np.stack([(red - green) / total, (blue - (red + green) / 2) / total, np.log(total)], -1) / _TOLERANCES
    )


def colour_field(image: np.ndarray) -> np.ndarray:
    """Local `colour_coordinates` on a coarse grid."""
    size = _GRID_WIDTH, max(1, round(len(image) * _GRID_WIDTH / image.shape[1]))
    small = cv2.resize(image, size, interpolation=cv2.INTER_AREA).astype(np.float32)
    return colour_coordinates(cv2.blur(small, _PATCH))


def colour_at(field: np.ndarray, pixel: np.ndarray, image_size: tuple[int, int]) -> np.ndarray:
    x, y = (pixel + 0.5) * field.shape[1::-1] / image_size - 0.5
    return cv2.getRectSubPix(field, (1, 1), (x, y))[0, 0]


def colour_gate(field: np.ndarray, colour: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """exp(−d²/2) for the nearest colour in each cell of a grid of `shape`."""
    difference = field - colour.astype(np.float32)
    likeness = np.exp(cv2.transform(difference * difference, np.full((1, 3), -0.5)))
    cell = np.ones((max(1, len(field) // shape[0]),) * 2, np.uint8)
    return cv2.resize(cv2.dilate(likeness, cell, anchor=(0, 0)), shape[::-1], interpolation=cv2.INTER_NEAREST)
