"""The field at which a zoom shows a sign whole, and large."""

import math

import numpy as np

from fovsim.head import Frame, Rig
from fovsim.head.zoom import magnified

_FILLED = 0.8  # of the frame's width or height, at most
_AIMING_PIXELS = 2  # of the wide picture, by which the aim may be off
_STEP = 2 ** (1 / 3)  # so that signs of about one size share a field, and the lens can stay


def field_to_fit(rig: Rig, outline: np.ndarray, frame: Frame) -> float:
    """For a sign with these corners in a frame of either camera."""
    assert rig.zoom
    tele, rays = rig.camera("tele"), frame.camera.rays(outline)
    middle = rays.mean(0)
    across = np.cross((0, 1, 0), middle)
    sideways = np.column_stack([across, np.cross(middle, across)])
    spans = np.ptp(rays @ (sideways / np.linalg.norm(sideways, axis=0)), axis=0) / np.linalg.norm(middle)
    slack = 2 * _AIMING_PIXELS / rig.camera("left").fx + math.radians(
        max(rig.pan.step_deg, rig.tilt.step_deg)
    )
    room = _FILLED * np.min(np.divide(tele.size, (tele.fx, tele.fy)) / (spans + slack))
    return rig.zoom.clamp(magnified(tele.fov[0], _STEP ** math.floor(math.log(room, _STEP))))
