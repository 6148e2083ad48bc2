"""Weighs what is known of a place into the log odds that it is the sign.

The weights are those of a logistic regression, rounded. It was fitted to generated rooms (plain, rolled,
partly hidden, with snapshots and grey pictures as samples) and to half of a set of station photographs.
"""

from typing import NamedTuple

import numpy as np


class Cues(NamedTuple):
    """One value for each place."""

    detail: np.ndarray
    """Grows with the pixels compared, and so with how much a good or a poor match means."""
    misfit: np.ndarray
    """`detail` times the share of the variance that the sample leaves unexplained."""
    pattern: np.ndarray
    """`detail` times minus the log of that share, which tells good matches from excellent ones."""
    colour: np.ndarray
    """A log likelihood ratio; 0 for a grey sample."""
    apart: np.ndarray
    """From 0 to 1, how well it stands out from its surroundings on every side."""
    fainter: np.ndarray
    harsher: np.ndarray
    """By how much the log of its contrast is below or above the sample's."""
    stretch: np.ndarray
    """How far the log of its aspect is from the sample's."""
    roll: np.ndarray
    """Radians."""
    partial: np.ndarray
    """1 if a quarter was taken to be hidden."""


_WEIGHTS = {
    "detail": 2.3,
    "misfit": -3.2,
    "pattern": 1.0,
    "colour": 0.5,
    "apart": 3.0,
    "fainter": -0.9,
    "harsher": -4.0,
    "stretch": -0.8,
    "roll": -2.4,
    "partial": -0.9,
}
_BIAS = -6.4
_AMPLE_AREA = 600  # pixels


def log_odds(cues: Cues) -> np.ndarray:
    return np.dot([_WEIGHTS[name] for name in cues._fields], cues) + _BIAS


def colour_only_odds(colour: np.ndarray, area: np.ndarray, stretch: np.ndarray) -> np.ndarray:
    """A lit sign that is blurred, or seen from behind, is no more than a patch of a rare colour.

    These weights are chosen, not fitted: such a patch is a long shot, but ahead of any chance match.
    """
    return -4 + 0.4 * colour + 0.6 * np.log(area.clip(max=_AMPLE_AREA) / _AMPLE_AREA) - stretch
