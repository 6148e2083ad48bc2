"""Weighs what is known of a place into the log odds that it is the sign.

The weights are those of a logistic regression, rounded. It was fitted to generated rooms (plain, rolled,
partly hidden, with snapshots and grey pictures as samples) and to photographs of stations.
"""

from typing import NamedTuple

import numpy as np


class Cues(NamedTuple):
    """One value for each place."""

    pattern: np.ndarray
    """−log of the share of the variance that the sample leaves unexplained, times `detail`."""
    detail: np.ndarray
    """Grows with the pixels compared. The more there are, the more a poor match speaks against a place."""
    colour: np.ndarray
    """A log likelihood ratio; 0 for a grey sample."""
    patch: np.ndarray
    """From 0 to 1, how well the plate coincides with a patch that stands out."""
    fainter: np.ndarray
    harsher: np.ndarray
    """By how much the log of its contrast is below or above the sample's."""
    stretch: np.ndarray
    """How far the log of its aspect is from the sample's."""
    shear: np.ndarray
    roll: np.ndarray
    """Radians."""
    partial: np.ndarray
    """1 if a quarter was taken to be hidden."""


_WEIGHTS = np.array([1.7, -0.9, 0.55, 4, -0.7, -4, -0.5, -0.5, -1, -0.7])
_BIAS = -4.9


def log_odds(cues: np.ndarray) -> np.ndarray:
    """From rows of `Cues`."""
    return cues @ _WEIGHTS + _BIAS
