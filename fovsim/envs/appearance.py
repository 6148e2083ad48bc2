"""What a candidate looks like in the wide view, in five numbers."""

import math
from functools import lru_cache
from itertools import chain

import cv2
import numpy as np

from fovsim.gaze.events import Candidate, Samples
from fovsim.gaze.view import View

_PATCH = np.array([0.032, 0.022])  # radians: a little over half of a 0.2 m sign that is 3 m away
_REACH = 0.1  # radians either way, within which a patch of colour is traced
_DARK = 40.0  # added to r+g+b, so that noise in shadows is not colour
_TOLERANCES = np.array([0.1, 0.1, 0.6])
_SAME_COLOUR = (28,) * 3


def opponent_colour(image: np.ndarray) -> np.ndarray:
    """The mean colour as red − green and blue − yellow, both over r+g+b, and log brightness."""
    red, green, blue = cv2.mean(image)[:3]
    total = red + green + blue + _DARK
    return np.array([(red - green) / total, (blue - (red + green) / 2) / total, math.log(total)])


class Appearance:
    """Compares candidates with the sample that is nearest in colour, or without any with grey."""

    def __init__(self, samples: Samples) -> None:
        pictures = [*chain(*samples.values())] or [np.full((1, 1, 3), 128, np.uint8)]
        self._wanted = np.array([opponent_colour(picture) for picture in pictures])
        self._measure = lru_cache(maxsize=32)(_measure)  # a candidate stays in the table for several steps

    def of(self, candidate: Candidate) -> tuple[float, ...]:
        """The columns from LIKENESS to SIZE of `CandidateColumn`."""
        x, y = candidate.proposal.pixel
        colour, size = self._measure(candidate.view, round(x), round(y))
        difference = min((colour - self._wanted) / _TOLERANCES, key=lambda each: each @ each)
        return math.exp(-difference @ difference / 2), *difference / 4, size


def _measure(view: View, x: int, y: int) -> tuple[np.ndarray, float]:
    """The colour at a pixel, and the side of the patch that has it, as a share of the area searched."""
    focal = view.left.camera.fx
    reach, (width, height) = max(round(_REACH * focal), 1), np.maximum(np.rint(_PATCH * focal), 1).astype(int)
    around = cv2.getRectSubPix(view.image, (2 * reach + 1,) * 2, (x, y))
    smooth = cv2.blur(around, (int(width), int(height)))
    flags = 4 | cv2.FLOODFILL_FIXED_RANGE
    colour = opponent_colour(smooth[reach : reach + 1, reach : reach + 1])
    area = cv2.floodFill(smooth, None, (reach, reach), (0, 0, 0), _SAME_COLOUR, _SAME_COLOUR, flags)[0]
    return colour, math.sqrt(area) / len(around)
