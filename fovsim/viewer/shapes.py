"""The head, its motion and its marks, which the page and the animation both draw."""

import numpy as np

from fovsim.envs.marks import CYAN
from fovsim.gaze.view import ASSUMED_RANGE
from fovsim.head import Camera, Pose, Rig
from fovsim.head.camera import bearing, gaze_rotation, wrap_angle
from fovsim.sim.models.model import Part
from fovsim.sim.models.shipped import ASSETS
from fovsim.sim.models.urdf import load_model
from fovsim.sim.world.rays import Triangles, cast
from fovsim.viewer.session import Session

VERDICT_COLOURS = {
    "reported": (40, 220, 90),
    "false report": (255, 70, 255),
    "seen before": (140, 220, 170),
    "seen in part": (70, 190, 255),
    "look-alike": (255, 180, 0),
    "rejected": (235, 100, 100),
}
MISSED_COLOUR = (255, 255, 255)
_MODEL_HEIGHT = 1.3
_LONGEST_STAGE = 14.0
_MARKED_FIXATIONS = 40
_RING = 0.055 * np.exp(2j * np.pi * np.arange(20) / 20)  # radians: wide enough to leave a poster in sight


def head_parts(rig: Rig) -> list[tuple[Part, np.ndarray, np.ndarray]]:
    """Each part with its vertices about the pivot, and their light. The stand reaches the floor."""
    parts = []
    for part in load_model(ASSETS / "head" / "head.urdf").parts:
        stretch = rig.height / _MODEL_HEIGHT if part.link == "base" else 1
        parts.append((part, part.vertices * (1, 1, stretch), 0.75 + part.normals @ (-0.1, 0.15, 0.25)))
    return parts


def camera_shown(session: Session, name: str) -> Camera:
    """With any zoom as in the latest fixation, since asking a real head would take time on its clock."""
    rig, seen = session.search.head.rig, session.search.fixation
    was_zoomed = name == "tele" and seen and seen.frame.camera.position == rig.camera(name).position
    return rig.camera(name, seen.frame.camera.fov[0] if seen and was_zoomed else None)


def tele_reach(session: Session, pose: Pose) -> float:
    axes, origin = session.search.head.rig.camera("tele").placement(pose)
    seen = session.room.hit(origin, axes[:, 2]) if session.room else None
    return 0.98 * (ASSUMED_RANGE if seen is None else float(np.linalg.norm(seen - origin)))


def marks(session: Session) -> list[tuple[np.ndarray, tuple[int, int, int]]]:
    """The candidates, the latest fixations and the misses, each with its colour. Reports stay for good."""
    entries = session.log.fixations
    shown = [e for e in entries if e.report is not None or e.number > len(entries) - _MARKED_FIXATIONS]
    fixated = [(entry.point, VERDICT_COLOURS[entry.verdict]) for entry in shown]
    missed = [(centre, MISSED_COLOUR) for _, centre in session.missed]
    return [(candidate.point, CYAN) for candidate in session.search.candidates] + fixated + missed


def shown_at(session: Session, point: np.ndarray) -> np.ndarray:
    """A little before the wall or the panorama, since a range from stereo may lie behind it."""
    pivot = session.search.head.rig.pivot
    offset = point - pivot
    if session.room is None:
        return pivot + offset * (0.97 * ASSUMED_RANGE / np.linalg.norm(offset))
    if picture := session.room.world.plan.picture:
        pixel = picture.pixel_on_ray(pivot, offset)
        return point if pixel is None else pivot + 0.96 * (picture.point_at(pixel) - pivot)
    scene = session.room.scene
    surfaces = Triangles(scene.vertices, scene.faces, scene.ranges, scene.spheres)
    return pivot + offset * 0.95 * min(
        1, cast([surfaces], pivot, offset).distance[0] / np.linalg.norm(offset)
    )


def stage(session: Session) -> tuple[np.ndarray, float]:
    """The middle and the length of what an overview shows: all of a room, or a large world's nearer part."""
    if session.room is None:
        return np.zeros(3), 2 * ASSUMED_RANGE
    plan = session.room.world.plan
    return (
        (plan.middle, max(plan.size)) if max(plan.size) <= _LONGEST_STAGE else (np.zeros(3), _LONGEST_STAGE)
    )


def rings(session: Session, points: list[np.ndarray]) -> np.ndarray:
    """(points, corners, 3): a ring round each, which faces the head."""
    pivot = session.search.head.rig.pivot
    outline = np.column_stack([np.ones(len(_RING)), _RING.real, _RING.imag])
    offsets = [shown_at(session, point) - pivot for point in points]
    circles = [pivot + np.linalg.norm(way) * outline @ gaze_rotation(*bearing(way)).T for way in offsets]
    return np.reshape(circles, (-1, *outline.shape))


def between(start: Pose, end: Pose, share: float) -> Pose:
    """Eased, and with the base going the shorter way round."""
    eased = share * share * (3 - 2 * share)
    change = end.pan - start.pan, end.tilt - start.tilt, wrap_angle(end.yaw - start.yaw)
    return Pose(*(angle + eased * step for angle, step in zip(start, change, strict=True)))


WIDE_REACH = 0.9
"""Metres. The telephoto's field is drawn as far as it sees."""
FIELD_COLOURS = {"left": (40, 130, 255), "tele": (255, 150, 0)}


def field_edges(camera: Camera, pose: Pose, reach: float) -> np.ndarray:
    """The (8, 2, 3) edges of the pyramid that a camera sees, in the world."""
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * camera.size - 0.5
    far = camera.back_project(corners, reach, pose)
    near = np.broadcast_to(camera.placement(pose)[1], far.shape)
    return np.concatenate([np.stack([near, far], 1), np.stack([far, np.roll(far, 1, 0)], 1)])
