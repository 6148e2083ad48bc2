"""Mipmapped textures, kept for the life of the process and in the user's cache."""

import os
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
import PIL

from fovsim.inputs import images
from fovsim.inputs.array_cache import Entry, cached_arrays, code_digest, file_digest

MAX_SIDE = 4096
LEVELS = MAX_SIDE.bit_length()
SKIN_SIDE = 2048
_THREADS = min(os.cpu_count() or 1, 4)  # each may hold a whole photograph
Colour = tuple[float, ...]
WHITE: Colour = (1, 1, 1)
Tiling = bool | tuple[bool, ...]


class Texture:
    """A pyramid of packed pixels. Each level has a one-texel border, so filtering needs no edge cases.

    `levels` rows are (memory address, width, height), valid while this object lives. `tiled` says whether it
    repeats along u and along v. An atlas's small patches must not be blurred beyond its own last level.
    """

    def __init__(self, pyramid: list[np.ndarray], tiled: Tiling = False, is_atlas: bool = False) -> None:
        self._pyramid, self.tiled, self.is_atlas = pyramid, _each_way(tiled), is_atlas
        self.levels = np.array(
            [(level.ctypes.data, level.shape[1] - 2, level.shape[0] - 2) for level in pyramid], np.int64
        )
        self.width, self.height = self.levels[0, 1:].tolist()

    def __reduce__(self) -> tuple[type, tuple[np.ndarray, bool]]:
        raise TypeError("A Texture holds memory addresses and cannot be copied.")

    def image(self, level: int = 0) -> np.ndarray:
        return self._pyramid[level][1:-1, 1:-1, :3]

    def padded(self, level: int) -> np.ndarray:
        """With its border and its fourth channel."""
        return self._pyramid[min(level, LEVELS - 1)]


def _each_way(tiled: Tiling) -> tuple[bool, ...]:
    return (tiled, tiled) if isinstance(tiled, bool) else tiled


def mipmaps(image: np.ndarray, tiled: Tiling = False) -> list[np.ndarray]:
    level, pyramid = cv2.cvtColor(image, cv2.COLOR_RGB2RGBA), []
    across, down = (cv2.BORDER_WRAP if repeats else cv2.BORDER_REPLICATE for repeats in _each_way(tiled))
    for _ in range(LEVELS):
        pyramid.append(cv2.copyMakeBorder(cv2.copyMakeBorder(level, 0, 0, 1, 1, across), 1, 1, 0, 0, down))
        height, width = level.shape[:2]
        level = cv2.resize(level, ((width + 1) // 2, (height + 1) // 2), interpolation=cv2.INTER_AREA)
    return pyramid


def multiplied(pixels: np.ndarray, factors: np.ndarray, linear: bool) -> np.ndarray:
    """sRGB bytes times factors from 0 to 1, which apply to the bytes or, if `linear`, to the light."""
    if not linear:
        return np.rint(pixels * factors.astype(np.float32)).astype(np.uint8)
    shares = np.linspace(0, 1, 256, dtype=np.float32)
    light = np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)[pixels]
    light = light * factors.astype(np.float32)
    return np.rint(
        255 * np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)
    ).astype(np.uint8)


def is_grey(colour: Colour) -> bool:
    return max(colour) - min(colour) < 0.02


@lru_cache(maxsize=256)
def plain_texture(colour: Colour, linear: bool = False) -> Texture:
    return Texture(mipmaps(multiplied(np.full((1, 1, 3), 255, np.uint8), np.array(colour), linear)))


def decoders_version() -> object:
    """For the keys of cached pictures."""
    return PIL.__version__, cv2.__version__, code_digest(__file__, images.__file__)


def file_stamp(path: Path) -> tuple[int, int]:
    """Part of each cache key, so that a file edited since it was loaded is read again."""
    status = path.stat()
    return status.st_mtime_ns, status.st_size


def load_texture(path: Path, longest_side: int, tiled: bool = False) -> Texture:
    """A picture for a panel."""
    return _load_texture(path, file_stamp(path), min(longest_side, MAX_SIDE), tiled)


def load_textures(paths: Sequence[Path], longest_side: int, tiled: bool = False) -> Iterator[Texture]:
    """Decodes a few at once, and only as they are asked for."""
    batch = 8 * _THREADS
    for start in range(0, len(paths), batch):
        wanted = paths[start : start + batch]
        if unseen := {path for path in wanted if (path, longest_side, tiled) not in _seen}:
            # Each thread's own change to the warning filters could outlive it; this one undoes them all.
            with warnings.catch_warnings(action="ignore"), ThreadPoolExecutor(_THREADS) as pool:
                for path in sorted(unseen):
                    pool.submit(load_texture, path, longest_side, tiled)  # errors come again below, in order
            _seen.update((path, longest_side, tiled) for path in unseen)
        yield from (load_texture(path, longest_side, tiled) for path in wanted)


_seen: set[tuple[Path, int, bool]] = set()  # threads would only slow the reset of a room that is in memory


@lru_cache(maxsize=512)
def _load_texture(path: Path, stamp: tuple[int, int], longest_side: int, tiled: bool) -> Texture:
    def decode() -> Entry:
        return None, mipmaps(images.read_image(path, longest_side), tiled)

    images.check_file(path)
    key = "texture", file_digest(path), longest_side, tiled, decoders_version()
    return Texture(cached_arrays(key, decode)[1], tiled)
