"""A model's input as checked pixels, on the host or the GPU, and the options that every model takes."""

import atexit
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal, get_args

import cv2
import numpy as np
from PIL import Image

from fovsim.inputs.errors import InputError, unknown_name
from fovsim.inputs.images import as_rgb, to_bytes
from fovsim.vision.core.cuda import saliency_map as gpu
from fovsim.vision.core.cuda.graphs import Replayed
from fovsim.vision.core.cuda.runtime import cupy, namespace, on_device, to_host

Array = Any  # NumPy's or CuPy's
Step = Callable[..., tuple[Array, ...]]

_FRAME_VALUES = 640 * 480 * 3  # smaller frames cost as much, since they are enlarged to this
_MOST_REPLAYED, _MOST_AT_ONCE = 8, 256  # such frames; a graph holds its memory for as long as it is kept
_replayed = cache(Replayed)
atexit.register(_replayed.cache_clear)  # while CuPy can still free the graphs


@dataclass(frozen=True)
class Frames:
    pixels: Array  # (n, h, w, 3), uint8, contiguous, and still where the caller had them
    batched: bool


def as_frames(image: Any, device: str = "cpu") -> Frames:
    """Check what `as_rgb` takes, the same as a CuPy array, or a batch (n, h, w, 1, 3 or 4) of either kind.

    Nothing moves between host and GPU, and contiguous uint8 RGB is not copied.
    """
    if isinstance(image, str | Path | Image.Image):
        return Frames(as_rgb(image)[None], batched=False)
    _check_place(image, device)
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


def moved_to(device: str, array: Array) -> Array:
    """The array on that device, uploaded if need be."""
    _check_place(array, device)
    return cupy().asarray(array) if device == "cuda" else array


def run_on(
    device: str, step: Step, stack: Array, *shared: Any, replay: bool = True, most: int | None = None
) -> list[Array]:
    """`step(stack, *shared)` on that device, with the results where `stack` is. Their first axis is frames.

    The CPU takes a frame at a time, which stays in its cache. The GPU may `replay` a graph for a few frames,
    and takes more in chunks that bound its memory, of at `most` so many frames if `step` needs that.
    """
    _check_place(stack, device)
    chunk = 1
    if device == "cuda":
        weight = max(math.prod(stack.shape[1:]) / _FRAME_VALUES, 1)
        chunk = min(math.ceil(_MOST_AT_ONCE / weight), most or len(stack))
        if replay and len(stack) <= min(_MOST_REPLAYED / weight, chunk):
            return _beside(stack, launch(step, stack, *shared, replay=True))
        shared = _uploaded(shared)
    results: list[Array] = []
    for start in range(0, len(stack), chunk):
        part = moved_to(device, stack[start : start + chunk])
        parts = _beside(stack, step(namespace(part).ascontiguousarray(part), *shared))
        if len(stack) <= chunk:
            return parts
        results = results or [namespace(p).empty((len(stack), *p.shape[1:]), p.dtype) for p in parts]
        for result, piece in zip(results, parts, strict=True):
            result[start : start + chunk] = piece
    return results


def launch(step: Callable[..., Any], *arguments: Any, replay: bool) -> Any:
    """`step` on the GPU, without waiting. To `replay`, it is a module's function that suits `Replayed`."""
    return _replayed(step)(*arguments) if replay else step(*_uploaded(arguments))


def _uploaded(values: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(cupy().asarray(value) if isinstance(value, np.ndarray) else value for value in values)


def _beside(given: Array, results: tuple[Array, ...]) -> list[Array]:
    return [result if on_device(given) else to_host(result) for result in results]


def _check_place(array: Array, device: str) -> None:
    if on_device(array) and device != "cuda":
        raise InputError("This array is on the GPU. Use device='cuda', or download it with .get().")


def _as_array(image: Any) -> np.ndarray:
    try:
        return np.asarray(image)
    except (TypeError, ValueError):
        raise InputError("A batch must be one array. Give its frames one size, and stack them.") from None


def _rgb_on_device(stack: Array) -> Array:
    stack = to_bytes(stack)
    if stack.shape[3] == 1:
        return cupy().concatenate([stack] * 3, axis=3)
    if stack.shape[3] == 4:  # over white, as on the host
        colour, alpha = stack[..., :3].astype(np.int32), stack[..., 3:].astype(np.int32)
        stack = (255 - ((255 - colour) * alpha + 127) // 255).astype(np.uint8)
    return cupy().ascontiguousarray(stack)


Profile = Literal["robust", "paper"]
Device = Literal["cpu", "cuda"]


def check_options(profile: str, device: str = "cpu") -> None:
    if profile not in get_args(Profile):
        raise unknown_name("profile", profile, get_args(Profile))
    if device not in get_args(Device):
        raise unknown_name("device", device, get_args(Device))
    if device == "cuda":
        cupy()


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
