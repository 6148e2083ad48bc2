"""Axis signs and settling time, as the cameras see them."""

import math
from dataclasses import replace

import numpy as np

from fovsim.gaze.view import View
from fovsim.head import Pose
from hw_bridge.calibration.matching import feature_pairs, grey, shift_of_middle, textured_pixels
from hw_bridge.cameras.device import Shot
from hw_bridge.check.finding import Finding, change
from hw_bridge.head import HardwareHead

_SWING = math.radians(5)
_WATCH_SECONDS = 1.5
_STILL_PIXELS = 1.0
_FOLLOWED, _FILMED = 1 / 3, 0.4  # shares of the picture's side
_TRIALS, _PLACES = 2, 8


def check_sign(head: HardwareHead, axis: str) -> Finding:
    """Panning left moves the scene right; tilting up moves it down."""
    name, limits = f"{axis} sign", getattr(head.rig, axis)
    frames = []
    for angle in (limits.clamp(-_SWING / 2), limits.clamp(_SWING / 2)):
        head.move_to(*Pose(**{axis: angle})[:2])
        frames.append(head.grab("left"))
    pairs = feature_pairs(*map(grey, frames))
    if pairs is None:
        return Finding(name, "unknown", "too few features to follow. Face something with texture")
    shifts = np.arctan(frames[1].camera.undistort(pairs[1])) - np.arctan(frames[0].camera.undistort(pairs[0]))
    seen = math.degrees(np.nanmedian(shifts[:, ("pan", "tilt").index(axis)]))
    asked = math.degrees(getattr(frames[1], axis) - getattr(frames[0], axis))
    detail = f"a move of {asked:+.1f}° turned the view by {seen:+.1f}°"
    if not 0.7 * asked < abs(seen) < 1.4 * asked:
        return Finding(
            name, "unknown", f"{detail}. Check left.fov_deg, and that the camera is upright on the unit"
        )
    if seen > 0:
        return Finding(name, "ok", detail)
    unit = head.mount.settings
    return change(name, detail, f"hardware.{unit.KEY}.{axis}_sign", -getattr(unit, f"{axis}_sign"))


def check_settling(head: HardwareHead) -> Finding:
    """Films the telephoto's picture from the moment that the unit reports its arrival."""
    head.move_to(0, 0)
    view, times = View(*head.grab_stereo(), index=0), []
    for pixel in textured_pixels(view.left, _PLACES):
        if (seconds := _settling_time(head, head.rig.aim(view.point_at(pixel), view.left.yaw))) is not None:
            times.append(seconds)
        if len(times) == _TRIALS:
            break
    if not times:
        return Finding("settling", "unknown", "the telephoto saw nothing to follow. Check its focus")
    if max(times) > 0.8 * _WATCH_SECONDS:
        return Finding("settling", "unknown", f"still shaking after {max(times):.1f} s. Stiffen the mount")
    when = f"after {max(times):.2f} s" if max(times) else "from its first frame"
    detail = f"the telephoto is still to {_STILL_PIXELS:g} px {when}"
    if max(times) <= head.rig.settle_seconds:
        return Finding("settling", "ok", detail)
    return change("settling", detail, "settle_seconds", round(1.25 * max(times), 2))


def _settling_time(head: HardwareHead, aim: Pose) -> float | None:
    """Until the first frame after which none has moved. None if the picture cannot be followed.

    Zero if none moves: a slow camera's first frame comes late, but so does that of any grab.
    """
    rig = head.rig
    head.move_to(rig.pan.clamp(aim.pan - 3 * _SWING), rig.tilt.clamp(aim.tilt - _SWING))
    head.move_to(aim.pan, aim.tilt, wait=False)
    head.mount.finish_move()
    shots = head.cameras["tele"].grab(min(max(round(_WATCH_SECONDS * rig.frame_rate), 3), 90))
    last = shots[-1].rgb()[..., 1].copy()
    if shift_of_middle(last, last) is None:
        return None
    settled, last = shots[-1].time, _middle_green(shots[-1])
    for shot in shots[-2::-1]:
        shift = shift_of_middle(last, _middle_green(shot), least=0.5, share=_FOLLOWED / _FILMED)
        if shift is None or np.linalg.norm(shift) > _STILL_PIXELS:
            return settled - head.mount.stopped_at
        settled = shot.time
    return 0.0


def _middle_green(shot: Shot) -> np.ndarray:
    """A still picture needs little room to be found again. Even margins keep the Bayer tile."""
    top, left = (2 * round(side * (1 - _FILMED) / 4) for side in shot.eyes[0].shape[:2])
    return replace(shot, eyes=[shot.eyes[0][top:-top, left:-left]]).rgb()[..., 1].copy()
