"""How each camera of one episode processes its pictures."""

import math
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from fovsim.head import Camera, Pose
from fovsim.head.camera import Vector
from fovsim.head.rig import CAMERA_NAMES
from fovsim.sim.effects.developing import GAMMA, Recipe
from fovsim.sim.render.base import Renderer
from fovsim.sim.render.raster.simd import as_bytes
from fovsim.sim.scenario.effects import Processing

_METER_SIZE = 32, 24
_METER_EXPOSURE = 0.25  # so that it reads windows of up to four times white
_AIM = 0.25  # of white's light: the mean of a room that is lit as by default
_LEAST, _MOST = 1 / 3, 2.5
_LIGHT_OF = (np.arange(256) / 255 / _METER_EXPOSURE) ** GAMMA
_NEGLIGIBLE_BLUR = 0.3


@dataclass(frozen=True)
class Processor:
    """By default it changes nothing."""

    recipe: Recipe = Recipe()  # noqa: RUF009, a tuple
    auto_exposure: float = 0.0
    balance: Vector = (1.0, 1.0, 1.0)
    blur: float = 0.0
    """Radians."""
    smooths_edges: bool = False

    def correction(self, renderer: Renderer, camera: Camera, pose: Pose, exposure: float) -> float:
        """The factor on `exposure` that auto-exposure has settled on. It meters the whole view alike."""
        if not self.auto_exposure:
            return 1.0
        reading = as_bytes(renderer.draw(_meter(camera), pose, _METER_EXPOSURE).colour, _METER_SIZE[0])
        light = _LIGHT_OF[reading[..., :3]].mean() * exposure**GAMMA + 1e-9
        return min(max(float(_AIM / light) ** (self.auto_exposure / GAMMA), _LEAST), _MOST)

    def blurred(self, image: np.ndarray, camera: Camera) -> np.ndarray:
        deviation = self.blur * camera.fx
        return cv2.GaussianBlur(image, (0, 0), deviation) if deviation > _NEGLIGIBLE_BLUR else image


@lru_cache(maxsize=16)
def _meter(camera: Camera) -> Camera:
    return camera.ideal.resized(*_METER_SIZE)


def draw_processors(spec: Processing | None, seed: int) -> dict[str, Processor]:
    """By camera. The stereo pair are of one make, and share theirs."""
    if spec is None:
        return dict.fromkeys(CAMERA_NAMES, Processor())
    pair, tele = (_draw(spec, rng) for rng in np.random.default_rng([seed, 23]).spawn(2))
    return {name: tele if name == "tele" else pair for name in CAMERA_NAMES}


def _draw(spec: Processing, rng: np.random.Generator) -> Processor:
    """Every draw is always made, so that turning one effect on leaves the others as they were."""
    gamma, sharpening, auto_exposure, blur = (
        rng.uniform(*bounds) for bounds in (spec.gamma, spec.sharpening, spec.auto_exposure, spec.blur_deg)
    )
    red, blue = (1 + spec.white_balance * rng.uniform(-1, 1, 2)).tolist()
    quality = spec.jpeg_quality and int(rng.integers(spec.jpeg_quality[0], spec.jpeg_quality[1] + 1))
    recipe = Recipe(gamma, sharpening, quality)
    return Processor(recipe, auto_exposure, (red, 1.0, blue), math.radians(blur), spec.smooth_edges)
