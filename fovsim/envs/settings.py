"""An env's settings. `fovsim.envs.tasks.choice` resolves them, once."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from fovsim.envs.recordings import Replayed
from fovsim.head import Head
from fovsim.inputs.errors import InputError

Progress = Callable[[range, str], Iterable[int]]
"""Wraps a slow loop, given its name, as `rich.progress.track` does."""


@dataclass(frozen=True, eq=False)
class EnvSettings:
    """Every env's keyword arguments, which `fovsim.envs.manual` explains."""

    task: Any
    """A subclass of `Task`."""
    scenario: Any = "exit_signs"
    """A `ScenarioSource`. An env's may be a list of them, and then each task's settings hold one."""
    head: Head | str | Path | None = None
    record: str | Path | None = None
    attention: Any = None
    """None leaves the choice to the task."""
    profile: str = "robust"
    device: str = "cpu"
    renderer: str = "raster"
    observations: Sequence[str] | None = None
    resolution: tuple[int, int] | Mapping[str, tuple[int, int]] = (128, 96)
    reward: Mapping[str, float] | None = None
    max_steps: int = 200
    render_mode: str | None = None
    progress: Progress | None = None
    target: Any = None
    truth: str | Path | None = None
    verifier: Any = "sift"
    recognizer: Any = None
    training_rooms: int | None = None
    masks: bool = True
    looks: int = 6
    replayed: Replayed | None = None
    """Not an argument: the recording, if `head` is one."""

    def __post_init__(self) -> None:
        for name, budget in (("max_steps", self.max_steps), ("looks", self.looks)):
            if not (isinstance(budget, int | float | np.number) and budget >= 1):
                raise InputError(f"{name} must be at least 1, not {budget!r}.")


DEFAULTS = {field.name: field.default for field in fields(EnvSettings) if field.name != "replayed"}
