"""What fovsim composes its generated signs from: a strip of letters, and a symbol for each kind of sign."""

from pathlib import Path
from string import ascii_uppercase, digits

from PIL import ImageChops, ImageFilter

from . import pictograms
from .canvas import Canvas
from .pictograms import Pen

LETTER = 56, 96
SYMBOL = 168
SYMBOLS = {
    "exit": pictograms.runner,
    "warning": pictograms.triangle,
    "window": pictograms.waves,
    "library": pictograms.goggles,
}


def write(folder: Path) -> None:
    alphabet, (width, height) = ascii_uppercase + digits + "- ", LETTER
    strip = Canvas(width * len(alphabet), height, "black")
    for index, letter in enumerate(alphabet):
        strip.text((index + 0.5) * width, 0.8 * height, letter, 0.86 * height, "white", "mono", "ms")
    strip.image().convert("L").save(folder / "letters.png", optimize=True)
    for kind, draw in SYMBOLS.items():
        canvas = Canvas(SYMBOL, SYMBOL, "black")
        draw(Pen(canvas, 4, 4, SYMBOL - 8, "white"))
        if kind == "warning":
            pictograms.exclamation(Pen(canvas, 46, 58, 76, "white"))
        shape = canvas.image().convert("L")  # only its outline, since a blot of ink would show from afar
        ImageChops.subtract(shape, shape.filter(ImageFilter.MinFilter(13))).save(
            folder / f"{kind}.png", optimize=True
        )
