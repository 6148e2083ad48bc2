"""Image files and arrays as upright uint8 RGB."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from fovsim.inputs.errors import InputError, warn_once

IMAGE_SUFFIXES = (
    *(".avif", ".bmp", ".gif", ".jfif", ".jpeg", ".jpg", ".pgm"),
    *(".png", ".ppm", ".tga", ".tif", ".tiff", ".webp"),
)
MAX_PIXELS = 120_000_000
MAX_BYTES = 1_000_000_000
_CAMERA_BITS = (8, 10, 12, 14)
ImageSource = np.ndarray | Image.Image | str | Path


def check_file(path: str | Path) -> None:
    if not Path(path).is_file():
        what = "is a folder. Name one image in it" if Path(path).is_dir() else "no such file. Check the path"
        raise InputError(f"{path}: {what}.")
    if Path(path).stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: over {MAX_BYTES // 10**9} GB. Scale it down.")


def read_image(path: str | Path, longest_side: int | None = None) -> np.ndarray:
    """Read a picture as a viewer would show it, reduced to `longest_side` if it is larger.

    Of an animation or a file with several pages, the first.
    """
    with opened_image(path) as picture:
        if longest_side:
            picture.draft(None, (longest_side, longest_side))
        return _picture_to_rgb(picture, longest_side, path)


def upright_size(path: str | Path) -> tuple[int, int]:
    """The width and height of what `read_image` gives, where possible from the file's header alone."""
    with opened_image(path) as picture:
        if picture.format == "TIFF":
            picture.load()  # which turns it upright
        is_on_its_side = picture.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
        return picture.size[::-1] if is_on_its_side else picture.size


@contextmanager
def opened_image(path: str | Path, data: bytes | None = None) -> Iterator[Image.Image]:
    """Whatever goes wrong within the block is blamed on the file. With `data`, `path` only names it."""
    if data is None:
        check_file(path)
    try:
        # Given a path instead, Pillow maps an uncompressed grey TIFF, and scrambles it if it is turned.
        with (
            warnings.catch_warnings(action="ignore"),
            Path(path).open("rb") if data is None else io.BytesIO(data) as file,
            Image.open(file) as picture,
        ):
            _check_picture(picture)  # before a draft hides its size
            yield picture
    except Image.DecompressionBombError:
        raise InputError(f"{path}: over {MAX_PIXELS // 10**6} megapixels. Scale it down.") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except Exception as error:  # decoders raise whatever the damage happens to cause
        cause = "empty, damaged or of another format" if isinstance(error, UnidentifiedImageError) else error
        raise InputError(f"{path}: not a readable image ({cause}). Save it as PNG or JPEG.") from None


def as_rgb(image: ImageSource) -> np.ndarray:
    """A contiguous (h, w, 3) uint8 array from a path, a Pillow image, or a grey, RGB or RGBA array.

    Arrays may be uint8, uint16 (also with a camera's 8 to 14 bits in it), or float in [0, 1].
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
    pixels = to_bytes(pixels)
    if pixels.ndim == 3 and pixels.shape[2] == 3:
        return np.ascontiguousarray(pixels)
    return _picture_to_rgb(Image.fromarray(pixels), None)


def list_images(folder: Path) -> tuple[list[Path], list[Path]]:
    """A folder's images in name order, and the other entries, which callers pass over visibly."""
    entries = sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
    images = [entry for entry in entries if entry.suffix.lower() in IMAGE_SUFFIXES and entry.is_file()]
    return images, sorted(set(entries) - set(images))


def to_bytes(pixels: np.ndarray, source: object = "A uint16 image") -> np.ndarray:
    """uint8 of the same shape, from uint16, other integers up to 255, or floats in [0, 1]. CuPy's too."""
    if pixels.dtype == np.uint8:
        return pixels
    sixteen_bit = pixels.dtype.kind == "u" and pixels.dtype.itemsize == 2
    white = _white_of(pixels, source) if sixteen_bit else 255 if pixels.dtype.kind in "iu" else 1
    if pixels.dtype.kind not in "biuf" or not (pixels.min() >= -0.002 and pixels.max() <= white + 0.002):
        raise InputError(f"A {pixels.dtype} image must lie in [0, {white}]. Rescale it, or pass uint8.")
    return np.rint(pixels * np.float32(255 / white)).clip(0, 255).astype(np.uint8)


