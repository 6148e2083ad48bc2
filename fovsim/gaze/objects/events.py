"""The events of naming objects."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fovsim.gaze.events import Detection, Fixation
from fovsim.gaze.naming_codes import is_final
from fovsim.gaze.objects.outline import ObjectCrop
from fovsim.vision.belief import Belief


class Judgement(NamedTuple):
    """What the recogniser made of one frame, and the belief after it. `Naming` explains the fields."""

    probabilities: dict[str, float] | None
    familiar: bool
    belief: dict[str, float]
    verdict: str | None
    reason: str | None


def judge(belief: Belief, shares: np.ndarray | None, familiar: bool) -> Judgement:
    """Adds a frame's class probabilities, or None for an empty mask, to the belief."""
    verdict = belief.update(shares, familiar)
    return Judgement(
        None if shares is None else dict(zip(belief.classes, shares.tolist(), strict=True)),
        familiar,
        dict(zip(belief.classes, belief.values.tolist(), strict=True)),
        None if verdict is None else str(verdict),
        belief.reason,
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class NamedDetection(Detection):
    sighting: ObjectCrop


@dataclass(frozen=True, eq=False, kw_only=True)
class Naming(Fixation):
    """A fixation on an object. `attempts` counts its frames, and `match.score` is the leading belief."""

    sighting: ObjectCrop
    belief: dict[str, float]
    probabilities: tuple[dict[str, float], ...]
    """The recogniser's, for each frame that had a mask."""
    verdict: str | None
    """None while the belief is undecided, else a class or "unknown"."""
    reason: str | None
    """Why it is unknown."""
    can_retry: bool
    """Whether a further frame would start afresh, with another camera or mask."""
    answer: str | None = None
    """Set once the agent has answered."""

    @property
    def is_final(self) -> bool:
        return is_final(self.verdict is not None, self.can_retry)
