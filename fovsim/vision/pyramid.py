"""Grey images at other sizes, each of which knows where its pixels came from."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from fovsim.vision.homography import project, resize

SMALLEST_SIDE = 20


class Region(NamedTuple):
    """A box in one level of a pyramid, named without its pixels, which may be on a GPU."""

    halvings: int
    width: int
    height: int
    left: int = 0
    top: int = 0
    doubled: bool = False
    """The box is enlarged to twice its width and height."""

    @property
    def size(self) -> int:
        return self.width * self.height * (4 if self.doubled else 1)

    @property
    def to_image(self) -> np.ndarray:
        """(3, 3), from the region's pixels to those of the original image."""
        unit = 2**self.halvings
        scale = unit / 2 if self.doubled else float(unit)
        x, y = self.left * unit + (scale - 1) / 2, self.top * unit + (scale - 1) / 2
        return np.array([[scale, 0, x], [0, scale, y], [0, 0, 1]])

    def around(self, points: np.ndarray, margin: int) -> "Region":
        """Of a whole level, the box around (n, 2) points of the original image; at least one pixel."""
        points, last = project(np.linalg.inv(self.to_image), points), (self.width - 1, self.height - 1)
        left, top = np.clip(points.min(axis=0) - margin, 0, last).astype(int).tolist()
        right, bottom = np.clip(points.max(axis=0) + margin, 0, last).astype(int).tolist()
        return Region(self.halvings, right + 1 - left, bottom + 1 - top, left, top)

    def slices(self, unit: int = 1) -> tuple[slice, slice]:
        """Its rows and columns in its own level, or in one that is `unit` times as large."""
        top, left = self.top * unit, self.left * unit
        return slice(top, top + self.height * unit), slice(left, left + self.width * unit)


@lru_cache(16)
def whole_levels(shape: tuple[int, ...]) -> tuple[Region, ...]:
    """The pyramid of an image of this shape: itself and its halvings."""
    levels = [Region(0, shape[1], shape[0])]
    while min(levels[-1].width, levels[-1].height) >= 2 * SMALLEST_SIDE:
        levels.append(Region(len(levels), levels[-1].width // 2, levels[-1].height // 2))
    return tuple(levels)


class Level(NamedTuple):
    pixels: np.ndarray
    to_image: np.ndarray = np.eye(3)
    """(3, 3), from these pixels to those of the original image."""

    def scaled(self, scale_x: float, scale_y: float) -> "Level":
        pixels, back = resize(self.pixels, scale_x, scale_y)
        return Level(pixels, self.to_image @ back)

    def pyramid(self) -> list["Level"]:
        """This level and its halvings."""
        levels = [self]
        for half in whole_levels(self.pixels.shape)[1:]:
            pixels, to_image = levels[-1]
            even = pixels[: 2 * half.height, : 2 * half.width]  # OpenCV halves these much faster
            levels.append(Level(even, to_image).scaled(0.5, 0.5))
        return levels
