"""Procedural materials. All wrap around at their edges, so they tile."""

import numpy as np
from PIL import Image

from .chance import Rng
from .colours import Colour, rgb


def noise(rng: Rng, size: int, across: float, down: float | None = None) -> np.ndarray:
    """Periodic noise (size, size) of mean 0 and deviation 1: white noise under a Gaussian blur, in px."""
    fy, fx = np.fft.fftfreq(size)[:, None], np.fft.rfftfreq(size)
    blur = np.exp(-2 * np.pi**2 * ((fx * across) ** 2 + (fy * (down or across)) ** 2))
    blur[0, 0] = 0
    field = np.fft.irfft2(np.fft.rfft2(rng.standard_normal((size, size))) * blur, (size, size))
    return field / field.std()


def clouds(rng: Rng, size: int, scale: float) -> np.ndarray:
    """Five octaves of `noise`, the coarsest at `scale` px; deviation about 1."""
    return np.sum([noise(rng, size, scale / 2**octave) * 0.6**octave for octave in range(5)], axis=0) / 1.25


def picture(pixels: np.ndarray) -> Image.Image:
    return Image.fromarray(np.clip(pixels, 0, 255).round().astype(np.uint8))


def tinted(colour: Colour, relief: np.ndarray) -> Image.Image:
    """colour·(1 + relief)."""
    return picture(rgb(colour) * (1 + relief[..., None]))


def blend(first: Colour, second: Colour, share: np.ndarray) -> Image.Image:
    share = np.clip(share, 0, 1)[..., None]
    return picture(rgb(first) * (1 - share) + rgb(second) * share)


def gradient(top: Colour, bottom: Colour) -> Image.Image:
    return blend(top, bottom, np.linspace(0, 1, 256)[:, None])


def weathered(rng: Rng, image: Image.Image, grain: float = 0.015, patches: float = 0.01) -> Image.Image:
    """A square picture with fine grain and soft patches, each given as a share of its brightness."""
    size = image.width
    relief = grain * noise(rng, size, 0.7) + patches * clouds(rng, size, size / 30)
    return picture(np.asarray(image) * (1 + relief[..., None]))


def speckled(rng: Rng, colour: Colour, grain: float = 0.02, size: int = 256) -> Image.Image:
    """Paint, plastic, card or cloth, by the strength of the grain."""
    return weathered(rng, Image.new("RGB", (size, size), colour), grain, grain / 3)


def wood_grain(rng: Rng, size: int) -> np.ndarray:
    """Relief whose fibres run down the picture."""
    rings = np.sin(7 * noise(rng, size, size / 30, size / 4))
    return 0.035 * rings + 0.03 * noise(rng, size, 0.7, size / 25) + 0.025 * noise(rng, size, 5, size / 6)


def wood(rng: Rng, colour: Colour, size: int = 256) -> Image.Image:
    return tinted(colour, wood_grain(rng, size))
