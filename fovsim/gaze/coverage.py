"""The views that cover a room."""

import math

import numpy as np

from fovsim.head import Pose, Rig


def plan_views(rig: Rig, overlap: float) -> list[Pose]:
    """By turning the base if there is one, or else by panning over all that the telephoto can reach."""
    width = rig.camera("left").fov[0] * (1 - overlap)
    if rig.base:
        count = math.ceil(math.tau / width)
        return [Pose(yaw=index * math.tau / count) for index in range(count)]
    lowest, highest = rig.pan.limits
    count = math.ceil(min(highest - lowest, math.tau) / width)
    edges = np.linspace(lowest, min(highest, lowest + math.tau), count + 1)
    return [Pose(pan=float(pan)) for pan in (edges[:-1] + edges[1:]) / 2]
