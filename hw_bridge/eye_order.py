"""Whether a stereo pair's eyes are crossed: near things lie further right in the left picture."""

from dataclasses import dataclass

import numpy as np

from fovsim.gaze.view import View
from fovsim.head import Frame
from hw_bridge.calibration.matching import feature_pairs

_LEAST_PIXELS = 3
_AGREEING = 0.75  # a repeating pattern gives matches on both sides


@dataclass(frozen=True)
class EyeOrder:
    disparity: float
    """The median, in pixels."""
    crossed: bool | None
    """None if the scene does not tell."""


def eye_order(left: Frame, right: Frame) -> EyeOrder | None:
    """None if the eyes share too few features."""
    pairs = feature_pairs(*View(left, right, index=0).rectified)
    if pairs is None:
        return None
    disparities = pairs[0][:, 0] - pairs[1][:, 0]
    median = float(np.median(disparities))
    is_clear = abs(median) >= _LEAST_PIXELS and np.mean(disparities * median > 0) >= _AGREEING
    return EyeOrder(median, median < 0 if is_clear else None)
