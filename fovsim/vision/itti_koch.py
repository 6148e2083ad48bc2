"""Itti-Koch saliency with the top-down weights of Xu et al."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fovsim.inputs.errors import InputError
from fovsim.inputs.images import ImageSource
from fovsim.vision import filters, itti_koch_cpu, saliency_map
from fovsim.vision.frames import Array, as_frames, moved_to, run_on
from fovsim.vision.gpu import itti_koch as itti_koch_gpu
from fovsim.vision.gpu.runtime import namespace, on_device, to_host
from fovsim.vision.options import check_options
from fovsim.vision.weights import CHANNELS, NAMES, SCALES, as_weights, contributions

CENTRE_LEVELS = 3  # the paper's levels 2, 3 and 4; the last is the grid of every map
FEATURE_MAPS, SUMS, KINDS = 42, 6, 3
SUM_OF_MAP = np.repeat([0, 1, 1, 2, 3, 4, 5], len(SCALES))  # intensity, colour, and each orientation
UNIT_WEIGHTS = np.ones(len(NAMES))
BACKGROUND_FLOOR = 0.01

# Rows of (channel, sign) for `contrasts`. One red bar among green ones is a lone peak only while
# red and green are apart, so SIGNED ends with two more rows, for green and for yellow.
UNSIGNED = tuple((channel, 0) for channel in range(len(CHANNELS)))
SIGNED = ((0, 0), *((channel, 1) for channel in range(1, len(CHANNELS))), (1, -1), (2, -1))

FINE_SCALE_WEIGHTS = np.tile([4.1, 1.1, 0.4, 0.2, 0.1, 0.1], len(CHANNELS))  # of the 42 feature maps
# People look at small things, and at colour and edges more than at brightness.
FREE_VIEWING_WEIGHTS = np.r_[0.6, 1.2, 1.2, FINE_SCALE_WEIGHTS]
FREE_VIEWING_BLUR = 1.5  # cells


@dataclass(frozen=True)
class Preset:
    surround_gaps: tuple[int, int]  # pyramid levels from a centre to its near and its far surround
    colour_per_pixel: bool  # or per 2×2 block, which is cheaper and less noisy
    colour_damping: float  # added to the brightness that divides the colours, so that shadows stay quiet
    signed: bool  # normalise opposite colours apart, and let no lack of colour or edges stand out
    against_background: bool  # measure a target relative to the rest of the view
    free_viewing: bool  # weight and smooth the full-size map to predict where people look


PRESETS = {
    "paper": Preset(
        surround_gaps=(3, 4),
        colour_per_pixel=True,
        colour_damping=0.0,
        signed=False,
        against_background=False,
        free_viewing=False,
    ),
    "robust": Preset(
        surround_gaps=(2, 3),
        colour_per_pixel=False,
        colour_damping=0.3,
        signed=True,
        against_background=True,
        free_viewing=True,
    ),
}


@dataclass(frozen=True)
class Features:
    """One image's normalised maps, float32, on a grid that spans the image: 30×40 for any 4:3 picture.

    Column i of w is centred on the pixel x = (i+0.5)·width/w − 0.5, and rows likewise. The arrays are of
    the image's kind, NumPy or CuPy, and those of a batch have its axis in front.
    """

    feature_maps: Array  # (42, h, w), in the order of weights.NAMES[3:]
    conspicuity: Array  # (3, h, w): intensity, colour and orientation under unit weights

    @property
    def shape(self) -> tuple[int, ...]:
        """The grid's (h, w)."""
        return self.conspicuity.shape[-2:]


class IttiKoch:
    """Call it on an image for a float32 map in [0, 1] of the same height and width.

    A batch (n, h, w, 3) gives n maps. With device="cuda", CuPy arrays give CuPy arrays and stay on the GPU.
    A search calls `features` once per view, `combine` whenever the weights change, and `measure` on each
    confirmed target. `iterative` selects the normalisation of Itti and Koch (2001), which gives sparse maps.
    """

    def __init__(
        self,
        profile: str = "robust",
        device: str = "cpu",
        centre_prior: bool = False,
        iterative: bool = False,
    ) -> None:
        check_options(profile, device)
        self.profile = profile
        self.preset = PRESETS[profile]
        self.device = device
        self.centre_prior = centre_prior
        self.iterative = iterative

    def __call__(self, image: ImageSource | Array) -> Array:
        frames, settings = as_frames(image, self.device), (self.preset, self.iterative, self.centre_prior)
        (coarse,) = run_on(self.device, _saliency, frames.pixels, *settings)
        # For a NumPy image this runs on the host, where it costs less than downloading the large map.
        return saliency_map.enlarge(coarse if frames.batched else coarse[0], frames.pixels.shape[1:3])

    def features(self, image: ImageSource | Array) -> Features:
        """Everything that does not depend on the weights."""
        frames = as_frames(image, self.device)
        parts = run_on(self.device, _features, frames.pixels, self.preset, self.iterative)
        return Features(*(part if frames.batched else part[0] for part in parts))

    def combine(self, features: Features, weights: ArrayLike | None = None) -> Array:
        """S = Σ w·C on the features' grid, scaled to a peak of 1 (all zeros if nothing stands out)."""
        maps = features.conspicuity if weights is None else features.feature_maps
        mixing = _mixing(UNIT_WEIGHTS if weights is None else as_weights(to_host(weights)))
        stacks = maps.reshape(-1, *maps.shape[-3:])
        (combined,) = run_on(self.device, _combined, stacks, mixing, self.iterative)
        return combined if maps.ndim == 4 else combined[0]

    def measure(self, features: Features, region: Array) -> np.ndarray:
        """The weights z, shape (45,), that a target in `region` (bool, the grid's shape) calls for.

        `paper` takes each map's mean in the region. That also rewards maps that are strong everywhere, so
        `robust` divides by the mean outside. A group of maps with no response there is NaN. A batch takes
        one region per frame and gives (n, 45). The result is NumPy's, as the learners of weights need.
        """
        region, shape = to_host(region), (*features.conspicuity.shape[:-3], *features.shape)
        if region.dtype != bool or region.shape != shape:
            raise InputError(
                f"region must be a bool mask of shape {shape}, not {region.dtype} {region.shape}."
            )
        parts = [moved_to(self.device, part) for part in (features.conspicuity, features.feature_maps)]
        maps = namespace(parts[0]).concatenate(parts, axis=-3)
        strengths = _mean_within(maps, region)
        if self.preset.against_background:
            strengths /= _mean_within(maps, ~region) + BACKGROUND_FLOOR
        return np.apply_along_axis(contributions, -1, strengths)

    def normalise(self, maps: Array) -> Array:
        """Itti's N, which promotes maps with one strong peak, on a stack (maps, h, w)."""
        stack = moved_to(self.device, maps).astype(np.float32, order="C")
        _normalise(stack[None], self.iterative)
        return stack if on_device(maps) else to_host(stack)


