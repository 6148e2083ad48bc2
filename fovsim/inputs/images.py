"""Image files and arrays as upright uint8 RGB."""

import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from fovsim.inputs.errors import InputError

IMAGE_SUFFIXES = (".bmp", ".gif", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp")
MAX_PIXELS = 120_000_000
ImageSource = np.ndarray | Image.Image | str | Path


def read_image(path: str | Path, longest_side: int | None = None) -> np.ndarray:
    """Read a picture as a viewer would show it, reduced to `longest_side` if it is larger."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path) as picture:
            if picture.width * picture.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            if longest_side:
                picture.draft(None, (longest_side, longest_side))
            return _picture_to_rgb(picture, longest_side)
    except Image.DecompressionBombError:
        raise InputError(f"{path}: over {MAX_PIXELS // 10**6} megapixels. Scale it down.") from None
    except FileNotFoundError:
        raise InputError(f"{path}: no such file. Check the path.") from None
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError(f"{path}: not a readable image ({error}). Save it as PNG or JPEG.") from None


def as_rgb(image: ImageSource) -> np.ndarray:
    """A contiguous (h, w, 3) uint8 array from a path, a Pillow image, or a grey, RGB or RGBA array.

    Arrays may be uint8, uint16, or float in [0, 1].
    """
    if isinstance(image, str | Path):
        return read_image(image)
    if isinstance(image, Image.Image):
        return _picture_to_rgb(image, None)
    pixels = np.asarray(image)
    if pixels.ndim == 3 and pixels.shape[2] == 1:
        pixels = pixels[..., 0]
    if pixels.size == 0 or not (pixels.ndim == 2 or (pixels.ndim == 3 and pixels.shape[2] in (3, 4))):
        raise InputError(f"An image needs the shape (h, w), (h, w, 3) or (h, w, 4), not {pixels.shape}.")
    pixels = _to_bytes(pixels)
    if pixels.ndim == 3 and pixels.shape[2] == 3:
        return np.ascontiguousarray(pixels)
    return _picture_to_rgb(Image.fromarray(pixels), None)


def list_images(folder: Path) -> tuple[list[Path], list[Path]]:
    """A folder's images in name order, and the other entries, which callers pass over visibly."""
    entries = sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
    images = [entry for entry in entries if entry.suffix.lower() in IMAGE_SUFFIXES and entry.is_file()]
    return images, sorted(set(entries) - set(images))


def _to_bytes(pixels: np.ndarray) -> np.ndarray:
    if pixels.dtype == np.uint8:
        return pixels
    sixteen_bit = pixels.dtype.kind == "u" and pixels.dtype.itemsize == 2
    white = 65535 if sixteen_bit else 255 if pixels.dtype.kind in "iu" else 1
    if pixels.dtype.kind not in "biuf" or not (pixels.min() >= -0.002 and pixels.max() <= white + 0.002):
        raise InputError(f"A {pixels.dtype} image must lie in [0, {white}]. Rescale it, or pass uint8.")
    return np.rint(pixels * np.float32(255 / white)).clip(0, 255).astype(np.uint8)


def _picture_to_rgb(picture: Image.Image, longest_side: int | None) -> np.ndarray:
    picture = ImageOps.exif_transpose(picture)
    if picture.mode.startswith("I"):  # Pillow would clip 16-bit grey instead of scaling it
        picture = Image.fromarray(_to_bytes(np.asarray(picture).astype(np.uint16)))
    elif picture.mode == "F":
        picture = Image.fromarray(_to_bytes(np.asarray(picture)))
    if picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    picture = picture.convert("RGB")
    if longest_side:
        picture.thumbnail((longest_side, longest_side), Image.Resampling.LANCZOS)
    return np.array(picture)
