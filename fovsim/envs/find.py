"""fovsim/Find-v0."""

import math
from typing import Any

from fovsim.envs.steered import SteeredEnv
from fovsim.gaze.codes import FIND_GRID
from fovsim.gaze.view import ASSUMED_RANGE
from fovsim.head.rig import check_resolution


class FindEnv(SteeredEnv):
    """Find the sign that the observation shows, among twenty of its colour, in six looks.

    The left picture is cut into a `grid` of (columns, rows), by default (56, 42). With `cells` of them:

    | Action | Effect |
    |---|---|
    | row · columns + column | Look at that cell: saccade, take one telephoto picture, and verify it |
    | cells + row · columns + column | Saccade to that cell. It takes no telephoto picture, and is no look |
    | last | Give up |

    The base turns only where the pan cannot reach. A report ends the episode, as does the last of `looks`.
    The default observation is "left", "tele", "target", "recognition", "pose" and "progress". "tele" is black
    unless this step looked, and "progress" begins with the share of the looks that is left. "spots" has the
    small patches of the target's colour in "left", as rows of `SpotColumn`.

    `reset(options={"target": ...})` sets the sign: the number of a generated one, or a picture.
    """

    default_task = "find"
    grid: tuple[int, int]

    def __init__(self, *arguments: Any, grid: tuple[int, int] | None = None, **options: Any) -> None:
        self.grid = FIND_GRID if grid is None else check_resolution(grid)
        self.choices = 2 * math.prod(self.grid) + 1
        super().__init__(*arguments, **options)

    def _act(self, choice: int, action: Any) -> None:
        search = self.search
        only_moves, cell = divmod(choice, math.prod(self.grid))
        camera = search.head.rig.camera("left").resized(*self.grid)
        point = camera.back_project(divmod(cell, self.grid[0])[::-1], ASSUMED_RANGE, search.head.pose())
        search.face(point)
        if not only_moves:
            search.fixate()
