"""The search for posters with less SIFT, or with none. These tasks serve only to measure.

The paper spends ten attempts on every wrong candidate. Those that a task leaves out still take their time on
the robot's clock.
"""

from dataclasses import replace

import numpy as np

from fovsim.envs.tasks.posters import PosterTask
from fovsim.envs.tasks.referees import Referee
from fovsim.experiments.trials.diagnostics import may_show
from fovsim.gaze.events import Detection
from fovsim.gaze.posters.examiner import SignExaminer, axis_of
from fovsim.gaze.posters.verifiers import Verifier
from fovsim.gaze.presets import preset_for
from fovsim.gaze.search import Examiner, taking
from fovsim.gaze.view import ASSUMED_RANGE
from fovsim.head import Frame, Head
from fovsim.head.source import HeadSource
from fovsim.sim.truth import GroundTruth
from fovsim.vision.match import Match

Attempts = tuple[Frame, str | None, Match, int]
_TOKEN_SIZE = 16, 12
_HOPELESS = 0.4  # the score of two thirds of the matches needed


class Thrifty(PosterTask):
    """Tries again only where noise might make up the missing matches."""

    def examiner(self, head: Head) -> Examiner:
        return _ThriftyExaminer(head, self.verify, self._world)


class ThriftyScan(PosterTask):
    """Also rejects, unseen, each frame that holds no part of a target. So it hides false positives."""

    def examiner(self, head: Head) -> Examiner:
        return _ScanExaminer(head, self.verify, self._world)


class PerfectVerifier(PosterTask):
    """Reports whatever the referee would count as a find, so that every miss is the attention's."""

    def prepare(self, source: HeadSource) -> None:
        self._world, self.verify = source.truth, Verifier(())

    def begin(self, seed: int) -> None:
        """It needs no sample."""

    def examiner(self, head: Head) -> Examiner:
        referee = self.referee(self._world)
        assert referee
        return _PerfectExaminer(head, self.verify, referee)


class _GivingUp(Verifier):
    def __call__(self, image: np.ndarray) -> tuple[str | None, Match]:
        label, match = super().__call__(image)
        return label, replace(match, doubtful=False) if match.score < _HOPELESS else match


class _ThriftyExaminer(SignExaminer):
    def __init__(self, head: Head, verify: Verifier, truth: GroundTruth | None = None) -> None:
        super().__init__(head, _GivingUp(verify.judges), preset_for("paper"))
        self._truth = truth

    def _attempt(self) -> Attempts:
        frame, label, match, made = self._attempt_in_earnest()
        if match.confirmed:
            return frame, label, match, made
        for _ in range(made, self._preset.attempts):
            self._glance(_TOKEN_SIZE)
        return frame, label, match, self._preset.attempts

    def _attempt_in_earnest(self) -> Attempts:
        return super()._attempt()

    def _glance(self, size: tuple[int, int] | None = None) -> Frame:
        """An attempt without SIFT."""
        frame = self._head.grab("tele", size)
        with taking(self._head, self._head.rig.compute_seconds.verification):
            return frame


class _ScanExaminer(_ThriftyExaminer):
    def _attempt_in_earnest(self) -> Attempts:
        truth, lens, pose = self._truth, self._head.rig.camera("tele"), self._head.pose()
        assert truth
        if any(may_show(truth, body, lens, pose) for body in truth.targets()):
            return super()._attempt_in_earnest()
        return self._glance(_TOKEN_SIZE), None, Match(), 1


class _PerfectExaminer(_ThriftyExaminer):
    def __init__(self, head: Head, verify: Verifier, referee: Referee) -> None:
        super().__init__(head, verify)
        self._referee = referee

    def _attempt_in_earnest(self) -> Attempts:
        frame, referee = self._glance(), self._referee
        referee.rule_on(Detection(frame.time, axis_of(frame, ASSUMED_RANGE), 1.0, frame))
        is_find = referee.rulings[-1] == "true"
        return frame, None, Match(found=is_find, confirmed=is_find, score=float(is_find)), 1
