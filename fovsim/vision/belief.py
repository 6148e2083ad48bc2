"""Temporal reasoning: class probabilities gathered over the frames of one fixation."""

import math
from collections.abc import Hashable, Sequence

import numpy as np

from fovsim.inputs.errors import InputError
from fovsim.vision.core.arrays import check_options

UNKNOWN = "unknown"
BACKGROUND = "background"
SACCADE = math.radians(1)
PATIENCE = 30
CERTAINTY = {"paper": 0.999, "robust": 0.9}
FORGETTING = 0.05


class SaccadeDetector:
    """A saccade takes the gaze over 1° from where the fixation began, so drift counts and jitter does not."""

    def __init__(self) -> None:
        self._direction: np.ndarray | None = None

    def has_moved(self, pan: float, tilt: float) -> bool:
        """Note the gaze (radians; add the base's yaw to `pan`) and say whether it begins another fixation."""
        direction = np.array([math.cos(tilt) * math.cos(pan), math.cos(tilt) * math.sin(pan), math.sin(tilt)])
        moved = self._direction is not None and bool(direction @ self._direction < math.cos(SACCADE))
        if moved or self._direction is None:
            self._direction = direction
        return moved


class Belief:
    """What the head is looking at, given every frame since the last saccade.

    `paper` sums probabilities, B = 1 − Π(1 − p), and decides for the first class to reach 0.999. Any class
    gets there in time, and frames are not independent, so `robust` uses b ← normalise((0.95·b +
    0.05/classes)·√p), decides at 0.9, and can change its mind.

    Attributes:
        values: the belief in each class.
        frames: how many frames it rests on.
        fixation: a number that changes with every reset. Tag frames with it.
        answer: None while undecided, else a class or `UNKNOWN`.
        reason: why the answer is unknown: "empty mask", "unfamiliar", "background" (that class won) or
            "undecided" (30 frames have passed).
    """

    def __init__(
        self, classes: Sequence | np.ndarray, profile: str = "robust", background: Hashable = BACKGROUND
    ) -> None:
        check_options(profile)
        self.classes = np.asarray(classes, object).tolist()
        if len(self.classes) < 2:
            raise InputError(f"A belief needs at least two classes, not {self.classes}.")
        self.profile = profile
        self.background = background
        self.fixation = -1
        self._saccades = SaccadeDetector()
        self.reset()

    def reset(self) -> None:
        """Forget the frames so far, and those still on their way."""
        self.values = np.full(
            len(self.classes), 0 if self.profile == "paper" else 1 / len(self.classes), float
        )
        self.frames = self._doubts = 0
        self.fixation += 1
        self.answer: Hashable | None = None
        self.reason: str | None = None
        self._doubt: str | None = None

    def look_at(self, pan: float, tilt: float) -> int:
        """Note the gaze (radians; add the base's yaw to `pan`) and return the tag for frames taken there.

        A saccade resets the belief.
        """
        if self._saccades.has_moved(pan, tilt):
            self.reset()
        return self.fixation

    def update(
        self,
        probabilities: Sequence[float] | np.ndarray | None,
        familiar: bool = True,
        fixation: int | None = None,
    ) -> Hashable | None:
        """Add a frame's class probabilities, or None for an empty mask, and return the answer.

        A frame tagged with an earlier `fixation` is discarded. Empty and unfamiliar frames support no class,
        and the answer is unknown while they are at least half of all frames.
        """
        if fixation is not None and fixation != self.fixation:
            return self.answer
        if probabilities is None or not familiar:
            self._doubts += 1
            self._doubt = "empty mask" if probabilities is None else "unfamiliar"
        else:
            self._gather(self._checked(probabilities))
        self.frames += 1
        self.answer, self.reason = self._decide()
        return self.answer

    def _gather(self, probabilities: np.ndarray) -> None:
        if self.profile == "robust":
            weights = ((1 - FORGETTING) * self.values + FORGETTING / len(self.values)) * np.sqrt(
                probabilities
            )
            self.values = weights / weights.sum()
        elif self.values.max() < CERTAINTY["paper"]:
            self.values = 1 - (1 - self.values) * (1 - probabilities)

    def _decide(self) -> tuple[Hashable | None, str | None]:
        if 2 * self._doubts >= self.frames:
            return UNKNOWN, self._doubt
        if self.values.max() >= CERTAINTY[self.profile]:
            leader = self.classes[int(self.values.argmax())]
            return (UNKNOWN, "background") if leader == self.background else (leader, None)
        return (UNKNOWN, "undecided") if self.frames >= PATIENCE else (None, None)

    def _checked(self, probabilities: Sequence[float] | np.ndarray) -> np.ndarray:
        values = np.asarray(probabilities, float)
        if values.shape != self.values.shape or not (values.min() >= 0 and 0 < values.max() <= 1 + 1e-6):
            raise InputError(
                f"A frame needs {len(self.classes)} probabilities from 0 to 1, one per class, not {values}."
            )
        return values
