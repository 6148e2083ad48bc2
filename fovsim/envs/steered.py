"""What Find-v0 and Track-v0 share: the agent steers, and sees only what the cameras have just taken."""

import numpy as np

from fovsim.envs.base import HeadEnv, Observation


class SteeredEnv(HeadEnv):
    default_observations = ("left", "tele", "target", "recognition", "pose", "progress")
    withheld = ("visited",)  # it would remember for the agent
    _wide: np.ndarray | None = None

    def camera_image(self, name: str) -> np.ndarray | None:
        search = self.search
        if name == "tele":
            return search.fixation.frame.image if search.fixation else None
        if name == "left" and self._wide is None:
            self._wide = search.head.grab(name).image
        return self._wide if name == "left" else search.head.grab(name).image

    def action_masks(self) -> np.ndarray:
        return np.ones(self.choices, bool)

    def _begin(self) -> None:
        self._wide = None
        self.search.saccade(0, 0)

    def _observe(self) -> Observation:
        try:
            return super()._observe()
        finally:
            self._wide = None
