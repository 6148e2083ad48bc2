"""The baseline for learning from pixels."""

from typing import Any

import numpy as np

from fovsim.gaze.codes import Mode, OpticsField, ProgressField


class RandomGaze:
    """Fixates uniformly random directions in each view, the same number in each."""

    env_id = "fovsim/Gaze-v0"

    def __init__(self, fixations_per_view: int = 20) -> None:
        self.fixations_per_view = fixations_per_view

    @property
    def env_kwargs(self) -> dict[str, Any]:
        return {"observations": ("pose", "progress", "optics"), "max_steps": 100_000}

    def reset(self, seed: int) -> None:
        self._rng, self._fixations = np.random.default_rng(seed), 0

    def act(self, observation: dict[str, np.ndarray]) -> np.ndarray:
        if self._fixations == self.fixations_per_view:
            self._fixations = 0
            mode = Mode.TURN if observation["progress"][ProgressField.VIEWS_LEFT] else Mode.STOP
            return np.array([0, 0, mode.code], np.float32)
        half_field = observation["optics"][[OpticsField.WIDE_WIDTH, OpticsField.WIDE_HEIGHT]] / 2
        gaze = observation["pose"][:2] / half_field
        if self._fixations == 0:
            self._centre = gaze
        self._fixations += 1
        # Among the directions in this view that one saccade can reach.
        lowest, highest = np.maximum(self._centre - gaze - 1, -1), np.minimum(self._centre - gaze + 1, 1)
        return np.array([*self._rng.uniform(lowest, highest), Mode.FIXATE.code], np.float32)
