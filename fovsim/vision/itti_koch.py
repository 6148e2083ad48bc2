"""Itti-Koch saliency with the top-down weights of Xu et al."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from fovsim.inputs.errors import InputError
from fovsim.inputs.images import ImageSource, as_rgb
from fovsim.vision import filters, saliency_map
from fovsim.vision import itti_koch_cpu as primitives
from fovsim.vision.options import check_options
from fovsim.vision.weights import CHANNELS, GROUPS, NAMES, SCALE_PAIRS, as_weights, contributions

FINEST_LEVEL, GRID_LEVEL, COARSEST_LEVEL = 2, 4, 8
UNIT_WEIGHTS = np.ones(len(NAMES), np.float32)
BACKGROUND_FLOOR = 0.01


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
        self.device = device
        self.centre_prior = centre_prior
        self.iterative = iterative

    def __call__(self, image: ImageSource) -> np.ndarray:
        pixels = as_rgb(image)
        coarse = self.combine(self.features(pixels))
        return saliency_map.to_full_size(coarse, pixels.shape[:2], self.centre_prior)

    def features(self, image: ImageSource) -> Features:
        """Everything that does not depend on the weights."""
        maps = self.normalise(contrast_maps(saliency_map.to_working_size(as_rgb(image))))
        return Features(maps, self._conspicuity(maps, UNIT_WEIGHTS))

    def combine(self, features: Features, weights: ArrayLike | None = None) -> np.ndarray:
        """S = Σ w·C on the features' grid, scaled to a peak of 1 (all zeros if nothing stands out)."""
        if weights is None:
            return saliency_map.peak_to_one(features.conspicuity.mean(axis=0))
        checked = as_weights(weights).astype(np.float32)
        conspicuity = self._conspicuity(features.feature_maps, checked)
        return saliency_map.peak_to_one((checked[:3, None, None] * conspicuity).mean(axis=0))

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
        if self.profile == "robust":
            strengths /= _mean_within(maps, ~region) + BACKGROUND_FLOOR
        return contributions(strengths)

    def normalise(self, maps: np.ndarray) -> np.ndarray:
        """Itti's N on a stack (maps, h, w): promotes maps with one strong peak over those with many."""
        maps = primitives.rescale(maps)
        if self.iterative:
            return _compete(maps)
        return maps * (1 - primitives.mean_other_peak(maps)[:, None, None]) ** 2

    def _conspicuity(self, feature_maps: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """N cancels any common factor, so each orientation is weighted again after its own N."""
        per_channel = weights[GROUPS["conspicuity"].stop :].reshape(len(CHANNELS), 1, len(SCALE_PAIRS))
        height, width = feature_maps.shape[1:]
        sums = (per_channel @ feature_maps.reshape(len(CHANNELS), -1, height * width)).reshape(
            -1, height, width
        )
        orientations = self.normalise(sums[3:]) * per_channel[3:].mean(axis=2, keepdims=True)
        return self.normalise(np.stack([sums[0], sums[1] + sums[2], orientations.sum(axis=0)]))


def contrast_maps(image: np.ndarray) -> np.ndarray:
    """The 42 maps |centre − surround| at pyramid level 4, faded at the border, before normalisation."""
    channels = primitives.opponent_channels(image)
    pyramid = {FINEST_LEVEL: primitives.with_orientations(channels)}
    for level in range(FINEST_LEVEL + 1, COARSEST_LEVEL + 1):
        channels = primitives.transform(channels, *(filters.reduction(n, 1) for n in channels.shape[1:]))
        pyramid[level] = primitives.with_orientations(channels)
    contrasts = []
    for centre, surround in SCALE_PAIRS:
        shape = pyramid[centre].shape[1:]
        difference = primitives.transform(
            pyramid[surround], *(filters.expansion(n, surround - centre) for n in shape)
        )
        difference -= pyramid[centre]
        np.abs(difference, out=difference)
        contrasts.append(
            primitives.transform(difference, *(filters.reduction(n, GRID_LEVEL - centre) for n in shape))
        )
    height, width = pyramid[GRID_LEVEL].shape[1:]
    fade = filters.border_fade(height)[:, None] * filters.border_fade(width)
    return np.stack(contrasts, axis=1).reshape(-1, height, width) * fade


def _compete(maps: np.ndarray) -> np.ndarray:
    """Three rounds of M ← max(0, M + 0.25·Gₑ∗M − 2.25·Gᵢ∗M − 0.02·max M)."""
    shape = maps.shape[1:]
    near, far = ([filters.gaussian(n, share * max(shape)) for n in shape] for share in (0.02, 0.25))
    for _ in range(3):
        excited = maps + 0.25 * primitives.transform(maps, *near)
        inhibition = 2.25 * primitives.transform(maps, *far) + 0.02 * maps.max(axis=(1, 2), keepdims=True)
        maps = (excited - inhibition).clip(min=0)
    return maps


def _mean_within(maps: np.ndarray, region: np.ndarray) -> np.ndarray:
    return maps[:, region].sum(axis=1, dtype=np.float64) / max(region.sum(), 1)
