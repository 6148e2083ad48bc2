"""fovsim/Track-v0."""

import math
from typing import Any

import numpy as np
from gymnasium import spaces

from fovsim.envs.steered import SteeredEnv
from fovsim.gaze.codes import TRACK_REACH
from fovsim.inputs.errors import InputError

PAUSE = 0.05
"""Seconds from a command to the pictures."""


class TrackEnv(SteeredEnv):
    """Keep the sign that the observation shows in the telephoto, while it slides along a wall.

    The action is (pan, tilt), each in [−1, 1]: a new goal for the motors, counted from the present gaze. 1 is
    two telephoto widths to the left, or up. The step does not wait for the head to arrive or to settle. It
    pauses for 0.05 s, takes the wide picture and then the telephoto's, and verifies that. Each frame that
    confirms the sign is a report.

    The default observation is "left", "tele", "target", "recognition", "pose" and "progress". "spots" has the
    small patches of the target's colour in "left", as rows of `SpotColumn`.

    Each true report earns 0.01 and each false one costs as much, so the return is the share of the 100
    steps that tracked the sign. An episode succeeds if half of them did. Nothing ends it early.

    `reset(options={"target": ...})` sets the sign: the number of a generated one, or a picture.
    """

    default_task = "track"
    choices = 2

    def action_masks(self) -> np.ndarray:
        return np.array([True, False])

    def _action_space(self) -> spaces.Space:
        return spaces.Box(-1, 1, (2,), np.float32)

    def _decode(self, action: Any) -> int:
        if np.shape(action) != (2,) or not all(map(math.isfinite, action)):
            raise InputError(f"An action is two finite numbers (pan, tilt), not {action!r}.")
        return 0

    def _act(self, choice: int, action: Any) -> None:
        head = self.search.head
        gaze, rig = head.pose(), head.rig
        pan, tilt = np.clip(action, -1, 1).astype(float) * TRACK_REACH * rig.camera("tele").fov[0]
        self.search.saccade(gaze.pan + pan, gaze.tilt + tilt, wait=False)
        head.wait(PAUSE)
        self.camera_image("left")
        self.search.fixate()
