"""What the cameras' panels show. It comes from frames that the search took; the head is never asked."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from fovsim.envs.marks import Mark, candidate_marks, points_in_view
from fovsim.gaze.events import Candidate, Fixation
from fovsim.gaze.objects.events import Naming
from fovsim.gaze.view import ASSUMED_RANGE, View
from fovsim.head import Camera, Pose
from fovsim.report.log import fixation_picture, heat_picture
from fovsim.viewer.session import Session
from fovsim.viewer.shapes import camera_shown, field_edges

_LEAST_HEAT = 0.3


@dataclass(frozen=True, eq=False)
class WideShot:
    image: np.ndarray | None
    caption: str
    camera: Camera
    pose: Pose
    view: View | None
    candidates: list[Candidate]

    @property
    def marks(self) -> list[Mark]:
        return candidate_marks(self.candidates, self.camera, self.pose)

    def pixels(self, points: list[np.ndarray]) -> list[tuple[int, float, float]]:
        return points_in_view(points, self.camera, self.pose)

    def point_under(self, x: float, y: float) -> np.ndarray:
        """The world point at these shares of the picture's width and height."""
        pixel = x * self.camera.width - 0.5, y * self.camera.height - 0.5
        guess = self.camera.back_project(pixel, ASSUMED_RANGE, self.pose)
        return self.view.measure(guess) if self.view else guess


def pose_of(session: Session) -> Pose:
    """For a real head, that of the latest frame, since asking it would take time on its clock."""
    if session.room:
        return session.search.head.pose()
    frames = [session.fixation.frame] if session.fixation else []
    frames += [session.search.view.left] if session.search.view else []
    return max(frames, key=lambda frame: frame.time).pose if frames else session.search.plan[0]


def wide_shot(session: Session, with_saliency: bool = True) -> WideShot:
    search, view = session.search, session.search.view
    if view:
        image, saliency = view.image, search.attention.saliency
        if with_saliency and saliency is not None:
            image = _glowing(image, np.asarray(saliency, np.float32))
        caption = f"view {view.index + 1} of {len(search.plan)}"
        return WideShot(image, caption, view.left.camera, view.left.pose, view, list(search.candidates))
    camera, pose = search.head.rig.camera("left"), pose_of(session)
    if (observed := session.env.observed.get("left")) is not None:
        return WideShot(observed, "as the agent observes it", camera, pose, None, [])
    if session.room:
        pinhole = replace(camera, distortion=(0.0,) * 5)
        drawn = session.room.render(pinhole, pose).rgb
        return WideShot(drawn, "drawn for you; this agent takes none", pinhole, pose, None, [])
    return WideShot(None, "this agent takes none", camera, pose, None, [])


def _glowing(image: np.ndarray, saliency: np.ndarray) -> np.ndarray:
    """The report's heat map, but lighter where nothing is salient, so that one can still pick a poster."""
    heat = heat_picture(image, saliency)
    share = (_LEAST_HEAT + 2 * saliency / max(saliency.max(), 1e-9)).clip(0, 1).astype(np.float32)
    share = cv2.resize(share, image.shape[1::-1])
    return cv2.blendLinear(heat, image, share, 1 - share)


def tele_field(session: Session, shot: WideShot) -> list[tuple[float, float]]:
    """The corners of the telephoto's picture in the wide one; none unless it holds all four."""
    tele, pose, seen = camera_shown(session, "tele"), pose_of(session), session.search.fixation
    reach = float(np.linalg.norm(seen.point - tele.placement(pose)[1])) if seen else ASSUMED_RANGE
    corners = [(x, y) for _, x, y in shot.pixels(list(field_edges(tele, pose, reach)[:4, 1]))]
    return corners if len(corners) == 4 else []


def is_cropped(fixation: Fixation | None) -> bool:
    """An object too large for the telephoto is named from the wide picture."""
    return isinstance(fixation, Naming) and fixation.sighting.camera != "tele"


def tele_picture(session: Session) -> np.ndarray | None:
    """The latest fixation: its mask, or its matches with the sample."""
    return fixation_picture(session.samples, session.fixation) if session.fixation else None


def judgement(session: Session) -> tuple[str, str]:
    """Of the latest fixation: a verdict from `VERDICT_COLOURS`, and the words for it."""
    fixation = session.fixation
    if isinstance(fixation, Naming) and fixation.answer is None:
        return "seen in part", "looking"
    entry = session.log.fixations[-1]
    if isinstance(fixation, Naming) and entry.verdict != "false report":
        return entry.verdict, f"{fixation.answer}" + (f" ({fixation.reason})" if fixation.reason else "")
    return entry.verdict, f"{entry.verdict}: {entry.label}" if entry.label else entry.verdict


def tally(session: Session) -> str:
    search, referee = session.search, session.env.referee
    if referee is None:
        return f"Reported {len(search.detections)}"
    wrong = f", {referee.false_positives} false" if referee.false_positives else ""
    return f"Found {len(referee.found)} of {len(referee.targets)}{wrong}"
