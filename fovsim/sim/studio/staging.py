"""Sets a cut-out before a backdrop and among other things, and photographs that."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from fovsim.sim.effects.condition import in_condition
from fovsim.sim.effects.developing import Recipe, develop
from fovsim.sim.scenario.effects import Condition, Sometimes
from fovsim.sim.studio.cut_outs import CutOut
from fovsim.sim.studio.props import backdrop, patch

NOBODY = -1
_FILL = (0.72, 0.98)  # of the picture's side, by the subject's longer one
_OFF_CENTRE = 0.03
_MOST_HIDDEN = 0.45
_LIGHT = Condition(
    light=(0.75, 1.2),
    cast=0.18,
    inks=0.2,
    shadow=Sometimes(strength=(0.1, 0.5), share=0.3),
    glare=Sometimes(strength=(0.1, 0.4), share=0.15),
)
_DIM_SHARE = 0.2
_STICKER_SHARE = 0.2


class Actor(NamedTuple):
    cut_out: CutOut
    owner: int = NOBODY
    """The number of its class."""


class Shot(NamedTuple):
    image: np.ndarray
    owners: np.ndarray
    """int8 (h, w): the class that each pixel shows, or `NOBODY`."""


def stage(subject: Actor | None, extras: Sequence[Actor], side: int, rng: np.random.Generator) -> Shot:
    """The subject nearly fills the picture. Some of the `extras` stand behind it, and some hide a part."""
    shot = Shot(backdrop(side, rng), np.full((side, side), NOBODY, np.int8))

    def some_extras(count: int, nearest: float) -> Iterator[tuple[np.ndarray, int]]:
        for index in rng.integers(len(extras), size=count).tolist():
            (cut_out, owner), angle = extras[index], rng.uniform(0, math.tau)
            place = 0.5 + rng.uniform(nearest, 0.7) * np.array([math.cos(angle), math.sin(angle)])
            if subject is None or owner == NOBODY or owner != subject.owner:
                yield _placed(cut_out, place, rng.uniform(0.45, 1.1), side, rng), owner

    for behind, owner in some_extras(int(rng.integers(5)), 0.35 if subject else 0.55):
        _paste(shot, behind, owner, rng)
    if subject:
        layer = _placed(subject.cut_out, rng.normal(0.5, _OFF_CENTRE, 2), rng.uniform(*_FILL), side, rng)
        if rng.random() < _STICKER_SHARE:
            _stick_on(layer, rng)
        _paste(shot, _tinted(layer, rng), subject.owner, rng)
        whole = layer[..., 3] > 127
        shown = whole.copy()
        for front, owner in some_extras(rng.choice(3, p=(0.45, 0.4, 0.15)), 0.25):
            left = shown & (front[..., 3] <= 127)
            if np.count_nonzero(left) >= (1 - _MOST_HIDDEN) * np.count_nonzero(whole):
                _paste(shot, front, owner, rng)
                shown = left
    return Shot(photographed(shot.image, rng), shot.owners)


def photographed(scene: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """In another light, by a camera with its own exposure, white balance, colours, focus and noise."""
    picture, gain, _ = in_condition(scene, _LIGHT, rng)
    gain *= rng.uniform(0.35, 0.8) if rng.random() < _DIM_SHARE else 1
    saturation = math.exp(rng.uniform(-0.5, 0.5))
    mixing = saturation * np.eye(3) + (1 - saturation) / 3 + rng.normal(0, 0.025, (3, 3))
    black = rng.uniform(-45, 15) * min(gain, 1)
    picture = cv2.transform(picture, np.column_stack([mixing * gain * (1 - black / 255), np.full(3, black)]))
    picture = cv2.GaussianBlur(picture, (0, 0), 0.2 + rng.exponential(len(scene) / 500))
    noise = rng.integers(-128, 128, picture.shape, np.int8)
    picture = cv2.addWeighted(picture, 1, noise, rng.uniform(0, 0.07), 0, dtype=cv2.CV_8U)
    gamma = round(rng.uniform(1.4, 2.7), 1)  # each curve is fitted once
    return develop(picture, Recipe(gamma, rng.uniform(0, 1.2), int(rng.integers(75, 99))))


def _placed(
    cut_out: CutOut, place: np.ndarray, fill: float, side: int, rng: np.random.Generator
) -> np.ndarray:
    """A layer of the picture's size. `place` and `fill` are shares of its side."""
    scale, middle = fill * side / max(cut_out.shape[:2]), np.array(cut_out.shape[1::-1]) / 2 - 0.5
    warp = cv2.getRotationMatrix2D(middle.tolist(), rng.normal(0, 4), scale)
    warp[:, 2] += place * side - 0.5 - middle
    return cv2.warpAffine(cut_out, warp, (side, side))


def _tinted(layer: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A scan's colours are not quite the object's."""
    mixing = np.eye(4)
    mixing[:3, :3] += rng.normal(0, 0.045, (3, 3))
    return cv2.transform(layer, mixing)


def _stick_on(layer: np.ndarray, rng: np.random.Generator) -> None:
    """A label or price tag that the mesh lacks."""
    side = len(layer)
    left, top = (rng.uniform(0.25, 0.6, 2) * side).astype(int)
    width, height = (rng.uniform(0.08, 0.28, 2) * side).astype(int) + 1
    under = layer[top : top + height, left : left + width]
    label = cv2.resize(patch("posters", side, rng), under.shape[1::-1], interpolation=cv2.INTER_AREA)
    under[..., :3] = label * (under[..., 3:] / 300)


def _paste(shot: Shot, layer: np.ndarray, owner: int, rng: np.random.Generator) -> None:
    """With a soft shadow to one side, and a brightness of its own."""
    alpha, side = cv2.extractChannel(layer, 3), len(layer)
    shift = np.column_stack([np.eye(2), rng.normal((0, 0.03), 0.04) * side])
    shadow = cv2.blur(cv2.warpAffine(alpha, shift, (side, side)), (side // 12,) * 2)
    kept = cv2.multiply(~alpha, ~cv2.convertScaleAbs(shadow, alpha=rng.uniform(0, 0.6)), scale=1 / 255)
    behind = cv2.multiply(shot.image, cv2.cvtColor(kept, cv2.COLOR_GRAY2RGB), scale=1 / 255)
    cv2.addWeighted(
        behind, 1, cv2.cvtColor(layer, cv2.COLOR_RGBA2RGB), rng.uniform(0.85, 1.45), 0, shot.image
    )
    shot.owners[alpha > 127] = owner
