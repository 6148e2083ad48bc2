"""The observations that are pictures. Each function gives one of any size, or None if there is none yet."""

from collections.abc import Callable
from functools import lru_cache
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from fovsim.envs.observable import Observable
from fovsim.gaze.view import NEAREST_RANGE, View
from fovsim.head import Camera, Pose
from fovsim.vision.log_polar import log_polar
from fovsim.vision.stereo import disparity_map

Size = tuple[int, int]
DEPTH_LEVELS_PER_METRE = 25
_LEAST_STEREO_WIDTH = 320  # below this, a wall 3 m away has under 7 pixels of disparity


def _once_per_view(draw: Callable[[View, Size], np.ndarray]) -> Callable[[View, Size], np.ndarray]:
    """A view lasts for several steps. Its picture is kept as long, however many envs share the process."""
    kept: WeakKeyDictionary[View, np.ndarray] = WeakKeyDictionary()

    def drawn(view: View, size: Size) -> np.ndarray:
        if view not in kept:  # it belongs to one env, which asks for one size
            kept[view] = draw(view, size)
        return kept[view]

    return drawn


def saliency(env: Observable, size: Size) -> np.ndarray | None:
    values = env.scanned_search().attention.saliency
    return None if values is None else as_grey(values)


def as_grey(values: np.ndarray) -> np.ndarray:
    return cv2.convertScaleAbs(values, alpha=255 / max(values.max(), 1e-9))


def retina(env: Observable, size: Size) -> np.ndarray:
    search = env.search
    return _retina_of(search.view, size) if search.view else log_polar(search.head.grab("left").image, size)


@_once_per_view
def _retina_of(view: View, size: Size) -> np.ndarray:
    return log_polar(view.image, size)


def visited(env: Observable, size: Size) -> np.ndarray:
    """The telephoto's field round each fixation of this episode, as the left picture shows it."""
    head, view = env.search.head, env.search.view
    left, tele = head.rig.camera("left").resized(*size), head.rig.camera("tele")
    marks = np.zeros(size[::-1], np.uint8)
    half = np.tan(np.divide(tele.fov, 2)) * (left.fx, left.fy)
    pixels = left.project(np.reshape(env.fixated, (-1, 3)), view.left.pose if view else head.pose())
    for pixel in pixels[(np.abs(pixels) < 2 * max(size)).all(1)]:
        cv2.rectangle(marks, *np.rint([pixel - half, pixel + half]).astype(int).tolist(), 255, cv2.FILLED)
    return marks


def depth(env: Observable, size: Size) -> np.ndarray:
    search = env.search
    return _depth_of(search.view or View(*search.head.grab_stereo(), index=-1), size)


@_once_per_view
def _depth_of(view: View, size: Size) -> np.ndarray:
    """Along the optical axis, in register with the left picture. Zero where stereo finds no match."""
    full = view.rectifier.camera
    shrink = min(1.0, max(size[0], _LEAST_STEREO_WIDTH) / view.left.camera.width)
    camera = full.resized(round(full.width * shrink), round(full.height * shrink))
    left, right = (cv2.resize(image, camera.size, interpolation=cv2.INTER_AREA) for image in view.rectified)
    scale = camera.fx * view.rectifier.baseline
    metres = scale / disparity_map(left, right, round(scale / NEAREST_RANGE))
    levels = np.rint(np.nan_to_num(metres * DEPTH_LEVELS_PER_METRE)).clip(0, 255).astype(np.uint8)
    # Registering is slow for each pixel, and beyond twice the camera's size it has no more detail to place.
    fine = view.left.camera.resized(*np.minimum(size, np.multiply(view.left.camera.size, 2)).tolist())
    registered = cv2.remap(levels, _sources(fine, camera), None, cv2.INTER_NEAREST)
    return cv2.resize(registered, size, interpolation=cv2.INTER_NEAREST_EXACT)


@lru_cache(maxsize=4)
def _sources(left: Camera, rectified: Camera) -> np.ndarray:
    pixels = np.stack(np.meshgrid(np.arange(left.width), np.arange(left.height)), -1)
    return rectified.project(left.back_project(pixels, 1.0, Pose()), Pose()).astype(np.float32)
