"""From a picture and its mask to the features that the classifier sees.

Histograms of colour, texture and edge direction, which the `robust` recogniser adds to HMAX. Each is the
square root of a histogram that sums to 1, so Euclidean distance is Hellinger distance.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice

import cv2
import numpy as np

from fovsim.inputs.images import ImageSource
from fovsim.vision.core.arrays import Array, launch
from fovsim.vision.core.cuda.runtime import cupy, on_device, to_host
from fovsim.vision.core.kernel_options import kernel
from fovsim.vision.core.masked_image import (
    MaskedImage,
    checked_mask,
    cropped_view,
    one_frame,
    opponent_channels,
    whole_view,
)
from fovsim.vision.hmax.model import Bands, Dictionary, Hmax
from fovsim.vision.hmax.tuned.layers import TunedLayers
from fovsim.vision.hmax.tuned.maps import input_maps

COLOUR_BINS = 11
DIRECTION_BINS = 9
LAYOUT_CELLS = 8
_NEIGHBOURS = [(v, u) for v in (-1, 0, 1) for u in (-1, 0, 1) if v or u]
_POSSIBLE_PATTERNS = np.add.outer(np.arange(9), np.arange(9)).ravel() <= 8


def describe(view: MaskedImage) -> dict[str, np.ndarray]:
    """Named float32 vectors for a view. Only the two layouts change much when the object turns."""
    x, y, radius, bearing = _coordinates(view.inside.shape)
    intensity, red_green, yellow_blue = opponent_channels(view.rgb)
    square = np.ones((3, 3), np.uint8)
    core = cv2.erode(view.inside, square) + 0.01 * view.inside  # outline pixels mix with the background
    central = core * np.exp(-2 * radius**2)
    shade = intensity / np.float32(2 * (intensity * central).sum() / (central.sum() + 1e-6) + 0.02)
    strength, direction = _edges(view.rgb)
    outlined = strength * cv2.dilate(view.inside, square)
    nothing = np.zeros_like(x)
    colours = (COLOUR_BINS, COLOUR_BINS)
    layout = _histogram(y, x, direction, outlined, (LAYOUT_CELLS, LAYOUT_CELLS, DIRECTION_BINS), True)
    coarse = layout.reshape(LAYOUT_CELLS // 2, 2, LAYOUT_CELLS // 2, 2, -1).sum(axis=(1, 3))
    histograms = {
        "colours": _histogram(red_green, yellow_blue, shade, central, (*colours, 5), False),
        "edge_colours": _histogram(red_green, yellow_blue, nothing, core * strength, (*colours, 1), False),
        "texture": np.stack([_ternary_patterns(intensity, core, reach) for reach in (1, 2, 4)]),
        "rings": _histogram(radius, nothing, direction - bearing, outlined, (5, 1, 8), True),
        "coarse_layout": _even_out_cells(coarse),
        "layout": _even_out_cells(layout),
    }
    return {
        name: np.sqrt(counts.ravel() / (counts.sum() + 1e-6), dtype=np.float32)
        for name, counts in histograms.items()
    }


@cache
def _coordinates(shape: tuple[int, int]) -> tuple[np.ndarray, ...]:
    """x and y from the first cell's centre (0) to the last's (1), radius (1 at the sides), half turns."""
    y, x = (np.indices(shape, np.float32) + 0.5) * 2 / np.array(shape, np.float32)[:, None, None] - 1
    stretch = 0.5 * LAYOUT_CELLS / (LAYOUT_CELLS - 1)
    return 0.5 + stretch * x, 0.5 + stretch * y, np.hypot(x, y), np.arctan2(y, x) / np.pi


def _edges(rgb: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Strength and direction (in half turns) of the gradient of √colour, in the channel where it peaks."""
    root = np.sqrt(rgb)
    across, down = cv2.Sobel(root, -1, 1, 0, ksize=1), cv2.Sobel(root, -1, 0, 1, ksize=1)
    squares = across**2 + down**2
    peak = squares.argmax(axis=2) + np.arange(0, squares.size, 3).reshape(squares.shape[:2])
    return np.sqrt(squares.take(peak)), np.arctan2(down.take(peak), across.take(peak)) / np.pi


def _even_out_cells(layout: np.ndarray) -> np.ndarray:
    """Weaken the strong cells, so that an outline counts alike against any background."""
    totals = layout.sum(axis=2, keepdims=True)
    return layout / (totals + 0.5 * totals.mean() + 1e-6)


def _ternary_patterns(intensity: np.ndarray, weights: np.ndarray, reach: int) -> np.ndarray:
    """How often so many of the eight neighbours at `reach` are clearly brighter, and so many darker."""
    height, width = intensity.shape
    smooth = cv2.GaussianBlur(intensity, (0, 0), reach / 2)
    padded = cv2.copyMakeBorder(smooth, *[reach] * 4, cv2.BORDER_REPLICATE)
    around = np.stack([padded[reach * (v + 1) :, reach * (u + 1) :][:height, :width] for v, u in _NEIGHBOURS])
    brighter = (around > 1.06 * smooth + 0.01).sum(axis=0, dtype=np.uint8)
    darker = (around < 0.94 * smooth - 0.01).sum(axis=0, dtype=np.uint8)
    return np.bincount((9 * brighter + darker).ravel(), weights.ravel(), 81)[_POSSIBLE_PATTERNS]


