import zlib

import cv2
import numpy as np
import pytest
from PIL import Image

from fovsim.inputs.errors import InputError
from fovsim.inputs.images import as_rgb, read_image

GREY = np.repeat(np.arange(0, 240, 20, dtype=np.uint8).reshape(3, 4), 8, 0).repeat(8, 1)


@pytest.mark.parametrize(("mode", "suffix"), [("L", "PNG"), ("P", "gif"), ("RGBA", "webp"), ("CMYK", "tif")])
def test_every_mode_gives_the_same_picture(tmp_path, mode, suffix):
    Image.fromarray(GREY).convert(mode).save(tmp_path / f"é a.{suffix}", lossless=True)
    assert np.array_equal(read_image(tmp_path / f"é a.{suffix}"), np.dstack([GREY] * 3))


def test_sixteen_bits_are_scaled_and_exif_rotation_is_undone(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(GREY).astype(np.uint16) * 257).save(tmp_path / "a.png", exif=exif)
    assert np.array_equal(read_image(tmp_path / "a.png")[..., 0], GREY)


def test_arrays_are_converted_or_refused():
    assert np.array_equal(as_rgb(GREY / 255)[..., 1], GREY)
    assert (as_rgb(np.zeros((2, 2, 4), np.uint8)) == 255).all()
    for bad in (GREY.astype(float), np.zeros((3, 5, 7)), np.full((2, 2), np.nan)):
        with pytest.raises(InputError):
            as_rgb(bad)


def test_a_cut_off_file_is_named(tmp_path):
    Image.effect_noise((64, 64), 50).save(tmp_path / "a.png")
    (tmp_path / "a.png").write_bytes((tmp_path / "a.png").read_bytes()[:900])
    with pytest.raises(InputError, match=r"a\.png: not a readable image"):
        read_image(tmp_path / "a.png")


@pytest.mark.parametrize("suffix", ["gif", "webp", "png", "tif"])
def test_an_animation_gives_its_first_frame(tmp_path, suffix):
    later = [Image.fromarray(255 - GREY)]
    Image.fromarray(GREY).save(tmp_path / f"a.{suffix}", save_all=True, append_images=later, lossless=True)
    assert np.array_equal(read_image(tmp_path / f"a.{suffix}")[..., 0], GREY)


@pytest.mark.parametrize("suffix", ["jpg", "tif", "webp"])
def test_a_turned_photograph_is_upright_when_reduced(tmp_path, suffix):
    exif = Image.Exif()
    exif[0x0112] = 8
    Image.fromarray(np.rot90(GREY.repeat(4, 0).repeat(4, 1), -1)).save(tmp_path / f"a.{suffix}", exif=exif)
    assert np.abs(read_image(tmp_path / f"a.{suffix}", 32)[..., 0].astype(int) - GREY).mean() < 3


def test_postscript_is_not_run_and_deep_values_do_not_wrap_round(tmp_path):
    Image.fromarray(GREY).save(tmp_path / "a.jpg", "EPS")
    Image.fromarray(GREY.astype(np.int32) << 16).save(tmp_path / "b.tif")
    for name, message in (("a.jpg", "PostScript"), ("b.tif", "16 bits"), (".", "is a folder")):
        with pytest.raises(InputError, match=message):
            read_image(tmp_path / name)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "GIF", "WEBP", "BMP"])
def test_a_damaged_header_gives_a_picture_or_a_message(tmp_path, kind):
    path, rng = tmp_path / "a", np.random.default_rng(0)
    Image.fromarray(GREY).save(path, kind)
    whole = np.fromfile(path, np.uint8)
    for _ in range(20):
        damaged = whole.copy()
        damaged[rng.integers(0, 70, 2)] = rng.integers(0, 256, 2)
        damaged.tofile(path)
        try:
            assert read_image(path, 64).shape[2] == 3
        except InputError as error:
            assert str(path) in str(error)


def stored_in(bits, picture):
    return np.rint(picture * (((1 << bits) - 1) / 255)).astype(np.uint16)


@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
@pytest.mark.parametrize("name", ["grey.png", "grey.tif", "grey.pgm", "rgb.png", "rgb.tif", "rgb.ppm"])
def test_a_cameras_unscaled_bits_give_the_same_picture(tmp_path, caplog, bits, name):
    colour = np.dstack([GREY, GREY, GREY] if "grey" in name else [GREY, 255 - GREY, GREY // 2])
    cv2.imwrite(str(tmp_path / name), stored_in(bits, GREY if "grey" in name else colour[..., ::-1]))
    assert np.array_equal(read_image(tmp_path / name), colour)
    assert (f"{name} uses only {bits} of its 16 bits" in caplog.text) == (bits < 16)
    assert np.array_equal(as_rgb(stored_in(bits, colour)), colour)


def test_a_picture_that_is_really_dark_stays_dark(tmp_path):
    dark = GREY // 20
    for scaled in (dark * np.uint16(257), dark * np.uint16(256)):
        assert np.array_equal(as_rgb(scaled)[..., 0], dark)
    (tmp_path / "a.pgm").write_bytes(b"P5 32 24 1023\n" + stored_in(10, dark).astype(">u2").tobytes())
    assert np.array_equal(read_image(tmp_path / "a.pgm")[..., 0], dark)


def test_deep_colour_keeps_its_orientation_and_transparency(tmp_path):
    pixels = stored_in(12, np.dstack([np.rot90(GREY)] * 4))
    pixels[..., 3], pixels[0, 0, 3] = 65535, 0
    exif = Image.Exif()
    exif[0x0112] = 6
    chunk = b"eXIf" + exif.tobytes()[6:]
    chunk = (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4)
    data = cv2.imencode(".png", pixels)[1].tobytes()
    (tmp_path / "a.png").write_bytes(data[:33] + chunk + data[33:])
    expected = GREY.copy()
    expected[0, -1] = 255
    assert np.array_equal(read_image(tmp_path / "a.png")[..., 0], expected)
