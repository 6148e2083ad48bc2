"""The temporal reasoning node: the belief over the frames since the last eye movement."""

import numpy as np

from fovsim.gaze.objects.events import judge
from fovsim.head import Pose
from fovsim.vision.belief import Belief, SaccadeDetector
from hw_bridge.ros import topics
from hw_bridge.ros.node import Node, Outgoing, Parts, Recent, check_profile
from hw_bridge.ros.records import BeliefRecord, Probabilities

_REMEMBERED = 4096  # joint states: a result may be many minutes late


class TemporalReasoning(Node):
    """A result belongs to the fixation in which the joint state of its stamp arrived."""

    def __init__(self, profile: str) -> None:
        super().__init__("temporal_reasoning", [topics.BELIEF])
        self._profile = profile
        self._saccades, self._fixation = SaccadeDetector(), 0
        self._fixation_of = Recent(_REMEMBERED)
        self._subject: object = None
        self.listen(topics.JOINT_STATES, self._hear_joints)
        self.answer([topics.JOINT_STATES, topics.PROBABILITIES], self._believe, _REMEMBERED)

    def _hear_joints(self, stamp: int, pose: Pose) -> None:
        if stamp not in self._fixation_of:  # the head repeats old ones on request
            self._fixation += self._saccades.has_moved(pose.yaw + pose.pan, pose.tilt)
            self._fixation_of[stamp] = self._fixation

    def _believe(self, stamp: int, parts: Parts) -> Outgoing:
        result: Probabilities = parts[topics.PROBABILITIES]
        check_profile(self._profile, result.profile)
        if self._fixation_of.get(stamp) != self._fixation:
            return [(topics.BELIEF, BeliefRecord(dropped=True).fields(stamp))]
        subject = self._fixation, result.attempt, result.classes
        if subject != self._subject:
            self._subject, self._belief = subject, Belief(result.classes, self._profile)
        shares = None if result.probabilities is None else np.array(result.probabilities)
        judgement = judge(self._belief, shares, result.familiar)
        return [(topics.BELIEF, BeliefRecord(**judgement._asdict()).fields(stamp))]
