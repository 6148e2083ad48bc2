"""Runs one agent through one episode, and sums it up."""

from dataclasses import asdict
from importlib.metadata import version
from typing import Any

import numpy as np
from pydantic_core import to_jsonable_python

from fovsim.envs.base import HeadEnv
from fovsim.envs.recordings import name_of
from fovsim.envs.tasks.base import place_of
from fovsim.experiments.agents import Agent
from fovsim.experiments.paths import shown_path
from fovsim.experiments.trials.leaves import map_leaves
from fovsim.head.protocol import RecordingEndedError
from fovsim.sim.world.stance import Stance

RESULT_VERSION = 1


def run_episode(env: HeadEnv, agent: Agent, seed: int) -> dict[str, Any]:
    """The result holds only plain values, and nothing that depends on wall time."""
    observation, info = env.reset(seed=seed)
    agent.reset(seed)
    stopped = truncated = cut_short = False
    try:
        while not (stopped or truncated):
            observation, _, stopped, truncated, info = env.step(agent.act(observation))
    except RecordingEndedError:  # what came before a crash is what a replay is wanted for
        cut_short = True
    search, referee = env.search, env.referee
    result = {
        "version": RESULT_VERSION,
        "seed": seed,
        "detections": [env.task.describe(detection, search.head.rig) for detection in search.detections],
        "fixations": search.fixations,
        "attempts": search.attempts,
        "task_seconds": search.seconds if cut_short else info["task_seconds"],
        "table_i_seconds": table_i_seconds(len(search.detections), search.fixations, search.attempts),
        "truncated": truncated,
        "targets": len(referee.targets) if referee else None,
        "found": len(referee.found) if referee else None,
        "false_positives": referee.false_positives if referee else None,
    }
    if len(env.scenarios) > 1:
        result["scenario"] = env.scenarios[env.scenario_index].name
    if env.replayed:
        result["cut_short"] = cut_short
    if referee:
        result |= {"rulings": list(referee.rulings), "missed_targets": _missed(env)}
    result |= {"robot": env.stance.describe(), "out_of_sight": _out_of_sight(env)}
    return {
        key: _in_world(value, env.stance)
        for key, value in (result | env.task.summary(search, referee)).items()
    }


def _missed(env: HeadEnv) -> list[dict[str, Any]]:
    assert env.referee
    rig, picture, entries = env.search.head.rig, env.truth and env.truth.picture, []
    for label, centre in env.referee.missed(env.truth):
        entries.append({"label": label, **place_of(centre, rig)})
        if picture and (pixel := picture.pixel_of(centre, rig.pivot)) is not None:
            entries[-1]["pixel"] = pixel.round(1).tolist()
    return entries


def _out_of_sight(env: HeadEnv) -> list[dict[str, Any]]:
    """The targets that cannot be seen from the robot's place, and so are not among `targets`."""
    if not (env.truth and env.referee):
        return []
    return [
        {"label": body.item.label, **place_of(env.truth.centre(body), env.search.head.rig), "reason": reason}
        for body, reason in env.referee.out_of_sight.items()
    ]


def _in_world(entries: Any, stance: Stance) -> Any:
    """A task gives the positions in its lists in the head's frame."""
    if not isinstance(entries, list) or stance == Stance():
        return entries
    return [
        entry | {"position": stance.to_world(entry["position"]).tolist()}
        if isinstance(entry, dict) and np.shape(entry.get("position", ())) == (3,)
        else entry
        for entry in entries
    ]


def settings_in_force(env: HeadEnv) -> dict[str, Any]:
    scenario = env.source.scenario.model_dump() if env.source.scenario else None
    return {
        "fovsim": version("fovsim"),
        "profile": env.settings.profile,
        "search": asdict(env.preset),
        "scenario": to_jsonable_python(map_leaves(scenario, shown_path)),
    }


def parts_in_force(env: HeadEnv) -> dict[str, Any]:
    """By name. A trials folder has them among its conditions instead."""
    settings = env.settings
    own: dict[str, Any] = {
        part: shown_path(name_of(getattr(settings, part)))
        for part in ("verifier", "recognizer")
        if part in env.task.takes
    }
    shared = {
        "attention": name_of(env.attention_choice),
        "renderer": settings.renderer,
        "device": settings.device,
    }
    return {"task": env.task.name(), "verifier": None, **own, **shared}


def table_i_seconds(detections: int, fixations: int, attempts: int) -> float:
    """Xu et al.'s model of task time. Its 26 s are 6 to start up and 20 to turn."""
    return 26 + 0.033 * (detections + 1 + attempts) + fixations
