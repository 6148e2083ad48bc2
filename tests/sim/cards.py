"""A card half a metre square that fills the `look` fixture's picture, and what it should look like."""

import io

import numpy as np
from PIL import Image

RED, GREEN, BLUE, WHITE, NOTHING = (200, 0, 0), (0, 200, 0), (0, 0, 200), (255, 255, 255), (-1, -1, -1)
GREY = (191, 191, 191)
# Anticlockwise from the bottom left, as seen.
CORNERS = np.array([(0, 0.25, -0.25), (0, -0.25, -0.25), (0, -0.25, 0.25), (0, 0.25, 0.25)])
UV = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float)
DOWN, ACROSS = (np.mgrid[:100, :100] + 0.5) / 100
QUARTERS = np.uint8([[RED, GREEN], [BLUE, WHITE]]).repeat(32, 0).repeat(32, 1)
DISC = np.uint8(255 * (np.hypot(*np.mgrid[:64, :64] - np.array([23.5, 27.5])[:, None, None]) < 20))


def png(*layers, **options):
    Image.fromarray(np.dstack(layers).squeeze()).save(file := io.BytesIO(), "png", **options)
    return file.getvalue()


def write(folder, files):
    """Gives the first one's path."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Image.Image):
            content.save(folder / name)
        else:
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / next(iter(files))


def sampled(image, across=ACROSS, down=DOWN, wraps=("repeat", "repeat")):
    """The nearest texel, as OpenGL addresses it."""
    rules = {
        "repeat": lambda t: t % 1,
        "clamp": lambda t: t.clip(0, 1),
        "mirror": lambda t: 1 - abs(t % 2 - 1),
    }
    x, y = (
        np.minimum(rules[wrap](place) * side, side - 1).astype(int)
        for place, wrap, side in zip((across, down), wraps, image.shape[1::-1], strict=True)
    )
    return image[y, x].astype(int)


def only(where, picture):
    return np.where(where[..., None], picture, -1)


def to_light(values):
    shares = np.divide(values, 255)
    return np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)


def from_light(light):
    return np.interp(light, to_light(np.arange(256)), np.arange(256))


def assert_shows(picture, expected, tolerance=3):
    """Everywhere but within two pixels of the expected picture's edges."""
    expected = np.broadcast_to(expected, (100, 100, 3)).astype(float)
    windows = np.lib.stride_tricks.sliding_window_view(expected, (5, 5), (0, 1))
    is_smooth = np.ptp(windows, axis=(3, 4)).max(2) < 40
    errors = np.abs(picture - expected).max(2) + 999 * ((picture[..., 0] < 0) != (expected[..., 0] < 0))
    assert is_smooth.mean() > 0.2 and errors[2:-2, 2:-2][is_smooth].max() <= tolerance
