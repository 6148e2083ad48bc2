"""Object-based attention: from a pixel of a wide view to an object's outline in the world."""

import math
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from fovsim.gaze.view import ASSUMED_RANGE, View
from fovsim.head import Frame, Head, Pose, Rig
from fovsim.head.camera import wrap_angle
from fovsim.vision.core.arrays import resize
from fovsim.vision.segmentation.segmenter import segment
from fovsim.vision.size_check import BINS, colour_areas

WINDOW = 0.24
"""Metres either way that are segmented: room for a 30 cm object that is fixated near one end."""
_WINDOW_RANGES = (0.8, 3.0)  # a false stereo match must not make the window absurd
_CLEARLY_NEARER = math.radians(2)


@dataclass(frozen=True, eq=False)
class Outline:
    """An object as a flat shape that faces the head. It stays put when the head moves."""

    centre: np.ndarray
    """Where to look, in the world."""
    edge: np.ndarray
    """(n, 3) in the world; empty if there is no object."""
    extent: float
    """The apparent size: its longer side, in radians."""
    pixel: tuple[float, float]
    """The centre, in the view."""
    areas: np.ndarray = field(default_factory=lambda: np.zeros(BINS))
    """Square metres of each colour; zeros if stereo gave no range."""

    def mask_in(self, frame: Frame) -> np.ndarray:
        mask = np.zeros(frame.image.shape[:2], np.uint8)
        pixels = frame.camera.project(self.edge, frame.pose)
        if len(pixels) and (np.abs(pixels) < 30_000).all():
            cv2.fillPoly(mask, [np.rint(pixels).astype(np.int32)], 1)
        return mask.view(bool)


def outline_at(view: View, pixel: tuple[float, float], profile: str, device: str) -> Outline:
    camera, pose = view.left.camera, view.left.pose
    origin = camera.placement(pose)[1]
    x, y = np.clip(np.rint(pixel), 0, np.subtract(camera.size, 1)).astype(int).tolist()
    per_metre = camera.fx / np.clip(np.linalg.norm(view.point_at(pixel) - origin), *_WINDOW_RANGES)
    reach = max(round(WINDOW * per_metre), 4)
    left, top = max(x - reach, 0), max(y - reach, 0)
    seed = x - left, y - top
    window = view.image[top : y + reach + 1, left : x + reach + 1]
    mask = segment(window, seed, profile, device)
    if not mask.any():
        return Outline(view.point_at(pixel), np.empty((0, 3)), 0.0, pixel)
    centre = view.point_at(pixel)
    distance = float(np.linalg.norm(centre - origin))
    edge = camera.back_project(_trace(mask) + np.array([left, top]), distance, pose)
    outline = Outline(centre, edge, float(np.ptp(edge, axis=0).max() / distance), pixel)
    if math.isclose(distance, ASSUMED_RANGE):
        return outline
    return replace(outline, areas=colour_areas(window, mask, camera.pixel_span(pixel, distance)))


def is_seen_better(view: View, pixel: tuple[float, float], plan: list[Pose]) -> bool:
    """Whether another view has it nearer its middle. At the sides, objects are cut and stereo fails."""
    camera = view.left.camera
    ahead = view.left.yaw + view.left.pan
    azimuth = ahead - camera.off_axis((pixel[0] - camera.cx) / camera.fx)
    nearest = min(abs(wrap_angle(azimuth - pose.yaw - pose.pan)) for pose in plan)
    return nearest + _CLEARLY_NEARER < abs(azimuth - ahead)


def _trace(mask: np.ndarray) -> np.ndarray:
    """At double size, so that the edge runs round the outermost pixels and not through them."""
    doubled = cv2.resize(mask * np.uint8(255), None, fx=2, fy=2, interpolation=cv2.INTER_LINEAR)
    contours, _ = cv2.findContours((doubled > 60).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return (max(contours, key=cv2.contourArea).reshape(-1, 2) - 0.5) / 2


PICTURE_SIZES = {"paper": (320, 240), "robust": (192, 144)}
LARGEST_FOR_TELE = 2.4
"""In telephoto widths. A part in fine detail says more than the whole in a few dozen pixels."""
_WIDE_MARGIN = 1.5
_LEAST_CONTRAST = 20
_FOVEA, _MIDDLE = 1 / 6, 0.45  # radii, as shares of the picture's height


@dataclass(frozen=True, eq=False)
class ObjectCrop:
    camera: str
    """"tele" or "left"."""
    frame: Frame
    """The picture that a recogniser gets, with the camera model of that crop and size."""
    mask: np.ndarray
    source: Frame
    """As the head gave it."""
    outline: Outline


def camera_for(outline: Outline, rig: Rig) -> str:
    return "left" if outline.extent > LARGEST_FOR_TELE * rig.camera("tele").fov[0] else "tele"


Way = tuple[str, bool]
"""A camera, and whether the mask is round."""
WIDE: Way = ("left", False)


def ways_of_looking(outline: Outline, rig: Rig, profile: str) -> list[Way]:
    """In the order in which they are tried."""
    ways = [WIDE] if camera_for(outline, rig) == "left" else []
    if profile == "paper" or len(outline.edge):
        ways.append(("tele", False))
    return ways if profile == "paper" else [*ways, ("tele", True)]


def sight(
    head: Head, outline: Outline, profile: str, camera: str | None = None, round_mask: bool = False
) -> ObjectCrop:
    """Takes one frame. The head should be looking at the outline's centre."""
    camera = camera or camera_for(outline, head.rig)
    return sighting_in(head.grab(camera), outline, profile, camera, round_mask)


def sighting_in(source: Frame, outline: Outline, profile: str, camera: str, round_mask: bool) -> ObjectCrop:
    """`round_mask` puts the telephoto's whole middle in the place of the outline, which may be wrong."""
    frame, size = source, PICTURE_SIZES[profile]
    if camera != "tele":
        frame = _crop_round(frame, outline, size[0] / size[1])
    frame = replace(frame, image=resize(frame.image, size), camera=frame.camera.resized(*size))
    mask = outline.mask_in(frame)
    if profile != "paper" and camera == "tele":
        # One wide pixel spans several here, so a sliver of a mask says little about where the object ends.
        mask &= not round_mask
        radius = round((_MIDDLE if round_mask else _FOVEA) * size[1])
        cv2.circle(mask.view(np.uint8), (size[0] // 2, size[1] // 2), radius, 1, cv2.FILLED)
        mask &= not _is_blank(frame.image)
    return ObjectCrop(camera, frame, mask, source, outline)


def _is_blank(image: np.ndarray) -> bool:
    """One colour all over could be part of anything, so it is no evidence for an object of that colour."""
    return bool(np.ptp(resize(image, (24, 18)), axis=(0, 1)).max() < _LEAST_CONTRAST)


def _crop_round(frame: Frame, outline: Outline, aspect: float) -> Frame:
    camera = frame.camera
    height = min(max(math.ceil(_WIDE_MARGIN * outline.extent * camera.fy), 8), camera.height)
    size = np.array([min(round(height * aspect), camera.width), height])
    middle = np.nan_to_num(camera.project(outline.centre, frame.pose))
    left, top = np.clip(np.rint(middle - size / 2), 0, camera.size - size).astype(int).tolist()
    width = int(size[0])
    cropped = replace(camera, width=width, height=height, cx=camera.cx - left, cy=camera.cy - top)
    return replace(frame, image=frame.image[top : top + height, left : left + width], camera=cropped)
