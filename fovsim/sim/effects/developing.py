"""What a camera does to a picture once it is exposed: a tone curve, sharpening, and JPEG's losses.

The losses come from baseline JPEG's own steps: chroma at half size, and quantised 8 × 8 cosine transforms.
Encoding and decoding a real file gives the same picture, and takes as long as drawing it.
"""

from functools import lru_cache
from io import BytesIO
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from fovsim.compiled import compiled
from fovsim.sim.render.raster.simd import (
    WIDTH,
    Lanes,
    as_bytes,
    at_least,
    at_most,
    convert,
    element,
    floor,
    load,
    padded_buffer,
    prefetch,
    rgb_buffer,
    square_root,
    store,
    store_rgb,
)

GAMMA = 2.2
"""That of textures, and so of a drawing."""
_RED, _GREEN, _BLUE = 0.299, 0.587, 0.114
_TILE, _HALF = WIDTH * WIDTH, 8 * WIDTH
_INNER: dict = {"forceinline": True, "_nrt": False, "fastmath": {"contract"}}  # without reference counting


class Recipe(NamedTuple):
    gamma: float = GAMMA
    sharpening: float = 0.0
    """The share of a pixel's difference from its four neighbours that is added to it."""
    jpeg_quality: int | None = None


def develop(image: np.ndarray, recipe: Recipe) -> np.ndarray:
    """From uint8 RGB to the same."""
    if recipe == Recipe():
        return image
    height, width = image.shape[:2]
    packed, out = padded_buffer(width, height, np.int32, blank=False), rgb_buffer(width, height)
    cv2.cvtColor(image, cv2.COLOR_RGB2RGBA, as_bytes(packed, width))
    packed[:, width:] = packed[:, width - 1 : width]
    steps = _steps(recipe.jpeg_quality) if recipe.jpeg_quality else np.empty((0, WIDTH, WIDTH), np.float32)
    _develop(packed, width, _curve(recipe.gamma), np.float32(recipe.sharpening), _TRANSFORMS, steps, out)
    return out


@lru_cache(maxsize=64)
def _curve(gamma: float) -> tuple[np.float32, ...]:
    """The factors on √v, v, v√v and v² whose sum is the tone curve, to within a grey level."""
    values = np.arange(256.0)
    terms = values[:, None] ** [0.5, 1, 1.5, 2]
    return tuple(
        np.linalg.lstsq(terms, 255 * (values / 255) ** (GAMMA / gamma), rcond=None)[0].astype(np.float32)
    )


@lru_cache(maxsize=100)
def _steps(quality: int) -> np.ndarray:
    """libjpeg's quantisation steps for luma and chroma, over a tile of 16 × 16; then their reciprocals."""
    Image.new("RGB", (8, 8)).save(file := BytesIO(), "JPEG", quality=quality)
    tables = Image.open(file).quantization  # type: ignore[attr-defined]
    steps = np.tile(np.reshape([tables[0], tables[1]], (2, 8, 8)), (1, 2, 2))
    return np.concatenate([steps, 1 / steps], dtype=np.float32)


def _transforms() -> np.ndarray:
    """16 × 16 matrices, each with its transpose: luma to coefficients, chroma to them, and chroma back."""
    cosines = cv2.dct(np.eye(8), flags=cv2.DCT_ROWS).T
    luma = np.kron(np.eye(2), cosines)
    chroma, back = np.zeros((2, WIDTH, WIDTH))
    chroma[:8] = np.repeat(cosines, 2, axis=1) / 2
    back[:, :8] = cv2.resize(cosines.T, (8, WIDTH))
    return np.array([luma, luma.T, chroma, chroma.T, back, back.T], np.float32)


_TRANSFORMS = _transforms()


@compiled(inline="always")
def _toned(pixels: Lanes, shift: int, curve: tuple) -> Lanes:
    root = square_root(convert((pixels >> shift) & 255, np.float32))
    return (((root * curve[3] + curve[2]) * root + curve[1]) * root + curve[0]) * root


@compiled(inline="always")
def _byte(value: Lanes) -> Lanes:
    return convert(at_most(at_least(value + 0.5, 0), 255), np.int32)


@compiled(**_INNER)
def _eight_rows(matrices: np.ndarray, first: int) -> tuple:
    """Once loaded, they stay in registers."""
    a, b, c = load(matrices, first), load(matrices, first + WIDTH), load(matrices, first + 2 * WIDTH)
    d, e, f = (
        load(matrices, first + 3 * WIDTH),
        load(matrices, first + 4 * WIDTH),
        load(matrices, first + 5 * WIDTH),
    )
    return a, b, c, d, e, f, load(matrices, first + 6 * WIDTH), load(matrices, first + 7 * WIDTH)


@compiled(**_INNER)
def _weighted(rows: tuple, weights: np.ndarray, first: int) -> Lanes:
    even, odd = rows[0] * element(weights, first), rows[1] * element(weights, first + 1)
    even, odd = even + rows[2] * element(weights, first + 2), odd + rows[3] * element(weights, first + 3)
    even, odd = even + rows[4] * element(weights, first + 4), odd + rows[5] * element(weights, first + 5)
    return even + rows[6] * element(weights, first + 6) + (odd + rows[7] * element(weights, first + 7))


