"""Grey images at other sizes, each of which knows where its pixels came from."""

from typing import NamedTuple

import numpy as np

from fovsim.vision.homography import project, resize, translation

SMALLEST_SIDE = 20


class Level(NamedTuple):
    pixels: np.ndarray
    to_image: np.ndarray = np.eye(3)
    """(3, 3), from these pixels to those of the original image."""

    def scaled(self, scale_x: float, scale_y: float) -> "Level":
        pixels, back = resize(self.pixels, scale_x, scale_y)
        return Level(pixels, self.to_image @ back)

    def around(self, points: np.ndarray, margin: int) -> "Level":
        """The box around (n, 2) points of the original image; at least one pixel."""
        points = project(np.linalg.inv(self.to_image), points)
        last = np.array(self.pixels.shape[::-1]) - 1
        x0, y0 = first = np.clip(points.min(axis=0) - margin, 0, last).astype(int)
        x1, y1 = np.clip(points.max(axis=0) + margin, 0, last).astype(int) + 1
        return Level(self.pixels[y0:y1, x0:x1], self.to_image @ translation(first))

    def pyramid(self) -> list["Level"]:
        """This level and its halvings."""
        levels = [self]
        while min(levels[-1].pixels.shape) >= 2 * SMALLEST_SIDE:
            pixels, to_image = levels[-1]
            even = pixels[: pixels.shape[0] & ~1, : pixels.shape[1] & ~1]  # OpenCV halves these much faster
            levels.append(Level(even, to_image).scaled(0.5, 0.5))
        return levels
