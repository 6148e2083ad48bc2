"""Local features for printed objects, which settle a doubtful name when the print is plainly there."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import cv2
import numpy as np

PRINT_SIDE = 192
"""Of the picture in which features are found. The portraits should show their objects about as large."""
PLACES, LENGTH = 4, 128
_MOST_FEATURES = 300  # in one picture
_LIKENESS = 0.93  # the least cosine of a match
_OFF_CENTRE, _SIZES = 0.2, (0.6, 1.25)  # of the picture, for the object that a match implies
_SAME_CENTRE, _SAME_SIZE, _SAME_TURN = 0.12, 0.2, 0.35
_SAME_SPOT = 3  # pixels
_BY_CHANCE, _MARGIN_EACH = 3, 0.1  # features that agree
_SCALE = 510  # of a descriptor's bytes


class Prints(NamedTuple):
    """A row for each SIFT feature of the classes' portraits."""

    descriptors: np.ndarray
    """uint8 RootSIFT."""
    places: np.ndarray
    """The object's centre (x, y) and longer side in the feature's own frame, and the feature's angle."""
    owners: np.ndarray

    def support(self, rgb: np.ndarray, classes: Sequence[int]) -> np.ndarray:
        """What the picture's print adds to the margin of each class."""
        return _MARGIN_EACH * np.maximum(np.subtract(self.agreeing(rgb, classes), _BY_CHANCE), 0)

    def agreeing(self, rgb: np.ndarray, classes: Sequence[int]) -> list[int]:
        """For each class, how many features of a picture agree on one pose in which it fills the picture."""
        spots, frames, descriptors = _features(rgb, None)
        return [self._agreeing(spots, frames, descriptors, self.owners == each) for each in classes]

    def _agreeing(
        self, spots: np.ndarray, frames: np.ndarray, descriptors: np.ndarray, own: np.ndarray
    ) -> int:
        if not (len(spots) and own.any()):
            return 0
        cosines = descriptors / _SCALE @ self.descriptors[own].T.astype(np.float32)
        x, y, side, angle = self.places[own][cosines.argmax(axis=1)].T
        centres, sizes = (spots + (x + 1j * y) * frames) / PRINT_SIDE, side * np.abs(frames) / PRINT_SIDE
        fits = (np.abs(centres - (0.5 + 0.5j)) < _OFF_CENTRE) & (_SIZES[0] < sizes) & (sizes < _SIZES[1])
        kept = np.flatnonzero(fits & (cosines.max(axis=1) > _LIKENESS))
        # SIFT gives one spot a feature for each of its directions.
        kept = kept[np.unique(np.round(spots[kept] / _SAME_SPOT), return_index=True)[1]]
        poses = centres[kept], sizes[kept], np.exp(1j * (np.angle(frames) - angle))[kept]
        limits = _SAME_CENTRE, _SAME_SIZE, _SAME_TURN
        same = [np.abs(each[:, None] - each) < limit for each, limit in zip(poses, limits, strict=True)]
        return int(np.all(same, axis=0).sum(axis=1).max(initial=0))


def learn_prints(portraits: Iterable[tuple[int, np.ndarray]]) -> Prints | None:
    """From class numbers, each with an RGBA picture that is cropped to its object. None if all are plain."""
    rows = []
    for owner, portrait in portraits:
        inner = cv2.erode(cv2.extractChannel(portrait, 3), np.ones((5, 5), np.uint8), borderValue=0)
        spots, frames, descriptors = _features(cv2.cvtColor(portrait, cv2.COLOR_RGBA2RGB), inner)
        centres = (complex(*inner.shape[::-1]) / 2 - spots) / frames
        places = np.column_stack(
            [centres.real, centres.imag, max(inner.shape) / np.abs(frames), np.angle(frames)]
        )
        packed = np.rint(descriptors * _SCALE).clip(0, 255).astype(np.uint8)
        rows.append((packed, places.astype(np.float32), np.full(len(spots), owner, np.uint16)))
    return Prints(*map(np.concatenate, zip(*rows, strict=True))) if any(len(row[0]) for row in rows) else None


def _features(rgb: np.ndarray, mask: np.ndarray | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Their places, and their sizes and angles, as complex numbers; and their descriptors, of length 1."""
    grey = cv2.normalize(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
    points, counts = cv2.SIFT_create(_MOST_FEATURES, contrastThreshold=0.03).detectAndCompute(grey, mask)
    x, y, size, degrees = np.reshape([(*point.pt, point.size, point.angle) for point in points], (-1, 4)).T
    counts = np.empty((0, LENGTH), np.float32) if counts is None else counts
    descriptors = np.sqrt(counts / (counts.sum(axis=1, keepdims=True) + 1e-6))
    return x + 1j * y, size * np.exp(1j * np.radians(degrees)), descriptors
