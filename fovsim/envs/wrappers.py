"""The one way for a learner to see ground truth."""

from typing import Any, cast

import gymnasium
import numpy as np
from gymnasium import spaces

from fovsim.envs.base import HeadEnv, Observation
from fovsim.envs.observations import seen_from_gaze
from fovsim.gaze.codes import TruthColumn
from fovsim.inputs.errors import InputError


class WithGroundTruth(gymnasium.ObservationWrapper, gymnasium.utils.RecordConstructorArgs):
    """Adds the observation "truth", for teachers and critics: a row for each of the first `rows` targets.

    `TruthColumn` names the columns. PAN, TILT and NEARNESS are on the scales of the candidate table.
    A policy that reads it cannot be saved, since a real room has none.
    """

    def __init__(self, env: gymnasium.Env, rows: int = 16) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self, rows=rows)
        gymnasium.ObservationWrapper.__init__(self, env)
        if rows < 1:
            raise InputError(f"rows must be at least 1, not {rows}.")
        self._head_env, self._shape = cast(HeadEnv, env.unwrapped), (rows, len(TruthColumn))
        if self._head_env.truth is None:
            raise InputError("This head has no ground truth. Use WithGroundTruth on a simulated room.")
        others = cast(spaces.Dict, env.observation_space).spaces
        self.observation_space = spaces.Dict({**others, "truth": spaces.Box(-1, 1, self._shape, np.float32)})

    def observation(self, observation: Any) -> Observation:
        table, referee = np.zeros(self._shape, np.float32), self._head_env.referee
        truth = self._head_env.truth  # each scenario of a list has its own
        if referee is None or truth is None:
            raise InputError("This task has no referee, so there are no targets to show.")
        for row, body in zip(table, referee.targets, strict=False):
            place = seen_from_gaze(self._head_env.search.head, truth.centre(body))
            row[:] = 1, body.id in referee.found, *place
        return {**observation, "truth": table.clip(-1, 1)}
