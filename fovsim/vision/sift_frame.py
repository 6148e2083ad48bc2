"""One image under search, and the one thing that either device does with it: find features and pair them."""

from collections.abc import Iterator
from functools import cached_property
from typing import Protocol

import numpy as np

from fovsim.vision.homography import resize
from fovsim.vision.pyramid import Level, Region
from fovsim.vision.sift_features import Features, full_frame_features, pyramid_features
from fovsim.vision.sift_matching import Matcher, Pairs

Regions = tuple[Region, ...] | None
"""The octaves for `robust` SIFT. None asks for Lowe's on the whole frame."""


class Frame(Protocol):
    @property
    def shape(self) -> tuple[int, ...]: ...

    def cut(self, region: Region) -> np.ndarray:
        """The box's grey levels on the host, not doubled."""

    def pairs(self, matcher: Matcher, regions: Regions) -> Pairs: ...


class HostFrame:
    def __init__(self, grey: np.ndarray) -> None:
        self._grey, self.shape = grey, grey.shape
        self._features: dict[Regions, Features] = {}

    @cached_property
    def _levels(self) -> list[Level]:
        return Level(self._grey).pyramid()

    def cut(self, region: Region) -> np.ndarray:
        return self._levels[region.halvings].pixels[region.slices()]

    def pairs(self, matcher: Matcher, regions: Regions) -> Pairs:
        if regions is None:
            return matcher.pair(full_frame_features(self._grey))
        if regions not in self._features:
            self._features[regions] = pyramid_features(map(self._octave, regions))
        return matcher.pair(self._features[regions])

    def _octave(self, region: Region) -> Level:
        return Level(
            resize(self.cut(region), 2, 2)[0] if region.doubled else self.cut(region), region.to_image
        )


def first_looks(greys: np.ndarray, matcher: Matcher, regions: Regions) -> Iterator[tuple[Frame, Pairs]]:
    """Each frame of an (n, h, w, 1) batch, with its pairs."""
    for grey in greys[..., 0]:
        frame = HostFrame(grey)
        yield frame, frame.pairs(matcher, regions)
