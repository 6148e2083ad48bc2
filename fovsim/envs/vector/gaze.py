"""Gaze-v0, many at once."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fovsim.envs.vector.base import MASKED_ACTION, HeadVectorEnv
from fovsim.envs.vector.verifier import Verdicts
from fovsim.gaze.codes import GridAction, Mode, RecognitionField
from fovsim.head.rig import CAMERA_NAMES


class GazeVectorEnv(HeadVectorEnv):
    env_id = "fovsim/Gaze-v0"
    examiner = "evidence"

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._views, self._choices = np.zeros(self.num_envs, np.int64), self._single.choices
        self._points = self._cell_points(self._single.grid) if self._single.grid else None

    def action_masks(self) -> np.ndarray:
        masks = np.ones((self.num_envs, self._choices), bool)
        masks[:, GridAction.TURN] = self._views < len(self._plan) - 1
        if self._points is not None:
            masks[:, GridAction.AGAIN] = self._recognition[:, RecognitionField.REAIM] > 0
        return masks

    def _begin(self, envs: np.ndarray, seeded: bool = False) -> None:
        super()._begin(envs, seeded)
        self._views[envs] = 0

    def _act(self, envs: np.ndarray, actions: np.ndarray) -> np.ndarray:
        choices = (
            actions
            if self._points is not None
            else np.minimum(2 * (actions[:, 2] + 1), Mode.STOP).astype(int)
        )
        is_open, from_end = self.action_masks()[envs, choices], choices - self._choices
        self._tally[envs, MASKED_ACTION] += ~is_open
        goals, turns = self.heads.poses(envs), is_open & (from_end == GridAction.TURN)
        if self._points is None:
            moves, fixates = choices <= Mode.FIXATE, choices == Mode.FIXATE
            goals[:, :2] += actions[:, :2] * self.rig.camera("left").fov / 2
        else:
            at_cell, again = choices < len(self._points), is_open & (from_end == GridAction.AGAIN)
            goals[at_cell] = self.heads.aims(goals[at_cell], self._points[choices[at_cell]], may_turn=False)
            goals[again] = self._next_aims[envs[again]]
            moves = fixates = at_cell | again
        self._views[envs] += turns
        goals[turns] = self._plan[self._views[envs[turns]]]
        self.heads.move_to(envs[moves | turns], goals[moves | turns])
        self._recognition[envs[moves | turns]] = 0
        self._fixate(envs[fixates])
        return from_end == GridAction.STOP

    def _next_look(
        self, verdicts: Verdicts, sightings: np.ndarray, is_new: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        return verdicts.open & is_new, sightings["unseen"]

    def _expose(self, envs: np.ndarray) -> Mapping[str, np.ndarray]:
        names = [name for name in CAMERA_NAMES if name in self._spaces]
        for name in names:
            self.simulation.expose(envs, name)
        return dict.fromkeys(names, envs)

    def _share_left(self, envs: np.ndarray) -> np.ndarray:
        return 1 - (self._views[envs] + 1) / len(self._plan)
