"""Saliency drawn over its picture."""

import cv2
import numpy as np

from fovsim.inputs.errors import InputError
from fovsim.inputs.images import ImageSource, as_rgb
from fovsim.vision.core.cuda.runtime import on_device, to_host

HEAT_OPACITY = 0.6


def heat_overlay(image: ImageSource, saliency: np.ndarray) -> np.ndarray:
    """The picture as uint8 RGB, dimmed where `saliency` is 0 and glowing yellow where it is 1.

    The map may have any size, such as Itti-Koch's coarse grid; it is stretched over the picture.
    """
    pixels = as_rgb(to_host(image) if on_device(image) else image)
    saliency = np.asarray(to_host(saliency), np.float32)
    if saliency.ndim != 2 or saliency.size == 0 or not np.isfinite(saliency).all():
        raise InputError(
            f"A saliency map needs the shape (h, w) and finite values; this is {saliency.shape}."
        )
    if saliency.shape != pixels.shape[:2] or saliency.min() < 0 or saliency.max() > 1:
        saliency = cv2.resize(saliency.clip(0, 1), pixels.shape[1::-1])
    levels = cv2.convertScaleAbs(saliency, alpha=255)
    heat = cv2.cvtColor(cv2.applyColorMap(levels, cv2.COLORMAP_INFERNO), cv2.COLOR_BGR2RGB)
    return cv2.addWeighted(pixels, 1 - HEAT_OPACITY, heat, HEAT_OPACITY, 0)
