"""Itti-Koch saliency with the top-down weights of Xu et al."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from fovsim.inputs.errors import InputError
from fovsim.inputs.images import ImageSource, as_rgb
from fovsim.vision import filters, saliency_map
from fovsim.vision import itti_koch_cpu as primitives
from fovsim.vision.options import check_options
from fovsim.vision.weights import CHANNELS, GROUPS, NAMES, SCALES, as_weights, contributions

CENTRE_LEVELS = (2, 3, 4)
GRID_LEVEL = 4
UNIT_WEIGHTS = np.ones(len(NAMES), np.float32)
BACKGROUND_FLOOR = 0.01
COLOUR_MAPS = slice(len(SCALES), 3 * len(SCALES))
OPPOSITE_MAPS = slice(len(CHANNELS) * len(SCALES), None)

# Rows of (channel, sign) for `primitives.contrast`. One red bar among green ones is a lone peak only while
# red and green are apart, so SIGNED ends with two more rows, for green and for yellow.
UNSIGNED = np.array([(channel, 0) for channel in range(len(CHANNELS))])
SIGNED = np.array([(0, 0), *((channel, 1) for channel in range(1, len(CHANNELS))), (1, -1), (2, -1)])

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

    Column i of w is centred on the pixel x = (i+0.5)·width/w − 0.5, and rows likewise.
    """

    feature_maps: np.ndarray  # (42, h, w), in the order of weights.NAMES[3:]
    conspicuity: np.ndarray  # (3, h, w): intensity, colour and orientation under unit weights

    @property
    def shape(self) -> tuple[int, ...]:
        """The grid's (h, w)."""
        return self.conspicuity.shape[1:]


