"""The default attention for naming objects."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from fovsim.gaze.attention.base import Attention
from fovsim.gaze.events import Proposal
from fovsim.gaze.view import View
from fovsim.head import Frame
from fovsim.vision.segmentation.objectness import Things, best_apart, find_things
from fovsim.vision.stc.model import STC
from fovsim.vision.stc.peaks import find_peaks

PEAKS = 64
_PAPERS_PEAKS = 32
_SPACING = math.radians(1.2)
_LEAST_SCORE = 0.3
_MAP_WIDTH = 320


def elevations_of(pixels: np.ndarray, frame: Frame) -> np.ndarray:
    origin = frame.camera.placement(frame.pose)[1]
    return np.arcsin((frame.camera.back_project(pixels, 1.0, frame.pose) - origin)[:, 2].clip(-1, 1))


class ObjectAttention(Attention):
    """Proposes the peaks of STC under `paper`, and the patches that are likest to objects under `robust`."""

    def __init__(self, profile: str = "robust", device: str = "cpu") -> None:
        self._profile, self._device = profile, device
        self.reset(0)

    def reset(self, seed: int) -> None:
        self._stc = STC(seed, "paper", self._device) if self._profile == "paper" else None
        self.saliency = None
        self._view: View | None = None
        self._proposals: list[Proposal] = []

    def propose(self, view: View) -> Sequence[Proposal]:
        if view is self._view:
            return self._proposals
        if self._stc:
            self.saliency = self._stc(view.image)
            peaks = find_peaks(self.saliency, view.left.camera.size, _PAPERS_PEAKS)
            self._proposals = [Proposal((x, y), peak) for x, y, peak in peaks]
        else:
            things = find_things(view.image, view.left.camera.fx)
            scores = things.scores(elevations_of(things.centres, view.left))
            self.saliency = _heat_map(things, scores, view.left.camera.size)
            self._proposals = self._choose(view, things, scores)
        self._view = view
        return self._proposals

    def _choose(self, view: View, things: Things, scores: np.ndarray) -> list[Proposal]:
        best = best_apart(things, scores, PEAKS, _SPACING * view.left.camera.fx)
        return [
            Proposal(tuple(things.centres[row].tolist()), score)
            for row, score in best
            if score >= _LEAST_SCORE
        ]


def _heat_map(things: Things, scores: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """The best score of any box over each place."""
    scale = _MAP_WIDTH / size[0]
    heat = np.zeros((max(round(size[1] * scale), 1), _MAP_WIDTH), np.float32)
    for row in np.argsort(scores)[np.count_nonzero(scores < _LEAST_SCORE) :]:
        left, top, right, bottom = np.rint(things.boxes[row] * scale).astype(int).tolist()
        heat[top:bottom, left:right] = scores[row]
    return cv2.GaussianBlur(heat, (0, 0), 1.5)