@compiled(**_INNER)
def _multiply(
    left: np.ndarray,
    at: int,
    right: np.ndarray,
    first: int,
    shape: tuple[int, int],
    tiles: np.ndarray,
    to: int,
) -> None:
    """A matrix of `shape`, 8 or 16 each way, times one of 16 columns. Each starts at a flat index."""
    upper = _eight_rows(right, first)
    lower = _eight_rows(right, first + _HALF) if shape[1] > 8 else upper
    for row in range(0, shape[0] * WIDTH, WIDTH):
        total = _weighted(upper, left, at + row)
        store(tiles, to + row, total + _weighted(lower, left, at + row + 8) if shape[1] > 8 else total)


@compiled(**_INNER)
def _round(tiles: np.ndarray, first: int, rows: int, steps: np.ndarray, step: int) -> None:
    for row in range(0, rows * WIDTH, WIDTH):
        rounded = floor(load(tiles, first + row) * load(steps, 2 * _TILE + step + row) + 0.5)
        store(tiles, first + row, rounded * load(steps, step + row))


@compiled(**_INNER)
def _quantise(tiles: np.ndarray, transforms: np.ndarray, steps: np.ndarray) -> None:
    """Takes each channel's tile to coefficients, rounds them, and takes it back. The fourth tile is spare."""
    spare = 3 * _TILE
    for blocks in range(0, _TILE, _HALF):  # luma's upper two, and its lower two
        _multiply(transforms, 0, tiles, blocks, (8, 8), tiles, spare)
        _multiply(tiles, spare, transforms, _TILE, (8, 16), tiles, blocks)
        _round(tiles, blocks, 8, steps, 0)
        _multiply(tiles, blocks, transforms, 0, (8, 16), tiles, spare)
        _multiply(transforms, _TILE, tiles, spare, (8, 8), tiles, blocks)
    for chroma in range(_TILE, spare, _TILE):
        _multiply(transforms, 2 * _TILE, tiles, chroma, (8, 16), tiles, spare)
        _multiply(tiles, spare, transforms, 3 * _TILE, (8, 16), tiles, chroma)
        _round(tiles, chroma, 8, steps, _TILE)
        _multiply(tiles, chroma, transforms, 5 * _TILE, (8, 8), tiles, spare)
        _multiply(transforms, 4 * _TILE, tiles, spare, (16, 8), tiles, chroma)


@compiled(error_model="numpy", fastmath={"contract"})
def _develop(
    packed: np.ndarray,
    width: int,
    curve: tuple,
    sharpening: float,
    transforms: np.ndarray,
    steps: np.ndarray,
    out: np.ndarray,
) -> None:
    """Sixteen rows at a time, with one more each way for sharpening. Chroma is scaled as JPEG's is."""
    height, pitch = packed.shape
    strip = np.zeros((3, WIDTH + 2, pitch + WIDTH), np.float32)
    line, plane, tiles = pitch + WIDTH, strip[0].size, np.zeros((4, WIDTH, WIDTH), np.float32)
    for top in range(0, height, WIDTH):
        for row in range(WIDTH + 2):
            y = min(max(top + row - 1, 0), height - 1)
            for x in range(0, width + 1, WIDTH):
                pixels, at = load(packed, y * pitch + x), row * line + WIDTH + x
                prefetch(packed, (y + 1) * pitch + x)
                red, blue = _toned(pixels, 0, curve), _toned(pixels, 16, curve)
                luma = red * _RED + _toned(pixels, 8, curve) * _GREEN + blue * _BLUE
                store(strip, at, luma - 128)
                store(strip, at + plane, (blue - luma) * (0.5 / (1 - _BLUE)))
                store(strip, at + 2 * plane, (red - luma) * (0.5 / (1 - _RED)))
            strip[0, row, WIDTH - 1] = strip[0, row, WIDTH]
        # From the right, since the last vector of a row runs on into the next row.
        for x in range((width - 1) // WIDTH * WIDTH, -1, -WIDTH):
            for row in range(WIDTH):
                at = (row + 1) * line + WIDTH + x
                around = (
                    load(strip, at - 1)
                    + load(strip, at + 1)
                    + load(strip, at - line)
                    + load(strip, at + line)
                )
                store(tiles, row * WIDTH, load(strip, at) * (1 + sharpening) - around * (sharpening / 4))
                store(tiles, _TILE + row * WIDTH, load(strip, at + plane))
                store(tiles, 2 * _TILE + row * WIDTH, load(strip, at + 2 * plane))
            if len(steps):
                _quantise(tiles, transforms, steps)
            for row in range(min(WIDTH, height - top)):
                luma = load(tiles, row * WIDTH) + 128
                blue = load(tiles, _TILE + row * WIDTH) * (2 * (1 - _BLUE))
                red = load(tiles, 2 * _TILE + row * WIDTH) * (2 * (1 - _RED))
                green = luma - red * (_RED / _GREEN) - blue * (_BLUE / _GREEN)
                pixels = _byte(luma + red) | _byte(green) << 8 | _byte(luma + blue) << 16
                prefetch(out, 3 * ((top + row + WIDTH) * width + x))
                store_rgb(out, 3 * ((top + row) * width + x), pixels)
