"""Finds where a wide picture may show any of several signs, however few pixels they cover.

First guesses come from a coarse correlation, and from the boxes of patches that stand out. The best are
aligned, which covers slant and roll, and compared at up to the picture's own resolution.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from fovsim.inputs.images import ImageSource, as_rgb
from fovsim.vision.proposals import template_poses as geometry
from fovsim.vision.proposals.patches import patch_poses, unlike_the_wall
from fovsim.vision.proposals.sign_colour import SceneColours, chroma, colour_evidence
from fovsim.vision.proposals.template_kernels import align, coincidence, mean_colours
from fovsim.vision.proposals.template_model import sign_model
from fovsim.vision.proposals.template_odds import Cues, log_odds
from fovsim.vision.proposals.template_scan import CoarseScan

_GRID_SIDES = np.array([3, 4, 6, 8, 11, 15, 21, 29, 41, 58])
_WALL_DIFFERENCES = (22, 45, 80)
_HUE_STRENGTHS = (10, 20, 40)
_PEAKS, _PATCHES, _FEW, _FINALISTS = 700, 150, 120, 24
_BY_COLOUR = 10
_COLOUR_PER_CORRELATION = 0.03
_LEAST_MISFIT = 0.01  # no real camera agrees better


class Sightings(NamedTuple):
    """One row for each place."""

    poses: np.ndarray
    """(n, 8), as `template_kernels` defines them."""
    signs: np.ndarray
    """Which sample."""
    odds: np.ndarray
    """The log odds that it is that sign."""
    cues: np.ndarray
    """Rows of `Cues`, or of NaN where only the colour is right."""

    def take(self, rows: np.ndarray | slice) -> "Sightings":
        return Sightings(*(column[rows] for column in self))

    def ranked(self) -> "Sightings":
        return self.take(np.argsort(-self.odds, kind="stable"))

    def distinct(self) -> "Sightings":
        """Without those whose middle lies well inside an earlier one of half to three times their side."""
        sides = np.log(geometry.areas(self.poses)) / 2
        covered = (geometry.reach(self.poses, self.poses) < 0.7) & (
            np.abs(sides[:, None] - sides + 0.25) < 0.95
        )
        return self.take(~np.tril(covered, -1).any(1))


def _joined(parts: Sequence[Sightings]) -> Sightings:
    return Sightings(*map(np.concatenate, zip(*parts, strict=True))).ranked()


class _Picture:
    """What all the signs share of one picture."""

    def __init__(self, rgb: np.ndarray, hues: set[float]) -> None:
        self.rgb, self.colours = rgb, SceneColours(rgb)
        self.pyramid = pyramid = [cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY).astype(np.float32)]
        while min(pyramid[-1].shape) >= 32:
            pyramid.append(cv2.resize(pyramid[-1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
        self.vivid = {hue: patch_poses(self.colours.strength(hue), _HUE_STRENGTHS) for hue in sorted(hues)}
        self.patches = np.vstack([patch_poses(unlike_the_wall(rgb), _WALL_DIFFERENCES), *self.vivid.values()])


class SampleFinder:
    def __init__(self, samples: Sequence[ImageSource]) -> None:
        self._signs = [sign_model(as_rgb(sample)) for sample in samples]
        self._scan = CoarseScan(self._signs)
        self._aspects = np.array([sign.aspect for sign in self._signs])
        self._colours = np.array([sign.colour.mean for sign in self._signs])
        self._in_colour = np.array([sign.colour.known for sign in self._signs])

    def find(self, image: ImageSource) -> Sightings:
        """Distinct places, the likeliest first."""
        hues = {sign.colour.hue for sign in self._signs if sign.colour.hue is not None}
        picture = _Picture(np.ascontiguousarray(as_rgb(image)), hues)
        poses, signs = map(np.concatenate, zip(self._peaks(picture), self._boxes(picture), strict=True))
        few = self._compare(picture, poses, signs, finest=11).take(slice(_FEW))
        best = self._compare(picture, few.poses, few.signs, finest=15).distinct().take(slice(_FINALISTS))
        poses, signs = best.poses, best.signs
        if len(self._signs) > 1:
            poses, signs = self._with_rivals(picture, best)
        final = [self._compare(picture, poses, signs, 29, partial) for partial in (False, True)]
        return _joined([*final, *self._by_colour(picture)]).distinct()

    def _peaks(self, picture: _Picture) -> tuple[np.ndarray, np.ndarray]:
        poses, signs, correlations = self._scan(picture.pyramid)
        rows = _highest(correlations, 5 * _PEAKS)
        colour = self._colour(picture, poses[rows], signs[rows])
        rows = rows[_highest(correlations[rows] + _COLOUR_PER_CORRELATION * colour, _PEAKS)]
        return poses[rows], signs[rows]

    def _boxes(self, picture: _Picture) -> tuple[np.ndarray, np.ndarray]:
        """The patches that are likest to a sign in shape and colour."""
        patches = picture.patches
        either_way = np.abs(geometry.rolls(patches)[:, 0]) > np.radians(30)
        poses, signs = self._with_each_sign(np.vstack([patches, geometry.turned(patches[either_way])]))
        merit = self._colour(picture, poses, signs) - 4 * self._stretch(poses, signs)
        rows = _highest(
            merit + np.log(geometry.areas(poses).clip(max=200)), round(_PATCHES * len(self._signs) ** 0.5)
        )
        return poses[rows], signs[rows]

    def _with_rivals(self, picture: _Picture, places: Sightings) -> tuple[np.ndarray, np.ndarray]:
        """A coarse look may have given a place to the wrong sign, so every sign has a try at the best."""
        tries = self._compare(picture, *self._with_each_sign(places.poses[: _FINALISTS * 2 // 3]), finest=15)
        rivals = tries.take(slice(_FINALISTS))
        return np.vstack([places.poses, rivals.poses]), np.append(places.signs, rivals.signs)

    def _by_colour(self, picture: _Picture) -> Iterator[Sightings]:
        """A lit sign that is blurred, or seen from behind, is no more than a patch of a rare colour."""
        for index, sign in enumerate(self._signs):
            if sign.colour.hue is not None:
                poses = picture.vivid[sign.colour.hue]
                signs = np.full(len(poses), index)
                stretch = np.minimum(
                    self._stretch(poses, signs), self._stretch(geometry.turned(poses), signs)
                )
                size = np.log(geometry.areas(poses).clip(max=600) / 600)
                odds = -4 + 0.4 * self._colour(picture, poses, signs) + 0.6 * size - stretch
                cues = np.full((len(poses), len(Cues._fields)), np.nan)
                yield Sightings(poses, signs, odds, cues).take(_highest(odds, _BY_COLOUR))

    def _compare(
        self, picture: _Picture, poses: np.ndarray, signs: np.ndarray, finest: int, partial: bool = False
    ) -> Sightings:
        """Aligns each place on a grid of at most about `finest` squared cells, and ranks them."""
        sizes = geometry.sizes(poses)
        wanted = np.minimum(sizes - 2, finest * self._aspects[signs, None] ** [0.5, -0.5])
        grids = _GRID_SIDES[np.searchsorted(np.sqrt(_GRID_SIDES[1:] * _GRID_SIDES[:-1]), wanted)]
        octaves = np.log2((sizes / (grids + 2)).min(1) * 1.3).clip(0, len(picture.pyramid) - 1).astype(int)
        keys = ((signs * 64 + grids[:, 0]) * 64 + grids[:, 1]) * 64 + octaves
        order = np.argsort(keys, kind="stable")
        poses, signs, grids, octaves = poses[order], signs[order], grids[order], octaves[order]
        bounds = np.flatnonzero(np.diff(keys[order], prepend=-1, append=-1)).tolist()
        fits, expected = np.empty((len(poses), 3)), np.empty(len(poses))
        for first, last in pairwise(bounds):
            template, octave = self._signs[signs[first]].template(*grids[first].tolist()), octaves[first]
            arrays = template.grid, template.basis, template.parts[: None if partial else 0]
            fits[first:last] = align(
                picture.pyramid[octave], 2.0**octave, *arrays, poses[first:last], 4 if finest > 11 else 3
            )
            expected[first:last] = template.contrast
        misfit, mean, amplitude = fits.T
        contrast = np.log((amplitude / (expected * (np.abs(mean) + 1e-3))).clip(min=1e-3))
        cells = np.minimum(grids.prod(1), geometry.areas(poses))
        detail = ((cells - 8).clip(min=1) / 100) ** 0.3  # neighbouring pixels are correlated, hence the root
        rolls = geometry.rolls(poses)
        cues = Cues(
            pattern=-np.log(misfit + _LEAST_MISFIT) * detail,
            detail=detail,
            colour=self._colour(picture, poses, signs),
            patch=coincidence(poses, picture.patches),
            fainter=(-contrast).clip(min=0),
            harsher=contrast.clip(min=0),
            stretch=self._stretch(poses, signs),
            shear=np.abs(rolls[:, 0] - rolls[:, 1]),
            roll=np.abs(rolls).min(1),
            partial=np.full(len(poses), partial),
        )
        table = np.column_stack(cues)
        return Sightings(poses, signs, log_odds(table), table).ranked()

    def _with_each_sign(self, poses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.tile(poses, (len(self._signs), 1)), np.repeat(np.arange(len(self._signs)), len(poses))

    def _colour(self, picture: _Picture, poses: np.ndarray, signs: np.ndarray) -> np.ndarray:
        seen = chroma(mean_colours(picture.rgb, poses))
        return colour_evidence(seen, self._colours[signs], picture.colours) * self._in_colour[signs]

    def _stretch(self, poses: np.ndarray, signs: np.ndarray) -> np.ndarray:
        width, height = geometry.sizes(poses).T
        return np.abs(np.log(width / height / self._aspects[signs]))


def _highest(values: np.ndarray, count: int) -> np.ndarray:
    return np.argpartition(-values, count)[:count] if len(values) > count else np.arange(len(values))
