"""A picture and its object mask, brought to the size at which features are taken."""

from typing import NamedTuple

import cv2
import numpy as np

from fovsim.inputs.errors import InputError
from fovsim.inputs.images import ImageSource
from fovsim.vision.core.arrays import Array, as_frames, moved_to, resize
from fovsim.vision.core.cuda.runtime import to_host

MARGIN = 1.1


class MaskedImage(NamedTuple):
    rgb: Array
    """(h, w, 3) float32 in [0, 1]."""
    inside: Array
    """(h, w) float32: the share of each pixel that belongs to the object."""


def one_frame(image: ImageSource, device: str) -> Array:
    """uint8 (h, w, 3), still where the caller had it."""
    frames = as_frames(image, device)
    if frames.batched:
        raise InputError(f"One image is needed here, not a batch of the shape {frames.pixels.shape}.")
    return frames.pixels[0]


def checked_mask(mask: Array, image: Array, device: str = "cpu") -> np.ndarray:
    """`mask` as contiguous bool on the host, with any value but 0 meaning object."""
    mask = to_host(mask if device == "cuda" else moved_to(device, mask))
    if mask.shape != image.shape[:2] or mask.dtype.kind not in "biuf":
        raise InputError(
            f"A mask must be a bool array of its image's height and width, {image.shape[:2]}, "
            f"not {mask.dtype} {mask.shape}."
        )
    return np.ascontiguousarray(mask, bool)


def whole_view(image: Array, mask: np.ndarray | None, size: tuple[int, int]) -> MaskedImage:
    """All of the picture at `size` = (width, height). Without a mask, all of it is object."""
    rgb = resize(image, size) / np.float32(255)
    if mask is None:
        return MaskedImage(rgb, np.ones(rgb.shape[:2], np.float32))
    return MaskedImage(rgb, resize(mask.view(np.uint8) * np.uint8(255), size) / np.float32(255))


def cropped_view(image: Array, mask: np.ndarray, size: tuple[int, int]) -> MaskedImage:
    """The square round a non-empty mask, so that neither the object's place nor its size matters."""
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    side = int(MARGIN * max(width, height)) + 2
    left, top = left - (side - width) // 2, top - (side - height) // 2
    box = np.s_[max(top, 0) : top + side, max(left, 0) : left + side]
    seen_height, seen_width = mask[box].shape
    # Pad after resizing: the square round a long, thin picture can be far larger than the picture.
    x, y = int(max(-left, 0) * size[0] / side), int(max(-top, 0) * size[1] / side)
    columns = min(max(round(seen_width * size[0] / side), 1), size[0] - x)
    rows = min(max(round(seen_height * size[1] / side), 1), size[1] - y)
    rgb, inside = whole_view(image[box], mask[box], (columns, rows))
    padding = y, size[1] - y - rows, x, size[0] - x - columns
    return MaskedImage(
        cv2.copyMakeBorder(to_host(rgb), *padding, cv2.BORDER_REPLICATE),
        cv2.copyMakeBorder(inside, *padding, cv2.BORDER_CONSTANT, value=0),
    )


def opponent_channels(rgb: Array) -> tuple[Array, Array, Array]:
    """Intensity, red−green and yellow−blue, each (h, w) in [0, 1]. Shading hardly changes the two colours."""
    red, green, blue = rgb[..., 0], rgb[..., 1], rgb[..., 2]
    total = red + green + blue
    gain = 0.7 / (total + 0.15)  # the offset keeps the noise of dark pixels grey
    red_green, yellow_blue = (red - green) * gain, ((red + green) / 2 - blue) * gain
    return total / 3, (0.5 + red_green).clip(0, 1), (0.5 + yellow_blue).clip(0, 1)
