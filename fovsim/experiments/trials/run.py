"""Runs an experiment, or the rest of one, and writes its outputs."""

import socket
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import joblib

from fovsim.experiments.trials.conditions import check_seeds, plan_conditions
from fovsim.experiments.trials.folder import Folder, growing_episodes
from fovsim.experiments.trials.formatting import title
from fovsim.experiments.trials.labels import Labels
from fovsim.experiments.trials.manifest import Experiment
from fovsim.experiments.trials.miss_pictures import take_pictures
from fovsim.experiments.trials.outputs import write_outputs
from fovsim.experiments.trials.pool import Executor, local_pool
from fovsim.experiments.trials.summary import summarise
from fovsim.inputs.errors import InputError, warn_once
from fovsim.sim.scenario.loading import ScenarioSource

MAX_JOBS, MAX_TIMEOUT = 512, 1e6
Progress = Callable[[int, int, int], None]
"""Told how many episodes are finished, how many of those failed, and how many there are in all."""


def run_trials(
    scenarios: ScenarioSource | Sequence[ScenarioSource],
    agents: Any,
    seeds: int | Iterable[int],
    out: str | Path,
    *,
    sweep: Mapping[str, Any] | None = None,
    target: Any = None,
    jobs: int | None = None,
    cluster: str | None = None,
    send: str | Path | Iterable[str | Path] = (),
    timeout: float = 3600,
    retry_failed: bool = False,
    labels: Mapping[str, str] | None = None,
    figures: bool = True,
    progress: Progress = lambda finished, failed, total: None,
    **options: Any,
) -> dict[str, Any]:
    """Every agent meets every scenario, swept value and seed. Returns what `summary.json` holds.

    `fovsim.experiments.trials.summary` explains its keys.

    Args:
        agents: Names, `module:name`s, classes or agents: one, a list, or a mapping from labels to them.
        seeds: The seeds, or how many to take from 0.
        out: The folder. If it holds part of this experiment, only the rest is run.
        sweep: From a dotted scenario field or an env option to its values: a list, or a mapping from labels.
        target: Files that replace every scenario's targets, in any form that the envs take.
        jobs: Worker processes; by default one for each core.
        cluster: The address of a Dask scheduler, to run there instead.
        send: Further files and folders that the user's parts read.
        timeout: Seconds of wall time after which an episode, or the making of an env, fails.
        retry_failed: Run the folder's failed rows again.
        labels: Your own words for agents, scenarios, swept fields, results and axes, by their names.
        figures: Draw the figures, and replay a few episodes for pictures of misses.
        progress: Called with how many episodes are finished, have failed, and there are in all.
        options: Env options for all conditions, such as `profile` or `attention`.
    """
    fixed = {key: [value] for key, value in options.items() if value is not None}
    if twice := fixed.keys() & (sweep or {}).keys():
        raise InputError(f"{min(twice)} is both fixed and swept. Keep one.")
    if jobs is not None and (cluster is not None or jobs not in range(1, MAX_JOBS + 1)):
        raise InputError(f"jobs is from 1 to {MAX_JOBS}, and does not go with a cluster, whose size decides.")
    if not 0 < timeout <= MAX_TIMEOUT:
        raise InputError(f"timeout must be over 0 and at most {MAX_TIMEOUT:g} seconds, not {timeout}.")
    conditions = plan_conditions(scenarios, agents, {**fixed, **(sweep or {})}, target)
    words = Labels(labels, (condition.labels for condition in conditions))
    sent = [send] if isinstance(send, str | Path) else send
    folder = Folder(out)
    folder.continue_as_begun(conditions)
    experiment = Experiment(conditions, check_seeds(seeds, len(conditions)), sent)
    description = experiment.describe(Path(out))
    folder.refuse_another(description)

    with _open_pool(experiment, folder, jobs, cluster, timeout) as pool:
        description |= _check(pool, experiment)
        with folder.claimed(description):
            if retry_failed:
                folder.forget(folder.failed)
            if folder.is_mixed or (folder.earlier and len(folder.offsets) < len(experiment.rows)):
                warn_once(
                    f"{folder.path}: {len(folder.earlier)} episodes are from fovsim 0.1.0, which accepted "
                    "and scored reports by other rules. They are run again, so that all can be compared. "
                    "The journal keeps their old lines."
                )
                folder.forget(folder.earlier)
            _run_the_rest(pool, experiment, folder, progress)
            summary = summarise(experiment, folder)
            if figures:
                take_pictures(pool, experiment, folder, summary)
            write_outputs(experiment, folder, description, summary, words, figures)
            return summary


def _open_pool(
    experiment: Experiment, folder: Folder, jobs: int | None, cluster: str | None, timeout: float
) -> AbstractContextManager[Executor]:
    if cluster is None:
        return local_pool(experiment.payload, min(jobs or joblib.cpu_count(), len(experiment.rows)), timeout)
    if not cluster.strip():  # Dask would start a cluster of its own
        raise InputError("The cluster's address is empty. Give tcp://HOST:PORT.")
    from fovsim.experiments.trials.cluster import cluster_pool

    return cluster_pool(cluster, experiment, timeout, f"{socket.gethostname()}:{folder.path.resolve()}")


def _check(pool: Executor, experiment: Experiment) -> dict[str, Any]:
    """Makes each condition's env and a room where it will run, so that mistakes show before any output."""
    replies = {}
    jobs = ((index, ("check", index, experiment.seeds[0])) for index in range(len(experiment.conditions)))
    for index, reply in pool.finish(jobs):
        if reply["error"]:
            raise InputError(f"{title(experiment.conditions[index].labels)}: {reply['error']}")
        replies[index] = reply
    return {"versions": replies[0]["versions"], "settings": [replies[i]["settings"] for i in sorted(replies)]}


def _run_the_rest(pool: Executor, experiment: Experiment, folder: Folder, progress: Progress) -> None:
    total = len(experiment.rows)
    jobs = (
        (row, ("episode", *experiment.place(row))) for row in experiment.rows if row not in folder.offsets
    )
    append = growing_episodes(experiment, folder)
    progress(len(folder.offsets), len(folder.failed), total)
    for row, reply in pool.finish(jobs):
        record = {"row": row, **reply}
        folder.add(record)
        append(record)
        progress(len(folder.offsets), len(folder.failed), total)
