"""The telephoto's field of view and mounting angles, from any still, textured room.

A small known pan shifts its picture, which gives the focal length and the roll. Its picture, scaled down
and found in the left camera's, gives the point that it looks at; stereo gives that point's range.
"""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from fovsim.gaze.view import View
from fovsim.head import Camera, Frame, Head, HeadError
from fovsim.head.camera import bearing, gaze_rotation
from hw_bridge.calibration.matching import grey, locate, shift_of_middle, textured_pixels

MIN_AGREEING = 4
SEARCH_DEG = 5
"""How far off the rig file's angles may be."""
_AGREEMENT_DEG = 0.2
_NUDGE = 0.12  # of the field


@dataclass(frozen=True)
class Alignment:
    rotation_deg: tuple[float, float, float]
    fov_deg: float
    places: int
    """How many of those looked at agree."""
    spread_deg: float
    """Their root-mean-square distance from the result."""


@dataclass(frozen=True)
class _Look:
    point: np.ndarray
    view: View
    frame: Frame
    nudged: Frame


def align_telephoto(head: Head, places: int = 16) -> Alignment:
    head.move_to(0, 0)
    view = View(*head.grab_stereo(), index=0)
    looks = [_look(head, view.point_at(pixel)) for pixel in textured_pixels(view.left, places)]
    ratios = [ratio for look in looks if (ratio := _motion_ratio(look)) is not None]
    scale, roll = _consensus([(abs(ratio), np.angle(ratio)) for ratio in ratios], 0.03, "its own motion")[0]
    believed = head.rig.camera("tele")
    rotation = (*believed.rotation[:2], believed.rotation[2] - roll)
    camera = replace(believed, fx=believed.fx * scale, fy=believed.fy * scale, rotation=rotation)
    bearings = [found for look in looks if (found := _axis_bearing(look, camera)) is not None]
    (left, up), count, spread = _consensus(np.degrees(bearings).tolist(), _AGREEMENT_DEG, "the left camera")
    return Alignment((left, up, math.degrees(rotation[2])), camera.fov_deg, count, spread)


def _look(head: Head, point: np.ndarray) -> _Look:
    """Both exposures are reached from the same side, so that backlash cancels."""
    rig, aim = head.rig, head.rig.aim(point, head.pose().yaw)
    nudge = max(_NUDGE * rig.camera("tele").fov[0], 4 * math.radians(rig.pan.step_deg))
    head.move_to(rig.pan.clamp(aim.pan - nudge), aim.tilt)
    head.move_to(aim.pan, aim.tilt)
    view, frame = View(*head.grab_stereo(), index=0), head.grab("tele")
    head.move_to(rig.pan.clamp(aim.pan + nudge), aim.tilt)
    return _Look(point, view, frame, head.grab("tele"))


def _motion_ratio(look: _Look) -> complex | None:
    """The picture's shift over the shift that the rig file predicts, both as x + iy."""
    camera, first, second = look.frame.camera, look.frame, look.nudged
    seen = shift_of_middle(grey(first), grey(second))
    if seen is None or first.pan == second.pan:
        return None
    middle = (np.array(camera.size) - 1) / 2
    distance = np.linalg.norm(look.point - camera.placement(first.pose)[1])
    expected = camera.project(camera.back_project(middle, distance, first.pose), second.pose) - middle
    return complex(*seen) / complex(*expected)


def _axis_bearing(look: _Look, tele: Camera) -> tuple[float, float] | None:
    """Where the telephoto's axis points on the platform."""
    pose, left = look.frame.pose, look.view.left
    focal = 2 * left.camera.fx  # finer than the wide picture, for a smooth peak
    inner = [2 * int(focal * math.tan(angle / 2) * 0.9) + 1 for angle in tele.fov]
    outer = [side + 2 * round(focal * math.radians(SEARCH_DEG)) for side in inner]
    patch_camera, search_camera = (
        replace(
            tele, width=w, height=h, fx=focal, fy=focal, cx=(w - 1) / 2, cy=(h - 1) / 2, distortion=(0.0,) * 5
        )
        for w, h in (inner, outer)
    )
    origin = tele.placement(pose)[1]
    distance = float(np.linalg.norm(look.point - origin))
    small = tele.resized(*(max(round(side * focal / tele.fx), 4) for side in tele.size))
    reduced = cv2.resize(grey(look.frame), small.size, interpolation=cv2.INTER_AREA)
    patch = _seen_by(patch_camera, replace(look.frame, image=reduced, camera=small), distance)
    search = _seen_by(search_camera, replace(left, image=grey(left)), distance)
    pixel = locate(cv2.GaussianBlur(patch, (0, 0), 1.2), search)
    if pixel is None:
        return None
    guess = search_camera.back_project(pixel, distance, pose)
    point = look.view.measure(guess)
    if point is guess:  # stereo found no range, and parallax would spoil the angle
        return None
    return bearing((point - origin) @ gaze_rotation(pose.yaw + pose.pan, pose.tilt))


def _seen_by(camera: Camera, frame: Frame, distance: float) -> np.ndarray:
    """The frame as another camera would see it, if all of it lay at one distance."""
    pixels = np.stack(np.meshgrid(np.arange(camera.width), np.arange(camera.height)), -1)
    sources = frame.camera.project(camera.back_project(pixels, distance, frame.pose), frame.pose)
    maps = np.nan_to_num(sources, nan=-1).astype(np.float32)
    return cv2.remap(frame.image, maps, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)


def _consensus(values: list, tolerance: float, reference: str) -> tuple[list[float], int, float]:
    """The mean of the pairs near their median, how many those are, and their spread."""
    pairs = np.reshape(values, (-1, 2))
    near = (
        pairs[np.linalg.norm(pairs - np.median(pairs, axis=0), axis=1) < tolerance] if len(pairs) else pairs
    )
    if len(near) < max(MIN_AGREEING, len(pairs) / 2):
        raise HeadError(
            f"The telephoto agrees with {reference} at only {len(near)} places. Face a still wall with "
            "posters, check the focus, run `fovsim hw check`, and state tele.rotation_deg to within "
            f"{SEARCH_DEG}°."
        )
    return near.mean(0).tolist(), len(near), float(np.sqrt(near.var(0).sum()))
