"""The telephoto's field of view and mounting angles, from any still, textured room.

A small known pan shifts its picture, which gives the focal length and the roll. Its picture, scaled down
and found in the left camera's, gives the point that it looks at; stereo gives that point's range.
One camera that gives both views needs only the first step.
"""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fovsim.gaze.parallax import find_axis, has_parallax
from fovsim.gaze.view import ASSUMED_RANGE, View
from fovsim.head import Camera, Frame, Head, HeadError, Rig
from fovsim.head.camera import bearing, gaze_rotation
from fovsim.head.distortion import FISHEYE
from fovsim.head.zoom import magnified
from hw_bridge.calibration.matching import grey, shift_of_middle, textured_pixels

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
    scale: float
    """The true focal length over the rig file's."""
    is_whole: bool
    """False if, for want of a range, the angle along the line between the cameras was left as it was."""


@dataclass(frozen=True)
class _Look:
    point: np.ndarray
    view: View
    frame: Frame
    nudged: Frame


def align_telephoto(head: Head, places: int = 16, wall: float | None = None) -> Alignment:
    """`wall` is the distance from the pivot to a flat wall ahead. It stands in for stereo."""
    rig = head.rig
    is_one_camera = rig.device_of("left") == rig.device_of("tele")
    head.move_to(0, 0)
    if rig.zoom:  # the aim depends on the wide view's scale, and hardly on the narrow one's
        head.zoom_to(rig.camera("left" if is_one_camera else "tele").fov[0])
    view = View.take(head, 0)
    points = [view.point_at(pixel) for pixel in textured_pixels(view.left, places)]
    looks = [_look(head, _on_wall(view.left, p, wall) if wall and not rig.right else p) for p in points]
    ratios = [(abs(ratio), np.angle(ratio)) for look in looks if (ratio := _motion_ratio(look)) is not None]
    (scale, roll), count, spread = _consensus(ratios, 0.03, "its own motion")
    believed = looks[0].frame.camera
    rotation = (*believed.rotation[:2], believed.rotation[2] - roll)
    camera = replace(believed, fx=believed.fx * scale, fy=believed.fy * scale, rotation=rotation)
    left, up, roll = map(math.degrees, rotation)
    if is_one_camera:
        at_edge = spread * camera.fov_deg / 2
        return Alignment((left, up, roll), camera.fov_deg, count, at_edge, scale, True)
    is_whole = bool(rig.right or wall) or not has_parallax(rig)
    wall = wall or (ASSUMED_RANGE if is_whole else None)
    bearings = [found for look in looks if (found := _axis_bearing(look, camera, wall)) is not None]
    (left, up), count, spread = _consensus(np.degrees(bearings).tolist(), _AGREEMENT_DEG, "the left camera")
    return Alignment((left, up, roll), camera.fov_deg, count, spread, scale, is_whole)


def rig_changes(rig: Rig, found: Alignment) -> dict[str, Any]:
    """What to put in the rig file. A zoom's fields all follow from its widest, so they change together."""

    def scaled(fov_deg: float, is_fisheye: bool = False) -> float:
        fov = math.radians(fov_deg)
        return round(math.degrees(fov / found.scale if is_fisheye else magnified(fov, found.scale)), 3)

    spec = rig.spec(name := rig.device_of("tele"))
    angles = [round(angle, 3) for angle in found.rotation_deg]
    changes: dict[str, Any] = {
        name: {"fov_deg": scaled(spec.fov_deg, spec.distortion_model == FISHEYE), "rotation_deg": angles}
    }
    if rig.zoom:
        changes["zoom"] = {key: scaled(getattr(rig.zoom, key)) for key in ("widest_deg", "narrowest_deg")}
    return changes


def _look(head: Head, point: np.ndarray) -> _Look:
    """Both exposures are reached from the same side, so that backlash cancels."""
    rig, aim = head.rig, head.rig.aim(point, head.pose().yaw)
    nudge = max(
        _NUDGE * head.zoom() if rig.zoom else _NUDGE * rig.camera("tele").fov[0],
        4 * math.radians(rig.pan.step_deg),
    )
    head.move_to(rig.pan.clamp(aim.pan - nudge), aim.tilt)
    head.move_to(aim.pan, aim.tilt)
    view, frame = View.take(head, 0), head.grab("tele")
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


def _axis_bearing(look: _Look, tele: Camera, wall: float | None) -> tuple[float, float] | None:
    """Where the telephoto's axis points on the platform."""
    pose, left = look.frame.pose, look.view.left
    axes, origin = tele.placement(pose)
    distance, reach = float(np.linalg.norm(look.point - origin)), np.full(2, math.radians(SEARCH_DEG))
    guess = find_axis(replace(look.frame, camera=tele), left, distance, -reach, reach)
    if guess is None:
        return None
    if look.view.right:
        if (point := look.view.measure(guess)) is guess:  # without a range, parallax would spoil the angle
            return None
    elif wall:
        point = _on_wall(left, guess, wall)
    else:  # along the line between the cameras, a turn cannot be told from a range, so none is made
        across = np.cross(axes[:, 2], left.camera.placement(left.pose)[1] - origin)
        point = origin + distance * axes[:, 2] + across * ((guess - origin) @ across) / (across @ across)
    return bearing((point - origin) @ gaze_rotation(pose.yaw + pose.pan, pose.tilt))


def _on_wall(wide: Frame, point: np.ndarray, wall: float) -> np.ndarray:
    """Where the wide camera's ray through a point meets a wall that lies square before the base."""
    eye, ahead = wide.camera.placement(wide.pose)[1], gaze_rotation(wide.yaw, 0)[:, 0]
    return eye + (point - eye) * (wall - eye @ ahead) / ((point - eye) @ ahead)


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
