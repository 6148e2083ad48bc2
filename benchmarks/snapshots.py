"""Made-up photographs of a flat sign on a wall, with the faults of real ones."""

from collections.abc import Collection
from pathlib import Path

import cv2
import numpy as np

from fovsim.sim.effects.snapshot import by_phone, hung, patch_of, slanted, snapshot
from fovsim.sim.scenario.effects import Condition, Snapshot

FAULTS = ("glare", "shadow", "blur", "wear", "hidden")
ASSETS = Path(__file__).parents[1] / "assets"
_SIZE, _HIDDEN = (640, 480), 0.2
_WALLS = sorted(ASSETS.glob("surfaces/wall_*"))
_COVERS = sorted([*ASSETS.glob("surfaces/*"), *ASSETS.glob("posters/*")])
_ALWAYS = {"light": (0.65, 1.05), "cast": 0.15}
_CONDITIONS: dict[str, dict] = {
    "glare": {"glare": (0.35, 1)},
    "shadow": {"shadow": (0.3, 0.6)},
    "wear": {"dirt": (0.2, 0.5), "fading": (0, 0.3)},
}


def photograph(sign: np.ndarray, rng: np.random.Generator, faults: Collection[str] = ()) -> np.ndarray:
    """A 640×480 frame. Slant, uneven light, white balance, tone curve, noise and JPEG always vary."""
    width = min(rng.uniform(380, 580), 420 * sign.shape[1] / len(sign))
    outline = slanted(sign, width, np.radians(rng.uniform(0, 35)), rng)
    outline += np.divide(_SIZE, 2) + rng.uniform(-15, 15, 2)
    fields = {key: value for fault in faults for key, value in _CONDITIONS.get(fault, {}).items()}
    scene = hung(sign, outline, patch_of(_WALLS, _SIZE, rng), Condition(**_ALWAYS, **fields), rng)
    if "hidden" in faults:
        _cover(scene, outline, rng)
    return by_phone(scene, rng, (2, 3.2) if "blur" in faults else (0.6, 1.4))


def phone_sample(sign: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Taken at an angle, and cropped with up to a fifth of the sign's height of wall on each side."""
    return snapshot(sign, Snapshot(**_ALWAYS, width=(400, 700), slant_deg=(0, 35)), _WALLS, rng)


def _cover(scene: np.ndarray, outline: np.ndarray, rng: np.random.Generator) -> None:
    """Puts something with a straight edge before a fifth of the sign."""
    on_sign = cv2.fillConvexPoly(np.zeros(_SIZE[::-1], np.uint8), np.int32(outline), 1) > 0
    (rows, columns), angle = np.indices(on_sign.shape), rng.uniform(0, 2 * np.pi)
    along = columns * np.cos(angle) + rows * np.sin(angle)
    cover = along > np.quantile(along[on_sign], 1 - _HIDDEN)
    scene[cover] = patch_of(_COVERS, _SIZE, rng)[cover] if rng.random() < 0.6 else rng.integers(0, 256, 3)
