"""Turns a stated position into a sign's place. People measure roughly, so one near a wall is laid on it."""

import math

import numpy as np

from fovsim.sim.scenario.targets import Place
from fovsim.sim.signs.site import STAND_OFF, Site, Spot

_REACH = 0.15  # metres before or behind a wall
_TURNS = np.arange(16) * math.tau / 16


def stated_spot(site: Site, place: Place, size: tuple[float, float]) -> tuple[Spot, bool]:
    """The spot, and whether it lies on a wall."""
    centre = np.array(place.position, float)
    yaw = None if place.yaw_deg is None else math.radians(place.yaw_deg)
    if yaw is None and not place.from_ceiling:
        yaw = _facing_of_nearest_wall(site, centre)
    if yaw is None:
        return Spot(centre, math.atan2(*(site.eye - centre)[1::-1]), size), False
    spot = Spot(centre, yaw, size)
    depths = site.cast(spot.grid(5) + _REACH * spot.normal, -spot.normal).distance
    behind = depths[depths <= 2 * _REACH]
    if place.from_ceiling or not len(behind):
        return spot, False
    shift = _REACH - behind.min() + STAND_OFF
    # One whose direction is stated may be meant to stand off its wall, but never to be sunk in it.
    shift = shift if place.yaw_deg is None else max(shift, 0)
    return spot._replace(centre=centre + shift * spot.normal), True


def _facing_of_nearest_wall(site: Site, centre: np.ndarray) -> float | None:
    """Rays run through the point from all round, so that it may lie a little inside the wall."""
    ways = np.column_stack([np.cos(_TURNS), np.sin(_TURNS), np.zeros(len(_TURNS))])
    hits = site.cast(centre - _REACH * ways, ways)
    near = (hits.distance <= 2 * _REACH) & (np.abs(hits.normals[:, 2]) < 0.5)
    if not near.any():
        return None
    normals = hits.normals[near]
    gaps = np.abs(np.einsum("ij,ij->i", hits.points[near] - centre, normals))
    # A wall without thickness has two faces in one place. The one towards the robot is meant.
    nearest = normals[np.argmin(gaps + 1e-3 * (normals @ (site.eye - centre) < 0))]
    x, y, _ = normals[normals @ nearest > 0.8].mean(0)
    return math.atan2(y, x)
