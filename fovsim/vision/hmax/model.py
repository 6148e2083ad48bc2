"""HMAX from a view to its C2 features, and the three presets.

It runs where its arrays are. On the GPU, each may have a leading batch axis.
"""

from dataclasses import dataclass
from types import ModuleType
from typing import NamedTuple

import numpy as np

from fovsim.vision.core.arrays import Array
from fovsim.vision.core.cuda.runtime import namespace, on_device, to_host
from fovsim.vision.core.masked_image import MaskedImage, opponent_channels
from fovsim.vision.hmax import cpu
from fovsim.vision.hmax import cuda as gpu
from fovsim.vision.hmax.cells import BANDS, Grid

SAMPLES = 100
CENTRE_SHARE = 0.7  # of the best cover by the object, for a template's middle cell
REJECTIONS = ("range", "entropy", "none")


class Bands(NamedTuple):
    maps: Array
    """C1, (cells, channels), in [0, 1]."""
    inside: Array
    """(cells,): the share of each pooling window that lies on the object."""
    grid: Grid


class Dictionary(NamedTuple):
    prototypes: list[Array]
    """For each template side, (values, count): one prototype per column."""
    sharpness: Array
    """For each template side, the β of the classic response."""


@dataclass(frozen=True)
class Hmax:
    name: str
    classic: bool = False
    """Oriented filters, every template, a Gaussian response and a random dictionary."""
    colour: bool = False
    """Add pooled intensity and opponent colours to C1, and blank it outside the object."""
    rejection: str = "range"
    size: tuple[int, int] = (320, 240)
    bands: tuple[int, ...] = tuple(range(BANDS))
    sides: tuple[int, ...] = (4, 8, 12, 16)
    prototypes_per_side: int = 250

    @property
    def channels(self) -> int:
        return 4 if self.classic or self.colour else 1

    def c1(self, view: MaskedImage) -> Bands:
        xp, steps = namespace(view.rgb), steps_for(view.rgb)
        grid, cover = Grid(view.inside.shape[-2:], self.bands), view.inside[..., None]
        inside = steps.pooled_means(cover, grid)
        if not self.colour:
            grey = (view.rgb[..., 0] + view.rgb[..., 1] + view.rgb[..., 2]) / 3
            return Bands(steps.pooled_s1(grey, grid, self.classic), inside[..., 0], grid)
        grey, *colours = opponent_channels(view.rgb)
        tints = steps.pooled_means(xp.stack([xp.sqrt(grey) / 2, *colours], axis=-1) * cover, grid)
        # S1 divides by brightness, and would magnify the noise of black surfaces.
        edges = xp.sqrt(steps.pooled_s1(grey + 0.03, grid, self.classic)) * (inside > 1e-3)
        return Bands(xp.concatenate([edges, tints / (inside + 1e-3)], axis=-1), inside[..., 0], grid)

    def templates(self, bands: Bands, side: int) -> Array:
        """(n, side²·channels): all C1 templates, or a sample of the informative ones on the object."""
        steps = steps_for(bands.maps)
        if self.classic:
            return steps.cut_templates(bands.maps, bands.grid, side)
        sample = sample_templates(bands, side, SAMPLES)
        if self.rejection == "none":
            return sample
        peak = bands.maps.max(axis=(-2, -1), keepdims=True)
        return steps.keep(sample, informative(sample / (peak + 1e-4), self.rejection))

    def distances(self, templates: Array, prototypes: Array) -> Array:
        """From each prototype to its nearest template: ‖X − P‖² if classic, else ‖X − P‖₁/θ."""
        return steps_for(templates).nearest(templates, prototypes, self.classic)

    def c2(self, bands: Bands, dictionary: Dictionary) -> Array:
        """Each prototype's best S2 response, in [0, 1]: exp(−β‖X − P‖²) if classic, else 1 − ‖X − P‖₁/θ."""
        xp, responses = namespace(bands.maps), []
        for index, (side, prototypes) in enumerate(zip(self.sides, dictionary.prototypes, strict=True)):
            nearest = self.distances(self.templates(bands, side), prototypes)
            responses.append(xp.exp(-dictionary.sharpness[index] * nearest) if self.classic else 1 - nearest)
        return xp.concatenate(responses, axis=-1).astype(np.float32, copy=False)


PRESETS = {
    "classic": Hmax("classic", classic=True),
    "modified": Hmax("modified"),
    "colour": Hmax("colour", colour=True, size=(96, 96), bands=(0, 3), sides=(2, 4), prototypes_per_side=128),
}


