"""Mipmapped textures, kept for the life of the process."""

from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from fovsim.inputs.images import read_image

MAX_SIDE = 4096
LEVELS = MAX_SIDE.bit_length()


class Texture:
    """A pyramid of packed pixels. Each level has a one-texel border, so filtering needs no edge cases.

    `levels` rows are (memory address, width, height), valid while this object lives.
    """

    def __init__(self, image: np.ndarray, tiled: bool = False) -> None:
        level = cv2.cvtColor(image, cv2.COLOR_RGB2RGBA)
        border = cv2.BORDER_WRAP if tiled else cv2.BORDER_REPLICATE
        self._pyramid = []
        for _ in range(LEVELS):
            self._pyramid.append(cv2.copyMakeBorder(level, 1, 1, 1, 1, border))
            height, width = level.shape[:2]
            level = cv2.resize(level, ((width + 1) // 2, (height + 1) // 2), interpolation=cv2.INTER_AREA)
        self.levels = np.array(
            [(level.ctypes.data, level.shape[1] - 2, level.shape[0] - 2) for level in self._pyramid], np.int64
        )
        self.height, self.width = image.shape[:2]

    def __reduce__(self) -> tuple[type, tuple[np.ndarray, bool]]:
        raise TypeError("A Texture holds memory addresses and cannot be copied.")

    def image(self, level: int = 0) -> np.ndarray:
        return self._pyramid[level][1:-1, 1:-1, :3]


def file_stamp(path: Path) -> tuple[int, int]:
    """Part of each cache key, so that a file edited since it was loaded is read again."""
    status = path.stat()
    return status.st_mtime_ns, status.st_size


def load_texture(path: Path, longest_side: int = 2048, tiled: bool = False) -> Texture:
    return _load_texture(path, file_stamp(path), min(longest_side, MAX_SIDE), tiled)


@lru_cache(maxsize=512)
def _load_texture(path: Path, stamp: tuple[int, int], longest_side: int, tiled: bool) -> Texture:
    return Texture(read_image(path, longest_side), tiled)
