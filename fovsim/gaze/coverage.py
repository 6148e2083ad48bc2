"""The views that cover a room."""

import math

import numpy as np

from fovsim.head import Pose, Rig
from fovsim.head.camera import wrap_angle
from fovsim.head.distortion import FISHEYE
from fovsim.head.rectify import WIDEST_STEREO


def plan_views(rig: Rig, overlap: float, by_pan: bool = False) -> list[Pose]:
    """All round if there is a base, or else over all that the telephoto can reach by panning.

    Turning the base is slow, so `by_pan` plans the circle as pan angles: ahead, to the left, then the right.
    """
    left = rig.camera("left")
    width = (min(left.fov[0], WIDEST_STEREO) if left.model == FISHEYE else left.fov[0]) * (1 - overlap)
    lowest, highest = (-math.pi, math.pi) if rig.base else rig.pan.limits
    span = min(highest - lowest, math.tau)
    count = math.ceil(span / width)
    steps = np.arange(count) * span / count
    if rig.base and not by_pan:
        return [Pose(yaw=yaw) for yaw in steps.tolist()]
    pans = [wrap_angle(step) if rig.base else lowest + step + span / count / 2 for step in steps.tolist()]
    if by_pan:
        pans.sort(key=lambda pan: (pan < -1e-6, abs(pan)))
    return [Pose(pan) for pan in pans]
