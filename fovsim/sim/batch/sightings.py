"""How well each telephoto shows a sign, by ground truth. The modelled verifier goes by this."""

import numpy as np

from fovsim.compiled import compiled
from fovsim.head import Rig
from fovsim.head.aiming import turned
from fovsim.head.camera import bearing
from fovsim.sim.batch import rooms
from fovsim.sim.batch.cameras import Sitting
from fovsim.sim.batch.panorama import openness
from fovsim.sim.batch.rooms import normal_of, seen_in, table_of, travel_of
from fovsim.sim.sensor import blur_spread

_COLUMNS, _ROWS = 9, 7
_POINTS = _COLUMNS * _ROWS  # one bit of an int64 for each
_TARGETS_FIRST = 0.3
SIGHTING = np.dtype(
    [
        ("sign", np.int64),  # its row among the room's panels, or −1
        ("visible", float),  # the share of it in this frame
        ("seen", float),  # the same, in this frame and the earlier ones
        ("size", float),  # its height in pixels of the full frame
        ("slant", float),  # radians
        ("blur", float),  # the deviation in pixels, from defocus and motion
        ("off_centre", float, 2),  # of its middle, in halves of the frame's width and height
        ("middle", float, 2),  # where its middle is, in focal lengths from the axis
        ("unseen", float, 2),  # the same for the middle of what has not been seen
    ]
)


def sight_signs(
    rig: Rig, sitting: Sitting, heads: np.ndarray, shots: np.ndarray, targets: np.ndarray, seen: np.ndarray
) -> np.ndarray:
    """A `SIGHTING` for each of `heads`, of the sign that its frame shows best.

    `targets` and `seen` are (all heads, panels): which are sought, and the points seen so far, which grow.
    """
    tele, spec, sightings = rig.camera("tele"), rig.spec("tele"), np.zeros(len(heads), SIGHTING)
    left, top = -(tele.cx + 0.5) / tele.fx, -(tele.cy + 0.5) / tele.fy
    frame = left, left + tele.width / tele.fx, top, top + tele.height / tele.fy
    lens = tele.fx, blur_spread(tele.fx, spec.aperture), 1 / spec.focus
    eye = tuple(map(float, (*rig.camera("left").position, rig.height)))
    _sight(tuple(sitting), heads, shots, (frame, tuple(map(float, lens)), eye), targets, seen, sightings)
    sightings["off_centre"] = np.abs(sightings["middle"]) * (
        2 * tele.fx / tele.width,
        2 * tele.fy / tele.height,
    )
    return sightings


@compiled(error_model="numpy")
def _sight(
    sitting: tuple,
    heads: np.ndarray,
    shots: np.ndarray,
    optics: tuple,
    targets: np.ndarray,
    seen: np.ndarray,
    sightings: np.ndarray,
) -> None:
    (shelves, slots, velocities, _, _), (frame, (focal, spread, sharp), eye) = sitting, optics
    local = np.empty((3, 3))
    for row, head in enumerate(heads):
        shelf, shot, sighting, best = shelves[slots[head]], shots[head], sightings[row], 0.0
        sighting.sign = -1
        for index, panel in enumerate(table_of(shelf, rooms.PANELS, np.float64)):
            if not panel[rooms.IS_SIGN]:
                continue
            travel = travel_of(shelf, index, velocities[head], shot.time)
            seen_in(shot, panel, travel, local)
            points = _points_shown(table_of(shelf, rooms.LEFT, np.int32), panel, travel, local, frame, eye)
            if not points:
                continue
            seen[head, index] |= points
            count = total = 0
            across = down = 0.0
            for point in range(_POINTS):
                count, total = count + (points >> point & 1), total + (seen[head, index] >> point & 1)
                if not seen[head, index] >> point & 1:
                    across, down = across + _place(point)[0], down + _place(point)[1]
            worth = count / _POINTS * (1 if targets[head, index] else 1 - _TARGETS_FIRST)
            if worth < best:
                continue
            best, sighting.sign, sighting.visible, sighting.seen = (
                worth,
                index,
                count / _POINTS,
                total / _POINTS,
            )
            depth, missing = local[0, 2], max(_POINTS - total, 1)
            for axis in range(2):
                sighting.middle[axis] = local[0, axis] / depth
                sighting.unseen[axis] = (
                    local[0, axis] + (across * local[1, axis] + down * local[2, axis]) / missing
                ) / depth
            sighting.size = 2 * focal * np.hypot(local[2, 0], local[2, 1]) / depth
            normal, forward = normal_of(panel), shot.axes[:, 2]
            facing = normal[0] * forward[0] + normal[1] * forward[1] + normal[2] * forward[2]
            sighting.slant = np.arccos(min(abs(facing), 1.0))
            moved = focal * np.hypot(shot.shift[0], shot.shift[1]) / np.sqrt(12)
            sighting.blur = np.hypot(spread * (1 / depth - sharp), moved)


@compiled(inline="always")
def _place(point: int) -> tuple[float, float]:
    """On the sign, from −1 to 1 each way."""
    return (2 * (point % _COLUMNS) + 1) / _COLUMNS - 1, (2 * (point // _COLUMNS) + 1) / _ROWS - 1


@compiled(error_model="numpy")
def _points_shown(
    panorama: np.ndarray,
    panel: np.ndarray,
    travel: tuple[float, float, float],
    local: np.ndarray,
    frame: tuple,
    eye: tuple,
) -> int:
    """A bit for each point of the sign that is in the frame, with nothing in front of it."""
    if local[0, 2] < 0.1:
        return 0
    for axis in range(2):
        reach = abs(local[1, axis]) + abs(local[2, axis]) + 0.01
        if (
            not frame[2 * axis] * local[0, 2] - reach
            < local[0, axis]
            < frame[2 * axis + 1] * local[0, 2] + reach
        ):
            return 0
    centre = panel[0] + travel[0], panel[1] + travel[1], panel[2] + travel[2] - eye[3]
    azimuth, elevation = bearing(centre)
    origin, points = turned(eye[:3], azimuth, elevation), 0
    for point in range(_POINTS):
        u, v = _place(point)
        depth = local[0, 2] + u * local[1, 2] + v * local[2, 2]
        x, y = (
            (local[0, 0] + u * local[1, 0] + v * local[2, 0]) / depth,
            (local[0, 1] + u * local[1, 1] + v * local[2, 1]) / depth,
        )
        if frame[0] < x < frame[1] and frame[2] < y < frame[3]:
            px = centre[0] - origin[0] + u * panel[rooms.ACROSS] + v * panel[rooms.DOWN]
            py = centre[1] - origin[1] + u * panel[rooms.ACROSS + 1] + v * panel[rooms.DOWN + 1]
            pz = centre[2] - origin[2] + u * panel[rooms.ACROSS + 2] + v * panel[rooms.DOWN + 2]
            points |= (openness(panorama, px, py, pz) > 0.5) << point
    return points
