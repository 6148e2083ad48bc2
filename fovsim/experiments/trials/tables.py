"""The CSV files. They hold nothing that depends on wall time or on where an episode ran."""

import csv
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, Self, TextIO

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
    """In row order, from one pass over the journal. `answers.csv` appears only if some episode gave any."""
    with ExitStack() as stack:

        def opened(name: str) -> _Table:
            return _Table(name, experiment, stack.enter_context(folder.replacing(f"{name}.csv"))).headed()

        tables = {name: opened(name) for name in TABLES if name != "answers"}
        for record in folder.records(experiment.rows):
            if "answers" not in tables and _lines("answers", record):
                tables["answers"] = opened("answers")
            for table in tables.values():
                table.add(record)


@contextmanager
def growing_episodes(experiment: Experiment, folder: Folder) -> Iterator[Callable[[Record], None]]:
    """Keeps `episodes.csv` up to date while the run lasts, in the order that rows finish."""
    with folder.replacing("episodes.csv") as file:
        table = _Table("episodes", experiment, file).headed()
        for record in folder.records(experiment.rows):
            table.add(record)
    path = folder.path / "episodes.csv"
    with path.open("a", buffering=1, encoding="utf-8", errors="backslashreplace", newline="") as file:
        yield _Table("episodes", experiment, file).add


class _Table:
    def __init__(self, name: str, experiment: Experiment, file: TextIO) -> None:
        self._name, self._experiment, self._writer = name, experiment, csv.writer(file)
        labels = (condition.labels for condition in experiment.conditions)
        self._labels = [list(map(_cell, (c["agent"], c["scenario"], *c["set"].values()))) for c in labels]

    def headed(self) -> Self:
        swept = map(_cell, self._experiment.conditions[0].labels["set"])
        self._writer.writerow(["row", "agent", "scenario", *swept, "seed", *_COLUMNS[self._name]])
        return self

    def add(self, record: Record) -> None:
        index, seed = self._experiment.place(record["row"])
        start, columns = [record["row"], *self._labels[index], seed], _COLUMNS[self._name]
        self._writer.writerows(
            start + [round(v, 6) if isinstance(v, float) else _cell(v) for v in map(line.get, columns)]
            for line in _lines(self._name, record)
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


def _cell(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula; the apostrophe keeps it text."""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return "'" + value
    return value
