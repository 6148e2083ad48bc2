"""HMAX from a view to its C2 features, and the three presets."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from fovsim.vision.hmax import layers, primitives
from fovsim.vision.object_view import View, opponent_channels

SAMPLES = 100
ENTROPY_BINS = 32
REJECTIONS = ("range", "entropy", "none")


class Band(NamedTuple):
    maps: np.ndarray
    """C1, (rows, columns, channels), in [0, 1]."""
    inside: np.ndarray
    """(rows, columns): the share of each pooling window that lies on the object."""


class Dictionary(NamedTuple):
    prototypes: list[np.ndarray]
    """For each template side, (values, count): one prototype per column."""
    sharpness: np.ndarray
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
    bands: tuple[int, ...] = tuple(range(layers.BANDS))
    sides: tuple[int, ...] = (4, 8, 12, 16)
    prototypes_per_side: int = 250

    @property
    def channels(self) -> int:
        return 4 if self.classic or self.colour else 1

    def c1(self, view: View) -> list[Band]:
        grey, *colours = opponent_channels(view.rgb) if self.colour else [view.rgb @ np.full(3, 1 / 3, "f")]
        if self.colour:
            tinted = np.dstack([np.sqrt(grey) / 2, *colours]) * view.inside[..., None]
            grey = grey + 0.03  # S1 divides by brightness, and would magnify the noise of black surfaces
        bands = []
        for band in self.bands:
            maps = layers.oriented_c1(grey, band) if self.classic else layers.round_c1(grey, band)
            inside = primitives.mean_pool(view.inside, layers.stride_of(band))
            if self.colour:
                tints = primitives.mean_pool(tinted, layers.stride_of(band)) / (inside[..., None] + 1e-3)
                maps = np.dstack([np.sqrt(maps) * (inside[..., None] > 1e-3), tints])
            bands.append(Band(maps, inside))
        return bands

    def templates(self, bands: list[Band], side: int) -> np.ndarray:
        """(n, side²·channels): all C1 templates, or a sample of the informative ones on the object."""
        if self.classic:
            patches = [primitives.all_patches(band.maps, side) for band in bands]
            return np.concatenate([each.reshape(-1, side**2 * self.channels) for each in patches])
        sample = sample_templates(bands, side, SAMPLES)
        if self.rejection == "none":
            return sample
        return sample[informative(sample / (max(band.maps.max() for band in bands) + 1e-4), self.rejection)]

    def distances(self, templates: np.ndarray, prototypes: np.ndarray) -> np.ndarray:
        """From each prototype to its nearest template: ‖X − P‖² if classic, else ‖X − P‖₁/θ."""
        if self.classic:
            return primitives.nearest_squared_l2(templates, prototypes.T)
        return primitives.nearest_l1(templates, prototypes)

    def c2(self, bands: list[Band], dictionary: Dictionary) -> np.ndarray:
        """Each prototype's best S2 response, in [0, 1]: exp(−β‖X − P‖²) if classic, else 1 − ‖X − P‖₁/θ."""
        responses = []
        for side, prototypes, beta in zip(self.sides, *dictionary, strict=True):
            nearest = self.distances(self.templates(bands, side), prototypes)
            responses.append(np.exp(-beta * nearest) if self.classic else 1 - nearest)
        return np.concatenate(responses, dtype=np.float32)


PRESETS = {
    "classic": Hmax("classic", classic=True),
    "modified": Hmax("modified"),
    "colour": Hmax("colour", colour=True, size=(96, 96), bands=(0, 3), sides=(2, 4), prototypes_per_side=128),
}


def sample_templates(bands: list[Band], side: int, count: int) -> np.ndarray:
    """Up to `count` templates centred on the object. The draw depends on the mask alone, so it repeats."""
    patches = [primitives.all_patches(band.maps, side) for band in bands]
    centres = [
        band.inside[side // 2 :, side // 2 :][: each.shape[0], : each.shape[1]]
        for band, each in zip(bands, patches, strict=True)
    ]
    inside = np.concatenate([each.ravel() for each in centres])
    order = _shuffled(len(inside))
    chosen = np.zeros(len(inside), bool)
    chosen[order[inside[order] > 0.7 * inside.max()][:count]] = True
    by_band = np.split(chosen, np.cumsum([each.size for each in centres[:-1]]))
    sample = np.concatenate(
        [
            each[np.nonzero(taken.reshape(each.shape[:2]))]
            for each, taken in zip(patches, by_band, strict=True)
        ]
    )
    return sample.reshape(-1, side**2 * bands[0].maps.shape[2])


def informative(templates: np.ndarray, rejection: str) -> np.ndarray:
    """Which templates (n, d), scaled to the frame's C1 maximum, span 0.1 (eq. 13) or hold a bit (eq. 6)."""
    if rejection == "range":
        return np.ptp(templates, axis=1) >= 0.1
    count, length = templates.shape
    levels = np.minimum((templates * ENTROPY_BINS).astype(np.intp), ENTROPY_BINS - 1)
    levels += ENTROPY_BINS * np.arange(count)[:, None]
    shares = np.bincount(levels.ravel(), minlength=count * ENTROPY_BINS).reshape(-1, ENTROPY_BINS) / length
    return -(shares * np.log2(shares + 1e-12)).sum(axis=1) >= 1


@cache
def _shuffled(count: int) -> np.ndarray:
    # RandomState's stream is frozen, so a saved model meets the same samples under any NumPy release.
    return np.random.RandomState(0).permutation(count)
