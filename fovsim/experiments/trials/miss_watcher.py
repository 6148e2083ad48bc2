"""Watches a replayed episode, and pictures what the cameras saw of each target that is missed."""

from typing import Any

import cv2
import numpy as np

from fovsim.envs.base import HeadEnv
from fovsim.envs.marks import CYAN, candidate_marks, points_in_view
from fovsim.experiments.trials.diagnostics import may_show
from fovsim.experiments.trials.folder import MISSES
from fovsim.gaze.events import Fixation, Ranking
from fovsim.head import Camera, Pose
from fovsim.head.camera import bearing
from fovsim.report.log import data_url, fixation_picture, label_of, remark_on, verdict_of
from fovsim.sim.world.bullet import Body

_YELLOW, _WIDTH, _OF_A_CAUSE = (255, 225, 0), 480, 3


class MissWatcher:
    """It keeps, for each target, only the wide view and the fixation that were most nearly aimed at it."""

    def __init__(self, env: HeadEnv) -> None:
        self._env = env
        self._views: dict[Body, tuple[Any, Ranking, np.ndarray]] = {}
        self._looks: dict[Body, tuple[Any, Fixation]] = {}

    def __call__(self, event: Ranking | Fixation) -> None:
        truth, referee = self._env.truth, self._env.referee
        if not (truth and referee):
            return
        frame = event.view.left if isinstance(event, Ranking) else event.frame
        axes, origin = frame.camera.placement(frame.pose)
        for body in (each for each in referee.targets if may_show(truth, each, frame.camera, frame.pose)):
            way = _unit(truth.centre(body) - origin)
            if isinstance(event, Fixation):
                worth: Any = event.next_aim is None, _unit(event.point - origin) @ way
                if body not in self._looks or worth >= self._looks[body][0]:
                    self._looks[body] = worth, event
            elif points_in_view([truth.centre(body)], frame.camera, frame.pose):
                tele = self._env.search.head.rig.camera("tele")
                aims = (_unit(candidate.point - origin) @ way for candidate in event.candidates)
                worth = max(aims, default=0) > np.cos(tele.fov[0]), axes[:, 2] @ way
                if body not in self._views or worth > self._views[body][0]:
                    self._views[body] = worth, event, truth.outline(body)

    def pictures(self, fates: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """`fates` are the diagnostics' targets, which come in the referee's order."""
        bodies = self._env.referee.targets if self._env.referee else ()
        shown: list[dict[str, Any]] = []
        for body, fate in zip(bodies, fates, strict=False):
            cause = fate["outcome"]
            if cause in MISSES and sum(each["cause"] == cause for each in shown) < _OF_A_CAUSE:
                facts = {key: fate[key] for key in ("label", "distance", "size_deg")}
                shown.append({"cause": cause, **facts, **self._wide(body, cause), **self._tele(body, cause)})
        return shown

    def _wide(self, body: Body, cause: str) -> dict[str, Any]:
        truth = self._env.truth
        assert truth
        if body in self._views and cause != "never seen":
            _, ranking, outline = self._views[body]
            left = ranking.view.left
            image = left.image.copy()
            for _, x, y, _ in candidate_marks(ranking.candidates, left.camera, left.pose):
                cv2.circle(image, (round(x), round(y)), image.shape[1] // 60, CYAN, 1, cv2.LINE_AA)
            return {"wide": _round_target(image, left.camera, left.pose, outline), "is_drawn": False}
        rig = self._env.search.head.rig
        azimuth, elevation = bearing(truth.centre(body) - rig.pivot)
        camera, pose = rig.camera("left").ideal, Pose(0.0, elevation, azimuth)
        image = truth.picture_from(camera, pose)
        return {"wide": _round_target(image, camera, pose, truth.outline(body)), "is_drawn": True}

    def _tele(self, body: Body, cause: str) -> dict[str, Any]:
        if cause not in ("badly aimed", "rejected") or body not in self._looks:
            return {"tele": None, "remark": ""}
        look = self._looks[body][1]
        remark = f"it was reported as {label_of(look)}" if look.detection else remark_on(look)
        picture = fixation_picture(self._env.task.samples, look)
        return {"tele": _jpeg(picture), "remark": remark or verdict_of(look)}


def _round_target(image: np.ndarray, camera: Camera, pose: Pose, outline: np.ndarray) -> str:
    """Half of the picture each way, with a box that leaves the target itself in sight."""
    corners = np.nan_to_num(camera.project(outline, pose)).clip(0, camera.size)
    margin, size = camera.width // 60, np.array(camera.size)
    low, high = (corners.min(0) - margin).astype(int), (corners.max(0) + margin).astype(int)
    cv2.rectangle(image, low.tolist(), high.tolist(), _YELLOW, 1 + camera.width // 1000)
    extent = np.clip(2 * (high - low).max() * size // camera.height, size // 2, size)
    (left, top), (across, down) = np.clip((low + high - extent) // 2, 0, size - extent), extent
    return _jpeg(image[top : top + down, left : left + across])


def _jpeg(image: np.ndarray) -> str:
    """In base 64."""
    return data_url(image, _WIDTH).partition(",")[2]


def _unit(way: np.ndarray) -> np.ndarray:
    return way / np.linalg.norm(way)
