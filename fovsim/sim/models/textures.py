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
from PIL import Image

from fovsim.inputs import images
from fovsim.inputs.array_cache import Entry, cached_arrays, code_digest, file_digest

MAX_SIDE = 4096
LEVELS = MAX_SIDE.bit_length()
SKIN_SIDE = 2048
_THREADS = min(os.cpu_count() or 1, 4)  # each may hold a whole photograph
Colour = tuple[float, ...]
WHITE: Colour = (1, 1, 1)


class Texture:
    """A pyramid of packed pixels. Each level has a one-texel border, so filtering needs no edge cases.

    `levels` rows are (memory address, width, height), valid while this object lives.
    """

    def __init__(self, pyramid: list[np.ndarray]) -> None:
        self._pyramid = pyramid
        self.levels = np.array(
            [(level.ctypes.data, level.shape[1] - 2, level.shape[0] - 2) for level in pyramid], np.int64
        )
        self.width, self.height = self.levels[0, 1:].tolist()

    def __reduce__(self) -> tuple[type, tuple[np.ndarray, bool]]:
        raise TypeError("A Texture holds memory addresses and cannot be copied.")

    def image(self, level: int = 0) -> np.ndarray:
        return self._pyramid[level][1:-1, 1:-1, :3]


def mipmaps(image: np.ndarray, tiled: bool = False, tint: Colour = WHITE) -> list[np.ndarray]:
    if tint != WHITE:
        image = np.rint(image * np.array(tint, np.float32)).astype(np.uint8)
    level, pyramid = cv2.cvtColor(image, cv2.COLOR_RGB2RGBA), []
    border = cv2.BORDER_WRAP if tiled else cv2.BORDER_REPLICATE
    for _ in range(LEVELS):
        pyramid.append(cv2.copyMakeBorder(level, 1, 1, 1, 1, border))
        height, width = level.shape[:2]
        level = cv2.resize(level, ((width + 1) // 2, (height + 1) // 2), interpolation=cv2.INTER_AREA)
    return pyramid


@lru_cache(maxsize=256)
def plain_texture(colour: Colour) -> Texture:
    return Texture(mipmaps(np.full((1, 1, 3), 255, np.uint8), tint=colour))


def as_skin(image: np.ndarray) -> np.ndarray:
    """A model's texture, reduced if need be."""
    if max(image.shape) <= SKIN_SIDE:
        return image
    picture = Image.fromarray(image)
    picture.thumbnail((SKIN_SIDE, SKIN_SIDE))
    return np.asarray(picture)


def file_stamp(path: Path) -> tuple[int, int]:
    """Part of each cache key, so that a file edited since it was loaded is read again."""
    status = path.stat()
    return status.st_mtime_ns, status.st_size


def load_texture(path: Path, longest_side: int | None, tiled: bool = False, tint: Colour = WHITE) -> Texture:
    """A picture for a panel; or, with no `longest_side`, a model's skin."""
    return _load_texture(path, file_stamp(path), longest_side and min(longest_side, MAX_SIDE), tiled, tint)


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
def _load_texture(
    path: Path, stamp: tuple[int, int], longest_side: int | None, tiled: bool, tint: Colour
) -> Texture:
    def decode() -> Entry:
        image = images.read_image(path, longest_side)
        return None, mipmaps(image if longest_side else as_skin(image), tiled, tint)

    images.check_file(path)
    decoders = PIL.__version__, cv2.__version__, code_digest(__file__, images.__file__)
    key = "texture", file_digest(path), longest_side, tiled, tint, decoders
    return Texture(cached_arrays(key, decode)[1])
