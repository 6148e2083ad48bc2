"""A saliency map fine enough to tell small neighbouring objects apart, and its peaks."""

from dataclasses import replace

import cv2
import numpy as np

from fovsim.vision.core.arrays import resize
from fovsim.vision.saliency_map import peak_to_one
from fovsim.vision.stc.model import STC

_WIDTH = 320
_TEMPLATES = 2500
_SCALES = ((2.0, 15), (3.2, 27))  # a centre's σ and its surround's side, in pixels of the map
_LAB_WEIGHTS = np.array([0.4, 1, 1], np.float32) ** 2
_PEAK_SPACING = 1 / 50  # of the map's width


class ObjectSaliency:
    """STC with small, dense templates, times how far each spot's colour is from its surround's median.

    STC finds what is rare in the picture but blurs it; the second factor puts the peak on the object.
    """

    def __init__(self, seed: int = 0, device: str = "cpu") -> None:
        self._stc = STC(seed, device=device, templates=_TEMPLATES)
        self._stc.preset = replace(self._stc.preset, sides=(8, 16), halvings=1, min_blur=4)

    def __call__(self, image: np.ndarray) -> np.ndarray:
        """float32 in [0, 1], 320 wide."""
        size = _WIDTH, max(round(_WIDTH * len(image) / image.shape[1]), 1)
        lab = cv2.cvtColor(resize(image, size), cv2.COLOR_RGB2Lab)
        contrast = np.zeros(size[::-1], np.float32)
        for sigma, side in _SCALES:
            difference = cv2.absdiff(lab, cv2.medianBlur(lab, side)).astype(np.float32)
            contrast += cv2.GaussianBlur(np.sqrt(difference**2 @ _LAB_WEIGHTS), (0, 0), sigma)
        return peak_to_one(contrast * cv2.resize(self._stc(image), size, interpolation=cv2.INTER_AREA))


def find_peaks(saliency: np.ndarray, size: tuple[int, int], most: int) -> list[tuple[float, float, float]]:
    """The highest local maxima as (x, y, value), in the pixels of an image of `size` (width, height)."""
    side = 2 * max(round(_PEAK_SPACING * saliency.shape[1]), 1) + 1
    highest = cv2.dilate(saliency, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side)))
    rows, columns = np.nonzero((saliency >= highest) & (saliency > 0))
    best = np.argsort(-saliency[rows, columns], kind="stable")[:most]
    x, y = ((np.column_stack([columns, rows])[best] + 0.5) * size / saliency.shape[::-1] - 0.5).T
    return list(zip(x.tolist(), y.tolist(), saliency[rows, columns][best].tolist(), strict=True))
