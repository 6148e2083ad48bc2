"""One wide look at the room, and the range to anything in it."""

import math
from functools import cached_property

import cv2
import numpy as np

from fovsim.gaze.parallax import parallax
from fovsim.head import Frame, Head
from fovsim.head.rectify import Rectifier, rectifier_for
from fovsim.vision.stereo import HALF_PATCH, disparity_at

ASSUMED_RANGE = 3.0
"""To aim by, where nothing has measured the range. It is never reported as measured."""
NEAREST_RANGE = 0.5
"""Of a dense map, and of a point on a surface of unknown size."""
_NEAREST_SIGN, _HANDICAP = 0.2, 0.15


class View:
    def __init__(
        self, left: Frame, right: Frame | None, index: int, usual_range: float = ASSUMED_RANGE
    ) -> None:
        """`right` is None without stereo."""
        self.left, self.right, self.usual_range = left, right, usual_range
        self.index = index
        """Its place in the coverage plan."""
        self._points: dict[tuple[float, float], np.ndarray] = {}

    @classmethod
    def take(cls, head: Head, index: int = -1) -> "View":
        """A new one, where the head points now."""
        return cls(*head.grab_stereo(), index) if head.rig.right else cls(head.grab("left"), None, index)

    def at_range(self, distance: float) -> "View":
        """The same pictures, for a thing whose range has since been found another way."""
        return self if distance == self.usual_range else View(self.left, self.right, self.index, distance)

    @cached_property
    def rectifier(self) -> Rectifier:
        assert self.right
        return rectifier_for(self.left.camera, self.right.camera)

    @property
    def image(self) -> np.ndarray:
        return self.left.image

    @cached_property
    def rectified(self) -> tuple[np.ndarray, np.ndarray]:
        """The grey pair."""
        assert self.right
        return self.rectifier.rectify(
            *(cv2.cvtColor(f.image, cv2.COLOR_RGB2GRAY) for f in (self.left, self.right))
        )

    def point_at(self, pixel: tuple[float, float], half_patch: tuple[int, int] | None = None) -> np.ndarray:
        """The world point under a pixel of the left image; `usual_range` away without a stereo match.

        `half_patch` is how far round it the surface extends, if that is known, and then it may be nearer than
        `NEAREST_RANGE`. The first answer for a pixel stands.
        """
        if pixel not in self._points:
            self._points[pixel] = self.measure(
                self.left.camera.back_project(pixel, self.usual_range, self.left.pose), half_patch
            )
        return self._points[pixel]

    def has_measured(self, point: np.ndarray) -> bool:
        """Whether `point_at` had a stereo match for it."""
        eye = self.left.camera.placement(self.left.pose)[1]
        return not math.isclose(math.dist(point, eye), self.usual_range)

    def surface_on(self, frame: Frame, guess: np.ndarray) -> np.ndarray | None:
        """On the ray from a telephoto frame through a world point. None if the range cannot be measured."""
        origin = frame.camera.placement(frame.pose)[1]
        if self.right is None:
            distance = float(np.linalg.norm(guess - origin))
            found = parallax(frame, self.left, distance)
            return origin + (guess - origin) * found.distance / distance if found and found.is_range else None
        point = None
        for _ in range(2):  # the left camera's ray depends on the range, by parallax
            if (seen := self.measure(guess, HALF_PATCH)) is not guess:
                stretch = np.linalg.norm(seen - origin) / np.linalg.norm(guess - origin)
                point = guess = origin + (guess - origin) * stretch
        return point

    def measure(self, guess: np.ndarray, half_patch: tuple[int, int] | None = None) -> np.ndarray:
        """The surface on the left camera's ray through a world point; the point itself without a match."""
        if self.right is None:
            return guess
        camera, pose = self.rectifier.camera, self.left.pose
        scale = camera.fx * self.rectifier.baseline
        x, y = np.nan_to_num(camera.project(guess, pose), nan=-1)
        if half_patch is None:
            disparity = disparity_at(*self.rectified, (x, y), round(scale / NEAREST_RANGE))
        else:
            disparity = disparity_at(
                *self.rectified, (x, y), round(scale / _NEAREST_SIGN), half_patch, _HANDICAP
            )
        if disparity is None:
            return guess
        axes, origin = camera.placement(pose)
        ray = guess - origin
        return origin + ray * (scale / max(disparity, 0.5) / (ray @ axes[:, 2]))
