"""Doubts a look-alike of the wrong size, where stereo gives the scale that the features leave out.

Only the area in a class's own colours counts, so furniture that has joined the mask does not.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fovsim.inputs.errors import InputError
from fovsim.vision.core.masked_image import opponent_channels

_HUES, _SHADES = 12, 3
BINS = _HUES * _HUES * _SHADES
_BACKGROUND_WEIGHT = 6  # its colours are spread thinly, yet fill most of a room
_FEWEST_VIEWS = 20
_NO_LIMIT = 1e6
_LEAST_LIMIT = 0.05  # below this, a few stray pixels would decide
_DOUBT = 0.5  # of its familiarity is left to an oversized object, so a near-perfect match still passes


class SizeCheck(NamedTuple):
    colours: np.ndarray
    """(classes, bins): 1 for the colours that mostly belong to that class, else 0."""
    limits: np.ndarray
    """(classes,): the largest √area of those colours, in metres."""

    def trust(self, areas: np.ndarray, classes: np.ndarray) -> np.ndarray:
        """The factor on familiarity for each row of `areas`, taken for that class."""
        sizes = np.sqrt((areas * self.colours[classes]).sum(axis=1))
        return np.where(sizes > self.limits[classes], _DOUBT, 1.0)


def colour_areas(image: np.ndarray, mask: np.ndarray, metres_per_pixel: float) -> np.ndarray:
    """(bins,): the square metres of each colour inside a non-empty mask."""
    intensity, red_green, yellow_blue = opponent_channels(image[mask][None] / np.float32(255))
    levels = np.concatenate([red_green, yellow_blue, np.sqrt(intensity)]).T * (_HUES, _HUES, _SHADES)
    bins = np.ravel_multi_index(tuple(levels.astype(int).T), (_HUES, _HUES, _SHADES), mode="clip")
    return np.bincount(bins, minlength=BINS) * metres_per_pixel**2


def checked_areas(areas: ArrayLike, count: int) -> np.ndarray:
    rows = np.asarray(areas, float)
    if rows.shape != (count, BINS) or not (np.isfinite(rows) & (rows >= 0)).all():
        raise InputError(f"colour_areas needs {BINS} areas of 0 or more for each of the {count} images.")
    return rows


def fit_size_check(areas: np.ndarray, classes: np.ndarray, is_object: np.ndarray) -> SizeCheck:
    """Rows of zeros mean that the scale was unknown. The more a class's size varies, the laxer its limit."""
    members = [areas[(classes == index) & areas.any(axis=1)] for index in range(len(is_object))]
    shares = np.array([(each / each.sum(1, keepdims=True)).sum(0) / max(len(each), 1) for each in members])
    colours = shares > (np.where(is_object, 1, _BACKGROUND_WEIGHT) @ shares + 0.01) / 2
    limits = np.full(len(members), _NO_LIMIT)
    for index, each in enumerate(members):
        if is_object[index] and len(each) >= _FEWEST_VIEWS:
            usual, large = np.quantile(np.sqrt(each @ colours[index]), (0.5, 0.9))
            limits[index] = max(1.1 * large + 0.5 * (large - usual), _LEAST_LIMIT)
    return SizeCheck(colours.astype(np.float32), limits)
