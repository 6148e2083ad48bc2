"""Colour arithmetic."""

import numpy as np
from PIL import ImageColor

Colour = str | tuple[int, int, int]


def rgb(colour: Colour) -> np.ndarray:
    """Floats (3,) from 0 to 255."""
    return np.array(ImageColor.getrgb(colour) if isinstance(colour, str) else colour, float)


def mix(first: Colour, second: Colour, share: float) -> Colour:
    """(1 − share)·first + share·second."""
    red, green, blue = np.rint((1 - share) * rgb(first) + share * rgb(second)).astype(int).tolist()
    return red, green, blue


def shade(colour: Colour, amount: float) -> Colour:
    """Towards white for a positive amount, towards black for a negative one."""
    return mix(colour, "white" if amount > 0 else "black", abs(amount))
