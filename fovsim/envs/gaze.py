"""fovsim/Gaze-v0."""

from typing import Any

import numpy as np
from gymnasium import spaces

from fovsim.envs.posters import PosterEnv
from fovsim.gaze.codes import Mode
from fovsim.inputs.errors import InputError


class GazeEnv(PosterEnv):
    """Free gaze: the agent says where to look, for instance from pixels.

    The action is (pan, tilt, mode), each in [−1, 1]. Pan and tilt are a saccade from the present gaze, in
    halves of the wide camera's field, so that 1 reaches its left or top edge. The head stops at its limits.

    | Mode | Effect |
    |---|---|
    | below −0.5 | Saccade only |
    | −0.5 to 0 | Saccade, then fixate: verify the telephoto's picture and report a new sign |
    | 0 to 0.5 | Turn to the next view; after the last one this does nothing, and is penalised |
    | 0.5 and above | Stop |

    Pictures are fresh exposures at `resolution`, taken after the action. `HeadEnv` lists the arguments.
    """

    default_observations = ("left", "tele", "recognition", "pose", "progress")
    choices = len(Mode)

    def action_masks(self) -> np.ndarray:
        return np.array([True, True, self.search.views_left > 0, True])

    def camera_image(self, name: str) -> np.ndarray:
        return self.search.head.grab(name, self.resolution).image

    def _action_space(self) -> spaces.Space:
        return spaces.Box(-1, 1, (3,), np.float32)

    def _decode(self, action: Any) -> int:
        if np.shape(action) != (3,) or not np.isfinite(action).all():
            raise InputError(f"An action is three finite numbers (pan, tilt, mode), not {action!r}.")
        return Mode.decode(max(action[2], -1))

    def _act(self, choice: int, action: Any) -> None:
        search = self.search
        if choice == Mode.TURN:
            search.turn()
            return
        gaze, field = search.head.pose(), search.head.rig.camera("left").fov
        pan, tilt = (
            min(max(float(share), -1), 1) * angle / 2 for share, angle in zip(action, field, strict=False)
        )
        search.saccade(gaze.pan + pan, gaze.tilt + tilt)
        if choice == Mode.FIXATE:
            search.fixate()
