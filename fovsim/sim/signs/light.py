"""Lights a sign like the place round it, where the light is known only from a photograph or a scan."""

from dataclasses import replace

import cv2
import numpy as np

from fovsim.sim.models.textures import Texture, mipmaps
from fovsim.sim.world.plan import Item

_LUMA = np.array([0.299, 0.587, 0.114])
_WHITE = 235.0  # how white paper shows in a well-exposed picture
_DIMMEST, _STRONGEST_CAST = 0.3, 0.2


def light_among(colours: np.ndarray) -> np.ndarray:
    """Gains on red, green and blue, from (n, 3) pixel values round a sign.

    The brighter quarter stands for white. Half of its colour is put down to the light, and half to paint.
    """
    if not len(colours):
        return np.ones(3)
    luma = colours @ _LUMA
    white = colours[luma >= np.percentile(luma, 75)].mean(0) + 1
    level = white @ _LUMA
    cast = np.sqrt(white / level).clip(1 - _STRONGEST_CAST, 1 + _STRONGEST_CAST)
    return cast * np.clip(level / _WHITE, _DIMMEST, 1)


def lit(item: Item, gains: np.ndarray) -> Item:
    (part,) = item.model.parts
    texture = Texture(mipmaps(cv2.transform(np.ascontiguousarray(part.texture.image()), np.diag(gains))))
    return replace(item, model=replace(item.model, parts=(replace(part, texture=texture),)), own_light=True)
