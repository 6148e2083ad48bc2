"""The animation's picture of the room, with the head, its fields of view and its marks drawn over it."""

from dataclasses import replace

import cv2
import numpy as np

from fovsim.experiments.viewer import shapes
from fovsim.experiments.viewer.cutaway import camera_at
from fovsim.experiments.viewer.session import Session
from fovsim.head import Pose
from fovsim.head.camera import gaze_rotation
from fovsim.sim.fields import FIELD_COLOURS, WIDE_REACH, field_edges
from fovsim.sim.plan import CORNER_SIGNS

_FINER = 2  # drawn this much larger, and shrunk, for smooth edges
_FIELD_OPACITY = {"left": 0.22, "tele": 0.45}
BACKDROP = (24, 26, 30)


class Overview:
    """The eye is above the room but within its walls, so that all four face it."""

    def __init__(self, session: Session, size: tuple[int, int]) -> None:
        assert session.room
        self._session, self._room, self._size = session, session.room, size
        self._rig = session.search.head.rig
        length, width, height = session.room.world.plan.size
        eye = np.array([-0.3 * length, 0, height + 0.8 * max(length, width)])
        fine = size[0] * _FINER, size[1] * _FINER
        camera = camera_at(eye, np.array([0, 0, height / 2]), (1, 1), 1.0)
        corners = camera.project((CORNER_SIGNS - (0.5, 0.5, 0)) * (length, width, height), Pose())
        focal = 0.98 * (fine / np.ptp(corners, axis=0)).min()
        cx, cy = (fine - focal * (corners.min(0) + corners.max(0))) / 2
        self._camera = replace(camera, width=fine[0], height=fine[1], fx=focal, fy=focal, cx=cx, cy=cy)

    def update(self) -> None:
        drawn = self._room.render(self._camera, Pose())
        self._picture = np.where(drawn.ids[..., None] < 0, np.array(BACKDROP, np.uint8), drawn.rgb)
        marks = shapes.marks(self._session)
        rings = shapes.rings(self._session, [point for point, _ in marks])
        for ring, (_, colour) in zip(rings, marks, strict=True):
            cv2.polylines(self._picture, [self._pixels(ring)], True, colour, 2 * _FINER, cv2.LINE_AA)

    def with_head(self, pose: Pose) -> np.ndarray:
        picture, azimuth = self._picture.copy(), pose.yaw + pose.pan
        turns = {"base": (0, 0), "pan_link": (azimuth, 0), "platform": (azimuth, pose.tilt)}
        for part, vertices, _ in shapes.head_parts(self._rig):  # each is convex, and they come lowest first
            outline = self._pixels(vertices @ gaze_rotation(*turns[part.link]).T + self._rig.pivot)
            cv2.fillConvexPoly(
                picture, cv2.convexHull(outline), part.texture.image()[0, 0].tolist(), cv2.LINE_AA
            )
            cv2.polylines(picture, [cv2.convexHull(outline)], True, BACKDROP, 1, cv2.LINE_AA)
        for name, reach in (("left", WIDE_REACH), ("tele", shapes.tele_reach(self._session, pose))):
            edges = self._pixels(field_edges(self._rig.camera(name), pose, reach))
            tinted = cv2.fillConvexPoly(
                picture.copy(), cv2.convexHull(edges.reshape(-1, 2)), FIELD_COLOURS[name]
            )
            picture = cv2.addWeighted(tinted, _FIELD_OPACITY[name], picture, 1 - _FIELD_OPACITY[name], 0)
            cv2.polylines(picture, list(edges), False, FIELD_COLOURS[name], _FINER, cv2.LINE_AA)
        return cv2.resize(picture, self._size, interpolation=cv2.INTER_AREA)

    def _pixels(self, points: np.ndarray) -> np.ndarray:
        return np.rint(np.nan_to_num(self._camera.project(points, Pose())).clip(-1e4, 1e4)).astype(np.int32)
