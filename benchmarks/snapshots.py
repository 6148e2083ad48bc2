"""Made-up photographs of a flat sign on a wall, with the faults of real ones."""

from collections.abc import Collection
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from fovsim.inputs.images import read_image
from fovsim.vision.core.homography import corners

FAULTS = ("glare", "shadow", "blur", "wear", "hidden")
ASSETS = Path(__file__).parents[1] / "assets"
_picture = cache(read_image)


def photograph(sign: np.ndarray, rng: np.random.Generator, faults: Collection[str] = ()) -> np.ndarray:
    """A 640×480 frame. Slant, uneven light, white balance, tone curve, noise and JPEG always vary."""
    width = min(rng.uniform(380, 580), 420 * sign.shape[1] / len(sign))
    outline = _outline(sign, width, rng) + np.array([320, 240]) + rng.uniform(-15, 15, 2)
    return _take(sign, outline, (640, 480), rng, faults)


def phone_sample(sign: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Taken at an angle, and cropped with up to a fifth of the sign's height of wall on each side."""
    outline = _outline(sign, rng.uniform(400, 700), rng)
    before, after = rng.uniform(0.02, 0.2, (2, 2)) * np.ptp(outline, axis=0).min()
    outline += before - outline.min(axis=0)
    width, height = (outline.max(axis=0) + after).astype(int).tolist()
    return _take(sign, outline, (width, height), rng, ())


def _outline(sign: np.ndarray, width: float, rng: np.random.Generator) -> np.ndarray:
    flat = np.c_[(corners(sign.shape) / sign.shape[1::-1] - 0.5) * sign.shape[1::-1], np.zeros(4)]
    turn = cv2.Rodrigues(np.radians(rng.uniform(-1, 1, 3) * [15, 35, 6]))[0]
    points = flat @ turn.T * width / sign.shape[1]
    return points[:, :2] / (1 + points[:, 2:] / (3 * width))


def _take(
    sign: np.ndarray, outline: np.ndarray, size: tuple[int, int], rng: np.random.Generator, faults: Collection
) -> np.ndarray:
    scale = 1.3 * np.ptp(outline[:, 0]) / sign.shape[1]
    sign = cv2.resize(sign, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    if "wear" in faults:
        sign = _worn(sign, rng)
    warp = cv2.getPerspectiveTransform(np.float32(corners(sign.shape)), np.float32(outline))
    scene = _patch("surfaces/wall_*", size, rng)
    cv2.warpPerspective(sign, warp, size, dst=scene, borderMode=cv2.BORDER_TRANSPARENT)
    grid = np.float32(np.dstack(np.meshgrid(np.arange(size[0]), np.arange(size[1]))))
    if "hidden" in faults:
        on_sign = cv2.fillConvexPoly(np.zeros(size[::-1], np.uint8), np.int32(outline), 1) > 0
        along = grid @ _direction(rng)
        cover = along > np.quantile(along[on_sign], 0.8)
        thing = _patch(rng.choice(["surfaces/*", "posters/*"]), size, rng)
        scene[cover] = thing[cover] if rng.random() < 0.6 else rng.integers(0, 256, 3)
    light = cv2.resize(np.float32(rng.uniform(0.6, 1.05, (2, 2))), size)
    spot = np.float32(rng.dirichlet(np.ones(4)) @ outline)
    if "shadow" in faults:
        beyond = (grid - spot) @ _direction(rng) / np.float32(rng.uniform(2, 25))
        light *= 1 - np.float32(rng.uniform(0.3, 0.6)) * (beyond + 0.5).clip(0, 1)
    image = scene * light[..., None]
    if "glare" in faults:
        x, y = np.moveaxis((grid - spot) / np.float32(rng.uniform(25, 90, 2)), -1, 0)
        image += (np.float32(rng.uniform(80, 260)) * np.exp(-(x * x + y * y) / 2))[..., None]
    image *= np.float32(rng.uniform(0.85, 1.15, 3))
    image = cv2.GaussianBlur(
        image, (0, 0), rng.uniform(2, 3.2) if "blur" in faults else rng.uniform(0.6, 1.4)
    )
    image = 255 * cv2.pow((image / 255).clip(0, 1), rng.uniform(0.75, 1.3))
    image += rng.standard_normal(image.shape, np.float32) * np.float32(rng.uniform(1, 5))
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(40, 95))]
    jpeg = cv2.imencode(".jpg", np.uint8(image.clip(0, 255))[..., ::-1], quality)[1]
    return cv2.imdecode(jpeg, cv2.IMREAD_COLOR)[..., ::-1].copy()


def _worn(sign: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Faded, stained, spotted and scratched."""
    size = sign.shape[1::-1]
    stains = cv2.resize(np.float32(rng.uniform(0.75, 1, (9, 12))), size, interpolation=cv2.INTER_CUBIC)
    fading = rng.uniform(0, 0.3)
    worn = np.uint8(((sign * (1 - fading) + 200 * fading) * stains[..., None]).clip(0, 255))
    for start in rng.uniform(0, 1, (14, 2)) * size:
        cv2.circle(worn, np.int32(start).tolist(), int(rng.integers(1, 6)), (90, 75, 60), -1, cv2.LINE_AA)
    for start in rng.uniform(0, 1, (4, 2)) * size:
        ends = np.int32([start, start + rng.normal(0, 50, 2)]).tolist()
        cv2.line(worn, *ends, (200, 200, 200), 1, cv2.LINE_AA)
    return worn


def _patch(pattern: str, size: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
    picture = _picture(rng.choice(sorted(ASSETS.glob(pattern))))
    rows, columns = (int(side * rng.uniform(0.3, 1)) for side in picture.shape[:2])
    return cv2.resize(picture[:rows, :columns], size)


def _direction(rng: np.random.Generator) -> np.ndarray:
    angle = rng.uniform(0, 2 * np.pi)
    return np.float32([np.cos(angle), np.sin(angle)])
