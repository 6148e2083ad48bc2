"""Finds where a wide picture may show any of several signs, however few pixels they cover.

First guesses come from a coarse correlation, and from the boxes of patches that stand out. The best are
aligned, which covers slant and roll, and compared at up to the picture's own resolution.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from fovsim.inputs.images import ImageSource, as_rgb
from fovsim.vision.proposals import template_poses as geometry
from fovsim.vision.proposals.patches import patch_poses, unlike_the_wall
from fovsim.vision.proposals.sightings import Sightings, joined
from fovsim.vision.proposals.template_compare import Comparer
from fovsim.vision.proposals.template_model import sign_models
from fovsim.vision.proposals.template_odds import colour_only_odds
from fovsim.vision.proposals.template_scan import CoarseScan

_WALL_DIFFERENCES, _HUE_STRENGTHS = (26, 60), (10, 20, 40)
# How many places each stage keeps, for one sign.
_SCANNED, _PEAKS, _BOXES, _FEW, _FINALISTS, _BY_COLOUR = 2000, 400, 110, 80, 20, 10
_TINY_AREA = 100  # pixels. Three quarters of so few would fit anything.
_SHRUNK = 0.85  # a tiny patch's box may take in a rim of wall
_EITHER_WAY = math.radians(30)  # a box that is rolled further may as well be rolled the other way


class SampleFinder:
    def __init__(self, samples: Sequence[ImageSource]) -> None:
        models = [sign_models(as_rgb(sample)) for sample in samples]
        self._signs = [sign for some in models for sign in some]
        self._samples = [index for index, some in enumerate(models) for _ in some]
        self._hues = sorted({sign.colour.hue for sign in self._signs if sign.colour.hue is not None})
        self._scan = CoarseScan(self._signs)

    def find(self, image: ImageSource) -> Sightings:
        """Distinct places, the likeliest first, each with the sign that it is likest to."""
        compare = Comparer(self._signs, np.ascontiguousarray(as_rgb(image)))
        vivid = {hue: patch_poses(compare.colours.strength(hue), _HUE_STRENGTHS) for hue in self._hues}
        patches = np.vstack([patch_poses(unlike_the_wall(compare.rgb), _WALL_DIFFERENCES), *vivid.values()])
        peaks, boxes = self._peaks(compare), self._boxes(compare, patches)

        few, last = self._share(_FEW), self._share(_FINALISTS)
        whole = compare(joined(peaks, boxes), finest=11, rounds=3).best_of_each(few)
        whole = compare(whole, finest=15, rounds=4)
        partial = compare(
            _not_tiny(joined(peaks.best_of_each(few), boxes)), finest=11, rounds=3, partial=True
        )
        finalists = joined(whole, partial.best_of_each(last)).distinct(for_each_sign=True).best_of_each(last)
        if len(self._signs) > 1:  # a coarse look may have given a place to the wrong sign
            poses, signs = self._with_each_sign(finalists.distinct().poses[:_FINALISTS])
            rivals = Sightings.guessed(poses, signs, np.zeros(len(poses)))
            finalists = joined(finalists, compare(rivals, finest=15, rounds=3).best(_FINALISTS))
        whole = compare(finalists, finest=29, rounds=4)
        partial = compare(_not_tiny(finalists), finest=29, rounds=4, partial=True)
        return joined(whole, partial, *self._by_colour(compare, vivid)).distinct()

    def identify(self, pose: np.ndarray, sign: int) -> tuple[int, np.ndarray]:
        """The index of a sighting's sample, and the (4, 2) pixels of the corners of that sample's plate."""
        return self._samples[sign], geometry.outline(pose, self._signs[sign].corners)

    def _share(self, count: int) -> int:
        """Each sign's, of a number of places that grows with the root of the number of signs."""
        return math.ceil(count / math.sqrt(len(self._signs)))

    def _peaks(self, compare: Comparer) -> Sightings:
        poses, signs, correlations = self._scan(compare.pyramid, self._share(_SCANNED))
        return Sightings.guessed(poses, signs, compare.colour(poses, signs) + 30 * correlations).best_of_each(
            self._share(_PEAKS)
        )

    def _boxes(self, compare: Comparer, patches: np.ndarray) -> Sightings:
        """The patches that are likest to a sign in colour and shape, and are more than specks."""
        shrunk = patches[geometry.areas(patches) < _TINY_AREA] * [1, 1, *[_SHRUNK] * 6]
        turned = geometry.turned(patches[np.abs(geometry.rolls(patches)[:, 0]) > _EITHER_WAY])
        poses, signs = self._with_each_sign(np.vstack([patches, shrunk, turned]))
        size = np.log(geometry.areas(poses).clip(max=2 * _TINY_AREA))
        merit = compare.colour(poses, signs) - 4 * compare.stretch(poses, signs) + size
        return Sightings.guessed(poses, signs, merit).best_of_each(self._share(_BOXES))

    def _by_colour(self, compare: Comparer, vivid: dict[float, np.ndarray]) -> Iterator[Sightings]:
        for index, sign in enumerate(self._signs):
            if sign.colour.hue is not None:
                poses = vivid[sign.colour.hue]
                signs = np.full(len(poses), index)
                stretch = np.minimum(
                    *(compare.stretch(way, signs) for way in (poses, geometry.turned(poses)))
                )
                odds = colour_only_odds(compare.colour(poses, signs), geometry.areas(poses), stretch)
                yield Sightings.guessed(poses, signs, odds).best(_BY_COLOUR)

    def _with_each_sign(self, poses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.tile(poses, (len(self._signs), 1)), np.repeat(np.arange(len(self._signs)), len(poses))


def _not_tiny(places: Sightings) -> Sightings:
    return places.take(geometry.areas(places.poses) > _TINY_AREA)
