"""How much each patch of a picture looks like a thing that stands by itself, whatever its kind.

A patch is described by its size and shape, and by how it differs from three rings round it. No feature is a
colour itself. A small network weighs them; `python -m benchmarks.train_objectness` makes its weights.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from scipy.special import expit

from fovsim.vision.core.arrays import resize
from fovsim.vision.segmentation.patches import Patches, cut_into_patches
from fovsim.vision.segmentation.segmenter import to_lab

WEIGHTS = Path(__file__).with_name("objectness.npz")
_MOST_PIXELS = 640 * 480
_LEVELS = ((1, 10, 36), (2, 20, 36), (4, 20, 80))  # the reduction, the least area and the longest side
_COARSENESS = (60, 200, 600)
_RINGS = ((2, 0.0), (2, 0.6), (4, 1.6))  # how far outside a box: in pixels, plus a share of its side
_ALONG, _ONES = np.linspace(-0.7, 0.7, 4), np.ones(4)
_RING = np.float32(np.c_[np.r_[-_ONES, _ONES, _ALONG, _ALONG], np.r_[_ALONG, _ALONG, -_ONES, _ONES]])
"""Four points on each side of a box from -1 to 1: the left, right, top and bottom."""
_INSIDE = np.array([(x, y) for x in (-0.5, 0, 0.5) for y in (-0.5, 0, 0.5)], np.float32)
_BINS, _BIN_START, _BIN_WIDTHS = (10, 48, 48), (0, 32, 32), (10.1, 4, 4)
_ALIKE = 6


class Things(NamedTuple):
    """One row for each patch, in the pixels of the picture. Patches overlap."""

    boxes: np.ndarray
    """Left, top, right and bottom, the last two exclusive."""
    centres: np.ndarray
    features: np.ndarray

    def scores(self, elevations: np.ndarray) -> np.ndarray:
        """From 0 to 1. `elevations` are the radians by which the centres lie above the horizon."""
        first, first_bias, second, second_bias = _weights()
        hidden = np.column_stack([self.features, elevations]) @ first + first_bias
        return expit(hidden.clip(0) @ second + second_bias)


def find_things(image: np.ndarray, focal_length: float) -> Things:
    """`focal_length`, in pixels, turns sizes into angles."""
    size = np.array(image.shape[1::-1])
    working = size * min(np.sqrt(_MOST_PIXELS / size.prod()), 1)
    found, colours = [], None
    for reduction, least, longest in _LEVELS:
        columns, rows = np.maximum(np.rint(working / reduction), 2).astype(int).tolist()
        lab, scale = to_lab(resize(image, (columns, rows))), size / (columns, rows)
        colours = _colour_shares(lab) if colours is None else colours
        patches = _distinct(cut_into_patches(lab, _COARSENESS, least), longest)
        features = _describe(lab, patches, colours, scale[0] / focal_length)
        found.append((patches.boxes * np.tile(scale, 2), (patches.centres + 0.5) * scale - 0.5, features))
    return Things(*map(np.concatenate, zip(*found, strict=True)))


@cache
def _weights() -> list[np.ndarray]:
    with np.load(WEIGHTS) as arrays:
        return [arrays[name] for name in ("first", "first_bias", "second", "second_bias")]


def _distinct(cuts: list[Patches], longest: int) -> Patches:
    """A patch that outlasts a cut is kept once."""
    patches = Patches(*map(np.concatenate, zip(*cuts, strict=True)))
    kept = np.unique(patches.boxes @ 1e4 ** np.arange(4), return_index=True)[1]
    sides = patches.boxes[kept, 2:] - patches.boxes[kept, :2]
    kept = kept[(sides.max(axis=1) <= longest) & (sides.min(axis=1) >= 2)]
    return Patches(*(values[kept] for values in patches))


def _bins(colours: np.ndarray) -> tuple[np.ndarray, ...]:
    return tuple(((colours - _BIN_START) / _BIN_WIDTHS).astype(int).clip(0, np.subtract(_BINS, 1)).T)


def _colour_shares(lab: np.ndarray) -> np.ndarray:
    bins = np.ravel_multi_index(_bins(lab[::4, ::4].reshape(-1, 3)), _BINS)
    return np.bincount(bins, minlength=np.prod(_BINS)).reshape(_BINS) / len(bins)


def _describe(lab: np.ndarray, patches: Patches, colours: np.ndarray, pixel_angle: float) -> np.ndarray:
    sides = patches.boxes[:, 2:] - patches.boxes[:, :2]
    middles, half = patches.boxes[:, None, :2] + sides[:, None] / 2, sides[:, None] / 2
    gradient = cv2.morphologyEx(lab[..., 0], cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    layers = np.dstack([lab, cv2.blur(gradient, (3, 3))])

    def sampled(offsets: np.ndarray) -> np.ndarray:
        x, y = np.moveaxis((middles + offsets).astype(int), -1, 0)
        return layers.reshape(-1, 4).take(
            y.clip(0, len(lab) - 1) * lab.shape[1] + x.clip(0, lab.shape[1] - 1), 0
        )

    length, step, faint = patches.rims.T
    bins = _bins(patches.colours)
    features = [
        *np.log([patches.areas * pixel_angle**2, *sides.T * pixel_angle, np.full(len(sides), pixel_angle)]),
        *np.log([colours[bins] + 1e-4, colours.sum(axis=0)[bins[1:]] + 1e-4]),
        *np.log(
            [length / (2 * sides.sum(axis=1)) + 0.1, step + 2, sampled(_INSIDE * half)[..., 3].mean(1) + 2]
        ),
        patches.areas / sides.prod(axis=1),
        faint,
    ]
    for pixels, share in _RINGS:
        reach = half + pixels + share * np.sqrt(sides.prod(axis=1))[:, None, None]
        features += _contrasts(sampled(_RING * reach), patches.colours)
    return np.array(features, np.float32).T


def _contrasts(ring: np.ndarray, colours: np.ndarray) -> list[np.ndarray]:
    """From (patches, 16, Lab and gradient). Mirroring the picture changes none of them."""
    lightness, a, b = np.moveaxis(ring[..., :3] - colours[:, None], -1, 0)
    chroma = np.sqrt(a**2 + b**2)
    distances = np.sqrt((0.6 * lightness) ** 2 + chroma**2)
    sides = np.einsum("psnc->spc", ring.reshape(-1, 4, 4, 4)) / 4
    steps = [np.abs(lightness).mean(axis=1), chroma.mean(axis=1), np.sort(distances, axis=1)[:, 2]]
    steps += list(np.linalg.norm(sides[::2, :, :3] - sides[1::2, :, :3], axis=2))
    for left, right, top, bottom in (distances.reshape(-1, 4, 4).mean(axis=2).T, sides[..., 3]):
        steps += [np.minimum(left, right), np.maximum(left, right), top, bottom]
    return [(distances < _ALIKE).mean(axis=1), *np.log(np.add(steps, 2))]


def overlaps(boxes: np.ndarray, box: np.ndarray) -> np.ndarray:
    """The intersection over the union of each of `boxes` with `box`, which broadcast."""

    def area(low: np.ndarray, high: np.ndarray) -> np.ndarray:
        return (high - low).clip(0).prod(axis=-1)

    shared = area(np.maximum(boxes[..., :2], box[..., :2]), np.minimum(boxes[..., 2:], box[..., 2:]))
    return shared / (area(boxes[..., :2], boxes[..., 2:]) + area(box[..., :2], box[..., 2:]) - shared)


_CONSIDERED = 400
_PART = 0.4  # of its score is left to a patch within a better one, which may have taken in two things


def best_apart(things: Things, scores: np.ndarray, most: int, spacing: float) -> list[tuple[int, float]]:
    """The rows and scores of the best patches whose centres are `spacing` pixels apart, best first."""
    rows = np.argsort(-scores, kind="stable")[:_CONSIDERED]
    boxes, centres, left = things.boxes[rows], things.centres[rows], scores[rows].copy()
    chosen: list[tuple[int, float]] = []
    while len(chosen) < most and left.any():
        best = left.argmax()
        chosen.append((int(rows[best]), float(left[best])))
        left[((centres >= boxes[best, :2]) & (centres < boxes[best, 2:])).all(axis=1)] *= _PART
        left[np.linalg.norm(centres - centres[best], axis=1) <= spacing] = 0
    return chosen
