"""Outdoor views, for posters and windows."""

import numpy as np
from PIL import Image

from .canvas import Canvas
from .chance import Rng, pick
from .colours import Colour, mix, rgb, shade
from .materials import clouds, gradient, picture

# Sky at the top, sky at the horizon, nearest ground.
MOODS = {
    "day": ("#7fb2e0", "#e8f1f5", "#4a6f3a"),
    "dusk": ("#4a4577", "#f6b87c", "#2b2238"),
    "mist": ("#c5d0d4", "#eeeee6", "#43595a"),
    "autumn": ("#a9c6d6", "#f5ead0", "#8e5226"),
    "winter": ("#9db4d1", "#f2f2f6", "#51677f"),
}


def _sky(rng: Rng, width: int, height: int, mood: str) -> Canvas:
    top, horizon, _ = MOODS[mood]
    clear = np.asarray(gradient(top, horizon).resize((512, 256)))
    cover = np.clip(0.45 * clouds(rng, 512, 28)[::2, :, None] - 0.1, 0, 0.85)
    canvas = Canvas(width, height, horizon)
    sky = picture(clear * (1 - cover) + rgb(shade(horizon, 0.5)) * cover)
    canvas.paste(sky, (0, 0, width, 0.7 * height))
    return canvas


def _fir(canvas: Canvas, x: float, y: float, height: float, colour: Colour) -> None:
    for tier in range(5):
        top, half = y - height * (1 - 0.16 * tier), height * (0.08 + 0.04 * tier)
        canvas.polygon([(x, top), (x + half, top + 0.32 * height), (x - half, top + 0.32 * height)], colour)


def _broadleaf(rng: Rng, canvas: Canvas, x: float, y: float, height: float, colour: Colour) -> None:
    canvas.line([(x, y), (x, y - 0.6 * height)], "#4b3a2c", height / 16)
    for dx, dy in rng.normal(0, 0.15, (260, 2)).clip(-0.33, 0.33):
        leaves = shade(colour, float(rng.normal(-0.5 * dy, 0.08)))
        canvas.disc(x + dx * height, y + (dy - 0.68) * height, height * rng.uniform(0.02, 0.06), leaves)


def hills(rng: Rng, width: int, height: int, mood: str) -> Image.Image:
    _, haze, ground = MOODS[mood]
    canvas = _sky(rng, width, height, mood)
    xs = np.linspace(0, width, 256)
    for near in np.linspace(0.2, 1, 6):
        ridge = height * (0.28 + 0.62 * near + 0.055 * (1.25 - near) * clouds(rng, 256, 14)[0])
        colour = mix(haze, ground, near)
        canvas.polygon([(0, height), *zip(xs, ridge, strict=True), (width, height)], colour)
        for index in rng.integers(256, size=45 if near > 0.5 else 0):
            tall = height * near**2 * rng.uniform(0.05, 0.14)
            _fir(canvas, xs[index], ridge[index] + 0.15 * tall, tall, shade(colour, -0.15))
    return canvas.image()


def town(rng: Rng, width: int, height: int, mood: str) -> Image.Image:
    _, haze, ground = MOODS[mood]
    canvas = _sky(rng, width, height, mood)
    street, storey = 0.86 * height, height / 42
    for near in (0.3, 0.55, 0.9):
        left = -10.0
        while left < width:
            bays, floors = int(rng.integers(3, 8)), int(rng.integers(6, int(30 - 16 * near)))
            wall = mix(haze, pick(rng, ("#9c7b66", "#b9b2a4", "#77818c", "#a85f4b")), near)
            canvas.rect((left, street - (floors + 0.5) * storey, left + (bays + 0.5) * storey, street), wall)
            for bay, floor in np.ndindex(bays, floors):
                x, y = left + (bay + 0.5) * storey, street - (floor + 0.9) * storey
                glass = mix(wall, "#fbe9b0" if rng.random() < 0.15 else "#263544", 0.7 * near)
                canvas.rect((x, y, x + 0.5 * storey, y + 0.6 * storey), glass)
            left += (bays + rng.uniform(0.6, 2)) * storey
    canvas.rect((0, street, width, height), shade(ground, 0.25))
    canvas.rect((0, 0.89 * height, width, 0.93 * height), "#8c8d8f")
    for x in rng.uniform(0, width, 6):
        _broadleaf(rng, canvas, x, 0.98 * height, height * rng.uniform(0.2, 0.32), shade(ground, 0.1))
    return canvas.image()
