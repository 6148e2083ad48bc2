"""A zoom's speed, and whether its picture grows as its driver claims."""

from collections.abc import Iterator

import cv2
import numpy as np

from fovsim.head import Frame
from fovsim.head.zoom import magnification, magnified
from hw_bridge.calibration.matching import feature_pairs, grey
from hw_bridge.check.finding import Finding, change
from hw_bridge.head import HardwareHead

_STEP = 1.6  # of magnification, over which features can be followed
_LARGEST_MISS = 0.05
_LEAST_AGREEING = 12


def check_zoom(head: HardwareHead) -> Iterator[Finding]:
    yield _check_scale(head)
    yield _check_speed(head)
    head.zoom_to(head.rig.camera("tele").fov[0])


def _check_speed(head: HardwareHead) -> Finding:
    zoom = head.rig.zoom
    assert zoom
    head.zoom_to(zoom.limits[0])
    start = head.clock.now()
    head.zoom_to(zoom.limits[1])
    seconds = head.mount.stopped_at - start
    detail = f"it takes {seconds:.1f} s from end to end"
    if abs(seconds - zoom.seconds) < 0.2 + 0.2 * zoom.seconds:
        return Finding("zoom speed", "ok", detail)
    return change("zoom speed", detail, "zoom.seconds", round(seconds, 1))


def _check_scale(head: HardwareHead) -> Finding:
    """Zooms in by steps from the widest, for as long as the middle of the picture can be followed."""
    zoom = head.rig.zoom
    assert zoom
    head.zoom_to(fov := zoom.limits[1])
    first = last = head.grab("tele")
    seen = 1.0
    while fov > zoom.limits[0]:
        head.zoom_to(fov := zoom.clamp(magnified(fov, _STEP)))
        if (growth := _growth(last, frame := head.grab("tele"))) is None:
            break
        seen, last = seen * growth, frame
    if last is first:
        return Finding("zoom scale", "unknown", "too few features to follow. Face something with texture")
    claimed = magnification(first.camera.fov[0], last.camera.fov[0])
    detail = f"a zoom of {claimed:.2f}× enlarged the picture {seen:.2f}×"
    if abs(seen / claimed - 1) < _LARGEST_MISS:
        return Finding("zoom scale", "ok", detail)
    remedy = f"Check the zoom's range, and what hardware.{head.mount.settings.KEY} says of the lens"
    return Finding("zoom scale", "change", f"{detail}. {remedy}")


def _growth(before: Frame, after: Frame) -> float | None:
    if (pairs := feature_pairs(grey(before), grey(after))) is None:
        return None
    straight = [
        (frame.camera.undistort(pixels) * frame.camera.fx).astype(np.float32)
        for frame, pixels in zip((before, after), pairs, strict=True)
    ]
    similarity, agreeing = cv2.estimateAffinePartial2D(*straight)
    if similarity is None or agreeing.sum() < _LEAST_AGREEING:
        return None
    return float(np.linalg.norm(similarity[:, 0]))
