"""Range without stereo: the telephoto's picture, scaled down, is found in the wide camera's."""

import math
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from fovsim.head import Camera, Frame, Rig
from fovsim.vision.locate import locate

_LEAST_BASELINE = 0.005
_NEAREST = 0.4  # metres
_MISALIGNMENT = math.radians(1)  # that the search allows for
_LARGEST_HALF_PATCH = 48
_LEAST_PARALLAX = 1.5  # pixels of the wide picture
_MOST_ASIDE = 0.25  # of the parallax. Any more is misalignment, which would spoil the range as much


class Parallax(NamedTuple):
    distance: float
    """From the telephoto, at which the two pictures agree best."""
    is_range: bool
    """Whether that is a measure of the range, and not only good for aiming."""


def has_parallax(rig: Rig) -> bool:
    """Whether the wide and the narrow view are taken from different places."""
    wide, tele = rig.camera("left"), rig.camera("tele")
    return math.dist(wide.position, tele.position) >= _LEAST_BASELINE


def parallax(tele: Frame, wide: Frame, guess: float) -> Parallax | None:
    """Of what the telephoto has in its middle. None if the wide frame does not clearly show that."""
    axes, origin = tele.camera.placement(tele.pose)
    baseline = ((wide.camera.placement(wide.pose)[1] - origin) @ axes)[:2]
    if (length := float(np.linalg.norm(baseline))) < _LEAST_BASELINE:
        return None
    least = _LEAST_PARALLAX / wide.camera.fx / length
    nearness = np.array([0, 1 / _NEAREST])  # inverse ranges, which shift the picture in proportion
    for _ in range(2):  # again, now that the scale is right
        shifts = np.outer(1 / guess - nearness, baseline)
        point = find_axis(tele, wide, guess, shifts.min(0) - _MISALIGNMENT, shifts.max(0) + _MISALIGNMENT)
        if point is None:
            return None
        x, y, z = (point - origin) @ axes
        along = (x * baseline[0] + y * baseline[1]) / z / length**2
        aside = (x * baseline[1] - y * baseline[0]) / z / length**2
        found = 1 / guess - along
        guess = 1 / max(found, min(least, 1 / guess))
        nearness = np.array([1 / guess])
    return Parallax(guess, bool(found > least and abs(aside) < _MOST_ASIDE * found))


def find_axis(
    tele: Frame, wide: Frame, distance: float, lowest: np.ndarray, highest: np.ndarray
) -> np.ndarray | None:
    """The point, `distance` from the telephoto, where the wide frame shows the middle of its picture.

    That is sought from `lowest` to `highest`, in radians to the right of its axis and below it.
    """
    lens = tele.camera
    focal = min(2 * wide.camera.fx, lens.fx)  # finer than the wide picture, for a smooth peak
    half = np.minimum(focal * np.tan(np.divide(lens.fov, 2)) * 0.9, _LARGEST_HALF_PATCH).astype(int)

    def window(first: np.ndarray, last: np.ndarray) -> Camera:
        (width, height), (cx, cy) = (last - first + 1).astype(int).tolist(), (-first).tolist()
        return replace(lens.ideal, width=width, height=height, fx=focal, fy=focal, cx=cx, cy=cy)

    small = lens.resized(*(max(round(side * focal / lens.fx), 4) for side in lens.size))
    reduced = replace(
        tele, image=cv2.resize(tele.image, small.size, interpolation=cv2.INTER_AREA), camera=small
    )
    searched = window(np.floor(lowest * focal) - half, np.ceil(highest * focal) + half)
    patch = _seen_by(window(-half, half), tele, reduced, distance)
    pixel = locate(cv2.GaussianBlur(patch, (0, 0), 1.2), _seen_by(searched, tele, wide, distance))
    return None if pixel is None else searched.back_project(pixel, distance, tele.pose)


def _seen_by(camera: Camera, posed_as: Frame, frame: Frame, distance: float) -> np.ndarray:
    """The frame, in grey, as another camera would see it, if all of it lay at one distance."""
    pixels = np.stack(np.meshgrid(np.arange(camera.width), np.arange(camera.height)), -1)
    sources = frame.camera.project(camera.back_project(pixels, distance, posed_as.pose), frame.pose)
    maps = np.nan_to_num(sources, nan=-1).astype(np.float32)
    seen = cv2.remap(frame.image, maps, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    return cv2.cvtColor(seen, cv2.COLOR_RGB2GRAY)
