"""Bayer mosaics. A tile's name lists the colours of the top-left 2×2 pixels, row by row."""

from typing import Literal

import cv2
import numpy as np

TILES = ("RGGB", "GRBG", "GBRG", "BGGR")
MONO = "mono"
Tile = Literal["RGGB", "GRBG", "GBRG", "BGGR", "mono"]
SITES = ((0, 0), (0, 1), (1, 0), (1, 1))
# Hamilton and Adams's estimate, less the pixel.
_OTHER_COLOUR = np.array([[-1, 2, -2, 2, -1]], np.float32) / 4
_SLOPE = np.array([[-1, 0, 1]], np.float32)
_SMOOTH = np.array([[1, 2, 1]], np.float32) / 4
_FLAT = 20  # grey levels squared


def demosaic(raw: np.ndarray, tile: str) -> np.ndarray:
    """(h, w) to (h, w, 3) RGB.

    Green is interpolated along edges, and red and blue as local linear functions of green. OpenCV's own
    methods blur enough to make small print illegible to the verifier.
    """
    raw = np.ascontiguousarray(raw)
    if tile == MONO:
        return cv2.cvtColor(raw, cv2.COLOR_GRAY2RGB)
    green = _green(raw, tile)
    red, blue = (_guided(raw, green, *SITES[tile.index(colour)]) for colour in "RB")
    return cv2.merge([red, green, blue])


def _guided(raw: np.ndarray, green: np.ndarray, row: int, column: int) -> np.ndarray:
    """colour = gain · green + offset. The gain fits 3×3 samples, and tends to 1 where green is flat."""
    colour, guide = (plane[row::2, column::2].astype(np.float32) for plane in (raw, green))
    mean_colour, mean_guide, product, square = (
        cv2.blur(plane, (3, 3)) for plane in (colour, guide, colour * guide, guide * guide)
    )
    gain = (product - mean_colour * mean_guide + _FLAT) / (square - mean_guide * mean_guide + _FLAT)
    to_full = np.array([[2.0, 0, column], [0, 2, row]])
    gain, offset = (
        cv2.warpAffine(plane, to_full, raw.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
        for plane in (gain, colour - gain * guide)
    )
    return cv2.add(gain * green, offset, dtype=cv2.CV_8U)


def _green(raw: np.ndarray, tile: str) -> np.ndarray:
    """Blends the estimates along rows and along columns, favouring the one whose colour varies less."""
    greens = [
        np.s_[row::2, column::2] for (row, column), colour in zip(SITES, tile, strict=True) if colour == "G"
    ]
    estimates, roughness = [], []
    for turn in (np.asarray, np.transpose):
        difference = cv2.filter2D(raw, cv2.CV_32F, turn(_OTHER_COLOUR))
        for sites in greens:
            difference[sites] *= -1  # now green less the other colour, everywhere
        estimates.append(cv2.filter2D(difference, -1, turn(_SMOOTH)))
        variation = cv2.blur(np.abs(cv2.filter2D(difference, -1, turn(_SLOPE))), (5, 5))
        roughness.append(variation * variation + 0.01)
    green = cv2.add(raw, cv2.blendLinear(*estimates, *roughness[::-1]), dtype=cv2.CV_8U)
    for sites in greens:
        green[sites] = raw[sites]
    return green


def mosaic(rgb: np.ndarray, tile: str) -> np.ndarray:
    """What a sensor with this tile keeps of a picture."""
    if tile == MONO:
        return cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    raw = np.empty(rgb.shape[:2], np.uint8)
    for (row, column), colour in zip(SITES, tile, strict=True):
        raw[row::2, column::2] = rgb[row::2, column::2, "RGB".index(colour)]
    return raw
