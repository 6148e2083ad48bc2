"""A task that spends no SIFT on frames without a target. It reads ground truth, and serves only to measure.

An exhaustive scan makes 5,000 attempts, nearly all on walls and furniture. Taking those as rejections gives
the episode of a verifier that never mistakes them for the target, so it hides their false positives.
"""

from typing import Any, cast

from fovsim.envs.tasks.posters import PosterTask
from fovsim.experiments.agents import load_agent
from fovsim.experiments.trials.diagnostics import may_show
from fovsim.gaze.posters.verifiers import Judge, Verifier
from fovsim.gaze.search import Examiner
from fovsim.head import Frame, Head, Pose
from fovsim.head.source import HeadSource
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


def _sparing(judge: Judge) -> Judge:
    """The paper's verifier spends all its attempts on a frame that it rejects."""
    rejection = Match(doubtful=judge.sift is not None and judge.sift.profile == "paper")
    return judge._replace(
        verify=lambda image: rejection if image.shape[1::-1] == _TOKEN_SIZE else judge.verify(image)
    )


class SparingTask(PosterTask):
    def prepare(self, source: HeadSource) -> None:
        super().prepare(source)
        assert source.truth
        self._truth, self.verify = source.truth, Verifier(tuple(map(_sparing, self.verify.judges)))

    def examiner(self, head: Head) -> Examiner:
        return super().examiner(cast(Head, _SparingHead(head, self._truth)))


class Spared:
    """A built-in agent, with the sparing task."""

    name = "exhaustive"

    def __init__(self) -> None:
        agent = load_agent(self.name)
        self.env_id, self.reset, self.act = agent.env_id, agent.reset, agent.act
        self.env_kwargs = {**agent.env_kwargs, "task": SparingTask}


class SparedBottomUp(Spared):
    name = "bottom-up"


class SparedTopDown(Spared):
    name = "top-down"


class SparedKalman(Spared):
    name = "kalman"
