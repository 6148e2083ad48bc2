"""An anti-aliased drawing surface. Coordinates are output pixels, x right and y down."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from .colours import Colour

Box = tuple[float, float, float, float]  # left, top, right, bottom
Points = Iterable[Sequence[float]] | np.ndarray

OVERSAMPLE = 2  # Pillow draws shapes without anti-aliasing
FONTS = {
    "sans": "DejaVuSans",
    "bold": "DejaVuSans-Bold",
    "slanted": "DejaVuSans-BoldOblique",
    "mono": "DejaVuSansMono",
    "mono_bold": "DejaVuSansMono-Bold",
    "slab": "DejaVuSerif-Bold",
    "serif": "STIXGeneral",
    "serif_bold": "STIXGeneralBol",
    "italic": "STIXGeneralItalic",
}


@cache
def _font(name: str, size: int) -> ImageFont.FreeTypeFont:
    path = Path(matplotlib.get_data_path(), "fonts", "ttf", FONTS[name] + ".ttf")
    # The default layout engine depends on which system libraries are installed.
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)


def text_width(text: str, size: float, font: str) -> float:
    return _font(font, round(size * OVERSAMPLE)).getlength(text) / OVERSAMPLE


def arc_points(x: float, y: float, rx: float, ry: float, start: float = 0, end: float = 360) -> np.ndarray:
    """Points (64, 2) on an ellipse, between two angles in degrees, clockwise from +x."""
    angles = np.radians(np.linspace(start, end, 64))
    return np.column_stack([x + rx * np.cos(angles), y + ry * np.sin(angles)])


class Canvas:
    def __init__(self, width: int, height: int, colour: Colour = "white") -> None:
        self.width, self.height = width, height
        self._image = Image.new("RGB", (width * OVERSAMPLE, height * OVERSAMPLE), colour)
        self._draw = ImageDraw.Draw(self._image)

    def image(self) -> Image.Image:
        return self._image.reduce(OVERSAMPLE)

    def rect(
        self,
        box: Box,
        fill: Colour | None,
        outline: Colour | None = None,
        width: float = 1,
        radius: float = 0,
    ) -> None:
        corners = [round(value * OVERSAMPLE) for value in box]
        self._draw.rounded_rectangle(corners, radius * OVERSAMPLE, fill, outline, round(width * OVERSAMPLE))

    def oval(self, box: Box, fill: Colour | None, outline: Colour | None = None, width: float = 1) -> None:
        self._draw.ellipse([value * OVERSAMPLE for value in box], fill, outline, round(width * OVERSAMPLE))

    def disc(
        self,
        x: float,
        y: float,
        r: float,
        fill: Colour | None,
        outline: Colour | None = None,
        width: float = 1,
    ) -> None:
        self.oval((x - r, y - r, x + r, y + r), fill, outline, width)

    def polygon(self, points: Points, fill: Colour) -> None:
        self._draw.polygon([(x * OVERSAMPLE, y * OVERSAMPLE) for x, y in points], fill)

    def line(self, points: Points, colour: Colour, width: float = 1) -> None:
        """A polyline with round joints and ends."""
        path = list(points)
        scaled = [(x * OVERSAMPLE, y * OVERSAMPLE) for x, y in path]
        self._draw.line(scaled, colour, max(1, round(width * OVERSAMPLE)))
        if width > 2:
            for x, y in path:
                self.disc(x, y, width / 2 - 0.25, colour)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        size: float,
        colour: Colour,
        font: str = "sans",
        anchor: str = "mm",
        fit: float = np.inf,
    ) -> None:
        """One line, shrunk if it is wider than `fit`. `anchor` is Pillow's."""
        size *= min(1, fit / max(1, text_width(text, size, font)))
        face = _font(font, round(size * OVERSAMPLE))
        self._draw.text((x * OVERSAMPLE, y * OVERSAMPLE), text, colour, face, anchor)

    def paragraph(self, box: Box, text: str, size: float, colour: Colour, font: str = "sans") -> None:
        """Wrapped text; what does not fit in the box is left out."""
        left, y, right, bottom = box
        words = text.split()
        while words and y + size <= bottom:
            row = words.pop(0)
            while words and text_width(f"{row} {words[0]}", size, font) <= right - left:
                row += " " + words.pop(0)
            self.text(left, y, row, size, colour, font, "la")
            y += 1.35 * size

    def paste(self, picture: Image.Image, box: Box | None = None) -> None:
        """Stretch a picture over a box, or over the whole canvas."""
        left, top, right, bottom = (round(v * OVERSAMPLE) for v in box or (0, 0, self.width, self.height))
        self._image.paste(picture.resize((right - left, bottom - top), Image.Resampling.BICUBIC), (left, top))
