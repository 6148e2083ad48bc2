"""Itti-Koch saliency with the top-down weights of Xu et al."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from fovsim.inputs.errors import InputError
from fovsim.inputs.images import ImageSource
from fovsim.vision import saliency_map
from fovsim.vision.core.arrays import Array, as_frames, check_options, moved_to, run_on
from fovsim.vision.core.cuda.runtime import namespace, on_device, to_host
from fovsim.vision.itti_koch import steps
from fovsim.vision.itti_koch.steps import FINE_SCALE_WEIGHTS as FINE_SCALE_WEIGHTS
from fovsim.vision.itti_koch.steps import IttiKochPreset
from fovsim.vision.weights import as_weights, contributions

BACKGROUND_FLOOR = 0.01

PRESETS = {
    "paper": IttiKochPreset(
        surround_gaps=(3, 4),
        colour_per_pixel=True,
        colour_damping=0.0,
        signed=False,
        against_background=False,
        free_viewing=False,
    ),
    "robust": IttiKochPreset(
        surround_gaps=(2, 3),
        colour_per_pixel=False,
        colour_damping=0.3,
        signed=True,
        against_background=True,
        free_viewing=True,
    ),
}


@dataclass(frozen=True)
class FeatureMaps:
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

    Seven channels (intensity, red-green, blue-yellow, and lines at 0°, 45°, 90° and 135°) are compared with
    their surroundings at six scales. The 42 feature maps add up to three conspicuity maps, and those to the
    saliency map. `robust` differs from `paper` in these ways:

    - Surrounds lie 2 and 3 pyramid levels above the centre, not 3 and 4, which suits small things.
    - Colour, divided by brightness, is taken per 2×2 block rather than per pixel, and is damped in shadows.
    - Opposite colours are normalised apart and then merged into the same 42 maps. With one absolute
      difference, red among green hardly stands out.
    - A gap in colour or texture is not salient.
    - The full-size map is weighted towards fine scales and smoothed, to predict where people look. That of
      `paper` is `combine` with unit weights.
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
        (coarse,) = run_on(self.device, steps.saliency, frames.pixels, *settings)
        # For a NumPy image this runs on the host, where it costs less than downloading the large map.
        return saliency_map.enlarge(coarse if frames.batched else coarse[0], frames.pixels.shape[1:3])

    def features(self, image: ImageSource | Array) -> FeatureMaps:
        """Everything that does not depend on the weights."""
        frames = as_frames(image, self.device)
        parts = run_on(self.device, steps.features, frames.pixels, self.preset, self.iterative)
        return FeatureMaps(*(part if frames.batched else part[0] for part in parts))

    def combine(self, features: FeatureMaps, weights: ArrayLike | None = None) -> Array:
        """S = Σ w·C on the features' grid, scaled to a peak of 1 (all zeros if nothing stands out).

        It applies no smoothing and no centre prior.
        """
        maps = features.conspicuity if weights is None else features.feature_maps
        mixing = steps.mixing_of(steps.UNIT_WEIGHTS if weights is None else as_weights(to_host(weights)))
        stacks = maps.reshape(-1, *maps.shape[-3:])
        (combined,) = run_on(self.device, steps.combined, stacks, mixing, self.iterative)
        return combined if maps.ndim == 4 else combined[0]

    def measure(self, features: FeatureMaps, region: Array) -> np.ndarray:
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
        steps.normalise(stack[None], self.iterative)
        return stack if on_device(maps) else to_host(stack)


def _mean_within(maps: Array, region: np.ndarray) -> np.ndarray:
    inside = maps * namespace(maps).asarray(region)[..., None, :, :]
    return to_host(inside.sum(axis=(-2, -1), dtype=np.float64)) / region.sum(axis=(-2, -1))[..., None].clip(1)
