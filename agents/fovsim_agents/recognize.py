"""Holzbach and Cheng's chain: saliency, saccade, object mask, HMAX and belief."""

from typing import Any

import numpy as np

from fovsim.gaze.codes import SLOTS, CandidateColumn
from fovsim.gaze.naming_codes import BeliefField, NamingAction, is_final, shortest_saccade


class Recognize:
    """Takes the nearest of the candidates, and looks at each until the belief has decided.

    It says "unknown" only once every camera and mask on offer has been tried.
    """

    env_id = "fovsim/Recognize-v0"

    @property
    def env_kwargs(self) -> dict[str, Any]:
        return {"max_steps": 10_000}

    def reset(self, seed: int) -> None:
        """The policy has no state."""

    def act(self, observation: dict[str, np.ndarray]) -> int:
        belief, open_actions = observation["belief"], observation["action_mask"]
        if belief[BeliefField.OPEN]:
            has_decided = belief[BeliefField.NAMED] or belief[BeliefField.UNKNOWN]
            is_done = is_final(has_decided, belief[BeliefField.CAN_RETRY])
            return NamingAction.ANSWER if is_done else NamingAction.KEEP_LOOKING
        if open_actions[0]:
            candidates = observation["candidates"][open_actions[:SLOTS].astype(bool)]
            return shortest_saccade(candidates[:, [CandidateColumn.PAN, CandidateColumn.TILT]])
        return NamingAction.TURN if open_actions[NamingAction.TURN] else NamingAction.STOP
