"""Whether a sign has other colours than its sample, beyond what light and white balance can do."""

import colorsys
from typing import NamedTuple

import numpy as np

_OPPONENT = np.array([[1, -1, 0], [0.577, 0.577, -1.155]], np.float32) * 0.707
# The length of the logarithms of the channels' gains. A picture's many colours show a cast for what it is.
_MOST_CAST = (0.5, 0.7)
_COLOURED, _VIVID = 0.16, 0.55  # chroma over brightness
_SAME_HUE = np.cos(np.radians(52))
_HUES = (
    (15, "red"),
    (42, "orange"),
    (70, "yellow"),
    (170, "green"),
    (260, "blue"),
    (310, "purple"),
    (340, "pink"),
    (361, "red"),
)


class ColourClash(NamedTuple):
    share: float
    """Of the coloured pixels."""
    sample: str
    image: str


def is_grey(pixels: np.ndarray) -> bool:
    """As from a monochrome camera, or saved without colour."""
    return bool(np.abs(pixels.reshape(-1, 3) @ _OPPONENT.T).max(initial=0) < 2)


def colour_clash(sample: np.ndarray, image: np.ndarray, pictorial: float) -> ColourClash:
    """Both are (n, 3) float RGB of the same places."""
    paleness = np.minimum(np.minimum(sample[:, 0], sample[:, 1]), sample[:, 2]) + sample[:, 1] / 2
    palest = np.argsort(paleness)[5 * len(sample) // 6 :]
    white, seen_white = sample[palest].mean(axis=0) + 1, image[palest].mean(axis=0) + 1
    cast = np.log(seen_white / white)
    cast -= cast.mean()
    cast *= min(1, float(np.interp(pictorial, (0, 1), _MOST_CAST)) / (np.linalg.norm(cast) + 1e-6))
    # The cast is taken out of whichever picture has it.
    if _saturation(white) > _saturation(seen_white):
        sample = sample * np.exp(cast)
    else:
        image = image * np.exp(-cast)
    (own, own_level), (seen, level) = _chroma(sample, white.mean()), _chroma(image, seen_white.mean())
    own_size, size = np.hypot(*own), np.hypot(*seen)
    turned = (np.minimum(own_size, size) > _COLOURED) & (
        (own * seen).sum(axis=0) < _SAME_HUE * own_size * size
    )
    # Glare, clipping and darkness all take colour away, but they change the brightness too.
    steady = (np.abs(np.log(level / own_level)) < 0.4) & (np.minimum(level, own_level) > 0.3)
    faded = steady & (np.minimum(own_size, size) <= _COLOURED) & (np.maximum(own_size, size) > _VIVID)
    # White that is still this far from yellow once the cast is out was not tinted by the light.
    dyed = (
        (np.minimum(level, own_level) > 0.75)
        & (np.abs(size - own_size) > 0.3)
        & (np.minimum(own_size, size) < 0.45)
    )
    clash = turned | faded | (dyed & (pictorial < 0.5))
    if not clash.any():
        return ColourClash(0.0, "", "")
    share = clash.sum() / max((np.maximum(own_size, size) > _COLOURED).sum(), 0.15 * len(clash))
    worst = np.flatnonzero(clash)[np.argsort(np.hypot(*(own - seen))[clash])[clash.sum() * 3 // 4]]
    return ColourClash(
        float(share), _name(sample[worst], own_level[worst]), _name(image[worst], level[worst])
    )


def _chroma(pixels: np.ndarray, white: float) -> tuple[np.ndarray, np.ndarray]:
    """(2, n) colour over brightness, and (n,) brightness over white's."""
    brightness = pixels @ np.full(3, 1 / 3, np.float32)
    return _OPPONENT @ pixels.T / (brightness + 0.1 * white + 8), (brightness + 1) / white


def _saturation(colour: np.ndarray) -> float:
    return float(np.linalg.norm(_OPPONENT @ colour) / colour.mean())


def _name(colour: np.ndarray, level: float) -> str:
    hue, saturation, _ = colorsys.rgb_to_hsv(*colour)
    if saturation < 0.2:
        return "white" if level > 0.75 else "grey"
    return next(name for limit, name in _HUES if 360 * hue < limit)
