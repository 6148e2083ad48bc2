"""Packs a model's paints into one square texture."""

import numpy as np
from PIL import Image
from scipy.ndimage import distance_transform_edt

from .shape import Paint

PADDING = 16  # px on every side of every tile, so that four mip levels never mix two paints
SWATCH = 16  # px for a plain colour


def _shelve(sizes: np.ndarray, side: int) -> np.ndarray | None:
    """Top left corners (n, 2) for tiles of these sizes, tallest first and each as high as it fits."""
    skyline, places = np.zeros(side, int), np.zeros_like(sizes)
    for index in np.argsort(-sizes[:, 1], kind="stable"):
        width, height = sizes[index] + 2 * PADDING
        if width > side:
            return None
        floors = np.lib.stride_tricks.sliding_window_view(skyline, width).max(axis=1)
        left, top = floors.argmin(), floors.min()
        skyline[left : left + width] = top + height
        places[index] = left + PADDING, top + PADDING
    return places if skyline.max() <= side else None


def pack(paints: list[Paint], side: int) -> tuple[Image.Image, list[np.ndarray]]:
    """The atlas, and for each paint the (origin, extent) of its tile in UV. Pictures shrink until all fit."""
    keys = [id(paint) if isinstance(paint, Image.Image) else paint for paint in paints]
    distinct = dict(zip(keys, paints, strict=True))
    full = np.array([p.size if isinstance(p, Image.Image) else (SWATCH, SWATCH) for p in distinct.values()])
    for scale in np.arange(1, 0.1, -0.02):
        sizes = np.maximum(full * scale, SWATCH).astype(int)
        if (places := _shelve(sizes, side)) is not None:
            break
    else:
        raise ValueError(f"{len(distinct)} paints do not fit in {side} px; raise the model's atlas_size")

    pixels, empty, tiles = np.zeros((side, side, 3), np.uint8), np.ones((side, side), bool), {}
    for (key, paint), (left, top), (width, height) in zip(distinct.items(), places, sizes, strict=True):
        area = np.s_[top : top + height, left : left + width]
        if isinstance(paint, Image.Image):
            pixels[area] = np.asarray(paint.resize((width, height), Image.Resampling.LANCZOS))
            tiles[key] = np.array([(left, side - top - height), (width, height)]) / side
        else:
            pixels[area] = np.asarray(Image.new("RGB", (width, height), paint))
            tiles[key] = np.array([(left + width / 2, side - top - height / 2), (0, 0)]) / side
        empty[area] = False
    nearest = distance_transform_edt(empty, return_distances=False, return_indices=True)
    return Image.fromarray(pixels[tuple(nearest)]), [tiles[key] for key in keys]
