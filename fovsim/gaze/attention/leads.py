"""A place in a wide view that may be a sign, and where that is in the world."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from fovsim.gaze.events import Proposal
from fovsim.gaze.view import View
from fovsim.head import Frame
from fovsim.vision.proposals import template_poses as geometry
from fovsim.vision.proposals.colour_gate import colour_coordinates
from fovsim.vision.stereo import HALF_PATCH

_SIZE_TOLERANCE = 0.15
_LARGEST_HALF_PATCH = 30
_WITH_FRAME = 1.2  # times a plate's size
_SAME_SIZE = 2  # a ratio of sides
_SAME_PLACE = math.cos(math.radians(1))


class Extent:
    """The directions from the head's pivot that an outline in a frame covers."""

    def __init__(self, frame: Frame, outline: np.ndarray, point: np.ndarray) -> None:
        """`point`, in the world, gives the range."""
        camera = frame.camera
        distance = np.linalg.norm(point - camera.placement(frame.pose)[1])
        corners = camera.back_project(outline, distance, frame.pose) - (0, 0, camera.pivot_height)
        self._inwards = np.cross(corners, corners[[1, 2, 3, 0]])

    def __contains__(self, lead: "Lead") -> bool:
        return bool((self._inwards @ lead.direction).min() > 0)


@dataclass(eq=False)
class Lead:
    view: View
    pose: np.ndarray
    """As `template_kernels` defines it."""
    outline: np.ndarray
    odds: float
    """The log odds, from its looks alone."""
    agreement: float | None
    """How well the pattern fits, whatever its size. None if only its colour is right."""
    label: str | None
    sample: int

    @cached_property
    def pixel(self) -> tuple[float, float]:
        """Its middle, or the nearest to that in the picture."""
        x, y = self.pose[:2].clip(0, np.subtract(self.view.left.camera.size, 1)).tolist()
        return x, y

    @cached_property
    def point(self) -> np.ndarray:
        """By stereo on the whole of it, since its middle may be blank."""
        across, down = (np.ptp(self.outline, axis=0) / 2).clip(HALF_PATCH, _LARGEST_HALF_PATCH).tolist()
        return self.view.point_at(self.pixel, (round(across), round(down)))

    @cached_property
    def direction(self) -> np.ndarray:
        offset = self.point - (0, 0, self.view.left.camera.pivot_height)
        return offset / np.linalg.norm(offset)

    @cached_property
    def extent(self) -> Extent:
        middle = self.outline.mean(0)
        return Extent(self.view.left, middle + _WITH_FRAME * (self.outline - middle), self.point)

    @cached_property
    def side(self) -> float:
        """The root of its area, in pixels."""
        return math.sqrt(geometry.areas(self.pose[None])[0])

    @cached_property
    def traits(self) -> np.ndarray:
        """Mean colour and the log of its true height, which slant leaves alone, in units of tolerance."""
        left, (width, height) = self.view.left, geometry.sizes(self.pose[None])[0]
        inner = max(1, round(0.7 * width)), max(1, round(0.7 * height))
        colour = np.array(cv2.mean(cv2.getRectSubPix(left.image, inner, self.pixel))[:3])
        depth = left.camera.apparent_depth(self.point, left.pose)
        return np.append(colour_coordinates(colour), math.log(height * abs(depth) + 1e-6) / _SIZE_TOLERANCE)

    def proposal(self, probability: float) -> Proposal:
        _ = self.point  # the view keeps its first range for a pixel, and this one knows the sign's size
        outline = None if self.agreement is None else self.outline
        return Proposal(
            self.pixel, probability, view=self.view, outline=outline, label=self.label, sample=self.sample
        )

    def covers(self, other: "Lead", is_sign: bool) -> bool:
        """Whether they are one thing. Something much smaller is a part of it only if this is a sign."""
        if self.direction @ other.direction > _SAME_PLACE:
            return True
        alike = 1 / _SAME_SIZE < other.side / self.side < _SAME_SIZE
        return (is_sign or alike) and other in self.extent

    def difference(self, other: "Lead") -> float:
        """In colour and true size: about 1 or less between copies of a sign in one light."""
        return float(np.square(self.traits - other.traits).sum()) / 2
