"""Three of Xu et al.'s strategies: one policy, under three attentions."""

from typing import Any

import numpy as np

from fovsim.gaze.codes import Action, RecognitionField


class Ranked:
    """Fixates the candidates best first, finishing any sign that it saw in part, and then turns."""

    env_id = "fovsim/Search-v0"
    attention: str | None = None
    """None leaves the choice to the task."""

    @property
    def env_kwargs(self) -> dict[str, Any]:
        return {"attention": self.attention, "max_steps": 1000}

    def reset(self, seed: int) -> None:
        """The policy has no state."""

    def act(self, observation: dict[str, np.ndarray]) -> int:
        if observation["recognition"][RecognitionField.REAIM]:
            return Action.AGAIN
        return next(action for action in (0, Action.TURN, Action.STOP) if observation["action_mask"][action])


class BottomUp(Ranked):
    """Strategy (b): the weights stay at one."""

    attention = "bottom-up"


class TopDown(Ranked):
    """Strategy (c): the latest target sets the weights."""

    attention = "top-down"


class Kalman(Ranked):
    """Strategy (d): a Kalman filter estimates the weights from all targets so far."""

    attention = "kalman"
