"""An object alone, and how a photograph gives many such."""

import math

import cv2
import numpy as np

CutOut = np.ndarray
"""uint8 (h, w, 4), cropped to the object. The colours are multiplied by the alpha."""

_WHOLE_SHARE = 0.3
_LEAST_SPAN = 0.4  # of the photograph; with a smaller object, the whole would teach its surroundings
_ANY_ROLL_SHARE = 0.25


def cut_outs_of_photograph(
    image: np.ndarray, mask: np.ndarray, count: int, side: int, rng: np.random.Generator
) -> list[CutOut]:
    """Slanted and turned at random. Some are of the whole photograph, in case the mask is wrong."""
    whole = cv2.cvtColor(image, cv2.COLOR_RGB2RGBA)
    masked = _cropped(whole * mask[..., None]) if mask.any() else whole
    share = _WHOLE_SHARE if max(masked.shape[:2]) > _LEAST_SPAN * min(mask.shape) else _WHOLE_SHARE / 3
    return [_turned(whole if rng.random() < share else masked, side, rng) for _ in range(count)]


def _turned(cut_out: CutOut, side: int, rng: np.random.Generator) -> CutOut:
    roll = rng.uniform(0, math.tau) if rng.random() < _ANY_ROLL_SHARE else rng.normal(0, 0.15)
    slant = rng.uniform(0, math.tau)
    scale = 0.7 * side / max(cut_out.shape[:2])
    size = [max(round(scale * length), 4) for length in cut_out.shape[1::-1]]
    linear = _rotation(roll + slant) @ np.diag([1, rng.uniform(0.7, 1)]) @ _rotation(-slant)
    warp = np.column_stack([linear, side / 2 - linear @ size / 2])
    return _cropped(
        cv2.warpAffine(cv2.resize(cut_out, size, interpolation=cv2.INTER_AREA), warp, (side, side))
    )


def _rotation(angle: float) -> np.ndarray:
    return np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])


def _cropped(layer: np.ndarray) -> CutOut:
    left, top, width, height = cv2.boundingRect(cv2.extractChannel(layer, 3))
    return layer[top : top + height, left : left + width].copy()
