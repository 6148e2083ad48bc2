"""Compares places in one picture with the signs that they may show."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from fovsim.vision.proposals import template_poses as geometry
from fovsim.vision.proposals.sightings import Sightings
from fovsim.vision.proposals.sign_colour import SceneColours, apartness, chroma, colour_evidence
from fovsim.vision.proposals.template_kernels import align, mean_colours
from fovsim.vision.proposals.template_model import SignModel
from fovsim.vision.proposals.template_odds import Cues, log_odds

_GRID_SIDES = np.array([3, 4, 6, 8, 11, 15, 21, 29, 41, 58])
_GRID_BOUNDS = np.sqrt(_GRID_SIDES[1:] * _GRID_SIDES[:-1])
_INSIDE = np.linspace(-0.7, 0.7, 6)[np.argwhere(np.ones((6, 6)))][
    None
].copy()  # in C's order, as `_BESIDE` is
_BESIDE = np.array(
    [[(along, out)[::way] for along in (-0.6, 0, 0.6)] for out in (-1.5, 1.5) for way in (1, -1)]
)
_FAINT = 0.03  # a contrast that is lost in noise
_LEAST_MISFIT = 0.01  # no real camera agrees better


class Comparer:
    """Holds what all the signs share of the picture."""

    def __init__(self, signs: Sequence[SignModel], rgb: np.ndarray) -> None:
        self.rgb, self.colours = rgb, SceneColours(rgb)
        self.pyramid = pyramid = [cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY).astype(np.float32)]
        while min(pyramid[-1].shape) >= 32:
            pyramid.append(cv2.resize(pyramid[-1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
        self._signs = signs
        self._aspects = np.array([sign.aspect for sign in signs])
        self._chromas = np.array([sign.colour.mean for sign in signs])
        self._in_colour = np.array([sign.colour.known for sign in signs])

    def __call__(self, places: Sightings, finest: int, rounds: int, partial: bool = False) -> Sightings:
        """Aligns each on at most about `finest` squared cells; if `partial`, without its worst quarter."""
        poses, signs, cells, misfit, contrast = self._align(places, finest, rounds, partial)
        detail = ((cells - 8).clip(min=1) / 100) ** 0.3  # neighbouring pixels are correlated, hence the root
        agreement, inside = -np.log(misfit + _LEAST_MISFIT), mean_colours(self.rgb, poses, _INSIDE)
        cues = Cues(
            detail=detail,
            misfit=detail * misfit,
            pattern=detail * agreement,
            colour=self._colour(inside, signs),
            apart=apartness(inside, mean_colours(self.rgb, poses, _BESIDE)),
            fainter=(-contrast).clip(min=0),
            harsher=contrast.clip(min=0),
            stretch=self.stretch(poses, signs),
            roll=np.abs(geometry.rolls(poses)).min(1),
            partial=np.full(len(poses), partial),
        )
        return Sightings(poses, signs, log_odds(cues), agreement)

    def colour(self, poses: np.ndarray, signs: np.ndarray) -> np.ndarray:
        """As in `Cues`."""
        return self._colour(mean_colours(self.rgb, poses, _INSIDE), signs)

    def stretch(self, poses: np.ndarray, signs: np.ndarray) -> np.ndarray:
        """As in `Cues`."""
        width, height = geometry.sizes(poses).T
        return np.abs(np.log(width / height / self._aspects[signs]))

    def _colour(self, inside: np.ndarray, signs: np.ndarray) -> np.ndarray:
        return (
            colour_evidence(chroma(inside[:, 0]), self._chromas[signs], self.colours) * self._in_colour[signs]
        )

    def _align(self, places: Sightings, finest: int, rounds: int, partial: bool) -> tuple[np.ndarray, ...]:
        """In a new order: poses, signs, pixels compared, misfits, and log contrasts over the sample's."""
        sizes = geometry.sizes(places.poses)
        wanted = np.minimum(sizes - 2, finest * self._aspects[places.signs, None] ** [0.5, -0.5])
        grids = _GRID_SIDES[np.searchsorted(_GRID_BOUNDS, wanted)]
        octaves = (
            np.log2(np.minimum(*(sizes / (grids + 2)).T) * 1.3).clip(0, len(self.pyramid) - 1).astype(int)
        )
        keys = ((places.signs * 64 + grids[:, 0]) * 64 + grids[:, 1]) * 64 + octaves
        order = np.argsort(keys)
        poses, signs, grids, octaves = places.poses[order], places.signs[order], grids[order], octaves[order]
        fits, expected = np.empty((len(poses), 3)), np.empty(len(poses))
        for first, last in pairwise(np.flatnonzero(np.diff(keys[order], prepend=-1, append=-1)).tolist()):
            template, octave = self._signs[signs[first]].template(*grids[first].tolist()), int(octaves[first])
            arrays = template.grid, template.basis, template.parts[: None if partial else 0]
            fits[first:last] = align(self.pyramid[octave], 2.0**octave, *arrays, poses[first:last], rounds)
            expected[first:last] = template.contrast
        misfit, mean, amplitude = fits.T
        contrast = np.log((amplitude.clip(min=0) / (np.abs(mean) + 1e-3) + _FAINT) / (expected + _FAINT))
        return poses, signs, np.minimum(np.multiply(*grids.T), geometry.areas(poses)), misfit, contrast
