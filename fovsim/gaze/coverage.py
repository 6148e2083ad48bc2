"""The views that cover a room."""

import math

import numpy as np

from fovsim.head import Camera, Pose, Rig
from fovsim.head.camera import wrap_angle
from fovsim.head.distortion import FISHEYE
from fovsim.head.rectify import WIDEST_STEREO

_HEADROOM = math.radians(2)  # above the highest aim, so that a sign there is seen whole
_SLIVER, _FLOOR = math.radians(1), math.radians(-25)


def plan_views(rig: Rig, overlap: float, by_pan: bool = False) -> list[Pose]:
    """All round if there is a base, or else over all that the telephoto can reach by panning.

    Turning the base is slow, so `by_pan` plans the circle as pan angles: ahead, to the left, then the right.
    It also tilts the views, in several rows if need be, to take in the highest that the telephoto can aim.
    Only the base can turn a fixed wide camera.
    """
    left = rig.camera("left")
    width = (min(left.fov[0], WIDEST_STEREO) if left.model == FISHEYE else left.fov[0]) * (1 - overlap)
    if left.fixed and not rig.base:
        return [Pose()]
    lowest, highest = (-math.pi, math.pi) if rig.base else rig.pan.limits
    span = min(highest - lowest, math.tau)
    count = math.ceil(span / width)
    steps = np.arange(count) * span / count
    if rig.base and (left.fixed or not by_pan):
        return [Pose(yaw=yaw) for yaw in steps.tolist()]
    pans = [wrap_angle(step) if rig.base else lowest + step + span / count / 2 for step in steps.tolist()]
    if not by_pan:
        return [Pose(pan) for pan in pans]
    pans.sort(key=lambda pan: (pan < -1e-6, abs(pan)))
    tilts = _row_tilts(rig, span / count / 2)
    return [Pose(pan, tilt) for row, tilt in enumerate(tilts) for pan in pans[:: -1 if row % 2 else 1]]


def _row_tilts(rig: Rig, seam: float) -> list[float]:
    """As few and as level as can be, the levellest first. Views meet `seam` to either side of their middles.

    A head that tilts further down than up is swept only down to `_FLOOR`. Below that it sees little but the
    floor round its feet, and another row would double the time of every search.
    """
    bottom, top = rig.tilt.limits
    if bottom < -top - _HEADROOM:
        bottom = max(bottom, _FLOOR)
    tilts = np.unique(np.clip(np.radians(np.arange(-90, 90, 0.25)), *rig.tilt.limits))
    lows, highs = _bands(rig.camera("left"), tilts, seam)
    # Neither headroom nor the last degree is worth another row.
    spans = (bottom, top + _HEADROOM), (bottom, top), (bottom + _SLIVER, top - _SLIVER)
    return sorted(tilts[min((_rows(tilts, lows, highs, *span) for span in spans), key=len)].tolist(), key=abs)


def _rows(tilts: np.ndarray, lows: np.ndarray, highs: np.ndarray, bottom: float, top: float) -> list[int]:
    """Which of `tilts`, each seeing from its low to its high, together see from `bottom` to `top`."""
    reaching = np.flatnonzero(highs >= min(top, highs.max()))
    enough = reaching[lows[reaching] <= max(bottom, lows.min())]
    if len(enough):
        return [enough[np.abs(tilts[enough]).argmin()]]
    below = np.flatnonzero(highs < highs[reaching[0]])  # so that each row is lower than the last
    if not len(below):
        return [reaching[0]]
    return [
        reaching[0],
        *_rows(tilts[below], lows[below], highs[below], bottom, lows[reaching[0]] + _HEADROOM),
    ]


def _bands(camera: Camera, tilts: np.ndarray, seam: float) -> tuple[np.ndarray, np.ndarray]:
    """At each tilt, the lowest and highest elevation that a view shows from its middle out to its seams."""
    middle = np.array([(camera.cx, camera.height - 1), (camera.cx, 0)])
    _, down, ahead = camera.rays(middle).T
    edges = tilts[:, None] + camera.rotation[1] + np.arctan2(-down, ahead)
    # The picture's edges are taken as great circles, which sink towards the horizon on either side.
    edges = edges.clip(-math.pi / 2, math.pi / 2)
    at_seams = np.arctan(np.tan(edges) * math.cos(seam))
    return np.maximum(edges, at_seams)[:, 0], np.minimum(edges, at_seams)[:, 1]
