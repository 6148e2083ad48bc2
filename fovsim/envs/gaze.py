"""fovsim/Gaze-v0."""

import math
from typing import Any

import numpy as np
from gymnasium import spaces

from fovsim.envs.base import HeadEnv
from fovsim.gaze.codes import GridAction, Mode
from fovsim.gaze.view import ASSUMED_RANGE
from fovsim.head.rig import check_resolution
from fovsim.inputs.errors import InputError


class GazeEnv(HeadEnv):
    """Free gaze: the agent says where to look, for instance from pixels.

    The action is (pan, tilt, mode), each in [−1, 1]. Pan and tilt are a saccade from the present gaze, in
    halves of the wide camera's field, so that 1 reaches its left or top edge. The head stops at its limits.

    | Mode | Effect |
    |---|---|
    | below −0.5 | Saccade only |
    | −0.5 to 0 | Saccade, then fixate: verify the telephoto's picture and report a new sign |
    | 0 to 0.5 | Turn to the next view; after the last one this does nothing, and is penalised |
    | 0.5 and above | Stop |

    With `grid=(columns, rows)` the action is instead one of columns · rows + 3, which suits a policy that
    outputs a heat map:

    | Action | Effect | Masked |
    |---|---|---|
    | row · columns + column | Fixate what that cell of the left picture shows | never |
    | third last | Re-aim at a sign that the verifier saw in part | if there is none |
    | second last | Turn to the next view | after the last view |
    | last | Stop | never |

    The default observation is "left", "tele", "recognition", "pose" and "progress". Pictures are fresh
    exposures at `resolution`, taken after the action, and each takes a frame's time.

    `verifier` is "sift", `module:name`, a class, an object with `verify(image)`, or such a function.
    """

    default_observations = ("left", "tele", "recognition", "pose", "progress")

    def __init__(self, *arguments: Any, grid: tuple[int, int] | None = None, **options: Any) -> None:
        self.grid = None if grid is None else check_resolution(grid)
        self.choices = math.prod(self.grid) + len(GridAction) if self.grid else len(Mode)
        super().__init__(*arguments, **options)

    def action_masks(self) -> np.ndarray:
        search, mask = self.search, np.ones(self.choices, bool)
        mask[GridAction.TURN] = search.views_left > 0  # the second last in both forms
        if self.grid:
            mask[GridAction.AGAIN] = search.fixation is not None and search.fixation.next_aim is not None
        return mask

    def camera_image(self, name: str) -> np.ndarray:
        return self.search.head.grab(name, self.size_of(name)).image

    def _action_space(self) -> spaces.Space:
        return super()._action_space() if self.grid else spaces.Box(-1, 1, (3,), np.float32)

    def _decode(self, action: Any) -> int:
        if self.grid:
            return super()._decode(action)
        if np.shape(action) != (3,) or not all(map(math.isfinite, action)):
            raise InputError(f"An action is three finite numbers (pan, tilt, mode), not {action!r}.")
        return Mode.decode(max(float(action[2]), -1))

    def _act(self, choice: int, action: Any) -> None:
        search = self.search
        gaze, rig = search.head.pose(), search.head.rig
        if choice - self.choices == GridAction.TURN:
            search.turn()
        elif self.grid:
            if choice - self.choices == GridAction.AGAIN:
                assert search.fixation is not None and search.fixation.next_aim is not None
                point = search.fixation.next_aim
            else:
                cell = divmod(choice, self.grid[0])[::-1]
                point = rig.camera("left").resized(*self.grid).back_project(cell, ASSUMED_RANGE, gaze)
            search.saccade(*rig.aim(point, gaze.yaw)[:2])
            search.fixate()
        else:
            pan, tilt = (
                min(max(float(share), -1), 1) * angle / 2
                for share, angle in zip(action, rig.camera("left").fov, strict=False)
            )
            search.saccade(gaze.pan + pan, gaze.tilt + tilt)
            if choice == Mode.FIXATE:
                search.fixate()
