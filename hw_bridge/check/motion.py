"""Axis signs and settling time, as the cameras see them."""

import math
from dataclasses import replace
from itertools import islice, product

import numpy as np

from fovsim.gaze.view import View
from fovsim.head import Pose
from hw_bridge.calibration.matching import feature_pairs, grey, shift_of_middle, textured_pixels
from hw_bridge.cameras.device import Shot
from hw_bridge.check.finding import Finding, change
from hw_bridge.head import HardwareHead

_SWING = math.radians(5)
_NEARBY = list(product((0, _SWING, -_SWING), repeat=2))
_UNMOVED = 0.1  # of a move
_TOO_PLAIN = "too few features to follow. Face something with texture"
_WATCH_SECONDS = 1.5
_STILL_PIXELS = 1.0
_FOLLOWED, _FILMED = 1 / 3, 0.4  # shares of the picture's side
_TRIALS, _PLACES = 2, 8


def check_sign(head: HardwareHead, axis: str) -> Finding:
    """Panning left moves the scene right; tilting up moves it down."""
    name, camera = f"{axis} sign", "tele" if head.rig.camera("left").fixed else "left"
    swing = min(_SWING, head.rig.camera(camera).fov[1] / 3)
    places = _NEARBY if camera == "tele" else _NEARBY[:1]  # a telephoto may face a bare patch of wall
    turn = next(filter(None, (_seen_turn(head, camera, axis, swing, place) for place in places)), None)
    if turn is None:
        return Finding(name, "unknown", _TOO_PLAIN)
    asked, seen = turn
    detail = f"a move of {asked:+.1f}° turned the view by {seen:+.1f}°"
    if camera == "left" and abs(seen) < _UNMOVED * asked:
        return Finding(name, "unknown", f"{detail}. If that camera is not on the unit, set left.fixed")
    if not 0.7 * asked < abs(seen) < 1.4 * asked:
        return Finding(
            name, "unknown", f"{detail}. Check {camera}.fov_deg, and that the camera is upright on the unit"
        )
    if seen > 0:
        return Finding(name, "ok", detail)
    unit = head.mount.settings
    return change(name, detail, f"hardware.{unit.KEY}.{axis}_sign", -getattr(unit, f"{axis}_sign"))


def check_fixed(head: HardwareHead) -> Finding:
    name, turn = "fixed camera", _seen_turn(head, "left", "pan", _SWING, (0, 0))
    if turn is None:
        return Finding(name, "unknown", _TOO_PLAIN)
    detail = "a pan of {:+.1f}° turned the wide view by {:+.1f}°".format(*turn)
    if abs(turn[1]) < _UNMOVED * turn[0]:
        return Finding(name, "ok", detail)
    eyes = [eye for eye in head.rig.camera_names if eye != "tele"]
    return Finding(name, "change", detail, {eye: {"fixed": False} for eye in eyes})


def _seen_turn(
    head: HardwareHead, camera: str, axis: str, swing: float, place: tuple[float, ...]
) -> tuple[float, float] | None:
    """The degrees that one axis moved round a pan and tilt, and those by which the picture did."""
    frames, index = [], Pose._fields.index(axis)
    for half in (-swing / 2, swing / 2):
        pan, tilt = np.add(place, Pose(**{axis: half})[:2]).tolist()
        head.move_to(head.rig.pan.clamp(pan), head.rig.tilt.clamp(tilt))
        frames.append(head.grab(camera))
    pairs = feature_pairs(*map(grey, frames))
    if pairs is None:
        return None
    shifts = np.arctan(frames[1].camera.undistort(pairs[1])) - np.arctan(frames[0].camera.undistort(pairs[0]))
    asked = frames[1].pose[index] - frames[0].pose[index]
    return math.degrees(asked), math.degrees(np.nanmedian(shifts[:, index]))


def check_settling(head: HardwareHead) -> Finding:
    """Films the telephoto's picture from the moment that the unit reports its arrival."""
    head.move_to(0, 0)
    view, times = View.take(head, 0), []
    if head.rig.zoom:
        head.zoom_to(head.rig.camera("tele").fov[0])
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
    camera = head.cameras[rig.device_of("tele")]
    filmed = islice(camera.shots(), min(max(round(_WATCH_SECONDS * rig.frame_rate), 3), 90))
    shots = [_middle_of(shot, rig.crop.window if rig.crop else camera.size) for shot in filmed]
    settled, last = shots[-1].time, _green(shots[-1])
    if shift_of_middle(last, last, share=_FOLLOWED / _FILMED) is None:
        return None
    for shot in shots[-2::-1]:
        shift = shift_of_middle(last, _green(shot), least=0.5, share=_FOLLOWED / _FILMED)
        if shift is None or np.linalg.norm(shift) > _STILL_PIXELS:
            return settled - head.mount.stopped_at
        settled = shot.time
    return 0.0


def _middle_of(shot: Shot, size: tuple[int, int]) -> Shot:
    """A still picture needs little room to be found again. Even margins keep the Bayer tile."""
    left, top = (
        2 * round((whole - part * _FILMED) / 4)
        for whole, part in zip(shot.eyes[0].shape[1::-1], size, strict=True)
    )
    return replace(shot, eyes=[shot.eyes[0][top:-top, left:-left].copy()])


def _green(shot: Shot) -> np.ndarray:
    return shot.rgb()[..., 1].copy()
