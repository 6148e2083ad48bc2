"""The pixels of sensor_msgs' Image and CompressedImage."""

import io
import re
from typing import Any

import cv2
import numpy as np
from PIL import Image

from fovsim.inputs.errors import InputError
from fovsim.inputs.images import to_bytes
from hw_bridge.cameras.bayer import MONO
from hw_bridge.messages import read_rows

Picture = tuple[np.ndarray, str | None]
"""uint8 pixels of our own, and their Bayer tile: `MONO` for grey, and None for RGB."""
_PLAIN = re.compile(r"(rgba?|bgra?|mono|bayer_(?:rggb|bggr|gbrg|grbg))(8|16)")
_AS_OPENCV_HAS_THEM = {"8uc1": "mono8", "8uc3": "bgr8", "8uc4": "bgra8"}
_PACKED_YUV = dict.fromkeys(("uyvy", "yuv422"), cv2.COLOR_YUV2RGB_UYVY) | dict.fromkeys(
    ("yuyv", "yuv422_yuy2"), cv2.COLOR_YUV2RGB_YUY2
)
_PLANAR_YUV = {"nv12": cv2.COLOR_YUV2RGB_NV12, "nv21": cv2.COLOR_YUV2RGB_NV21}
_MOST_PIXELS = 8192**2


def decode(message: Any) -> Picture:
    return _decompress(message) if hasattr(message, "format") else _unpack(message)


def _unpack(message: Any) -> Picture:
    encoding, width, height = message.encoding.lower(), message.width, message.height
    if plain := _PLAIN.fullmatch(_AS_OPENCV_HAS_THEM.get(encoding, encoding)):
        layout, depth = plain[1], int(plain[2]) // 8
        channels = len(layout) if layout.startswith(("rgb", "bgr")) else 1
        rows = read_rows(message, height, width * channels * depth)
        samples = rows.view(f"{'>' if message.is_bigendian else '<'}u{depth}")
        return _picture(samples.reshape(height, width, channels), layout)
    if encoding in _PACKED_YUV and not width % 2:
        rows = read_rows(message, height, 2 * width)
        return cv2.cvtColor(rows.reshape(height, width, 2), _PACKED_YUV[encoding]), None
    if encoding in _PLANAR_YUV and not (width % 2 or height % 2):
        return cv2.cvtColor(read_rows(message, height * 3 // 2, width), _PLANAR_YUV[encoding]), None
    raise InputError(
        f"Cannot read {width}×{height} pixels encoded as '{message.encoding:.40}'. Name a topic in RGB, BGR, "
        "mono, Bayer, YUV 4:2:2, NV12 or NV21, and not one of depths."
    )


def _decompress(message: Any) -> Picture:
    """image_transport's format reads "bayer_rggb8; png compressed " or "rgb8; jpeg compressed bgr8"."""
    original, _, how = message.format.lower().partition(";")
    data, pixels = np.frombuffer(message.data, np.uint8), None
    if "depth" not in how and _is_picture(data):
        pixels = cv2.imdecode(data, cv2.IMREAD_UNCHANGED)
    if pixels is None or pixels.dtype.kind != "u":
        raise InputError(
            f"Cannot read a picture compressed as '{message.format:.60}'. Name a topic of JPEG or PNG "
            "pictures, of at most 8192×8192 pixels, and not one of video or depths."
        )
    if pixels.ndim == 3:
        return _picture(pixels, "rgb" if "rgb" in how else "bgr")
    plain = _PLAIN.fullmatch(original.strip())
    return _picture(pixels[..., None], plain[1] if plain else MONO)


def _is_picture(data: np.ndarray) -> bool:
    """By its header, which gives the size before any memory is taken."""
    try:
        with Image.open(io.BytesIO(data.data), formats=("JPEG", "PNG", "TIFF")) as header:
            return header.width * header.height <= _MOST_PIXELS
    except (OSError, Image.DecompressionBombError):
        return False


def _picture(samples: np.ndarray, layout: str) -> Picture:
    if samples.shape[2] == 1:
        tile = layout.removeprefix("bayer_").upper() if layout.startswith("bayer_") else MONO
        return to_bytes(samples[..., 0].copy(), "A camera's picture"), tile
    colours = samples[..., 2::-1] if layout.startswith("bgr") else samples[..., :3]
    return to_bytes(colours.copy(), "A camera's picture"), None
