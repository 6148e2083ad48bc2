"""Runs every check."""

from collections.abc import Iterator

from hw_bridge.check.cameras import check_eye_order, check_frame_rate, check_tile
from hw_bridge.check.finding import Finding
from hw_bridge.check.motion import check_fixed, check_settling, check_sign
from hw_bridge.check.zoom import check_zoom
from hw_bridge.head import HardwareHead


def run_checks(head: HardwareHead, facing_red: bool = False) -> Iterator[Finding]:
    """With `facing_red`, only the tiles, where the head points now: the red thing hides the room."""
    head.refuses_crossed_eyes = False  # they are a finding here
    if not facing_red:
        head.move_to(0, 0)
    for camera in head.cameras.values():
        yield check_tile(camera, facing_red)
    if facing_red:
        return
    if head.rig.right:
        yield check_eye_order(head)
    yield check_frame_rate(head)
    if head.rig.zoom:
        yield from check_zoom(head)
    if head.rig.camera("left").fixed:
        yield check_fixed(head)
    signs = [check_sign(head, axis) for axis in ("pan", "tilt")]
    yield from signs
    if all(sign.status == "ok" for sign in signs):
        yield check_settling(head)
    else:  # with a wrong sign the limits are mirrored, and a wide move is not safe
        yield Finding("settling", "unknown", "it is measured once both signs are right")
    head.move_to(0, 0)
