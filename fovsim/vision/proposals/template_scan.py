"""Correlates 48-cell versions of upright plates with a picture, at every size and proportion."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from fovsim.vision.proposals.template_kernels import BAND, RUN, coarse_peaks
from fovsim.vision.proposals.template_model import SignModel

_SIDE_STEP = 1.27
_ASPECT_STEP = 1.35
# Steps from a plate's own aspect (for slant, and prints that were fitted to another shape), each with the
# root of the least area that is sought, in pixels. Anything smaller must stand out as a patch.
_SMALLEST_SIDES = {-2: 19.3, -1: 13.5, 0: 12.0, 1: 13.5, 2: 19.3}
_LONG = 3  # the aspect from which a template has 16 × 3 cells, not 8 × 6
_TALL = 0.8
_LEAST_CONTRAST = 0.15  # of the sample's
_LEAST_CORRELATION = 0.55
_MOST_PEAKS = 20_000  # at one size
_MOST_TEMPLATES = 256  # that the kernel tells apart
_CUT_FROM, _OVERHANG = 5, 2  # a plate whose cells have so many pixels may stick out by so many cells


class _Group(NamedTuple):
    """The signs that are sought at one aspect."""

    aspect: float
    smallest_side: float
    tall: bool
    """Then the templates and the picture are transposed, since the kernel wants wide ones."""
    templates: np.ndarray
    least_contrast: float
    signs: np.ndarray

    @property
    def shape(self) -> tuple[int, int]:
        _, rows, columns = self.templates.shape
        return (rows, columns) if self.tall else (columns, rows)


class CoarseScan:
    """Signs of about one shape share the reduced pictures, and each place goes to the likest of them."""

    def __init__(self, signs: Sequence[SignModel]) -> None:
        members = defaultdict(list)
        for index, sign in enumerate(signs):
            shape = (2 * RUN, BAND) if max(sign.aspect, 1 / sign.aspect) > _LONG else (RUN, 2 * BAND)
            for stretch, side in _SMALLEST_SIDES.items():
                step = round(math.log(sign.aspect, _ASPECT_STEP)) + stretch
                members[step, shape, sign.aspect < _TALL, index // _MOST_TEMPLATES].append((index, side))
        self._groups = []
        for (step, shape, tall, _), sought in members.items():
            indices, sides = zip(*sought, strict=True)
            templates = [signs[index].template(*shape[:: -1 if tall else 1]) for index in indices]
            pictures = np.array([t.picture.T if tall else t.picture for t in templates], order="C")
            contrast = _LEAST_CONTRAST * min(template.contrast for template in templates)
            self._groups.append(
                _Group(_ASPECT_STEP**step, min(sides), tall, pictures, contrast, np.array(indices))
            )

    def __call__(self, pyramid: list[np.ndarray], most: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The poses, signs and correlations of each sign's `most` highest peaks."""
        buffer, found, places = np.empty((_MOST_PEAKS, 4), np.float32), [], []
        for group in self._groups:
            for level, place in _levels(pyramid, group):
                level = cv2.transpose(level) if group.tall else level
                count = coarse_peaks(level, group.templates, group.least_contrast, _LEAST_CORRELATION, buffer)
                peaks = buffer[:count, [0, 2, 1, 3]] if group.tall else buffer[:count].copy()
                peaks[:, 3] = group.signs[peaks[:, 3].astype(int)]
                found.append(peaks)
                places.append(place)
        peaks = np.concatenate([buffer[:0], *found])
        rows = highest_of_each(peaks[:, 0], peaks[:, 3].astype(int), most)
        levels = np.searchsorted(np.cumsum([len(each) for each in found]), rows, "right")
        peaks, (cell, first, half) = peaks[rows], np.reshape(places, (-1, 3, 2))[levels].swapaxes(0, 1)
        poses = np.zeros((len(rows), 8))
        poses[:, :2], poses[:, 2:6:3] = (peaks[:, 1:3] + first) * cell - 0.5, half
        return poses, peaks[:, 3].astype(int), peaks[:, 0]


def highest(values: np.ndarray, count: int) -> np.ndarray:
    """The indices of so many, in falling order."""
    rows = np.argpartition(-values, count)[:count] if len(values) > count else np.arange(len(values))
    return rows[np.argsort(-values[rows])]


def highest_of_each(values: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
    """The indices of so many in each group. A plain sign fits more places, and would crowd out the others."""
    members = (np.flatnonzero(groups == group) for group in range(groups.max(initial=0) + 1))
    return np.concatenate([rows[highest(values[rows], count)] for rows in members])


def _levels(pyramid: list[np.ndarray], group: _Group) -> Iterator[tuple[np.ndarray, tuple[float, ...]]]:
    """The picture at one pixel to a cell, for each size of plate.

    With each come three pairs: a cell's pixels, the cells to the first window's middle, and half the plate.
    """
    (height, width), (columns, rows) = pyramid[0].shape, group.shape
    across, down = group.smallest_side * group.aspect**0.5, group.smallest_side / group.aspect**0.5
    while across <= width and down <= height:
        cell = across / (columns + 2), down / (rows + 2)
        if min(cell) >= 0.95:
            octave = min(int(math.log2(min(cell) * 1.3)), len(pyramid) - 1)
            source = pyramid[octave]
            level = cv2.resize(source, (round(width / cell[0]), round(height / cell[1])))
            cell = source.shape[1] * 2**octave / level.shape[1], len(source) * 2**octave / len(level)
            overhang = _OVERHANG if max(cell) > _CUT_FROM else 0
            if overhang:
                level = cv2.copyMakeBorder(level, *[overhang] * 4, cv2.BORDER_REPLICATE)
            yield level, (*cell, columns / 2 - overhang, rows / 2 - overhang, across / 2, down / 2)
        across, down = across * _SIDE_STEP, down * _SIDE_STEP
