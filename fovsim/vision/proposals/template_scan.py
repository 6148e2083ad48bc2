"""Correlates 48-cell versions of upright plates with a picture, at every size and proportion."""

import math
from collections import defaultdict
from collections.abc import Sequence

import cv2
import numpy as np

from fovsim.vision.proposals.template_kernels import RUN, coarse_peaks
from fovsim.vision.proposals.template_model import SignModel

_SMALLEST_SIDE, _SIDE_STEP = 11, 1.22  # the root of the area, in pixels
_ASPECT_STEP = 1.35
_STRETCHES = range(-2, 3)  # in steps: slant, and prints that were fitted to another shape
_LONG = 3  # the aspect from which a template has 16 × 3 cells, not 8 × 6
_LEAST_CONTRAST = 0.15  # of the sample's
_LEAST_CORRELATION = 0.55
_MOST_PEAKS = 6000  # at one size
_MOST_TEMPLATES = 256  # that the kernel tells apart
_CUT_FROM, _OVERHANG = 5, 2  # a plate whose cells have so many pixels may stick out by so many cells


class CoarseScan:
    """Signs of about one shape share the reduced pictures, and each place goes to the likest of them."""

    def __init__(self, signs: Sequence[SignModel]) -> None:
        members = defaultdict(list)
        for index, sign in enumerate(signs):
            long = max(sign.aspect, 1 / sign.aspect) > _LONG
            shape = (2 * RUN, 3) if long else (RUN, 6)
            tall = sign.aspect < 0.8
            for stretch in _STRETCHES:
                step = round(math.log(sign.aspect, _ASPECT_STEP)) + stretch
                members[step, shape, tall, index // _MOST_TEMPLATES].append(index)
        self._groups = []
        for (step, shape, tall, _), indices in members.items():
            templates = [signs[index].template(*shape[:: -1 if tall else 1]) for index in indices]
            pictures = np.array([t.picture.T if tall else t.picture for t in templates], order="C")
            contrast = _LEAST_CONTRAST * min(template.contrast for template in templates)
            self._groups.append((_ASPECT_STEP**step, tall, pictures, contrast, np.array(indices)))

    def __call__(self, pyramid: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The peaks' poses, signs and correlations."""
        found, peaks = [np.empty((0, 10))], np.empty((_MOST_PEAKS, 4))
        extent = np.array(pyramid[0].shape[::-1])
        steps = math.log(min(extent) / _SMALLEST_SIDE, _SIDE_STEP)
        for aspect, tall, pictures, contrast, signs in self._groups:
            shape = np.array(pictures.shape[1:] if tall else pictures.shape[:0:-1])
            for side in _SMALLEST_SIDE * _SIDE_STEP ** np.arange(steps):
                size = side * aspect ** np.array([0.5, -0.5])
                cell = size / (shape + 2)
                if min(cell) < 0.95 or (size > extent).any():
                    continue
                octave = min(int(math.log2(min(cell) * 1.3)), len(pyramid) - 1)
                level = cv2.resize(pyramid[octave], np.rint(extent / cell).astype(int))
                cell = np.array(pyramid[octave].shape[::-1]) * 2**octave / level.shape[::-1]
                overhang = _OVERHANG if max(cell) > _CUT_FROM else 0
                if overhang:
                    level = cv2.copyMakeBorder(level, *[overhang] * 4, cv2.BORDER_REPLICATE)
                count = coarse_peaks(
                    cv2.transpose(level) if tall else level, pictures, contrast, _LEAST_CORRELATION, peaks
                )
                rows, corners = np.zeros((count, 10)), peaks[:count, 2:0:-1] if tall else peaks[:count, 1:3]
                rows[:, :2], rows[:, 2:6:3] = (corners + shape / 2 - overhang) * cell - 0.5, size / 2
                rows[:, 8], rows[:, 9] = signs[peaks[:count, 3].astype(int)], peaks[:count, 0]
                found.append(rows)
        everything = np.vstack(found)
        return everything[:, :8], everything[:, 8].astype(int), everything[:, 9]
