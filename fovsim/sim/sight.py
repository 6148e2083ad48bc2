"""Whether the head could find a target at all from where it stands."""

import math

import numpy as np

from fovsim.head import Rig
from fovsim.head.camera import bearing
from fovsim.sim.world.rays import Triangles, cast

HIDDEN, FACING_AWAY, OUT_OF_REACH = "hidden", "facing away", "out of reach"
_LEAST_SHARE = 0.5
_STEEPEST_SLANT = math.radians(85)
_STEPS = (np.arange(8) + 0.5) / 8


def why_out_of_sight(rig: Rig, outline: np.ndarray, own: Triangles, others: Triangles) -> str | None:
    """None if at least half of it shows, and the telephoto can hold its middle.

    `outline` runs clockwise from the top left of a poster, or of a rectangle that frames an object.
    """
    centre, across, down = outline.mean(0), outline[1] - outline[0], outline[3] - outline[0]
    normal, back = np.cross(down, across), rig.pivot - centre
    if normal @ back <= math.cos(_STEEPEST_SLANT) * np.linalg.norm(normal) * np.linalg.norm(back):
        return FACING_AWAY
    tele = rig.camera("tele")
    pose = rig.aim(centre, bearing(-back)[0] if rig.base else 0.0)
    origin = tele.placement(pose)[1]
    ways = outline[0] + _STEPS[:, None, None] * across + _STEPS[:, None] * down - origin
    alone = cast([own], origin, ways).distance
    if not (met := np.isfinite(alone)).any():
        return FACING_AWAY
    if (cast([others], origin, ways).distance[met] >= alone[met] - 1e-4).mean() < _LEAST_SHARE:
        return HIDDEN
    pixel = tele.project(centre, pose)
    return None if (pixel >= 0).all() and (pixel < tele.size).all() else OUT_OF_REACH
