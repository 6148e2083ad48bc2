"""The default agent for posters."""

from typing import Any

import numpy as np

from fovsim.gaze.codes import Action, CandidateColumn, RecognitionField

LIKELY, WORTH_A_LOOK = 0.7, 0.15


class Predictive:
    """Fixates likely signs as the sweep passes them, nearest first, and stops when little chance remains.

    Doubtful ones wait until the whole room has been seen, since each find sharpens the probabilities.
    """

    env_id = "fovsim/Search-v0"

    @property
    def env_kwargs(self) -> dict[str, Any]:
        return {"attention": "predictive", "max_steps": 1000}

    def reset(self, seed: int) -> None:
        self._has_fixated = False

    def act(self, observation: dict[str, np.ndarray]) -> int:
        if observation["recognition"][RecognitionField.REAIM]:
            return Action.AGAIN
        candidates, mask = observation["candidates"], observation["action_mask"]
        chances = candidates[:, CandidateColumn.SCORE]
        if (chances > LIKELY).any():
            choice = int(
                np.where(chances > LIKELY, _travel(candidates, observation["pose"][0]), np.inf).argmin()
            )
        elif mask[Action.TURN]:
            return Action.TURN
        elif mask[0] and (chances[0] > WORTH_A_LOOK or not self._has_fixated):
            choice = 0
        else:
            return Action.STOP
        self._has_fixated = True
        return choice


def _travel(candidates: np.ndarray, pan: float) -> np.ndarray:
    """In half turns. The pan axis cannot go round the back."""
    pans = (pan + candidates[:, CandidateColumn.PAN] + 1) % 2 - 1
    return np.maximum(np.abs(pans - pan), np.abs(candidates[:, CandidateColumn.TILT]))
