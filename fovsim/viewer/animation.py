"""A search as an animated picture: the room from above, the wide view and the telephoto."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from fovsim.envs.marks import draw_marks
from fovsim.head import Pose
from fovsim.head.camera import gaze_rotation
from fovsim.sim.models.model import panel_grid
from fovsim.viewer import camera_panels, shapes
from fovsim.viewer.cutaway import camera_at
from fovsim.viewer.session import Session
from fovsim.viewer.shapes import FIELD_COLOURS, WIDE_REACH, field_edges
from fovsim.vision.match import Match
from fovsim.vision.match_picture import draw_match

_FINER = 2  # drawn this much larger, and shrunk, for smooth edges
_FIELD_OPACITY = {"left": 0.22, "tele": 0.45}
BACKDROP = (24, 26, 30)


class Overview:
    """The eye is above the room but within its walls, so that all four face it."""

    def __init__(self, session: Session, size: tuple[int, int]) -> None:
        assert session.room
        self._session, self._room, self._size = session, session.room, size
        self._rig = session.search.head.rig
        plan, (middle, length) = session.room.world.plan, shapes.stage(session)
        height, floor = min(plan.size[2], 3), plan.stance.to_head(np.insert(plan.floor_outline, 2, 0, axis=1))
        floor = floor.clip(middle - 0.7 * length, middle + 0.7 * length)[:, :2]
        extremes = np.vstack([np.insert(floor, 2, z, axis=1) for z in (0, height)])
        eye = middle + np.array([-0.3 * length, 0, height + 0.8 * length])
        aim = np.add(middle, (0, 0, height / 2))
        if picture := session.room.world.plan.picture:  # from behind the head, so as to face it
            aim, eye = picture.pivot, picture.pivot + np.array([-2.5, 0, 0.6]) * picture.distance
            extremes = np.vstack([picture.point_at(panel_grid(16, 8)[0] * picture.size), (0, 0, 0)])
        fine = size[0] * _FINER, size[1] * _FINER
        camera = camera_at(eye, aim, (1, 1), 1.0)
        corners = camera.project(extremes, Pose())
        focal = 0.98 * (fine / np.ptp(corners, axis=0)).min()
        cx, cy = (fine - focal * (corners.min(0) + corners.max(0))) / 2
        self._camera = replace(camera, width=fine[0], height=fine[1], fx=focal, fy=focal, cx=cx, cy=cy)

    def update(self) -> None:
        drawn = self._room.render(self._camera, Pose())
        self._picture = np.where(np.isinf(drawn.depth[..., None]), np.array(BACKDROP, np.uint8), drawn.rgb)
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
            edges = self._pixels(field_edges(shapes.camera_shown(self._session, name), pose, reach))
            tinted = cv2.fillConvexPoly(
                picture.copy(), cv2.convexHull(edges.reshape(-1, 2)), FIELD_COLOURS[name]
            )
            picture = cv2.addWeighted(tinted, _FIELD_OPACITY[name], picture, 1 - _FIELD_OPACITY[name], 0)
            cv2.polylines(picture, list(edges), False, FIELD_COLOURS[name], _FINER, cv2.LINE_AA)
        return cv2.resize(picture, self._size, interpolation=cv2.INTER_AREA)

    def _pixels(self, points: np.ndarray) -> np.ndarray:
        return np.rint(np.nan_to_num(self._camera.project(points, Pose())).clip(-1e4, 1e4)).astype(np.int32)


_ROOM, _WIDE, _TELE = (540, 532), (420, 315), (420, 211)
_GAP, _CAPTION = 6, 32
_WHITE = (240, 242, 245)
_SWEEP_FRAMES, _SWEEP_MS = 8, 40
_HOLD_MS, _REPORT_MS, _LAST_MS = 600, 1300, 2500
_font = cache(ImageFont.load_default)


def film(session: Session, most_steps: int) -> Iterator[tuple[Image.Image, int]]:
    """Plays the agent, and gives each frame with its milliseconds. A step is a sweep and then a pause."""
    overview, pose = Overview(session, (_ROOM[0], _ROOM[1] - _CAPTION)), camera_panels.pose_of(session)
    still = _still(session, overview)
    yield _frame(still, overview.with_head(pose), _captions(session)), 2 * _HOLD_MS
    for step in range(1, most_steps + 1):
        reports, before = len(session.search.detections), _captions(session)
        session.step()
        start, pose = pose, camera_panels.pose_of(session)
        for number in range(1, _SWEEP_FRAMES if pose != start else 0):
            on_the_way = shapes.between(start, pose, number / _SWEEP_FRAMES)
            yield _frame(still, overview.with_head(on_the_way), before), _SWEEP_MS
        still = _still(session, overview)
        hold = _REPORT_MS if len(session.search.detections) > reports else _HOLD_MS
        is_last = session.is_over or step == most_steps
        yield _frame(still, overview.with_head(pose), _captions(session)), _LAST_MS if is_last else hold
        if is_last:
            return


def save(frames: list[tuple[Image.Image, int]], path: Path) -> None:
    (first, *rest), durations = zip(*frames, strict=True)
    # Without key frames, WebP stores only what has changed.
    first.save(
        path, "WEBP", save_all=True, append_images=rest, duration=durations, quality=85, method=4, kmax=0
    )


def _captions(session: Session) -> tuple[str, str]:
    fixations = session.search.fixations
    counts = f"{fixations} fixation{'s' * (fixations != 1)}, {session.seconds:.1f} s of robot time"
    return camera_panels.tally(session), counts


def _frame(still: Image.Image, room: np.ndarray, captions: tuple[str, str]) -> Image.Image:
    frame = still.copy()
    frame.paste(Image.fromarray(room))
    pen = ImageDraw.Draw(frame)
    pen.rectangle((0, _ROOM[1] - _CAPTION, _ROOM[0], _ROOM[1]), BACKDROP)
    pen.text((10, _ROOM[1] - _CAPTION / 2), captions[0], _WHITE, _font(20), "lm")
    pen.text((_ROOM[0] - 10, _ROOM[1] - _CAPTION / 2), captions[1], _WHITE, _font(15), "rm")
    return frame


def _still(session: Session, overview: Overview) -> Image.Image:
    """The part that stands still while the head moves."""
    overview.update()
    frame = Image.new("RGB", (_ROOM[0] + _GAP + _WIDE[0], _ROOM[1]), BACKDROP)
    frame.paste(_wide(session), (_ROOM[0] + _GAP, 0))
    frame.paste(_tele(session), (_ROOM[0] + _GAP, _WIDE[1] + _GAP))
    return frame


def _wide(session: Session) -> Image.Image:
    shot = camera_panels.wide_shot(session)
    shot = replace(shot, camera=shot.camera.resized(*_WIDE))
    panel = Image.fromarray(
        draw_marks(cv2.resize(shot.image, _WIDE, interpolation=cv2.INTER_AREA), shot.marks)
    )
    pen = ImageDraw.Draw(panel)
    if field := camera_panels.tele_field(session, shot):
        pen.polygon(field, outline=FIELD_COLOURS["tele"], width=2)
    _tag(pen, (0, 0), f"{np.degrees(shot.camera.fov[0]):.0f}° wide camera", _WHITE, "la")
    return panel


def _tele(session: Session) -> Image.Image:
    panel, picture = Image.new("RGB", _TELE, BACKDROP), camera_panels.tele_picture(session)
    if picture is None and session.env.task.sample is not None:
        picture = draw_match(session.env.task.sample, np.zeros((480, 640, 3), np.uint8), Match())
    if picture is not None:
        picture = picture // 2 if session.fixation and not session.search.fixation else picture  # turned away
        panel = ImageOps.pad(Image.fromarray(picture), _TELE, Image.Resampling.LANCZOS, BACKDROP)
    pen, field = ImageDraw.Draw(panel), shapes.camera_shown(session, "tele").fov[0]
    title = (
        "wide camera, cropped"
        if camera_panels.is_cropped(session.fixation)
        else f"{np.degrees(field):.0f}° telephoto"
    )
    _tag(pen, (0, 0), title, _WHITE, "la")
    if session.search.fixation:
        verdict, words = camera_panels.judgement(session)
        _tag(pen, (_TELE[0] - 12, 0), words, shapes.VERDICT_COLOURS[verdict], "ra")
    return panel


def _tag(
    pen: ImageDraw.ImageDraw, at: tuple[int, int], text: str, colour: tuple[int, ...], anchor: str
) -> None:
    place = at[0] + 6, at[1] + 3
    left, _, right, _ = pen.textbbox(place, text, _font(15), anchor)
    pen.rectangle((left - 6, at[1], right + 6, at[1] + 23), BACKDROP)
    pen.text(place, text, colour, _font(15), anchor)
