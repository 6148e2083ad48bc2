"""Pictures are packed here by the formats' definitions, or by Pillow."""

import io
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from fovsim.inputs.errors import InputError
from hw_bridge.ros.robot.encodings import decode

RGB = np.random.default_rng(0).integers(30, 220, (2, 3, 3), np.uint8).repeat(16, 0).repeat(16, 1)
GREY, ALPHA = RGB[..., 0], np.full((32, 48, 1), 255, np.uint8)
Y, U, V = np.moveaxis(  # BT.601
    np.rint(
        RGB @ np.array([[65.5, -37.8, 112], [128.6, -74.2, -93.8], [25, 112, -18.2]]) / 255 + (16, 128, 128)
    ),
    2,
    0,
).astype(np.uint8)


def packed(*planes):
    return np.stack(planes, -1).reshape(len(planes[0]), -1)


def raw(encoding, samples, padding=0, big=False):
    rows = np.ascontiguousarray(samples).reshape(len(samples), -1).view(np.uint8)
    rows = np.pad(rows, ((0, 0), (0, padding)), constant_values=77)
    size = {"width": 48, "height": 32, "step": rows.shape[1]}
    return SimpleNamespace(encoding=encoding, is_bigendian=big, data=rows.tobytes(), **size)


def compressed(text, pixels, codec):
    Image.fromarray(np.ascontiguousarray(pixels)).save(file := io.BytesIO(), codec, quality=98, subsampling=0)
    return SimpleNamespace(format=text, data=file.getvalue())


@pytest.mark.parametrize("padding", [0, 5])
@pytest.mark.parametrize(
    ("encoding", "samples", "tile"),
    [
        ("rgb8", RGB, None),
        ("bgr8", RGB[..., ::-1], None),
        ("8UC3", RGB[..., ::-1], None),
        ("rgba8", np.dstack([RGB, ALPHA]), None),
        ("bgra8", np.dstack([RGB[..., ::-1], ALPHA]), None),
        ("rgb16", (RGB * np.uint16(256)).astype("<u2"), None),
        ("bgr16", (RGB[..., ::-1] * np.uint16(256)).astype(">u2"), None),
        ("mono8", GREY, "mono"),
        ("mono16", (GREY * np.uint16(16) + 1).astype("<u2"), "mono"),
        ("bayer_grbg8", GREY, "GRBG"),
        ("bayer_bggr16", (GREY * np.uint16(256)).astype(">u2"), "BGGR"),
        ("yuv422", packed(U[:, ::2], Y[:, ::2], V[:, ::2], Y[:, 1::2]), None),
        ("yuv422_yuy2", packed(Y[:, ::2], U[:, ::2], Y[:, 1::2], V[:, ::2]), None),
        ("nv12", np.vstack([Y, packed(U[::2, ::2], V[::2, ::2])]), None),
        ("nv21", np.vstack([Y, packed(V[::2, ::2], U[::2, ::2])]), None),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_raw_pictures(encoding, samples, tile, padding):
    pixels, found = decode(raw(encoding, samples, padding, big=samples.dtype.byteorder == ">"))
    assert found == tile and pixels.dtype == np.uint8 and pixels.flags.c_contiguous and pixels.flags.writeable
    np.testing.assert_allclose(pixels, GREY if tile else RGB, atol=2)


@pytest.mark.parametrize(
    ("message", "tile"),
    [
        (compressed("jpeg", RGB, "JPEG"), None),
        (compressed("", RGB, "JPEG"), None),
        (compressed("rgb8; jpeg compressed bgr8", RGB, "JPEG"), None),
        (compressed("rgb8; png compressed rgb8", RGB[..., ::-1], "PNG"), None),
        (compressed("mono8; jpeg compressed ", GREY, "JPEG"), "mono"),
        (compressed("bayer_rggb8; png compressed ", GREY, "PNG"), "RGGB"),
    ],
)
def test_compressed_pictures(message, tile):
    pixels, found = decode(message)
    assert found == tile
    np.testing.assert_allclose(pixels, GREY if tile else RGB, atol=3)


@pytest.mark.parametrize(
    ("message", "words"),
    [
        (raw("16UC1", GREY.astype("<u2")), "'16UC1'.*depths"),
        (raw("rgb8", RGB[:20]), "cannot have"),
        (raw("rgb8", GREY), "step of 48"),
        (SimpleNamespace(format="h264", data=bytes(100)), "'h264'.*video"),
        (SimpleNamespace(format="jpeg", data=b""), "JPEG or PNG"),
        (compressed("16UC1; compressedDepth png", GREY, "PNG"), "depths"),
    ],
)
def test_other_pictures_are_refused(message, words):
    with pytest.raises(InputError, match=words):
        decode(message)
