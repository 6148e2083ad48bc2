"""Renders a model alone, from any side and in any light."""

import math
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from fovsim.head import Camera, Pose, Rig
from fovsim.head.camera import gaze_rotation, mounting_angles
from fovsim.sim.models.model import Model
from fovsim.sim.models.urdf import load_model
from fovsim.sim.render.raster.renderer import RasterRenderer
from fovsim.sim.render.raster.simd import as_bytes
from fovsim.sim.studio.cut_outs import CutOut
from fovsim.sim.world.bullet import World
from fovsim.sim.world.plan import EVEN_LIGHT, Item, WorldPlan

_RADIUS = 0.2  # metres; a mesh in other units is brought to this, since its size does not show
_DISTANCES = (3, 9)  # in radii
_UPRIGHT, _ON_A_SIDE = 0.35, 0.35  # shares of the poses; the rest are any at all
_ELEVATIONS = np.radians((-5, 65))
_ROLL = math.radians(10)
_SIDES = Rotation.create_group("O").as_matrix()
_TO_OPTICAL = np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]])


def load_object(path: Path) -> Model:
    radius = _radius(load_model(path))
    return load_model(path, 1.0 if _RADIUS / 10 < radius < _RADIUS * 10 or not radius else _RADIUS / radius)


class Turntable:
    """Renders models on `side` × `side` pixels, of which they fill up to all."""

    def __init__(self, world: World, side: int) -> None:
        self._world, self._renderer, self.side = world, RasterRenderer(world), side

    def cut_outs(self, model: Model, count: int, rng: np.random.Generator) -> list[CutOut]:
        """Fewer than `count` if some poses show nothing, as a sheet does from its edge."""
        item = Item("user", "", model, tuple(-model.bounds.mean(axis=0)), own_light=True)
        self._world.build(WorldPlan((1, 1, 1), EVEN_LIGHT, [item]), Rig.model_validate({}))
        views = (self._view(_radius(model), rng) for _ in range(count))
        return [view for view in views if view is not None]

    def _view(self, radius: float, rng: np.random.Generator) -> CutOut | None:
        axes, distance, side = _viewpoint(rng), rng.uniform(*_DISTANCES), self.side
        focal, middle = side / 2 * math.sqrt(distance**2 - 1), (side - 1) / 2
        camera = replace(
            Camera(side, side, focal, focal, middle, middle),
            position=tuple(-axes[:, 0] * distance * radius),
            rotation=mounting_angles(axes @ _TO_OPTICAL),
        )
        canvas = self._renderer.draw(camera, Pose())
        nearness = canvas.inverse_depth[:, :side]
        left, top, width, height = cv2.boundingRect((nearness > 0).view(np.uint8))
        if min(width, height) < 3:
            return None
        box = np.s_[top : top + height, left : left + width]
        return _lit(as_bytes(canvas.colour, side)[box], nearness[box], focal, rng)


@contextmanager
def turntable(side: int) -> Iterator[Turntable]:
    with closing(World()) as world:
        yield Turntable(world, side)


def _radius(model: Model) -> float:
    return float(np.linalg.norm(np.ptp(model.bounds, axis=0)) / 2)


def _viewpoint(rng: np.random.Generator) -> np.ndarray:
    """The camera's forward, left and up, as columns. Things mostly rest on a side, below the camera."""
    kind = rng.random()
    if kind > _UPRIGHT + _ON_A_SIDE:
        return Rotation.from_quat(rng.normal(size=4)).as_matrix()
    axes = gaze_rotation(rng.uniform(0, math.tau), -rng.uniform(*_ELEVATIONS), rng.normal(0, _ROLL))
    return axes if kind < _UPRIGHT else rng.choice(_SIDES) @ axes


def _lit(colours: np.ndarray, nearness: np.ndarray, focal: float, rng: np.random.Generator) -> CutOut:
    """Under a lamp, mostly from above, with its highlight. The normals come from the inverse depth."""
    inside = (nearness > 0).astype(np.float32)
    smooth = cv2.blur(nearness, (3, 3)) / (cv2.blur(inside, (3, 3)) + 1e-6)
    slopes = [cv2.Sobel(smooth, -1, *order, ksize=1, scale=-focal / 2) for order in ((1, 0), (0, 1))]
    length = cv2.magnitude(cv2.magnitude(*slopes), smooth) + 1e-6

    def facing(direction: np.ndarray) -> np.ndarray:
        x, y, z = (direction / np.linalg.norm(direction)).tolist()
        return ((x * slopes[0] + y * slopes[1] + z * smooth) / length).clip(0)

    lamp = rng.normal((0, -0.6, 0.7), (0.7, 0.5, 0.3))
    direct, gloss = rng.uniform(0.1, 0.85), max(rng.uniform(-0.3, 0.6), 0)
    shade = np.sqrt(1 - direct + 1.5 * direct * facing(lamp)) * inside
    halfway = lamp / np.linalg.norm(lamp) + (0, 0, 1)
    highlight = np.exp((facing(halfway) - 1) * rng.uniform(15, 120)) * inside * (255 * gloss)
    channels = [cv2.convertScaleAbs(colours[..., index] * shade + highlight) for index in range(3)]
    return cv2.merge([*channels, cv2.convertScaleAbs(inside, alpha=255)])
