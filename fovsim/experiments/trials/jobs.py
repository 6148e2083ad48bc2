"""A worker's jobs: to check a condition, to run an episode, to replay one, and to picture its misses."""

import os
import pickle
import platform
import random
import re
import sys
import time
import traceback
from contextlib import suppress
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from fovsim.envs.base import HeadEnv
from fovsim.experiments.agents import Agent, load_agent, make_env
from fovsim.experiments.episode import run_episode, settings_in_force
from fovsim.experiments.trials.conditions import check_options, typed_options
from fovsim.experiments.trials.diagnostics import EpisodeDiagnostics
from fovsim.experiments.trials.leaves import map_leaves
from fovsim.experiments.trials.pool import mirrored, take_gpu
from fovsim.inputs.errors import InputError

_LIBRARIES = ("fovsim", "numpy", "numba", "pybullet", "gymnasium", "scikit-learn", "pillow", "trimesh")


class JobRunner:
    """Keeps the agent and the env of one condition from one episode to the next."""

    def __init__(self, payload: bytes, root: Path | None) -> None:
        self._payload, self._root = payload, root
        self._held: tuple[int, Agent, HeadEnv] | None = None

    def do(self, method: str, condition: int, seed: int) -> dict[str, Any]:
        started = time.perf_counter()
        try:
            reply = {"error": None, **getattr(self, method)(*self._set_up(condition), seed)}
        except (Exception, SystemExit) as error:
            message = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
            reply = {"error": self._portable(message), "traceback": self._portable(_traceback())}
            self.clear()  # the next episode must not inherit a half-finished one
        return {**reply, "wall_seconds": time.perf_counter() - started}

    def check(self, agent: Agent, env: HeadEnv, seed: int) -> dict[str, Any]:
        _lay_out_a_room(env, seed)
        settings = {key: value for key, value in settings_in_force(env).items() if key != "scenario"}
        return {
            "settings": {"env_id": agent.env_id, "max_steps": env.settings.max_steps, **settings},
            "versions": _versions(),
        }

    def episode(self, agent: Agent, env: HeadEnv, seed: int) -> dict[str, Any]:
        _seed_globals(seed)
        with EpisodeDiagnostics(env, agent) as diagnostics:
            return {"result": run_episode(env, diagnostics, seed), **diagnostics.findings()}

    def replay(self, agent: Agent, env: HeadEnv, seed: int) -> dict[str, Any]:
        from fovsim.report.log import EpisodeLog
        from fovsim.report.page import report_page

        if record := self._conditions[0]["record"]:
            env.record_to(record, overwrite=True)  # the parent has checked the name
        log = EpisodeLog(env.task.samples)
        env.listeners.append(log)
        reply = self.episode(agent, env, seed)
        shown = {**self._conditions[0]["labels"], **reply["result"], "settings": settings_in_force(env)}
        causes = (target["outcome"] for target in reply["targets"] if target["outcome"] != "found")
        missed = zip(shown.get("missed_targets", ()), causes, strict=False)
        shown["missed_targets"] = [{**target, "cause": cause} for target, cause in missed]
        return {**reply, "shown": shown, "page": report_page(shown, log, env.truth)}

    def misses(self, agent: Agent, env: HeadEnv, seed: int) -> dict[str, Any]:
        from fovsim.experiments.trials.miss_watcher import MissWatcher

        env.listeners.append(watcher := MissWatcher(env))
        reply = self.episode(agent, env, seed)
        env.listeners.remove(watcher)
        return {"result": reply["result"], "pictures": watcher.pictures(reply["targets"])}

    def clear(self) -> None:
        held, self._held = self._held, None
        if held:
            with suppress(Exception):
                held[2].close()

    @cached_property
    def _conditions(self) -> list[dict[str, Any]]:
        return map_leaves(pickle.loads(self._payload), self._local)

    def _portable(self, text: str) -> str:
        """A folder gets passed on, so its errors should not say where the project lay."""
        for folder, short in ((Path.cwd(), ""), (self._root, "/"), (Path("~").expanduser(), "~/")):
            if folder:
                text = re.sub(r"(?<![\w.~])" + re.escape(f"{folder}{os.sep}"), short, text)
        return text

    def _local(self, value: Any) -> Any:
        if isinstance(value, Path):
            return str(mirrored(self._root, value) if self._root else value)
        return value

    def _set_up(self, index: int) -> tuple[Agent, HeadEnv]:
        if self._held is None or self._held[0] != index:
            self.clear()
            condition = self._conditions[index]
            _seed_globals(0)
            agent = load_agent(condition["agent"])
            options = typed_options(agent.env_id, condition["options"], condition["scenario"])
            check_options(in_force := {**agent.env_kwargs, **options})
            if in_force.get("device") == "cuda":
                take_gpu()
            self._held = index, agent, make_env(agent, scenario=condition["scenario"], **options)
        return self._held[1:]


def _traceback() -> str:
    """Of the error being handled, with each file named as it is imported, or else by its name alone."""
    folders = sorted((Path(folder).absolute() for folder in sys.path), key=lambda folder: -len(folder.parts))

    def short(found: re.Match[str]) -> str:
        path = Path(found[1])
        within = (path.relative_to(folder).as_posix() for folder in folders if path.is_relative_to(folder))
        return f'File "{next(within, path.name)}"'

    return re.sub(r'File "([^"]+)"', short, traceback.format_exc())


def _lay_out_a_room(env: HeadEnv, seed: int) -> None:
    """Refuses posters that cannot fit. One unlucky seed is only a failed row."""
    for other in (seed, seed + 1):
        with suppress(InputError):
            env.source.reset(other)
            return
    env.source.reset(seed + 2)


@cache
def _versions() -> dict[str, str]:
    versions = {name: version(name) for name in _LIBRARIES}
    return {**versions, "opencv": cv2.__version__, "python": platform.python_version()}


def _seed_globals(seed: int) -> None:
    """For users' parts that draw from the shared generators."""
    random.seed(seed)
    np.random.seed(seed % 2**32)  # noqa: NPY002
    cv2.setRNGSeed(seed % 2**31)
