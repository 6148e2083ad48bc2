"""Envs that spend no SIFT on frames without a target. They read ground truth, and serve only to measure.

An exhaustive scan makes 5,000 attempts, nearly all on walls and furniture. Taking those as rejections gives
the episode of a verifier that never mistakes them for the target, so it hides their false positives.
"""

from dataclasses import replace
from typing import Any

import gymnasium
import numpy as np

from fovsim.envs.gaze import GazeEnv
from fovsim.envs.search import SearchEnv
from fovsim.envs.tasks.posters import PosterEnv
from fovsim.experiments.agents import load_agent
from fovsim.experiments.trials.diagnostics import may_show
from fovsim.gaze.posters.examiner import SignExaminer
from fovsim.gaze.search import Examiner
from fovsim.head import Frame, Head, Pose
from fovsim.sim.truth import GroundTruth
from fovsim.vision.match import Match

_TOKEN_SIZE = 16, 12


class _SparingHead:
    """Gives a token frame where no target can be."""

    def __init__(self, head: Head, truth: GroundTruth) -> None:
        self._head, self._truth = head, truth
        self._has_target: dict[Pose, bool] = {}

    def grab(self, camera: str) -> Frame:
        pose, lens, truth = self._head.pose(), self._head.rig.camera(camera), self._truth
        if pose not in self._has_target:
            self._has_target[pose] = any(may_show(truth, body, lens, pose) for body in truth.bodies("target"))
        return self._head.grab(camera, None if self._has_target[pose] else _TOKEN_SIZE)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._head, name)


class _Sparing(PosterEnv):
    def _examiner(self, head: Head) -> Examiner:
        def verify(image: np.ndarray) -> Match:
            return Match() if image.shape[1::-1] == _TOKEN_SIZE else self._verify(image)

        assert self.stage.truth
        sparing: Any = _SparingHead(head, self.stage.truth)
        return SignExaminer(sparing, replace(self._verify, judge=verify), self.preset)


class SparingGazeEnv(_Sparing, GazeEnv):
    pass


class SparingSearchEnv(_Sparing, SearchEnv):
    pass


class Spared:
    """A built-in agent, in the sparing form of its env."""

    name = "exhaustive"

    def __init__(self) -> None:
        agent = load_agent(self.name)
        self.env_kwargs, self.reset, self.act = agent.env_kwargs, agent.reset, agent.act
        env = SparingGazeEnv if agent.env_id == "fovsim/Gaze-v0" else SparingSearchEnv
        self.env_id = f"fovsim-reproduction/{env.__name__}-v0"
        if self.env_id not in gymnasium.registry:
            gymnasium.register(self.env_id, f"{__name__}:{env.__name__}")


class SparedBottomUp(Spared):
    name = "bottom-up"


class SparedTopDown(Spared):
    name = "top-down"


class SparedKalman(Spared):
    name = "kalman"
