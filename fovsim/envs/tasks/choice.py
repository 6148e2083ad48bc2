"""Finds a task, and resolves an env's settings: the caller's, then a recording's, then the defaults."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

from fovsim.envs.recordings import open_replayed
from fovsim.envs.settings import DEFAULTS, EnvSettings
from fovsim.envs.tasks.base import TASKS, Task
from fovsim.inputs.errors import InputError, unknown_name
from fovsim.inputs.plugins import find_plugin

_OF_SOME_TASKS = {
    **dict.fromkeys(("target", "truth"), "finding posters or objects"),
    "verifier": "finding posters",
    **dict.fromkeys(("recognizer", "training_rooms", "masks"), "naming objects"),
    "looks": "the task 'find'",
}


def find_task(choice: Any) -> type[Task]:
    """From a built-in or installed name, `module:name`, or the class itself."""
    if isinstance(choice, str):
        choice = find_plugin("task", choice, TASKS)
    if isinstance(choice, str):  # a built-in one is imported only when it is chosen
        choice = resolve_name(choice)
    if not (isinstance(choice, type) and issubclass(choice, Task)):
        raise InputError(f"A task must be a subclass of fovsim.envs.tasks.Task, not {choice!r:.60}.")
    if choice.__abstractmethods__:
        raise InputError(f"The task '{choice.name()}' lacks {', '.join(sorted(choice.__abstractmethods__))}.")
    return choice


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