def steps_for(array: Array) -> ModuleType:
    return gpu if on_device(array) else cpu


def sample_templates(bands: Bands, side: int, count: int) -> Array:
    """Up to `count` templates centred on the object. The draw depends on the mask alone, so it repeats."""
    steps = steps_for(bands.maps)
    chosen = steps.choose_places(bands.inside, bands.grid, side, count, CENTRE_SHARE)
    return steps.cut_templates(bands.maps, bands.grid, side, chosen)


def informative(templates: Array, rejection: str) -> Array:
    """Which templates (n, d), scaled to the frame's C1 maximum, span 0.1 (eq. 13) or hold a bit (eq. 6)."""
    if rejection == "range":
        return templates.max(axis=-1) - templates.min(axis=-1) >= 0.1
    return steps_for(templates).entropies(templates) >= 1


CANDIDATES_PER_PLACE = 5
LARGEST_CORRELATION = 0.95
IMAGES_FOR_SHARPNESS = 16


def learn_dictionary(
    hmax: Hmax, images: list[Bands], classes: np.ndarray, rng: np.random.Generator
) -> Dictionary:
    """A random dictionary for the classic model, else each class's most significant templates.

    `images` holds each training image's C1 bands, on either device, and `classes` its class number.
    """
    prototypes, sharpness = [], np.ones(len(hmax.sides), np.float32)
    for index, side in enumerate(hmax.sides):
        count = hmax.prototypes_per_side * (1 if hmax.classic else CANDIDATES_PER_PLACE)
        drawn, sources = _draw(hmax, images, side, count, rng)
        if hmax.classic:
            distances = _distances(hmax, images[:: 1 + len(images) // IMAGES_FOR_SHARPNESS], side, drawn)
            sharpness[index] = 1 / max(np.median(distances), 1e-6)
        else:
            responses = 1 - _distances(hmax, images, side, drawn)
            # A template matches its own image perfectly, which says nothing about its class.
            responses[sources, np.arange(count)] = np.partition(responses, -2, axis=0)[-2]
            drawn = drawn[:, most_significant(responses, classes, classes[sources], hmax.prototypes_per_side)]
        prototypes.append(np.ascontiguousarray(drawn))
    return Dictionary(prototypes, sharpness)


def most_significant(responses: np.ndarray, classes: np.ndarray, owners: np.ndarray, count: int) -> list[int]:
    """Up to `count` columns of `responses` (images, candidates); `owners` is each candidate's class.

    Significance is (own-class mean − other-class mean)/pooled deviation. Classes take turns to pick their
    best candidate, passing over any whose responses correlate above 0.95 with one already picked.
    """
    own = classes[:, None] == owners
    gap = responses.mean(axis=0, where=own) - responses.mean(axis=0, where=~own)
    spread = np.sqrt((responses.var(axis=0, where=own) + responses.var(axis=0, where=~own)) / 2)
    ranked = np.argsort(-gap / (spread + 1e-6), kind="stable")
    queues = [iter(ranked[owners[ranked] == owner]) for owner in np.unique(owners)]
    standard = (responses - responses.mean(axis=0)) / (responses.std(axis=0) + 1e-9)
    redundant = np.zeros(len(owners), bool)
    picked: list[int] = []
    while queues and len(picked) < count:
        queue = queues.pop(0)
        best = next((int(candidate) for candidate in queue if not redundant[candidate]), None)
        if best is not None:
            picked.append(best)
            redundant |= standard[:, best] @ standard / len(standard) > LARGEST_CORRELATION
            queues.append(queue)
    return picked


def _draw(
    hmax: Hmax, images: list[Bands], side: int, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """(values, count) templates, spread evenly over the images, and the image that each came from."""
    sources = np.resize(rng.permutation(len(images)), count)
    drawn = np.zeros((side**2 * hmax.channels, count), np.float32)  # a blank image leaves blank templates
    for source in np.unique(sources):
        templates = steps_for(images[source].maps).listed(hmax.templates(images[source], side))
        if len(templates):
            places = np.flatnonzero(sources == source)
            rows = namespace(templates).asarray(rng.integers(len(templates), size=len(places)))
            drawn[:, places] = to_host(templates[rows]).T
    return drawn, sources


def _distances(hmax: Hmax, images: list[Bands], side: int, prototypes: np.ndarray) -> np.ndarray:
    xp = namespace(images[0].maps)
    columns = xp.asarray(prototypes)
    return to_host(xp.stack([hmax.distances(hmax.templates(bands, side), columns) for bands in images]))
