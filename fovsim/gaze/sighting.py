"""One picture of a fixated object, from the camera that suits its apparent size."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from fovsim.gaze.outline import Outline
from fovsim.head import Frame, Head, Rig
from fovsim.vision.resize import resize

PICTURE_SIZES = {"paper": (320, 240), "robust": (192, 144)}
LARGEST_FOR_TELE = 2.4
"""In telephoto widths. A part in fine detail says more than the whole in a few dozen pixels."""
_WIDE_MARGIN = 1.5
_FOVEA, _MIDDLE = 1 / 6, 0.45  # radii, as shares of the picture's height


@dataclass(frozen=True, eq=False)
class Sighting:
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


def sight(
    head: Head, outline: Outline, profile: str, camera: str | None = None, round_mask: bool = False
) -> Sighting:
    """Takes one frame. The head should be looking at the outline's centre."""
    camera = camera or camera_for(outline, head.rig)
    return sighting_in(head.grab(camera), outline, profile, camera, round_mask)


def sighting_in(source: Frame, outline: Outline, profile: str, camera: str, round_mask: bool) -> Sighting:
    """`round_mask` puts the telephoto's whole middle in the place of the outline, which may be wrong."""
    frame, size = source, PICTURE_SIZES[profile]
    if camera != "tele":
        frame = _crop_round(frame, outline, size[0] / size[1])
    frame = replace(frame, image=resize(frame.image, size), camera=frame.camera.resized(*size))
    mask = outline.mask_in(frame)
    if profile != "paper" and camera == "tele" and mask.any():
        # One wide pixel spans several here, so a sliver of a mask says little about where the object ends.
        mask &= not round_mask
        radius = round((_MIDDLE if round_mask else _FOVEA) * size[1])
        cv2.circle(mask.view(np.uint8), (size[0] // 2, size[1] // 2), radius, 1, cv2.FILLED)
    return Sighting(camera, frame, mask, source, outline)


def _crop_round(frame: Frame, outline: Outline, aspect: float) -> Frame:
    camera = frame.camera
    height = min(max(math.ceil(_WIDE_MARGIN * outline.extent * camera.fy), 8), camera.height)
    size = np.array([min(round(height * aspect), camera.width), height])
    middle = np.nan_to_num(camera.project(outline.centre, frame.pose))
    left, top = np.clip(np.rint(middle - size / 2), 0, camera.size - size).astype(int).tolist()
    width = int(size[0])
    cropped = replace(camera, width=width, height=height, cx=camera.cx - left, cy=camera.cy - top)
    return replace(frame, image=frame.image[top : top + height, left : left + width], camera=cropped)
