"""A model's input as checked pixels: one frame or a batch, on the host or on the GPU."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from fovsim.inputs.errors import InputError
from fovsim.inputs.images import _to_bytes, as_rgb
from fovsim.vision.gpu.runtime import cupy, on_device, to_host

Array = Any  # NumPy's or CuPy's


@dataclass(frozen=True)
class Frames:
    pixels: Array  # (n, h, w, 3), uint8, contiguous, and still where the caller had them
    batched: bool

    def like_input(self, results: Array) -> Array:
        """`results`, shape (n, ...), without that axis for a single frame, and on the host if it was."""
        results = results if self.batched else results[0]
        return results if on_device(self.pixels) else to_host(results)


def as_frames(image: Any, device: str = "cpu") -> Frames:
    """Check what `as_rgb` takes, the same as a CuPy array, or a batch (n, h, w, 1, 3 or 4) of either kind.

    Nothing moves between host and GPU, and contiguous uint8 RGB is not copied.
    """
    if isinstance(image, str | Path | Image.Image):
        return Frames(as_rgb(image)[None], batched=False)
    if on_device(image) and device != "cuda":
        raise InputError("This image is on the GPU. Use device='cuda', or pass image.get().")
    pixels = image if on_device(image) else _as_array(image)
    batched = pixels.ndim == 4
    stack = pixels if batched else pixels[None, ..., None] if pixels.ndim == 2 else pixels[None]
    if stack.size == 0 or stack.ndim != 4 or stack.shape[3] not in (1, 3, 4):
        raise InputError(
            "An image needs the shape (h, w), (h, w, 3) or (h, w, 4), and a batch (n, h, w, 1), "
            f"(n, h, w, 3) or (n, h, w, 4), not {pixels.shape}."
        )
    if on_device(stack):
        return Frames(_rgb_on_device(stack), batched)
    count, height, width, channels = stack.shape
    return Frames(as_rgb(stack.reshape(-1, width, channels)).reshape(count, height, width, 3), batched)


def _as_array(image: Any) -> np.ndarray:
    try:
        return np.asarray(image)
    except (TypeError, ValueError):
        raise InputError("A batch must be one array. Give its frames one size, and stack them.") from None


def _rgb_on_device(stack: Array) -> Array:
    stack = _to_bytes(stack)
    if stack.shape[3] == 1:
        return cupy().concatenate([stack] * 3, axis=3)
    if stack.shape[3] == 4:  # over white, as on the host
        colour, alpha = stack[..., :3].astype(np.int32), stack[..., 3:].astype(np.int32)
        stack = (255 - ((255 - colour) * alpha + 127) // 255).astype(np.uint8)
    return cupy().ascontiguousarray(stack)
