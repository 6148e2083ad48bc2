"""What the report shows of a fixation on an object: heat map, mask and belief."""

from dataclasses import dataclass

import cv2
import numpy as np

from fovsim.envs.marks import CYAN
from fovsim.gaze.objects.events import Naming

_SHOWN_CLASSES = 3
_WHY_UNKNOWN = {
    "empty mask": "no object could be outlined here",
    "unfamiliar": "it is unlike everything that the recogniser has learnt",
    "background": "it looks like background",
}
_AROUND = 1 / 8  # of the wide view's width, either way


@dataclass(frozen=True)
class NamingCard:
    answer: str
    camera: str
    heat: str
    """Empty if the attention has no map."""
    belief: list[tuple[str, float]]
    """The leading classes."""


def card_for(naming: Naming, heat: str) -> NamingCard:
    belief = sorted(naming.belief.items(), key=lambda entry: -entry[1])[:_SHOWN_CLASSES]
    camera = "telephoto" if naming.sighting.camera == "tele" else "wide camera"
    return NamingCard(naming.answer or "no answer", camera, heat, belief)


def why_unknown(naming: Naming) -> str:
    if naming.answer is None:
        return "the head moved on without an answer"
    return _WHY_UNKNOWN.get(naming.reason or "", "no class became likely enough")


def heat_around(overlay: np.ndarray, pixel: tuple[float, float]) -> np.ndarray:
    """The part of a view's heat map round a fixation, which a ring marks."""
    reach = max(round(_AROUND * overlay.shape[1]), 4)
    patch = cv2.getRectSubPix(overlay, (2 * reach, 3 * reach // 2), pixel)
    return cv2.circle(patch, (reach, 3 * reach // 4), reach // 5, CYAN, 1, cv2.LINE_AA)


def masked_picture(naming: Naming) -> np.ndarray:
    """What the recogniser was given, dimmed outside the mask."""
    image, mask = naming.sighting.frame.image, naming.sighting.mask
    outlines, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.drawContours(np.where(mask[..., None], image, image // 2), outlines, -1, CYAN, 1)
