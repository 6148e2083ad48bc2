"""Resizing uint8 pixels where they are, to the same bytes on either device. On the GPU they must be RGB."""

import cv2
import numpy as np

from fovsim.vision.frames import Array
from fovsim.vision.gpu import saliency_map as gpu
from fovsim.vision.gpu.runtime import on_device


def resize(pixels: Array, size: tuple[int, int]) -> Array:
    """One picture at `size` = (width, height), averaging up to 4×4 samples into each new pixel.

    OpenCV's area filter is quick only at whole factors, so the picture is first sampled to such a multiple.
    The cost then does not grow with the size of the picture.
    """
    width, height = size
    shrink = max(pixels.shape[1] / width, pixels.shape[0] / height)
    halvings = 0 if shrink <= 1.25 else 1 if shrink <= 3 else 2
    pixels = interpolate_pixels(pixels, (height << halvings, width << halvings))
    for _ in range(halvings):
        pixels = average_pixels(pixels, 2, 2)
    return pixels


def average_pixels(image: Array, fy: int, fx: int) -> Array:
    """A picture or a batch, reduced by a factor of 1 or 2 each way."""
    if on_device(image):
        return gpu.average_pixels(image, fy, fx)
    if image.ndim == 4:
        return _stacked([average_pixels(frame, fy, fx) for frame in image])
    return cv2.resize(image, None, fx=1 / fx, fy=1 / fy, interpolation=cv2.INTER_AREA)


def interpolate_pixels(image: Array, shape: tuple[int, ...]) -> Array:
    """A picture or a batch, interpolated linearly to `shape` (h, w)."""
    if on_device(image):
        return gpu.resize_pixels(image, shape)
    if image.ndim == 4:
        return _stacked([interpolate_pixels(frame, shape) for frame in image])
    return cv2.resize(image, shape[::-1])


def _stacked(frames: list[np.ndarray]) -> np.ndarray:
    return frames[0][None] if len(frames) == 1 else np.stack(frames)
