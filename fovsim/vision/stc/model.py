"""Saliency by sampled template collation (Holzbach and Cheng): a patch unlike the others stands out."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from types import ModuleType
from typing import NamedTuple

import numpy as np

from fovsim.inputs.errors import InputError
from fovsim.inputs.images import ImageSource
from fovsim.vision import saliency_map
from fovsim.vision.core.arrays import Array, as_frames, check_options, run_on
from fovsim.vision.core.cuda.runtime import cupy, on_device
from fovsim.vision.rate_control import MAX_TEMPLATES, MIN_TEMPLATES, RateControl
from fovsim.vision.stc import cpu
from fovsim.vision.stc import cuda as stc_gpu

GRID_CELL = 8  # pixels
GOLDEN_RATIO = (math.sqrt(5) - 1) / 2


class TemplateSites(NamedTuple):
    """Where templates lie. Each array is (sides, templates, ...)."""

    corners: Array
    """int32 (x, y) of the top left, in the halved image."""
    positions: Array
    """float32 (x, y) of the centre, in units of the image's diagonal."""
    cells: Array
    """int32: the centre's cell in the coarse map, counted row after row."""


def place_templates(
    sides: tuple[int, ...], halvings: int, lattice: bool, count: int, size: tuple[int, ...], seed: int | None
) -> TemplateSites:
    """`count` of each side, for a working `size` (h, w). The first three arguments are those of a preset."""
    rng, zoom = np.random.default_rng(seed), 2**halvings
    extent, spans = np.array(size[::-1]) // zoom, np.array(sides)[:, None, None] // zoom
    shares = np.array([_lattice(count, rng) if lattice else rng.random((count, 2)) for _ in spans])
    corners = (shares * (extent - spans + 1)).astype(np.int32)
    centres = corners + spans / 2
    cells = (centres * zoom / GRID_CELL).astype(np.int32) @ (1, size[1] // GRID_CELL)
    return TemplateSites(corners, (centres / np.hypot(*extent)).astype(np.float32), cells.astype(np.int32))


seeded_places = lru_cache(maxsize=16)(place_templates)


def _lattice(count: int, rng: np.random.Generator) -> np.ndarray:
    """A randomly shifted Fibonacci lattice in the unit square, shape (count, 2)."""
    points = np.arange(count)[:, None] * (GOLDEN_RATIO, 1 / count) + rng.random(2)
    return points - np.floor(points)


NOISE_VARIANCE = 1.0  # Lab units squared; whitening does not amplify what varies less
ROUNDING_SHARE = 1e-5  # of the total variance is added to the noise, to outweigh float32 rounding
WHITENED_DEVIATION = 10.0  # about that of lightness in a photograph, so that `offset` keeps its meaning
CHUNK_TEMPLATES = 2**17  # what the GPU takes at a time, in about 1 GB


@dataclass(frozen=True)
class StcPreset:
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
    "paper": StcPreset(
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
    "robust": StcPreset(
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

    A batch (n, h, w, 3) gives (n, h, w). With `device="cuda"`, a CuPy image gives a CuPy map.

    `templates` counts the samples of each of three sizes. The same `seed` and image give the same map on
    every call; `seed=None` samples afresh each time. With a `rate` in hertz, the count changes after each
    call so that frames take 1/rate seconds on `clock`, and maps no longer repeat: see `RateControl`.

    Square templates are cut from the picture in CIE Lab, and each is scored by its differences from the
    others of its size, weighted by nearness and by the entropy of lightness.

    `paper` cuts 8, 16 and 24 px at random places, takes Euclidean differences, and sums them, which favours
    the centre. Grey or flat pairs score zero. `robust` cuts 16, 32 and 48 px as 4×4 block means on a randomly
    shifted lattice, whitens them, so that a rare pattern outweighs a common bold one, and takes a weighted
    mean. Grey and flat pairs count.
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
        self.templates = int(templates)
        self.rate_control = None if rate is None else RateControl(rate, templates)
        self._clock = clock

    def __call__(self, image: ImageSource | Array) -> Array:
        started = self._clock()
        frames = as_frames(image, self.device)
        size = saliency_map.working_size(frames.pixels.shape[1:3])
        place, preset = place_templates if self.seed is None else seeded_places, self.preset
        places = place(preset.sides, preset.halvings, preset.lattice, self.templates, size, self.seed)
        (maps,) = run_on(
            self.device,
            _saliency,
            frames.pixels,
            preset,
            self.centre_prior,
            *places,
            replay=not self.rate_control,  # a count that changes would need ever new graphs
            most=max(CHUNK_TEMPLATES // self.templates, 1),
        )
        if self.rate_control:
            if on_device(maps):
                cupy().cuda.get_current_stream().synchronize()
            self.rate_control.update((self._clock() - started) / len(maps))
            self.templates = self.rate_control.templates
        return maps if frames.batched else maps[0]


def _saliency(pixels: Array, preset: StcPreset, with_prior: bool, *places: Array) -> tuple[Array]:
    """The whole model. The CPU's batches hold one frame, and its primitives have no axis for frames."""
    primitives, images = (stc_gpu, pixels) if on_device(pixels) else (cpu, pixels[0])
    lab = primitives.to_lab(saliency_map.to_working_size(images), preset.halvings)
    first, *others = (
        _map_of_size(primitives, preset, lab, side, TemplateSites(*(each[index] for each in places)))
        for index, side in enumerate(preset.sides)
    )
    maps = saliency_map.to_full_size(sum(others, first), pixels.shape[1:3], with_prior)
    return (maps.reshape(pixels.shape[:3]),)


def _map_of_size(
    primitives: ModuleType, preset: StcPreset, lab: Array, side: int, places: TemplateSites
) -> Array:
    """The map from templates of one side, on a grid of 8 px cells, with a peak of 1.

    It is (G∗A)/(G∗B + 0.1·mean B), for sums of scores A and counts B per cell. Dividing by the counts keeps
    chance clusters of templates from looking salient.
    """
    zoom, count = 2**preset.halvings, len(places.corners)
    span, (height, width) = side // zoom, (zoom * each for each in lab.shape[-3:-1])
    samples = preset.samples or span
    templates = primitives.cut_templates(lab, places.corners, span, samples)
    if preset.whiten:  # a rare faint pattern then differs by more than a common bold one
        templates = primitives.whiten(templates, NOISE_VARIANCE, ROUNDING_SHARE, WHITENED_DEVIATION)
    gains = primitives.entropies(lab, places.corners, span) + preset.entropy_floor
    scores, reach = primitives.collate(templates / samples, places.positions, gains, preset.offset)
    if preset.mean_score:
        scores = scores / reach

    shape = height // GRID_CELL, width // GRID_CELL
    sigma = max(side / 2, math.sqrt(height * width / count) / 2, preset.min_blur)
    blurred = saliency_map.blur(primitives.cell_sums(scores, places.cells, shape), sigma / GRID_CELL)
    sums, nearby = blurred[..., 0, :, :], blurred[..., 1, :, :]
    return saliency_map.peak_to_one(sums / (nearby + 0.1 * count / math.prod(shape)))
