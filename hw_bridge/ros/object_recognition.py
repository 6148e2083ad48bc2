"""The object recognition node: class probabilities for each masked picture."""

import numpy as np

from fovsim.gaze.objects.examiner import Namer
from hw_bridge.ros import topics
from hw_bridge.ros.node import Node, Outgoing, Parts, check_profile
from hw_bridge.ros.records import Look, Probabilities


class ObjectRecognition(Node):
    def __init__(self, namer: Namer, profile: str) -> None:
        super().__init__("object_recognition", [topics.PROBABILITIES])
        self._namer, self._profile = namer, profile
        self.answer([topics.LOOK, topics.PICTURE, topics.MASK], self._recognize)

    def _recognize(self, stamp: int, parts: Parts) -> Outgoing:
        look: Look = parts[topics.LOOK]
        check_profile(self._profile, look.profile)
        shares, familiar = self._namer(
            parts[topics.PICTURE], parts[topics.MASK] > 0, np.array(look.outline.areas)
        )
        result = Probabilities(
            classes=self._namer.classes,
            probabilities=None if shares is None else shares.tolist(),
            familiar=familiar,
            attempt=look.attempt,
            profile=look.profile,
        )
        return [(topics.PROBABILITIES, result.fields(stamp))]
