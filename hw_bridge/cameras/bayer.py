"""Bayer mosaics. A tile's name lists the colours of the top-left 2×2 pixels, row by row."""

from typing import Literal

import cv2
import numpy as np

TILES = ("RGGB", "GRBG", "GBRG", "BGGR")
MONO = "mono"
Tile = Literal["RGGB", "GRBG", "GBRG", "BGGR", "mono"]
SITES = ((0, 0), (0, 1), (1, 0), (1, 1))


def demosaic(raw: np.ndarray, tile: str) -> np.ndarray:
    """(h, w) to (h, w, 3) RGB."""
    code = cv2.COLOR_GRAY2RGB if tile == MONO else getattr(cv2, f"COLOR_Bayer{tile}2RGB")
    return cv2.cvtColor(np.ascontiguousarray(raw), code)


def mosaic(rgb: np.ndarray, tile: str) -> np.ndarray:
    """What a sensor with this tile keeps of a picture."""
    if tile == MONO:
        return cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    raw = np.empty(rgb.shape[:2], np.uint8)
    for (row, column), colour in zip(SITES, tile, strict=True):
        raw[row::2, column::2] = rgb[row::2, column::2, "RGB".index(colour)]
    return raw
