"""The steps of Itti-Koch. Arrays have the frames on their first axis, and are on the device that works."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from fovsim.vision import saliency_map
from fovsim.vision.core import filters
from fovsim.vision.core.arrays import Array
from fovsim.vision.core.cuda.runtime import namespace, on_device
from fovsim.vision.itti_koch import cpu
from fovsim.vision.itti_koch import cuda as itti_koch_gpu
from fovsim.vision.weights import CHANNELS, NAMES, SCALES

CENTRE_LEVELS = 3  # the paper's levels 2, 3 and 4; the last is the grid of every map
FEATURE_MAPS, SUMS, KINDS = 42, 6, 3
SUM_OF_MAP = np.repeat([0, 1, 1, 2, 3, 4, 5], len(SCALES))  # intensity, colour, and each orientation
UNIT_WEIGHTS = np.ones(len(NAMES))

# Rows of (channel, sign) for `contrasts`. One red bar among green ones is a lone peak only while
# red and green are apart, so SIGNED ends with two more rows, for green and for yellow.
UNSIGNED = tuple((channel, 0) for channel in range(len(CHANNELS)))
SIGNED = ((0, 0), *((channel, 1) for channel in range(1, len(CHANNELS))), (1, -1), (2, -1))

FINE_SCALE_WEIGHTS = np.tile([4.1, 1.1, 0.4, 0.2, 0.1, 0.1], len(CHANNELS))  # of the 42 feature maps
# People look at small things, and at colour and edges more than at brightness.
FREE_VIEWING_WEIGHTS = np.r_[0.6, 1.2, 1.2, FINE_SCALE_WEIGHTS]
FREE_VIEWING_BLUR = 1.5  # cells


@dataclass(frozen=True)
class IttiKochPreset:
    surround_gaps: tuple[int, int]  # pyramid levels from a centre to its near and its far surround
    colour_per_pixel: bool  # or per 2×2 block, which is cheaper and less noisy
    colour_damping: float  # added to the brightness that divides the colours, so that shadows stay quiet
    signed: bool  # normalise opposite colours apart, and let no lack of colour or edges stand out
    against_background: bool  # measure a target relative to the rest of the view
    free_viewing: bool  # weight and smooth the full-size map to predict where people look


def saliency(pixels: Array, preset: IttiKochPreset, iterative: bool, with_prior: bool) -> tuple[Array]:
    mixing = filters.table(pixels, _default_mixing, preset.free_viewing)
    coarse = _overall(_conspicuity(_feature_maps(pixels, preset, iterative), mixing, iterative), mixing)
    if preset.free_viewing:
        # Averaging roots lets a cluster of modest responses count for more than one spike.
        blurs = (
            filters.table(coarse, filters.gaussian, side, FREE_VIEWING_BLUR) for side in coarse.shape[1:]
        )
        coarse = _primitives(coarse).smooth_roots(coarse, *blurs)
    return (saliency_map.to_unit_range(coarse, with_prior),)


def features(pixels: Array, preset: IttiKochPreset, iterative: bool) -> tuple[Array, Array]:
    maps = _feature_maps(pixels, preset, iterative)
    return maps, _conspicuity(maps, filters.table(maps, _default_mixing, False), iterative)


def combined(maps: Array, mixing: Array, iterative: bool) -> tuple[Array]:
    """From either the feature maps or the conspicuity maps."""
    conspicuity = maps if maps.shape[1] == KINDS else _conspicuity(maps, mixing, iterative)
    return (saliency_map.peak_to_one(_overall(conspicuity, mixing)),)


def _feature_maps(pixels: Array, preset: IttiKochPreset, iterative: bool) -> Array:
    primitives, images = _primitives(pixels), saliency_map.to_working_size(pixels)
    depth = CENTRE_LEVELS + max(preset.surround_gaps)
    pyramids = primitives.pyramids(images, depth, preset.colour_per_pixel, preset.colour_damping)
    scales = filters.table(images, _as_rows, tuple(product(range(CENTRE_LEVELS), preset.surround_gaps)))
    polarities = filters.table(images, _as_rows, SIGNED if preset.signed else UNSIGNED)
    maps = primitives.contrasts(pyramids, scales, polarities)
    tops = normalise(maps, iterative)
    # Green joins red and yellow joins blue after N, each at the relative strength it had before.
    return primitives.join_opposites(maps, tops, len(SCALES), FEATURE_MAPS) if preset.signed else maps


def _conspicuity(feature_maps: Array, mixing: Array, iterative: bool) -> Array:
    mix = _primitives(feature_maps).mix
    sums = mix(feature_maps, mixing[: SUMS * FEATURE_MAPS].reshape(SUMS, FEATURE_MAPS))
    normalise(sums, iterative, first=2)  # each orientation
    conspicuity = mix(sums, mixing[SUMS * FEATURE_MAPS : -KINDS].reshape(KINDS, SUMS))
    normalise(conspicuity, iterative)
    return conspicuity


def _overall(conspicuity: Array, mixing: Array) -> Array:
    return _primitives(conspicuity).mix(conspicuity, mixing[-KINDS:].reshape(1, KINDS))[:, 0]


def mixing_of(weights: np.ndarray) -> np.ndarray:
    """The weights as three matrices end to end, which take the 42 maps to 6 sums, to 3 kinds, and to 1.

    N cancels any common factor, so each orientation is weighted again after its own N.
    """
    to_sums = np.zeros((SUMS, FEATURE_MAPS))
    to_sums[SUM_OF_MAP, np.arange(FEATURE_MAPS)] = weights[KINDS:]
    to_kinds = np.eye(KINDS, SUMS)
    to_kinds[2, 2:] = to_sums[2:].sum(axis=1) / len(SCALES)
    return np.concatenate([to_sums.ravel(), to_kinds.ravel(), weights[:KINDS] / KINDS], dtype=np.float32)


def _default_mixing(free_viewing: bool) -> np.ndarray:
    return mixing_of(FREE_VIEWING_WEIGHTS if free_viewing else UNIT_WEIGHTS)


def normalise(maps: Array, iterative: bool, first: int = 0) -> Array:
    """N in place, on each frame's maps from `first` on. Returns their former maxima."""
    tops = _primitives(maps).normalise(maps, first, not iterative)
    if iterative:
        maps[:, first:] = _compete(maps[:, first:])
    return tops


def _compete(maps: Array) -> Array:
    """Three rounds of M ← max(0, M + 0.25·Gₑ∗M − 2.25·Gᵢ∗M − 0.02·max M)."""
    side = max(maps.shape[2:])
    for _ in range(3):
        excited = maps + 0.25 * saliency_map.blur(maps, 0.02 * side)
        inhibition = 2.25 * saliency_map.blur(maps, 0.25 * side) + 0.02 * maps.max(axis=(2, 3), keepdims=True)
        maps = namespace(maps).maximum(excited - inhibition, 0)
    return maps


def _as_rows(rows: tuple[tuple[int, int], ...]) -> np.ndarray:
    return np.array(rows, np.int32)


def _primitives(array: Array) -> Any:
    return itti_koch_gpu if on_device(array) else cpu