def _white_of(pixels: np.ndarray, source: object) -> int:
    """Cameras store Mono10, Mono12 and the like unscaled in 16 bits, where they would look black."""
    brightest = int(pixels.max())
    bits = next((bits for bits in _CAMERA_BITS if brightest < 1 << bits), 16)
    # A dark picture that was scaled up from 8 bits, or shifted to the top ones, has gaps between its values.
    if bits == 16 or any((pixels // step * step == pixels).all() for step in (257, 16)):
        return 65535
    warn_once(f"{source} uses only {bits} of its 16 bits, so it is read as a {bits}-bit camera's picture.")
    return (1 << bits) - 1


def _with_low_bytes(picture: Image.Image, path: str | Path) -> Image.Image:
    """Of 16-bit colour, Pillow keeps only the high bytes."""
    import cv2

    pixels = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_COLOR)
    if pixels is None:
        raise InputError("its 16-bit colours cannot be decoded. Save it as PNG.")
    whole = Image.fromarray(to_bytes(pixels[..., ::-1], path))
    if picture.mode == "RGBA":
        whole.putalpha(picture.getchannel("A"))
    return whole


def _check_picture(picture: Image.Image) -> None:
    """From its header alone."""
    if picture.width * picture.height > MAX_PIXELS:
        raise InputError(f"over {MAX_PIXELS // 10**6} megapixels. Scale it down.")
    if picture.format == "EPS":  # Pillow would have Ghostscript run it
        raise InputError("PostScript is a program, not pixels. Save it as PNG or JPEG.")


def _picture_to_rgb(
    picture: Image.Image, longest_side: int | None, path: str | Path | None = None
) -> np.ndarray:
    """Leaves `picture` as it is, and copies it only to change it."""
    _check_picture(picture)
    # How the file stores its samples, which loading forgets. Pillow scales a PGM's by their stated maximum.
    storage = [(tile[0], str(tile[3])) for tile in getattr(picture, "tile", None) or ()]
    is_scaled = any(decoder.startswith("ppm") and "65535" not in layout for decoder, layout in storage)
    is_deep = any(re.search(r";16[BLN]|65535", layout) for _, layout in storage)
    picture.load()  # a TIFF turns itself upright here
    if picture.getexif().get(ExifTags.Base.Orientation, 1) != 1:
        picture = ImageOps.exif_transpose(picture)
    if picture.mode.startswith("I"):  # Pillow would clip 16-bit grey instead of scaling it
        if not 0 <= (values := np.asarray(picture)).min() <= values.max() <= 65535:
            raise InputError("its values do not fit 16 bits. Rescale it.")
        values = values / np.float32(65535) if is_scaled else values.astype(np.uint16)
        picture = Image.fromarray(to_bytes(values, path or "A 16-bit image"))
    elif path and is_deep and picture.mode in ("RGB", "RGBA") and np.asarray(picture)[..., :3].max() <= 64:
        picture = _with_low_bytes(picture, path)
    elif picture.mode == "F":
        picture = Image.fromarray(to_bytes(np.asarray(picture)))
    elif picture.mode == "CMYK" and picture.info.get("icc_profile"):  # real inks are far from the ideal ones
        from PIL import ImageCms

        inks, screen = io.BytesIO(picture.info["icc_profile"]), ImageCms.createProfile("sRGB")
        with suppress(ImageCms.PyCMSError):  # as viewers do with a damaged profile
            picture = ImageCms.profileToProfile(picture, inks, screen, outputMode="RGB") or picture
    if picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    if picture.mode != "RGB":
        picture = picture.convert("RGB")
    if longest_side:  # only `read_image` gives one, with a picture of its own
        picture.thumbnail((longest_side, longest_side), Image.Resampling.LANCZOS)
    return np.array(picture)
