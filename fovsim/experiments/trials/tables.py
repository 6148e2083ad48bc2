"""The CSV files. They hold nothing that depends on wall time or on where an episode ran."""

import csv
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TextIO

from fovsim.experiments.trials.experiment import Experiment
from fovsim.experiments.trials.folder import TABLES, Folder, Record

MISSES = ("never seen", "never proposed", "never fixated", "badly aimed", "rejected")
_RESULTS = (
    *("targets", "found", "false_positives", "fixations", "attempts"),
    *("task_seconds", "table_i_seconds", "truncated"),
)
_MISS_COLUMNS = {miss: miss.replace(" ", "_") for miss in MISSES}
_COLUMNS = {
    "episodes": ("status", *_RESULTS, *_MISS_COLUMNS.values(), "answers", "correct", "unknown", "error"),
    "fixations": (
        *("fixation", "time", "view", "azimuth_deg", "elevation_deg", "x", "y", "z"),
        *("attempts", "inliers", "score", "reported", "kind", "label"),
    ),
    "targets": ("label", "azimuth_deg", "elevation_deg", "distance", "outcome", "found_at_fixation"),
    "answers": ("truth", "answer"),
}
UNKNOWN, NAMELESS = "unknown", ("stranger", "background")


def is_correct(truth: str, answer: str) -> bool:
    return answer == (UNKNOWN if truth in NAMELESS else truth)


def write_tables(experiment: Experiment, folder: Folder) -> None:
    """In row order. `answers.csv` appears only if some episode gave answers."""
    for name in TABLES:
        if name != "answers" or any(_lines(name, record) for record in folder.records(experiment.rows)):
            _write(name, experiment, folder)


@contextmanager
def growing_episodes(experiment: Experiment, folder: Folder) -> Iterator[Callable[[Record], None]]:
    """Keeps `episodes.csv` up to date while the run lasts, in the order that rows finish."""
    _write("episodes", experiment, folder)
    path = folder.path / "episodes.csv"
    with path.open("a", buffering=1, encoding="utf-8", errors="backslashreplace", newline="") as file:
        yield lambda record: _append(file, "episodes", experiment, record)


def _write(name: str, experiment: Experiment, folder: Folder) -> None:
    with folder.replacing(f"{name}.csv") as file:
        header = [
            "row",
            "agent",
            "scenario",
            *experiment.conditions[0].labels["set"],
            "seed",
            *_COLUMNS[name],
        ]
        csv.writer(file).writerow(map(_cell, header))
        for record in folder.records(experiment.rows):
            _append(file, name, experiment, record)


def _append(file: TextIO, name: str, experiment: Experiment, record: Record) -> None:
    index, seed = experiment.place(record["row"])
    labels = experiment.conditions[index].labels
    start = [record["row"], labels["agent"], labels["scenario"], *labels["set"].values(), seed]
    csv.writer(file).writerows(
        map(_cell, [*start, *(_rounded(line.get(column)) for column in _COLUMNS[name])])
        for line in _lines(name, record)
    )


def _lines(name: str, record: Record) -> list[dict[str, Any]]:
    if record["error"]:
        return [{"status": "failed", "error": " ".join(record["error"].split())}] * (name == "episodes")
    result = record["result"]
    if name == "answers":
        return result.get("answers") or []
    if name != "episodes":
        return record[name]
    outcomes = Counter(target["outcome"] for target in record["targets"])
    line = {**result, "status": "ok", **{column: outcomes[miss] for miss, column in _MISS_COLUMNS.items()}}
    if (answers := result.get("answers")) is not None:
        line["answers"] = len(answers)
        line["correct"] = sum(is_correct(each["truth"], each["answer"]) for each in answers)
        line["unknown"] = sum(each["answer"] == UNKNOWN for each in answers)
    return [line]


def _rounded(value: Any) -> Any:
    return round(value, 6) if isinstance(value, float) else value


def _cell(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula; the apostrophe keeps it text."""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return "'" + value
    return value
