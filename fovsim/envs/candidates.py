"""What the envs whose actions choose among the attention's candidates share."""

import numpy as np

from fovsim.envs.base import HeadEnv, Observation
from fovsim.gaze.codes import SLOTS


class CandidateEnv(HeadEnv):
    """The first actions are the slots, and the last two turn and stop. There is always a wide view."""

    def action_masks(self) -> np.ndarray:
        mask = np.ones(self.choices, bool)
        mask[len(self.search.candidates) : SLOTS] = False
        mask[-2] = self.search.views_left > 0
        return mask

    def camera_image(self, name: str) -> np.ndarray | None:
        if name != "tele":
            return getattr(self.search.view, name).image
        return self.search.fixation.frame.image if self.search.fixation else None

    def _observe(self) -> Observation:
        self.scanned_search()
        return super()._observe()