@kernel
def _histogram(
    first: np.ndarray,
    second: np.ndarray,
    third: np.ndarray,
    weights: np.ndarray,
    bins: tuple[int, int, int],
    third_wraps: bool,
) -> np.ndarray:
    """Each pixel's weight, shared linearly among the eight bins round its three coordinates in [0, 1]."""
    counts = np.zeros(bins, np.float32)
    for pixel in np.ndindex(weights.shape):
        if weights[pixel] == 0:
            continue
        a = min(max(float(first[pixel]), 0.0), 1.0) * (bins[0] - 1)
        b = min(max(float(second[pixel]), 0.0), 1.0) * (bins[1] - 1)
        if third_wraps:
            c = (third[pixel] - np.floor(third[pixel])) * bins[2]
        else:
            c = min(max(float(third[pixel]), 0.0), 1.0) * (bins[2] - 1)
        i, j, k = int(a), int(b), int(c)
        below, above = k % bins[2], (k + 1) % bins[2]
        for row, row_share in ((i, 1 + i - a), (min(i + 1, bins[0] - 1), a - i)):
            for column, column_share in ((j, 1 + j - b), (min(j + 1, bins[1] - 1), b - j)):
                share = weights[pixel] * row_share * column_share
                counts[row, column, below] += share * (1 + k - c)
                counts[row, column, above] += share * (c - k)
    return counts


BATCH = 64
CLASSIC_BATCH = 8  # all of one view's templates fill over 20 MB
MOST_REPLAYED = 2  # views; with more, launches no longer dominate


def object_view(
    image: ImageSource, mask: Array | None, size: tuple[int, int], device: str, crop: bool = True
) -> MaskedImage:
    """An empty mask counts as none."""
    pixels = one_frame(image, device)
    mask = None if mask is None else checked_mask(mask, pixels, device)
    if mask is None or not mask.any():
        return whole_view(pixels, None, size)
    return (cropped_view if crop else whole_view)(pixels, mask, size)


@dataclass(frozen=True, eq=False)
class ObjectFeatures:
    profile: str
    hmax: Hmax
    masked: bool
    """Whether training had masks. If not, the model knows objects with their surroundings, so these stay."""
    tuned: TunedLayers | None = None

    def view(self, image: ImageSource, mask: Array | None, device: str = "cpu") -> MaskedImage:
        view = object_view(image, mask, self.hmax.size, device, crop=self.profile != "paper")
        if self.masked or self.profile == "paper":
            return view
        return MaskedImage(view.rgb, np.ones_like(view.inside))

    def bands(self, views: Iterable[MaskedImage], device: str = "cpu") -> list[Bands]:
        """Each view's C1, left on the device."""
        if device == "cpu":
            return [self.hmax.c1(view) for view in views]
        batches = (
            self.hmax.c1(MaskedImage(*map(cupy().asarray, _stacked(each)))) for each in self._batches(views)
        )
        return [
            Bands(*each, grid) for maps, inside, grid in batches for each in zip(maps, inside, strict=True)
        ]

    def blocks(
        self, views: Iterable[MaskedImage], dictionary: Dictionary, device: str = "cpu"
    ) -> dict[str, np.ndarray]:
        """Named features, each (views, values), on the host."""
        rows = []
        for batch in self._batches(views):
            responses = _c2_on(device, self.hmax, batch, dictionary)
            histograms = [{} if self.profile == "paper" else _describe(view) for view in batch]
            blocks = {name: np.stack([each[name] for each in histograms]) for name in histograms[0]}
            if self.tuned:
                blocks |= self.tuned.blocks(np.stack([input_maps(to_host(view.rgb)) for view in batch]))
            rows.append({"hmax": np.stack(list(to_host(responses)))} | blocks)
        return {name: np.vstack([row[name] for row in rows]) for name in rows[0]}

    def _batches(self, views: Iterable[MaskedImage]) -> Iterator[list[MaskedImage]]:
        remaining = iter(views)
        while batch := list(islice(remaining, CLASSIC_BATCH if self.hmax.classic else BATCH)):
            yield batch


def _c2(hmax: Hmax, rgb: Array, inside: Array, sharpness: Array, *prototypes: Array) -> Array:
    return hmax.c2(hmax.c1(MaskedImage(rgb, inside)), Dictionary(list(prototypes), sharpness))


def _c2_on(device: str, hmax: Hmax, views: list[MaskedImage], dictionary: Dictionary) -> Array:
    """It does not wait for the GPU, which therefore works while the host takes its histograms."""
    learnt = [
        np.ascontiguousarray(each, np.float32) for each in (dictionary.sharpness, *dictionary.prototypes)
    ]
    if device == "cpu":
        return [_c2(hmax, *view, *learnt) for view in views]
    return launch(_c2, hmax, *_stacked(views), *learnt, replay=len(views) <= MOST_REPLAYED)


def _stacked(views: list[MaskedImage]) -> MaskedImage:
    """Host views stay there, to go up in one copy."""
    xp = cupy() if any(on_device(view.rgb) for view in views) else np
    return MaskedImage(
        xp.stack([xp.asarray(view.rgb) for view in views]), np.stack([view.inside for view in views])
    )


def _describe(view: MaskedImage) -> dict[str, np.ndarray]:
    return describe(MaskedImage(to_host(view.rgb), view.inside))
