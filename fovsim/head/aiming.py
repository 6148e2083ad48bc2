"""Where to point the head. These take plain numbers, so that Numba can also compile them for many heads."""

import math

from fovsim.head.camera import Vector, bearing, wrap_angle

_PARALLAX = math.radians(3)  # how much further than the pivot's bearing the telephoto may have to pan


def turned(vector: Vector, azimuth: float, elevation: float) -> Vector:
    """From the platform's frame into the world's, as `gaze_rotation` turns it."""
    forward, left, up = vector
    level = forward * math.cos(elevation) - up * math.sin(elevation)
    cosine, sine = math.cos(azimuth), math.sin(azimuth)
    height = forward * math.sin(elevation) + up * math.cos(elevation)
    return level * cosine - left * sine, level * sine + left * cosine, height


def aim(point: Vector, yaw: float, position: Vector, axis: Vector) -> tuple[float, float]:
    """The pan and tilt that put a point on a camera's axis. Places count from the pivot."""
    azimuth, tilt = bearing(point)
    pan = wrap_angle(azimuth - yaw)
    for _ in range(5):  # each round shrinks the parallax error by about offset / distance
        x, y, z = turned(position, yaw + pan, tilt)
        wanted = bearing((point[0] - x, point[1] - y, point[2] - z))
        actual = bearing(turned(axis, yaw + pan, tilt))
        pan += wrap_angle(wanted[0] - actual[0])
        tilt += wanted[1] - actual[1]
    return pan, tilt


def yaw_to_reach(azimuth: float, yaw: float, pan_limits: tuple[float, float]) -> float:
    """A base turns only as far as it must to bring a direction within the pan's limits."""
    pan = wrap_angle(azimuth - yaw)
    nearest = min(max(pan, pan_limits[0] + _PARALLAX), pan_limits[1] - _PARALLAX)
    return yaw + pan - nearest if pan != nearest else yaw