class IttiKoch:
    """Call it on an image for a float32 map in [0, 1] of the same height and width.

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

    def __call__(self, image: ImageSource) -> np.ndarray:
        pixels = as_rgb(image)
        feature_maps = self._feature_maps(pixels)
        if self.preset.free_viewing:
            # Averaging roots lets a cluster of modest responses count for more than one spike.
            roots = np.sqrt(self._weighted(feature_maps, FREE_VIEWING_WEIGHTS))
            coarse = saliency_map.blur(roots, FREE_VIEWING_BLUR) ** 2
        else:
            coarse = self._weighted(feature_maps, UNIT_WEIGHTS)
        return saliency_map.to_full_size(coarse, pixels.shape[:2], self.centre_prior)

    def features(self, image: ImageSource) -> Features:
        """Everything that does not depend on the weights."""
        maps = self._feature_maps(as_rgb(image))
        return Features(maps, self._conspicuity(maps, UNIT_WEIGHTS))

    def combine(self, features: Features, weights: ArrayLike | None = None) -> np.ndarray:
        """S = Σ w·C on the features' grid, scaled to a peak of 1 (all zeros if nothing stands out)."""
        if weights is None:
            return saliency_map.peak_to_one(features.conspicuity.mean(axis=0))
        return saliency_map.peak_to_one(self._weighted(features.feature_maps, as_weights(weights)))

    def measure(self, features: Features, region: np.ndarray) -> np.ndarray:
        """The weights z, shape (45,), that a target in `region` (bool, the grid's shape) calls for.

        `paper` takes each map's mean in the region. That also rewards maps that are strong everywhere, so
        `robust` divides by the mean outside. A group of maps with no response there is NaN.
        """
        region = np.asarray(region)
        if region.dtype != bool or region.shape != features.shape:
            raise InputError(
                f"region must be a bool mask of shape {features.shape}, not {region.dtype} {region.shape}."
            )
        maps = np.concatenate([features.conspicuity, features.feature_maps])
        strengths = _mean_within(maps, region)
        if self.preset.against_background:
            strengths /= _mean_within(maps, ~region) + BACKGROUND_FLOOR
        return contributions(strengths)

    def normalise(self, maps: np.ndarray) -> np.ndarray:
        """Itti's N, which promotes maps with one strong peak. Overwrites the float32 stack (maps, h, w)."""
        primitives.rescale(maps)
        if self.iterative:
            return _compete(maps)
        maps *= (1 - primitives.mean_other_peak(maps)[:, None, None]) ** 2
        return maps

    def _feature_maps(self, pixels: np.ndarray) -> np.ndarray:
        maps = self._contrasts(saliency_map.to_working_size(pixels))
        height, width = maps.shape[1:]
        maps *= filters.border_fade(height)[:, None] * filters.border_fade(width)
        if not self.preset.signed:
            return self.normalise(maps)
        # Green joins red and yellow joins blue after N, each at the relative strength it had before.
        first, second = (maps[part].max(axis=(1, 2), keepdims=True) for part in (COLOUR_MAPS, OPPOSITE_MAPS))
        top = np.maximum(first, second) + np.float32(1e-12)
        maps = self.normalise(maps)
        maps[COLOUR_MAPS] = np.maximum(
            maps[COLOUR_MAPS] * (first / top), maps[OPPOSITE_MAPS] * (second / top)
        )
        return maps[: OPPOSITE_MAPS.start]

    def _contrasts(self, image: np.ndarray) -> np.ndarray:
        """Six centre-surround maps on the grid for each polarity, shape (maps, h, w)."""
        preset = self.preset
        if preset.colour_per_pixel:
            channels = primitives.halve(primitives.opponent_channels(image, preset.colour_damping))
        else:
            channels = primitives.opponent_channels(primitives.average_pairs(image), preset.colour_damping)
        pyramid = {}
        for level in range(CENTRE_LEVELS[0], CENTRE_LEVELS[-1] + max(preset.surround_gaps) + 1):
            pyramid[level] = primitives.with_orientations(channels)
            channels = primitives.halve(channels)

        polarities = SIGNED if preset.signed else UNSIGNED
        grid = pyramid[GRID_LEVEL].shape[1:]
        maps = np.empty((len(polarities), len(SCALES), *grid), np.float32)
        for scale, (level, gap) in enumerate(product(CENTRE_LEVELS, preset.surround_gaps)):
            centre, surround = pyramid[level], pyramid[level + gap]
            primitives.contrast(centre, surround, gap, polarities, GRID_LEVEL - level, maps[:, scale])
        return maps.reshape(-1, *grid)

    def _weighted(self, feature_maps: np.ndarray, weights: np.ndarray) -> np.ndarray:
        weights = weights.astype(np.float32)
        return (weights[:3, None, None] * self._conspicuity(feature_maps, weights)).mean(axis=0)

    def _conspicuity(self, feature_maps: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """N cancels any common factor, so each orientation is weighted again after its own N."""
        per_channel = weights[GROUPS["conspicuity"].stop :].reshape(len(CHANNELS), 1, len(SCALES))
        sums = per_channel @ feature_maps.reshape(len(CHANNELS), len(SCALES), -1)
        sums = sums.reshape(len(CHANNELS), *feature_maps.shape[1:])
        orientations = self.normalise(sums[3:]) * per_channel[3:].mean(axis=2, keepdims=True)
        return self.normalise(np.stack([sums[0], sums[1] + sums[2], orientations.sum(axis=0)]))


def _compete(maps: np.ndarray) -> np.ndarray:
    """Three rounds of M ← max(0, M + 0.25·Gₑ∗M − 2.25·Gᵢ∗M − 0.02·max M)."""
    side = max(maps.shape[1:])
    for _ in range(3):
        excited = maps + 0.25 * saliency_map.blur(maps, 0.02 * side)
        inhibition = 2.25 * saliency_map.blur(maps, 0.25 * side) + 0.02 * maps.max(axis=(1, 2), keepdims=True)
        maps = (excited - inhibition).clip(min=0)
    return maps


def _mean_within(maps: np.ndarray, region: np.ndarray) -> np.ndarray:
    return maps[:, region].sum(axis=1, dtype=np.float64) / max(region.sum(), 1)
