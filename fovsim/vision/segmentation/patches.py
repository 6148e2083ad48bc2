"""Cuts a picture into patches of even colour, by Felzenszwalb and Huttenlocher's graph method."""

from typing import NamedTuple

import numpy as np

from fovsim.vision.core.kernel_options import inlined, kernel
from fovsim.vision.segmentation.evidence import colour_steps

_LEVELS = 2  # steps are sorted as bytes, with so many to a unit of Lab
_FAINT = 6


class Patches(NamedTuple):
    """One row for each patch."""

    boxes: np.ndarray
    """Left, top, right and bottom, the last two exclusive."""
    areas: np.ndarray
    centres: np.ndarray
    """(x, y) of its own pixel that is nearest its centroid, which may lie outside a bent patch."""
    colours: np.ndarray
    rims: np.ndarray
    """The outline's length, its mean colour step, and the share of it that is faint."""


def cut_into_patches(lab: np.ndarray, coarseness: tuple[float, ...], smallest: int) -> list[Patches]:
    """One cut for each coarseness k, which merges the patches of the cut before it.

    Two patches merge if the step between them is at most the largest within each, plus k / its area. Patches
    of under `smallest` pixels are left out.
    """
    steps = colour_steps(lab)
    levels = np.minimum(steps * _LEVELS, 255).astype(np.uint8).ravel()
    order = np.argsort(levels, kind="stable")
    parents = np.arange(steps[0].size, dtype=np.int32)
    areas, inner = np.ones_like(parents), np.zeros(len(parents), np.uint8)
    cuts = []
    for k in coarseness:
        order = _merge(order, levels, lab.shape[1], float(k * _LEVELS), parents, areas, inner)
        kept = (parents == np.arange(len(parents))) & (areas >= smallest)
        numbers = np.cumsum(kept, dtype=np.int32) * kept
        numbered = numbers[parents].reshape(lab.shape[:2])
        sums = _add_up(numbered, lab, steps, int(kept.sum()))
        centres = _nearest_own(numbered, sums[:, 5:7] / sums[:, 4:5].clip(1))[1:]
        boxes, area, _, colours, length, rim = np.split(sums[1:], [4, 5, 7, 10, 11], axis=1)
        rims = np.hstack([length, rim / length.clip(1)])
        cuts.append(Patches(boxes, area[:, 0], centres, colours / area, rims))
    return cuts


@inlined
def _root(parents: np.ndarray, pixel: int) -> int:
    while parents[pixel] != pixel:
        parents[pixel] = parents[parents[pixel]]
        pixel = parents[pixel]
    return pixel


@kernel
def _merge(
    order: np.ndarray,
    levels: np.ndarray,
    width: int,
    k: float,
    parents: np.ndarray,
    areas: np.ndarray,
    inner: np.ndarray,
) -> np.ndarray:
    """Works in place, leaves each pixel's root in `parents`, and returns the steps that were not crossed."""
    count, left = len(parents), 0
    for step in order:
        pixel = step if step < count else step - count
        other = pixel - 1 if step < count else pixel - width
        if other < 0 or (step < count and levels[step] == 0 and pixel % width == 0):
            continue
        first, second = _root(parents, pixel), _root(parents, other)
        if first == second:
            continue
        if levels[step] > min(inner[first] + k / areas[first], inner[second] + k / areas[second]):
            order[left] = step
            left += 1
            continue
        if areas[first] < areas[second]:
            first, second = second, first
        parents[second] = first
        areas[first] += areas[second]
        inner[first] = max(levels[step], inner[first], inner[second])
    for pixel in range(count):
        parents[pixel] = _root(parents, pixel)
    return order[:left]


@kernel
def _add_up(numbers: np.ndarray, lab: np.ndarray, steps: np.ndarray, count: int) -> np.ndarray:
    """A row for each number: its box; sums of 1, x, y and colour over it; of 1, step and faint round it."""
    sums = np.zeros((count + 1, 13), np.float32)
    for number in range(count + 1):
        sums[number, 0] = sums[number, 1] = 1e9
    for y in range(numbers.shape[0]):
        for x in range(numbers.shape[1]):
            own = numbers[y, x]
            sums[own, 0], sums[own, 1] = min(sums[own, 0], x), min(sums[own, 1], y)
            sums[own, 2], sums[own, 3] = max(sums[own, 2], x + 1), y + 1
            sums[own, 4] += 1
            sums[own, 5] += x
            sums[own, 6] += y
            for channel in range(3):
                sums[own, 7 + channel] += lab[y, x, channel]
            for axis in range(2):
                other = numbers[max(y - axis, 0), max(x - 1 + axis, 0)]
                if other != own:
                    for number in (own, other):
                        sums[number, 10] += 1
                        sums[number, 11] += steps[axis, y, x]
                        sums[number, 12] += steps[axis, y, x] < _FAINT
    return sums


@kernel
def _nearest_own(numbers: np.ndarray, points: np.ndarray) -> np.ndarray:
    nearest, least = points.copy(), np.full(len(points), 1e9, np.float32)
    for y in range(numbers.shape[0]):
        for x in range(numbers.shape[1]):
            own = numbers[y, x]
            distance = (x - points[own, 0]) ** 2 + (y - points[own, 1]) ** 2
            if distance < least[own]:
                least[own], nearest[own, 0], nearest[own, 1] = distance, x, y
    return nearest
