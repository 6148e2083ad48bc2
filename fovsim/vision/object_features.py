"""From a picture and its mask to the features that the classifier sees."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from fovsim.inputs.images import ImageSource
from fovsim.vision.frames import Array, launch
from fovsim.vision.gpu.runtime import cupy, on_device, to_host
from fovsim.vision.histograms import describe
from fovsim.vision.hmax.model import Bands, Dictionary, Hmax
from fovsim.vision.object_view import View, checked_mask, cropped_view, one_frame, whole_view

BATCH = 64
CLASSIC_BATCH = 8  # all of one view's templates fill over 20 MB
MOST_REPLAYED = 2  # views; with more, launches no longer dominate


@dataclass(frozen=True)
class Features:
    profile: str
    hmax: Hmax
    masked: bool
    """Whether training had masks. If not, the model knows objects with their surroundings, so these stay."""

    def view(self, image: ImageSource, mask: Array | None, device: str = "cpu") -> View:
        """An empty mask counts as none."""
        pixels = one_frame(image, device)
        mask = None if mask is None else checked_mask(mask, pixels, device)
        if mask is None or not mask.any():
            return whole_view(pixels, None, self.hmax.size)
        view = (whole_view if self.profile == "paper" else cropped_view)(pixels, mask, self.hmax.size)
        if self.masked or self.profile == "paper":
            return view
        return View(view.rgb, np.ones_like(view.inside))

    def bands(self, views: Iterable[View], device: str = "cpu") -> list[Bands]:
        """Each view's C1, left on the device."""
        if device == "cpu":
            return [self.hmax.c1(view) for view in views]
        batches = (self.hmax.c1(View(*map(cupy().asarray, _stacked(each)))) for each in self._batches(views))
        return [
            Bands(*each, grid) for maps, inside, grid in batches for each in zip(maps, inside, strict=True)
        ]

    def blocks(
        self, views: Iterable[View], dictionary: Dictionary, device: str = "cpu"
    ) -> dict[str, np.ndarray]:
        """Named features, each (views, values), on the host."""
        rows = []
        for batch in self._batches(views):
            responses = _c2_on(device, self.hmax, batch, dictionary)
            histograms = [{} if self.profile == "paper" else _describe(view) for view in batch]
            rows += [{"hmax": c2} | more for c2, more in zip(to_host(responses), histograms, strict=True)]
        return {name: np.stack([row[name] for row in rows]) for name in rows[0]}

    def _batches(self, views: Iterable[View]) -> Iterator[list[View]]:
        remaining = iter(views)
        while batch := list(islice(remaining, CLASSIC_BATCH if self.hmax.classic else BATCH)):
            yield batch


def _c2(hmax: Hmax, rgb: Array, inside: Array, sharpness: Array, *prototypes: Array) -> Array:
    return hmax.c2(hmax.c1(View(rgb, inside)), Dictionary(list(prototypes), sharpness))


def _c2_on(device: str, hmax: Hmax, views: list[View], dictionary: Dictionary) -> Array:
    """It does not wait for the GPU, which therefore works while the host takes its histograms."""
    learnt = [
        np.ascontiguousarray(each, np.float32) for each in (dictionary.sharpness, *dictionary.prototypes)
    ]
    if device == "cpu":
        return [_c2(hmax, *view, *learnt) for view in views]
    return launch(_c2, hmax, *_stacked(views), *learnt, replay=len(views) <= MOST_REPLAYED)


def _stacked(views: list[View]) -> View:
    """Host views stay there, to go up in one copy."""
    xp = cupy() if any(on_device(view.rgb) for view in views) else np
    return View(xp.stack([xp.asarray(view.rgb) for view in views]), np.stack([view.inside for view in views]))


def _describe(view: View) -> dict[str, np.ndarray]:
    return describe(View(to_host(view.rgb), view.inside))
