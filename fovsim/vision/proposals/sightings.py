"""Places in a picture, each with the sign that it may show."""

from typing import NamedTuple

import numpy as np

from fovsim.vision.proposals import template_poses as geometry
from fovsim.vision.proposals.template_scan import highest, highest_of_each

_INSIDE = 0.7
_FRAGMENT, _SURROUND = 0.3, 2  # the sides, relative to a place's own, between which others are the same thing


class Sightings(NamedTuple):
    """One row for each place."""

    poses: np.ndarray
    """(n, 8), as `template_kernels` defines them."""
    signs: np.ndarray
    """Which `SignModel`."""
    odds: np.ndarray
    """The log odds that it is that sign. Of a first guess, only an order of merit."""
    agreement: np.ndarray
    """Minus the log of the share of the variance left unexplained. NaN if no pattern was compared."""

    @classmethod
    def guessed(cls, poses: np.ndarray, signs: np.ndarray, odds: np.ndarray) -> "Sightings":
        return cls(poses, signs, odds, np.full(len(odds), np.nan))

    def take(self, rows: np.ndarray | slice) -> "Sightings":
        return Sightings(*(column[rows] for column in self))

    def best(self, count: int) -> "Sightings":
        return self.take(highest(self.odds, count))

    def best_of_each(self, count: int) -> "Sightings":
        return self.take(highest_of_each(self.odds, self.signs, count))

    def distinct(self, for_each_sign: bool = False) -> "Sightings":
        """Best first, without those whose middle lies well inside a better one of roughly their size."""
        ranked = self.best(len(self.odds))
        sides = np.sqrt(geometry.areas(ranked.poses))
        ratios = sides[:, None] / sides
        covered = (
            (geometry.reach(ranked.poses, ranked.poses) < _INSIDE)
            & (ratios > _FRAGMENT)
            & (ratios < _SURROUND)
        )
        if for_each_sign:
            covered &= ranked.signs[:, None] == ranked.signs
        return ranked.take(~np.tril(covered, -1).any(1))


def joined(*parts: Sightings) -> Sightings:
    return Sightings(*map(np.concatenate, zip(*parts, strict=True)))
