"""What runs inside a worker process."""

import inspect
import os
import pickle
import platform
import random
import threading
import time
import traceback
from contextlib import suppress
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from queue import SimpleQueue
from typing import Any, BinaryIO

import cv2
import gymnasium
import numpy as np

from fovsim.envs.base import HeadEnv
from fovsim.experiments.agents import Agent, load_agent, make_env
from fovsim.experiments.episode import run_episode, settings_in_force
from fovsim.experiments.trials.crew import mirrored
from fovsim.experiments.trials.gpus import take_gpu
from fovsim.experiments.trials.user_files import map_leaves
from fovsim.experiments.trials.witness import Witness
from fovsim.inputs.errors import InputError, unknown_name
from fovsim.sim.scenario import Scenario

_LIBRARIES = ("fovsim", "numpy", "numba", "pybullet", "gymnasium", "scikit-learn", "pillow", "trimesh")


def serve(jobs: BinaryIO, replies: BinaryIO) -> None:
    inbox: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_read, args=(jobs, inbox), daemon=True).start()
    cv2.setNumThreads(1)
    briefing = inbox.get()
    if briefing is None:
        return
    bench = Bench(*briefing)
    for job in iter(inbox.get, None):
        with suppress(BrokenPipeError):
            replies.write(pickle.dumps(bench.do(*job)))
            replies.flush()
    bench.clear()


def _read(jobs: BinaryIO, inbox: SimpleQueue) -> None:
    """The pipe closes however the parent ends. The worker then goes too, even in mid-episode."""
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            inbox.put(pickle.load(jobs))
    inbox.put(None)
    time.sleep(0.5)
    os._exit(0)


class Bench:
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
            reply = {"error": message.replace(str(self._root), "") if self._root else message}
            reply["traceback"] = traceback.format_exc()
            self.clear()  # the next episode must not inherit a half-finished one
        return {**reply, "wall_seconds": time.perf_counter() - started}

    def check(self, agent: Agent, env: HeadEnv, seed: int) -> dict[str, Any]:
        settings = {key: value for key, value in settings_in_force(env).items() if key != "scenario"}
        versions = {name: version(name) for name in _LIBRARIES}
        return {
            "settings": {"env_id": agent.env_id, "max_steps": env.max_steps, **settings},
            "versions": {**versions, "opencv": cv2.__version__, "python": platform.python_version()},
        }

    def episode(self, agent: Agent, env: HeadEnv, seed: int) -> dict[str, Any]:
        _seed_globals(seed)
        with Witness(env, agent) as witness:
            return {"result": run_episode(env, witness, seed), **witness.testimony()}

    def replay(self, agent: Agent, env: HeadEnv, seed: int) -> dict[str, Any]:
        from fovsim.experiments.report.journal import Journal
        from fovsim.experiments.report.page import report_page

        journal = Journal(env.sample)
        env.listeners.append(journal)
        reply = self.episode(agent, env, seed)
        shown = {**self._conditions[0]["labels"], **reply["result"], "settings": settings_in_force(env)}
        return {**reply, "shown": shown, "page": report_page(shown, journal, env.stage.truth)}

    def clear(self) -> None:
        held, self._held = self._held, None
        if held:
            with suppress(Exception):
                held[2].close()

    @cached_property
    def _conditions(self) -> list[dict[str, Any]]:
        return map_leaves(pickle.loads(self._payload), self._local)

    def _local(self, value: Any) -> Any:
        if isinstance(value, Path):
            return str(mirrored(self._root, value) if self._root else value)
        return value

    def _set_up(self, index: int) -> tuple[Agent, HeadEnv]:
        if self._held is None or self._held[0] != index:
            self.clear()
            condition = self._conditions[index]
            _seed_globals(0)
            agent, options = load_agent(condition["agent"]), condition["options"]
            _check_names(agent.env_id, options)
            if {**agent.env_kwargs, **options}.get("device") == "cuda":
                take_gpu()
            self._held = index, agent, make_env(agent, scenario=condition["scenario"], **options)
        return self._held[1:]


def _seed_globals(seed: int) -> None:
    """For users' parts that draw from the shared generators."""
    random.seed(seed)
    np.random.seed(seed % 2**32)  # noqa: NPY002
    cv2.setRNGSeed(seed % 2**31)


def _check_names(env_id: str, options: dict[str, Any]) -> None:
    spec = gymnasium.registry.get(env_id)
    maker: Any = spec and spec.entry_point
    maker = gymnasium.envs.registration.load_env_creator(maker) if isinstance(maker, str) else maker
    if not isinstance(maker, type):
        return
    parameters = [
        inspect.signature(vars(k)["__init__"]).parameters for k in maker.mro() if "__init__" in vars(k)
    ]
    known = {name for each in parameters for name, p in each.items() if p.default is not p.empty}
    known -= {"scenario", "truth"}
    for name in options.keys() - known:
        raise unknown_name("option or scenario field", name, known | Scenario.model_fields.keys())
