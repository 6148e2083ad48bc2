"""Resizing whose cost does not grow with the size of the picture."""

import cv2
import numpy as np


def resize(pixels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """`pixels` at `size` = (width, height), averaging up to 4×4 samples into each new pixel.

    OpenCV's area filter is quick only at whole factors, so the picture is first sampled to such a multiple.
    """
    width, height = size
    shrink = max(pixels.shape[1] / width, pixels.shape[0] / height)
    halvings = 0 if shrink <= 1.25 else 1 if shrink <= 3 else 2
    pixels = cv2.resize(pixels, (width << halvings, height << halvings), interpolation=cv2.INTER_LINEAR)
    for left in reversed(range(halvings)):
        pixels = cv2.resize(pixels, (width << left, height << left), interpolation=cv2.INTER_AREA)
    return pixels
