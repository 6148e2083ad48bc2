"""An env's settings, resolved once: what the caller gives, then a recording's, then the task's defaults."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from fovsim.envs.recordings import Replayed, open_replayed
from fovsim.envs.tasks.base import Task, find_task
from fovsim.head import Head
from fovsim.inputs.errors import InputError, unknown_name
from fovsim.sim.scenario.loading import ScenarioSource

Progress = Callable[[range, str], Iterable[int]]
"""Wraps a slow loop, given its name, as `rich.progress.track` does."""

_OF_SOME_TASKS = {
    **dict.fromkeys(("target", "truth", "verifier"), "finding posters"),
    **dict.fromkeys(("recognizer", "training_rooms", "masks"), "naming objects"),
}


@dataclass(frozen=True, eq=False)
class EnvSettings:
    """Every env's keyword arguments, which `fovsim.envs.manual` explains."""

    task: type[Task]
    scenario: ScenarioSource = "exit_signs"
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
    replayed: Replayed | None = None
    """Not an argument: the recording, if `head` is one."""

    def __post_init__(self) -> None:
        if not (isinstance(self.max_steps, int | float | np.number) and self.max_steps >= 1):
            raise InputError(f"max_steps must be at least 1, not {self.max_steps!r}.")


DEFAULTS = {field.name: field.default for field in fields(EnvSettings) if field.name != "replayed"}


def resolve_settings(default_task: str, options: Mapping[str, Any]) -> EnvSettings:
    """An option that is None counts as not given."""
    if unknown := [name for name in options if name not in DEFAULTS]:
        raise unknown_name("env option", unknown[0], DEFAULTS)
    given = {name: value for name, value in options.items() if value is not None}
    replayed = open_replayed(given.get("head"))
    if replayed and "task" not in given:
        replayed.refuse_code("task")
    task = find_task(given.pop("task", default_task))
    for name in given:
        if name in _OF_SOME_TASKS and name not in task.takes:
            raise InputError(
                f"'{name}' is for {_OF_SOME_TASKS[name]}, not for the task '{task.name()}'. "
                "Leave it out, or choose another agent."
            )
    recorded = task.recorded_settings(replayed, given) if replayed else {}
    recorded = {name: value for name, value in recorded.items() if value is not None}
    return EnvSettings(task, **{**task.defaults, **recorded, **given}, replayed=replayed)
