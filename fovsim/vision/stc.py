"""Saliency by sampled template collation (Holzbach and Cheng): a patch unlike the others stands out."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fovsim.inputs.errors import InputError
from fovsim.inputs.images import ImageSource, as_rgb
from fovsim.vision import saliency_map
from fovsim.vision import stc_cpu as primitives
from fovsim.vision.options import check_options
from fovsim.vision.rate_control import MAX_TEMPLATES, MIN_TEMPLATES, RateControl

GRID_CELL = 8  # pixels
GOLDEN_RATIO = (math.sqrt(5) - 1) / 2
NOISE_VARIANCE = 1.0  # Lab units squared; whitening does not amplify what varies less
WHITENED_DEVIATION = 10.0  # about that of lightness in a photograph, so that `offset` keeps its meaning


@dataclass(frozen=True)
class Preset:
    templates: int  # of each size
    sides: tuple[int, ...]  # pixels at the working size
    halvings: int  # of the image, before templates are cut
    samples: int | None  # block means along a template's side; None keeps every pixel
    lattice: bool  # spread templates evenly, so that no object falls between them
    whiten: bool  # measure differences against how this image's templates vary
    offset: float  # keeps s above zero for grey and for isoluminant pairs
    entropy_floor: float  # keeps s above zero for flat templates
    mean_score: bool  # divide by Σw, which removes the sum's bias towards the centre
    min_blur: float  # pixels


PRESETS = {
    "paper": Preset(
        templates=130,
        sides=(8, 16, 24),
        halvings=0,
        samples=None,
        lattice=False,
        whiten=False,
        offset=0,
        entropy_floor=0,
        mean_score=False,
        min_blur=0,
    ),
    "robust": Preset(
        templates=600,
        sides=(16, 32, 48),
        halvings=2,
        samples=4,
        lattice=True,
        whiten=True,
        offset=1,
        entropy_floor=2,
        mean_score=True,
        min_blur=18,
    ),
}


class STC:
    """Call it on an image for a float32 map in [0, 1] of the same height and width.

    `templates` counts the samples of each of three sizes. The same `seed` and image give the same map on
    every call; `seed=None` samples afresh each time. With a `rate` in hertz, the count changes after each
    call so that calls take 1/rate seconds on `clock`, and maps no longer repeat.
    """

    def __init__(
        self,
        seed: int | None = 0,
        profile: str = "robust",
        device: str = "cpu",
        centre_prior: bool = False,
        templates: int | None = None,
        rate: float | None = None,
        clock: Callable[[], float] = time.perf_counter,
    ) -> None:
        check_options(profile, device)
        self.preset = PRESETS[profile]
        if templates is None:
            templates = self.preset.templates
        if not (isinstance(templates, int | np.integer) and MIN_TEMPLATES <= templates <= MAX_TEMPLATES):
            raise InputError(
                f"templates must be an integer from {MIN_TEMPLATES} to {MAX_TEMPLATES}, not {templates!r}."
            )
        if not (seed is None or (isinstance(seed, int | np.integer) and seed >= 0)):
            raise InputError(f"seed must be None or an integer from 0, not {seed!r}.")
        self.seed = seed
        self.profile = profile
        self.device = device
        self.centre_prior = centre_prior
        self.templates = templates
        self.rate_control = None if rate is None else RateControl(rate, templates)
        self._clock = clock

    def __call__(self, image: ImageSource) -> np.ndarray:
        started = self._clock()
        pixels = as_rgb(image)
        lab = primitives.to_lab(saliency_map.to_working_size(pixels), self.preset.halvings)
        rng = np.random.default_rng(self.seed)
        coarse = np.sum([self._map_of_size(lab, side, rng) for side in self.preset.sides], axis=0)
        saliency = saliency_map.to_full_size(coarse, pixels.shape[:2], self.centre_prior)
        if self.rate_control:
            self.rate_control.update(self._clock() - started)
            self.templates = self.rate_control.templates
        return saliency

    def _map_of_size(self, lab: np.ndarray, side: int, rng: np.random.Generator) -> np.ndarray:
        """The map from templates of one side, on a grid of 8 px cells, with a peak of 1."""
        preset, zoom = self.preset, 2**self.preset.halvings
        extent, span = np.array(lab.shape[1::-1]), side // zoom
        shares = _lattice(self.templates, rng) if preset.lattice else rng.random((self.templates, 2))
        corners = (shares * (extent - span + 1)).astype(np.intp)
        centres = corners + span / 2

        samples = preset.samples or span
        templates = primitives.cut_templates(lab, corners, span, samples)
        templates = (_whitened(templates) if preset.whiten else templates) / np.float32(samples)
        gains = primitives.entropies(lab, corners, span) + preset.entropy_floor
        scores, reach = primitives.collate(templates, centres / np.hypot(*extent), gains, preset.offset)
        if preset.mean_score:
            scores = scores / reach

        spacing = zoom * math.sqrt(extent.prod() / self.templates)
        sigma = max(side / 2, spacing / 2, preset.min_blur)
        return _scores_to_map(
            scores, centres * zoom / GRID_CELL, extent * zoom // GRID_CELL, sigma / GRID_CELL
        )


def _lattice(count: int, rng: np.random.Generator) -> np.ndarray:
    """A randomly shifted Fibonacci lattice in the unit square, shape (count, 2)."""
    points = np.arange(count)[:, None] * (GOLDEN_RATIO, 1 / count) + rng.random(2)
    return points - np.floor(points)


def _whitened(templates: np.ndarray) -> np.ndarray:
    """Decorrelate the templates, so that a rare faint pattern differs by more than a common bold one."""
    rows = templates.reshape(len(templates), -1)
    rows = rows - rows.mean(axis=0)
    covariance = rows.T @ rows / len(rows)
    ridge = NOISE_VARIANCE + 1e-5 * covariance.trace()  # the second term outweighs float32 rounding
    factor = np.linalg.cholesky(covariance + ridge * np.eye(len(covariance)))
    whitening = (WHITENED_DEVIATION * np.linalg.inv(factor)).astype(np.float32)
    return (rows @ whitening.T).reshape(templates.shape)


def _scores_to_map(scores: np.ndarray, centres: np.ndarray, size: np.ndarray, sigma: float) -> np.ndarray:
    """M = (G∗A)/(G∗B + 0.1·mean B), for sums A and counts B per cell; `size` is (w, h), all in cells.

    Dividing by the counts keeps chance clusters of templates from looking salient.
    """
    width, height = size
    cells = centres.astype(np.intp) @ (1, width)
    sums, counts = (np.bincount(cells, part, width * height).astype(np.float32) for part in (scores, None))
    sums, nearby = saliency_map.blur(np.stack([sums, counts]).reshape(2, height, width), sigma)
    return saliency_map.peak_to_one(sums / (nearby + 0.1 * counts.mean()))
