"""The default agent for posters.

1. It sweeps the room by panning, and turns the base only as far as it must to reach a sign behind it.
2. In each view it looks for the samples' plates: by correlation at every size and five proportions, and in
   the boxes of patches that stand out or have a sample's hue. It aligns the best places, which covers slant
   and roll and aims below a pixel, both whole and with a quarter taken to be hidden.
3. A place's probability grows with its match, with how right and how rare its colour is, and with how well it
   stands apart. Once a sign is confirmed, places of its colour and true size gain.
4. It fixates places above 0.7 as it passes, nearest first, and takes every further look that the examiner
   asks for. After the sweep it takes those above 0.15, and stops. It always examines at least one.
"""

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
