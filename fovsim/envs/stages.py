"""An env's scenarios, each with its own task and source of heads, and the draw among them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any

import numpy as np

from fovsim.envs.head_source import open_source
from fovsim.envs.settings import EnvSettings
from fovsim.envs.tasks import Task
from fovsim.head.source import HeadSource
from fovsim.inputs.errors import InputError
from fovsim.sim.scenario.loading import ScenarioSource
from fovsim.sim.scenario.schema import Scenario

MAX_OPEN = 8
"""Each open simulation holds a world, so those of a longer list are closed and opened again as needed."""
_DRAW = 0x5CE7  # keeps the draw apart from the streams that lay out the room


@dataclass(frozen=True)
class Stage:
    """What belongs to one scenario. The task has been prepared."""

    task: Task
    source: HeadSource


def listed(scenario: Any) -> list[ScenarioSource]:
    """An env's `scenario`, which may be one or a list, as a list."""
    sources = list(scenario) if isinstance(scenario, list | tuple) else [scenario]
    if not sources:
        raise InputError("scenario: the list is empty. Give at least one.")
    for source in sources:
        if not isinstance(source, Scenario | Mapping | str | PathLike):
            raise InputError(f"scenario: expected a name, a file or a mapping, not {source!r:.60}.")
    return sources


def draw_scenario(seed: int, count: int) -> int:
    """Which of `count` scenarios a room's seed gives. Each is equally likely."""
    return int(np.random.default_rng([seed, _DRAW]).integers(count))


class Stages:
    """Making it checks every scenario, and opens no device."""

    def __init__(self, settings: EnvSettings) -> None:
        self._settings, self._sources = settings, listed(settings.scenario)
        if len(self._sources) > 1 and settings.head not in (None, "emulated"):
            raise InputError(
                "A list of scenarios needs a simulated head or head='emulated'. With this head, give one."
            )
        self.first_task = self._new_task(0)
        others = (self._new_task(index).scenario for index in range(1, len(self._sources)))
        self.scenarios = (self.first_task.scenario, *others)
        self._unused = {0: self.first_task}
        self._open: dict[int, Stage] = {}  # the latest used is last
        self._most_open = MAX_OPEN if settings.head is None else 1

    def open(self, index: int) -> Stage:
        stage = self._open.pop(index) if index in self._open else self._new_stage(index)
        self._open[index] = stage
        return stage

    def close(self) -> None:
        for stage in self._open.values():
            stage.source.close()

    def _new_task(self, index: int) -> Task:
        return self._settings.task(replace(self._settings, scenario=self._sources[index]))

    def _new_stage(self, index: int) -> Stage:
        if len(self._open) == self._most_open:
            self._open.pop(next(iter(self._open))).source.close()
        settings, task = self._settings, self._unused.pop(index, None) or self._new_task(index)
        source = open_source(task.scenario, settings.head, settings.renderer)
        try:
            task.prepare(source)
        except BaseException:  # a real head's devices must not stay locked
            source.close()
            raise
        return Stage(task, source)
