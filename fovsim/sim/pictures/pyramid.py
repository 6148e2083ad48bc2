"""A picture's pixels, whole and reduced, so that each camera samples about one to a pixel of its own."""

import math
from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image

from fovsim.inputs.images import read_image
from fovsim.sim.models.textures import file_stamp
from fovsim.sim.pictures.picture import Picture

_LEVELS_PER_OCTAVE = 2


class Pyramid:
    """Levels are made when first asked for: a head uses few."""

    def __init__(self, image: np.ndarray) -> None:
        self._levels = {0: image}

    def reduced(self, factor: float) -> np.ndarray:
        """The smallest level that is reduced by no more than `factor`."""
        index = int(_LEVELS_PER_OCTAVE * math.log2(max(factor, 1)))
        if index not in self._levels:
            whole = Image.fromarray(self._levels[0])
            width, height = (math.ceil(side / 2 ** (index / _LEVELS_PER_OCTAVE)) for side in whole.size)
            # A plain average by area would leave moiré on fine stripes.
            level = whole.resize((width, height), Image.Resampling.LANCZOS, reducing_gap=2)
            self._levels[index] = np.asarray(level)
        return self._levels[index]


def thumbnail(picture: Picture, longer_side: int) -> np.ndarray:
    """For people to look at: that large or up to 1.4 times larger, unless the picture is smaller."""
    return load_pyramid(picture.path).reduced(max(picture.size) / longer_side)


def load_pyramid(path: Path) -> Pyramid:
    return _load(path, file_stamp(path))


@lru_cache(maxsize=2)  # a panorama can take 500 MB
def _load(path: Path, stamp: tuple[int, int]) -> Pyramid:
    return Pyramid(read_image(path))
