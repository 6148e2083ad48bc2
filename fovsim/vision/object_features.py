"""From a picture and its mask to the features that the classifier sees."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from fovsim.inputs.images import ImageSource, as_rgb
from fovsim.vision.descriptors import describe
from fovsim.vision.hmax.model import Dictionary, Hmax
from fovsim.vision.object_view import View, checked_mask, cropped_view, whole_view


@dataclass(frozen=True)
class Features:
    profile: str
    hmax: Hmax
    masked: bool
    """Whether training had masks. If not, the model knows objects with their surroundings, so these stay."""

    def view(self, image: ImageSource, mask: np.ndarray | None) -> View:
        """An empty mask counts as none."""
        pixels = as_rgb(image)
        mask = None if mask is None else checked_mask(mask, pixels)
        if mask is None or not mask.any():
            return whole_view(pixels, None, self.hmax.size)
        view = (whole_view if self.profile == "paper" else cropped_view)(pixels, mask, self.hmax.size)
        if self.masked or self.profile == "paper":
            return view
        return View(view.rgb, np.ones_like(view.inside))

    def blocks(self, views: Iterable[View], dictionary: Dictionary) -> dict[str, np.ndarray]:
        """Named features, each (views, values)."""
        rows = [
            {"hmax": self.hmax.c2(self.hmax.c1(view), dictionary)}
            | ({} if self.profile == "paper" else describe(view))
            for view in views
        ]
        return {name: np.stack([row[name] for row in rows]) for name in rows[0]}