# The model itself. Its arrays have the frames on their first axis, and are on the device that does the work.


def _saliency(pixels: Array, preset: Preset, iterative: bool, with_prior: bool) -> tuple[Array]:
    mixing = filters.table(pixels, _default_mixing, preset.free_viewing)
    coarse = _overall(_conspicuity(_feature_maps(pixels, preset, iterative), mixing, iterative), mixing)
    if preset.free_viewing:
        # Averaging roots lets a cluster of modest responses count for more than one spike.
        blurs = (
            filters.table(coarse, filters.gaussian, side, FREE_VIEWING_BLUR) for side in coarse.shape[1:]
        )
        coarse = _primitives(coarse).smooth_roots(coarse, *blurs)
    return (saliency_map.to_unit_range(coarse, with_prior),)


def _features(pixels: Array, preset: Preset, iterative: bool) -> tuple[Array, Array]:
    maps = _feature_maps(pixels, preset, iterative)
    return maps, _conspicuity(maps, filters.table(maps, _default_mixing, False), iterative)


def _combined(maps: Array, mixing: Array, iterative: bool) -> tuple[Array]:
    """From either the feature maps or the conspicuity maps."""
    conspicuity = maps if maps.shape[1] == KINDS else _conspicuity(maps, mixing, iterative)
    return (saliency_map.peak_to_one(_overall(conspicuity, mixing)),)


def _feature_maps(pixels: Array, preset: Preset, iterative: bool) -> Array:
    primitives, images = _primitives(pixels), saliency_map.to_working_size(pixels)
    depth = CENTRE_LEVELS + max(preset.surround_gaps)
    pyramids = primitives.pyramids(images, depth, preset.colour_per_pixel, preset.colour_damping)
    scales = filters.table(images, _as_rows, tuple(product(range(CENTRE_LEVELS), preset.surround_gaps)))
    polarities = filters.table(images, _as_rows, SIGNED if preset.signed else UNSIGNED)
    maps = primitives.contrasts(pyramids, scales, polarities)
    tops = _normalise(maps, iterative)
    # Green joins red and yellow joins blue after N, each at the relative strength it had before.
    return primitives.join_opposites(maps, tops, len(SCALES), FEATURE_MAPS) if preset.signed else maps


def _conspicuity(feature_maps: Array, mixing: Array, iterative: bool) -> Array:
    mix = _primitives(feature_maps).mix
    sums = mix(feature_maps, mixing[: SUMS * FEATURE_MAPS].reshape(SUMS, FEATURE_MAPS))
    _normalise(sums, iterative, first=2)  # each orientation
    conspicuity = mix(sums, mixing[SUMS * FEATURE_MAPS : -KINDS].reshape(KINDS, SUMS))
    _normalise(conspicuity, iterative)
    return conspicuity


def _overall(conspicuity: Array, mixing: Array) -> Array:
    return _primitives(conspicuity).mix(conspicuity, mixing[-KINDS:].reshape(1, KINDS))[:, 0]


def _mixing(weights: np.ndarray) -> np.ndarray:
    """The weights as three matrices end to end, which take the 42 maps to 6 sums, to 3 kinds, and to 1.

    N cancels any common factor, so each orientation is weighted again after its own N.
    """
    to_sums = np.zeros((SUMS, FEATURE_MAPS))
    to_sums[SUM_OF_MAP, np.arange(FEATURE_MAPS)] = weights[KINDS:]
    to_kinds = np.eye(KINDS, SUMS)
    to_kinds[2, 2:] = to_sums[2:].sum(axis=1) / len(SCALES)
    return np.concatenate([to_sums.ravel(), to_kinds.ravel(), weights[:KINDS] / KINDS], dtype=np.float32)


def _default_mixing(free_viewing: bool) -> np.ndarray:
    return _mixing(FREE_VIEWING_WEIGHTS if free_viewing else UNIT_WEIGHTS)


def _normalise(maps: Array, iterative: bool, first: int = 0) -> Array:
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


def _mean_within(maps: Array, region: np.ndarray) -> np.ndarray:
    inside = maps * namespace(maps).asarray(region)[..., None, :, :]
    return to_host(inside.sum(axis=(-2, -1), dtype=np.float64)) / region.sum(axis=(-2, -1))[..., None].clip(1)


def _as_rows(rows: tuple[tuple[int, int], ...]) -> np.ndarray:
    return np.array(rows, np.int32)


def _primitives(array: Array) -> Any:
    return itti_koch_gpu if on_device(array) else itti_koch_cpu
