"""What an observer or the dashboard may read of an env. None of it is ground truth."""

from typing import Protocol

import numpy as np

from fovsim.envs.appearance import Appearance
from fovsim.envs.settings import EnvSettings
from fovsim.gaze.search import Search


class Observable(Protocol):
    settings: EnvSettings
    search: Search
    appearance: Appearance
    observed: dict[str, np.ndarray]
    fixated: list[np.ndarray]
    steps: int
    choices: int

    def size_of(self, picture: str) -> tuple[int, int]: ...

    def scanned_search(self) -> Search: ...

    def camera_image(self, name: str) -> np.ndarray | None: ...

    def action_masks(self) -> np.ndarray: ...
