"""Things that belong to no class, made from the shipped models and pictures: strangers and backdrops."""

import colorsys
import string
from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from fovsim.sim.models.catalogue import entries_of
from fovsim.sim.models.model import Model, Part
from fovsim.sim.models.shipped import ASSETS
from fovsim.sim.models.textures import Texture, load_texture, mipmaps

_PICTURE_SIDE = 512
_PRINT_SIDE = 128
_PACKAGES = ("cereal_box", "carton", "drink_can", "jar", "bottle")  # most things in a home are like these
_PACKAGE_SHARE = 0.4
_LETTERED_SHARE = 0.6


def stranger(rng: np.random.Generator, palette: np.ndarray | None = None) -> Model:
    """A shipped model, stretched and painted anew, so that it is a stranger even to its own class.

    With a `palette` of colours (n, 3), it is mostly in those.
    """
    entries = entries_of("object", "stranger", "clutter")
    if rng.random() < _PACKAGE_SHARE:
        entries = [entry for entry in entries if entry.name in _PACKAGES]
    model = entries[rng.integers(len(entries))].model
    stretch = np.exp(rng.uniform(-0.5, 0.5, 3)).astype(np.float32)
    paint = _print(rng, palette)
    parts = tuple(
        _painted(part, model.bounds, stretch, paint if rng.random() < 0.6 else _print(rng, palette))
        for part in model.parts
    )
    return replace(model, parts=parts, bounds=model.bounds * stretch)


def backdrop(side: int, rng: np.random.Generator) -> np.ndarray:
    """A table or floor, and often a wall or two behind it."""
    picture = _surface(side, rng)
    for _ in range(rng.integers(3)):
        angle, (x, y) = rng.normal(0, 0.7), rng.uniform(0, side, 2)
        corners = cv2.boxPoints(((x, y - side), (4 * side, 1.6 * side), np.degrees(angle)))
        beyond = cv2.fillConvexPoly(np.zeros((side, side), np.uint8), corners.astype(np.int32), 1)
        cv2.copyTo(_surface(side, rng), beyond, picture)
    return picture


def _painted(part: Part, bounds: np.ndarray, stretch: np.ndarray, texture: Texture) -> Part:
    x, y, z = ((part.vertices - bounds[0]) / np.ptp(bounds, axis=0)).T
    uv = np.column_stack([(x + y) / 2, 0.9 * (1 - z) + 0.05 * (1 + x - y)]).astype(np.float32)
    return replace(part, vertices=part.vertices * stretch, uv=uv, texture=texture)


def _print(rng: np.random.Generator, palette: np.ndarray | None) -> Texture:
    """One colour, with up to three bands or labels, and often with words and spots."""

    def ink(share: float) -> np.ndarray:
        return (
            rng.choice(palette).astype(float)
            if palette is not None and rng.random() < share
            else _colour(rng)
        )

    picture = np.full((_PRINT_SIDE, _PRINT_SIDE, 3), ink(1), np.uint8)
    for _ in range(rng.integers(4)):
        top, bottom = np.sort(rng.integers(-_PRINT_SIDE // 4, _PRINT_SIDE * 5 // 4, 2)).clip(0)
        label = patch("posters", _PRINT_SIDE, rng)
        if rng.random() < 0.5:  # its lettering in two other inks
            grey = cv2.normalize(cv2.cvtColor(label, cv2.COLOR_RGB2GRAY), None, 0, 255, cv2.NORM_MINMAX)
            label = np.linspace(ink(0.5), ink(0.5), 256).astype(np.uint8)[grey]
        picture[top:bottom] = label[top:bottom]
    for _ in range(rng.integers(4, 30) if rng.random() < _LETTERED_SHARE else 0):
        place, size = rng.integers(-10, _PRINT_SIDE, 2).tolist(), 0.2 + rng.exponential(0.3)
        colour = (ink(0.5) if rng.random() < 0.6 else np.full(3, rng.choice((10, 245)))).tolist()
        if rng.random() < 0.25:
            cv2.ellipse(picture, (place, rng.uniform(5, 45, 2).tolist(), rng.uniform(0, 180)), colour, -1)
        else:
            word = "".join(rng.choice(list(string.ascii_letters), rng.integers(3, 12)))
            cv2.putText(picture, word, place, cv2.FONT_HERSHEY_DUPLEX, size, colour, 1 + int(2 * size))
    return Texture(mipmaps(picture))


def _colour(rng: np.random.Generator) -> np.ndarray:
    saturation = rng.uniform(0, 0.15) if rng.random() < 0.3 else rng.uniform(0.4, 1)
    return 255 * np.array(colorsys.hsv_to_rgb(rng.random(), saturation, rng.uniform(0.01, 1) ** 0.5))


def _surface(side: int, rng: np.random.Generator) -> np.ndarray:
    picture = patch("posters" if rng.random() < 0.3 else "surfaces", side, rng)
    mean, kind = np.array(cv2.mean(picture)[:3]), rng.random()
    colour = mean if kind < 0.4 else _colour(rng) if kind < 0.6 else np.full(3, rng.uniform(10, 250))
    contrast = rng.uniform(0.3, 2.5)
    return cv2.transform(picture, np.column_stack([contrast * np.eye(3), colour - contrast * mean]))


def patch(folder: str, side: int, rng: np.random.Generator) -> np.ndarray:
    pictures = _pictures(folder)
    picture = pictures[rng.integers(len(pictures))]
    centre = rng.uniform(0.2, 0.8, 2) * picture.shape[1::-1]
    angle = rng.uniform(0, 360) if folder == "surfaces" else 90 * rng.integers(4)
    warp = cv2.getRotationMatrix2D(centre.tolist(), float(angle), rng.uniform(0.6, 1.2) * side / 128)
    warp[:, 2] += side / 2 - centre
    return cv2.warpAffine(picture, warp, (side, side), borderMode=cv2.BORDER_REFLECT)


@cache
def _pictures(folder: str) -> list[np.ndarray]:
    """Each at two sizes."""
    textures = [load_texture(path, _PICTURE_SIDE) for path in sorted((ASSETS / folder).glob("*.jpg"))]
    return [texture.image(level).copy() for texture in textures for level in (0, 1)]
