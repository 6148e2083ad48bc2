"""Follows an episode beside the ground truth: what each fixation met, and what became of each target."""

import math
from dataclasses import replace
from typing import Any, Self

import numpy as np

from fovsim.envs.base import HeadEnv, Observation
from fovsim.experiments.agents import Agent
from fovsim.experiments.trials.folder import OUT_OF_SIGHT
from fovsim.gaze.events import Fixation, Ranking
from fovsim.gaze.objects.events import Naming
from fovsim.head import Camera, Frame, Pose
from fovsim.head.camera import bearing
from fovsim.sim.truth import GroundTruth
from fovsim.sim.world.bullet import Body

_NO_PIXELS = np.empty((0, 0, 3), np.uint8)
_PROBE = 16, 12


class EpisodeDiagnostics:
    """Stands in for the agent, so that it can look between steps. It passes nothing on to the agent."""

    def __init__(self, env: HeadEnv, agent: Agent) -> None:
        self._env, self._agent = env, agent
        self.env_id, self.env_kwargs = agent.env_id, agent.env_kwargs
        self._fixations: list[dict[str, Any]] = []
        self._frames: list[Frame] = []
        self._views: dict[tuple[Camera, Pose], None] = {}
        self._candidates: set[tuple[float, ...]] = set()
        self._found_at: dict[Any, int] = {}

    def __enter__(self) -> Self:
        self._env.listeners.append(self._hear)
        return self

    def __exit__(self, *exception: object) -> None:
        self._env.listeners.remove(self._hear)

    def reset(self, seed: int) -> None:
        self._agent.reset(seed)

    def act(self, observation: Observation) -> Any:
        self._take_stock()
        if "left" in self._env.observed and self._env.search.view is None:  # free gaze announces no views
            head = self._env.search.head
            self._views[head.rig.camera("left"), head.pose()] = None
        return self._agent.act(observation)

    def findings(self) -> dict[str, Any]:
        self._take_stock()
        truth, referee = self._env.truth, self._env.referee
        bodies = [*referee.targets, *referee.out_of_sight] if referee else []
        targets = [self._fate(truth, body) for body in bodies] if truth else []
        ruled = zip(self._env.search.detections, referee.rulings if referee else (), strict=False)
        reports = [
            (_finite(each.score), "repeat" if ruling == "neither" else ruling) for each, ruling in ruled
        ]
        return {"fixations": self._fixations, "reports": reports, "targets": targets}

    def _hear(self, event: Ranking | Fixation) -> None:
        if isinstance(event, Ranking):
            self._views[event.view.left.camera, event.view.left.pose] = None
            self._candidates.update(tuple(candidate.point) for candidate in event.candidates)
            return
        frame, truth = event.frame, self._env.truth
        source = event.sighting.source if isinstance(event, Naming) else frame
        self._frames.append(replace(truth.as_it_was(source) if truth else source, image=_NO_PIXELS))
        kind, label = self._under_gaze(self._frames[-1])
        self._fixations.append(
            {
                "fixation": len(self._frames),
                "time": float(frame.time),
                "view": self._env.search.view_index + 1,
                "azimuth_deg": math.degrees(math.remainder(frame.yaw + frame.pan, math.tau)),
                "elevation_deg": math.degrees(frame.tilt),
                **self._in_world(event.point),
                "attempts": event.attempts,
                "inliers": event.match.inliers,
                "score": _finite(event.match.score),
                "reported": event.detection is not None,
                "kind": kind,
                "label": label,
            }
        )

    def _in_world(self, point: np.ndarray) -> dict[str, float]:
        return dict(zip("xyz", self._env.stance.to_world(point).tolist(), strict=True))

    def _under_gaze(self, frame: Frame) -> tuple[str, str]:
        truth = self._env.truth
        if truth is None:
            return "", ""
        centre = truth.ids(frame.camera.resized(*_PROBE), frame.pose)[_PROBE[1] // 2, _PROBE[0] // 2]
        return next(((b.item.kind, b.item.label) for b in truth.bodies() if b.id == centre), ("", ""))

    def _take_stock(self) -> None:
        search, referee = self._env.search, self._env.referee
        self._candidates.update(tuple(candidate.point) for candidate in search.candidates)
        if not referee:
            return
        self._found_at |= dict.fromkeys(set(referee.found) - self._found_at.keys(), search.fixations)

    def _fate(self, truth: GroundTruth, body: Body) -> dict[str, Any]:
        offset = truth.centre(body) - self._env.search.head.rig.pivot
        azimuth, elevation = map(math.degrees, bearing(offset))
        rays = truth.outline(body) - self._env.search.head.rig.pivot
        rays /= np.linalg.norm(rays, axis=1, keepdims=True)
        sides = np.arccos((rays * np.roll(rays, 1, axis=0)).sum(1).clip(-1, 1))
        return {
            "label": body.item.label,
            "azimuth_deg": azimuth,
            "elevation_deg": elevation,
            "distance": float(np.linalg.norm(offset)),
            "size_deg": math.degrees(sides.reshape(2, 2).mean(0).max()),
            "outcome": "found" if body.id in self._found_at else self._why_missed(truth, body),
            "found_at_fixation": self._found_at.get(body.id),
            **self._in_world(truth.centre(body)),
        }

    def _why_missed(self, truth: GroundTruth, body: Body) -> str:
        """The last stage that it reached. Only misses cost any rendering."""
        if self._env.referee and body in self._env.referee.out_of_sight:
            return OUT_OF_SIGHT
        near = [frame for frame in self._frames if may_show(truth, body, frame.camera, frame.pose)]
        shares = [max(truth.poster_shares(frame, [body])[0]) for frame in near]
        answered = self._env.referee.subjects if self._env.referee else None
        if max(shares, default=0) >= 0.5 if answered is None else body.id in answered:
            return "rejected"
        rig = self._env.search.head.rig
        tele = rig.camera("tele")
        # A large object is named from a wide frame, which shows many that were never aimed at.
        if any(share and f.camera.fx > tele.fx / 2 for share, f in zip(shares, near, strict=True)):
            return "badly aimed"
        if any(may_show(truth, body, tele, rig.aim(np.array(p), _azimuth(p))) for p in self._candidates):
            return "never fixated"
        views = (view for view in self._views if may_show(truth, body, *view))
        return (
            "never proposed" if any((truth.ids(*view) == body.id).any() for view in views) else "never seen"
        )


def may_show(truth: GroundTruth, body: Body, camera: Camera, pose: Pose) -> bool:
    """Whether the body's bounding box reaches into the picture, hidden or not."""
    pixels = camera.ideal.project(truth.corners(body), pose)
    margin = 0.1 * camera.width if any(camera.distortion) else 1
    return bool((pixels.max(0) > -margin).all() and (pixels.min(0) < np.add(camera.size, margin)).all())


def _azimuth(point: tuple[float, ...]) -> float:
    return math.atan2(point[1], point[0])


def _finite(score: float) -> float:
    return float(np.nan_to_num(score))
