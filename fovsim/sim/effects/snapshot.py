"""A phone's picture of a flat sign on a wall, as a user would take one for a sample."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import cv2
import numpy as np

from fovsim.sim.effects.condition import in_condition
from fovsim.sim.effects.developing import Recipe, develop
from fovsim.sim.models.textures import load_texture
from fovsim.sim.scenario.effects import Condition, Snapshot
from fovsim.sim.scenario.schema import Scenario

_CORNERS = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
_DISTANCE = 4  # in widths of the sign
_MOST_ROLL = math.radians(4)
_WALL_SIDE = 2048


def snapshots_of(
    samples: Mapping[str, Sequence[np.ndarray]], scenario: Scenario, seed: int
) -> dict[str, list[np.ndarray]]:
    """One of each picture, as the scenario's `snapshot` has it."""
    spec = scenario.snapshot
    assert spec is not None
    rng = np.random.default_rng([seed if spec.seed is None else spec.seed, 22])
    return {
        label: [snapshot(picture, spec, scenario.room.walls, rng.spawn(1)[0]) for picture in pictures]
        for label, pictures in samples.items()
    }


def snapshot(sign: np.ndarray, spec: Snapshot, walls: Sequence[Path], rng: np.random.Generator) -> np.ndarray:
    """Taken at an angle, and cropped with a margin of its own on each side."""
    longer_side = rng.uniform(*spec.width)
    width = longer_side * sign.shape[1] / max(sign.shape[:2])
    outline = slanted(sign, width, math.radians(rng.uniform(*spec.slant_deg)), rng)
    before, after = rng.uniform(spec.margin[0], spec.margin[1], (2, 2)) * np.ptp(outline, axis=0).min()
    outline += before - outline.min(axis=0)
    columns, rows = np.maximum(outline.max(axis=0) + after, 1).astype(int).tolist()
    return by_phone(hung(sign, outline, patch_of(walls, (columns, rows), rng), spec, rng), rng)


def slanted(sign: np.ndarray, width: float, slant: float, rng: np.random.Generator) -> np.ndarray:
    """Its corners about its centre, in pixels, turned by `slant` about an axis in its plane."""
    flat = np.column_stack([(_CORNERS - 0.5) * (width, width * len(sign) / sign.shape[1]), np.zeros(4)])
    axis, roll = rng.uniform(0, math.tau), rng.uniform(-_MOST_ROLL, _MOST_ROLL)
    for turn in (slant * np.array([math.cos(axis), math.sin(axis), 0]), np.array([0, 0, roll])):
        flat = flat @ cv2.Rodrigues(turn)[0].T
    return flat[:, :2] / (1 + flat[:, 2:] / (_DISTANCE * np.ptp(flat[:, :2], axis=0).max()))


def patch_of(pictures: Sequence[Path], size: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
    picture = load_texture(pictures[int(rng.integers(len(pictures)))], _WALL_SIDE, tiled=True).image()
    rows, columns = (math.ceil(side * rng.uniform(0.3, 1)) for side in picture.shape[:2])
    return cv2.resize(picture[:rows, :columns], size)


def hung(
    sign: np.ndarray, outline: np.ndarray, wall: np.ndarray, spec: Condition, rng: np.random.Generator
) -> np.ndarray:
    """The wall with the sign on it, in that condition."""
    size = np.ceil(1.3 * np.ptp(outline, axis=0)).astype(int).clip(1)
    reduced = cv2.resize(sign, size.tolist(), interpolation=cv2.INTER_AREA)
    picture, gain, glow = in_condition(reduced, spec, rng)
    corners = (_CORNERS * size - 0.5).astype(np.float32)
    warp = cv2.getPerspectiveTransform(corners, outline.astype(np.float32))
    scene = cv2.convertScaleAbs(wall, alpha=min(gain, 1))
    lit = cv2.convertScaleAbs(picture, alpha=gain * math.hypot(1, glow))
    cv2.warpPerspective(lit, warp, wall.shape[1::-1], dst=scene, borderMode=cv2.BORDER_TRANSPARENT)
    return scene


def by_phone(
    scene: np.ndarray, rng: np.random.Generator, blur: tuple[float, float] = (0.6, 1.1)
) -> np.ndarray:
    """Uneven light, blur in pixels, noise, a tone curve, sharpening and JPEG."""
    light = cv2.resize(rng.uniform(0.85, 1.05, (2, 2)).astype(np.float32), scene.shape[1::-1])
    image = cv2.GaussianBlur(scene * light[..., None], (0, 0), rng.uniform(*blur))
    image += rng.standard_normal(image.shape, np.float32) * np.float32(rng.uniform(1, 4))
    recipe = Recipe(rng.uniform(1.9, 2.5), rng.uniform(0, 1), int(rng.integers(70, 96)))
    return develop(np.rint(image.clip(0, 255)).astype(np.uint8), recipe)
