"""An experiment's folder. The journal is the record; every other output is rebuilt from it."""

import csv
import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Self

from filelock import FileLock, Timeout

from fovsim.experiments.trials.conditions import Condition
from fovsim.experiments.trials.manifest import Design, first_difference
from fovsim.inputs.errors import InputError
from fovsim.inputs.writing import Outputs, append, writing
from fovsim.sim.scenario.schema import Light

FORMAT_VERSION = 1
MANIFEST, JOURNAL, SUMMARY, REPORT = "experiment.json", "journal.jsonl", "summary.json", "report.html"
TABLES = ("episodes", "fixations", "targets", "answers", "places")
MISS_PICTURES = "misses.json"
_OUTPUTS = (JOURNAL, SUMMARY, REPORT, MISS_PICTURES, *(f"{name}.csv" for name in TABLES))
Record = dict[str, Any]
_NO_SHADOWS = [0.0, 0.0]


def _lights_before_shadows(manifest: dict[str, Any]) -> list[dict[str, Any]]:
    try:
        lights = [condition["scenario"]["light"] for condition in manifest["conditions"]]
    except (KeyError, TypeError):  # whoever reads the conditions reports the damage
        return []
    return [light for light in lights if isinstance(light, dict) and "shadows" not in light]


class Folder:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self.failed: set[int] = set()
        self.earlier: set[int] = set()
        """The rows that fovsim 0.1.0 finished. It accepted and scored reports by other rules."""
        self.offsets: dict[int, int] = {}
        """Where each finished row's latest line starts in the journal."""

    def manifest(self) -> dict[str, Any]:
        """Rooms of a release that had no shadows keep none."""
        manifest = self._stored_manifest()
        for light in _lights_before_shadows(manifest):
            light["shadows"] = _NO_SHADOWS
        return manifest

    def continue_as_begun(self, conditions: list[Condition]) -> None:
        """Takes the default shadows from conditions that resume a folder of a release that had none."""
        if (self.path / MANIFEST).exists() and _lights_before_shadows(self._stored_manifest()):
            for light in (condition.scenario["light"] for condition in conditions):
                if light["shadows"] == Light().shadows:
                    light["shadows"] = _NO_SHADOWS

    def _stored_manifest(self) -> dict[str, Any]:
        file = self.path / MANIFEST
        try:
            manifest = json.loads(file.read_bytes())
            version = manifest["format_version"]
        except FileNotFoundError:
            raise InputError(
                f"{self.path} has no {MANIFEST}. Give the --out folder of a trials run."
            ) from None
        except (ValueError, KeyError, TypeError, RecursionError):
            raise InputError(
                f"{file} is damaged, or not from fovsim trials. Choose another folder."
            ) from None
        if version != FORMAT_VERSION:
            raise InputError(f"{file} has format version {version}; this fovsim reads {FORMAT_VERSION}.")
        return manifest

    def refuse_another(self, description: dict[str, Any]) -> None:
        """Compares only the keys that the description has, and changes nothing."""
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path} is a file. Give --out a folder.")
        if (self.path / MANIFEST).exists():
            held, asked = self.manifest(), json.loads(json.dumps(description))
            if _lights_before_shadows(
                self._stored_manifest()
            ):  # its rows are all run again, by today's search
                asked.pop("settings", None)
            if where := first_difference({key: held.get(key) for key in asked}, asked, ""):
                raise InputError(
                    f"{self.path} holds a different experiment: {where.removeprefix('.')}. "
                    "Choose another --out, or repeat that experiment's command to resume it."
                )
        elif others := [name for name in _OUTPUTS if (self.path / name).exists()]:
            raise InputError(f"{self.path} holds a {others[0]} from something else. Choose another --out.")

    @contextmanager
    def claimed(self, description: dict[str, Any]) -> Iterator[None]:
        """The system frees the lock however this process ends."""
        self.refuse_another(description)
        with writing(self.path):
            self.path.mkdir(parents=True, exist_ok=True)
            try:
                lock = FileLock(self.path / ".lock").acquire(blocking=False)
            except Timeout:
                raise InputError(f"Another run is writing to {self.path}. Wait for it, or stop it.") from None
        with lock:
            self.refuse_another(description)  # one may have come and gone since the first look
            if not (self.path / MANIFEST).exists():
                self._write_manifest({"format_version": FORMAT_VERSION, **description})
            elif "settings" in description and _lights_before_shadows(stored := self._stored_manifest()):
                for held, now in zip(stored["settings"], description["settings"], strict=True):
                    held["search"] = now["search"]
                self._write_manifest(stored)
            with writing(self.path / JOURNAL), (self.path / JOURNAL).open("ab") as journal:
                self._length = journal.truncate(self.read_journal())
            yield

    def _write_manifest(self, manifest: dict[str, Any]) -> None:
        with Outputs() as outputs, outputs.text(self.path / MANIFEST) as file:
            json.dump(manifest, file, indent=1)

    def read_journal(self, only: int | None = None) -> int:
        """Returns the length of its whole lines. A torn or damaged one counts as a row not yet run.

        With `only`, no other row's line is parsed.
        """
        start = b"" if only is None else b'{"row":%d,' % only
        offset = 0
        with (self.path / JOURNAL).open("rb") as journal:
            for line in journal:
                if not line.endswith(b"\n"):
                    break
                if line.startswith(start):
                    with suppress(ValueError, KeyError, TypeError):
                        self._note(json.loads(line), offset)
                offset += len(line)
        return offset

    def add(self, record: Record) -> None:
        line = json.dumps(record, separators=(",", ":")) + "\n"  # ASCII, so its length is in bytes
        append(self.path / JOURNAL, line)
        self._note(record, self._length)
        self._length += len(line)

    def forget(self, rows: set[int]) -> None:
        """They will be run again. Their lines stay in the journal."""
        for row in list(rows):
            del self.offsets[row]
            self.failed.discard(row)
            self.earlier.discard(row)

    @property
    def is_mixed(self) -> bool:
        return 0 < len(self.earlier) < len(self.offsets) - len(self.failed)

    def records(self, rows: Iterable[int]) -> Iterator[Record]:
        """Those that are finished, one at a time."""
        with (self.path / JOURNAL).open("rb") as journal:
            for row in filter(self.offsets.__contains__, rows):
                journal.seek(self.offsets[row])
                yield json.loads(journal.readline())

    def _note(self, record: Record, offset: int) -> None:
        (self.failed.add if record["error"] else self.failed.discard)(record["row"])
        is_earlier = "result" in record and "robot" not in record["result"]
        (self.earlier.add if is_earlier else self.earlier.discard)(record["row"])
        self.offsets[record["row"]] = offset


MISSES = ("never seen", "never proposed", "never fixated", "badly aimed", "rejected")
OUT_OF_SIGHT = "out of sight"
_OPTIONAL_TABLES = ("answers", "places")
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
    "targets": (
        *("label", "azimuth_deg", "elevation_deg", "distance", "outcome", "found_at_fixation"),
        *("x", "y", "z", "size_deg"),
    ),
    "places": (*"xyz", "yaw_deg", "found", "missed", "out_of_sight", "false_positives"),
    "answers": ("truth", "answer"),
}
UNKNOWN, NAMELESS = "unknown", ("stranger", "background")


def is_correct(truth: str, answer: str) -> bool:
    return answer == (UNKNOWN if truth in NAMELESS else truth)


def write_tables(design: Design, folder: Folder, outputs: Outputs) -> None:
    """In row order, from one pass over the journal. An optional table appears only if it has lines."""
    with ExitStack() as stack:

        def opened(name: str) -> _Table:
            file = stack.enter_context(outputs.text(folder.path / f"{name}.csv"))
            return _Table(name, design, file).headed()

        tables = {name: opened(name) for name in TABLES if name not in _OPTIONAL_TABLES}
        for record in folder.records(design.rows):
            for name in _OPTIONAL_TABLES:
                if name not in tables and _lines(name, record, design):
                    tables[name] = opened(name)
            for table in tables.values():
                table.add(record)


def growing_episodes(design: Design, folder: Folder) -> Callable[[Record], None]:
    """Keeps `episodes.csv` up to date while the run lasts, in the order that rows finish."""
    path = folder.path / "episodes.csv"
    with Outputs() as outputs, outputs.text(path) as file:
        table = _Table("episodes", design, file).headed()
        for record in folder.records(design.rows):
            table.add(record)
    return _Table("episodes", design, SimpleNamespace(write=partial(append, path))).add


class _Table:
    def __init__(self, name: str, design: Design, file: Any) -> None:
        self._name, self._design, self._writer = name, design, csv.writer(file)
        labels = (condition.labels for condition in design.conditions)
        self._labels = [list(map(_cell, (c["agent"], c["scenario"], *c["set"].values()))) for c in labels]

    def headed(self) -> Self:
        swept = map(_cell, self._design.conditions[0].labels["set"])
        self._writer.writerow(["row", "agent", "scenario", *swept, "seed", *_COLUMNS[self._name]])
        return self

    def add(self, record: Record) -> None:
        index, seed = self._design.place(record["row"])
        start, columns = [record["row"], *self._labels[index], seed], _COLUMNS[self._name]
        self._writer.writerows(
            start + [round(v, 6) if isinstance(v, float) else _cell(v) for v in map(line.get, columns)]
            for line in _lines(self._name, record, self._design)
        )


def _lines(name: str, record: Record, design: Design) -> list[dict[str, Any]]:
    if record["error"]:
        return [{"status": "failed", "error": " ".join(record["error"].split())}] * (name == "episodes")
    result = record["result"]
    if name == "answers":
        return result.get("answers") or []
    if name == "places":
        scenario = design.conditions[design.place(record["row"])[0]].scenario
        return [_standing(result)] if scenario.get("robot") else []
    if name != "episodes":
        return record[name]
    outcomes = Counter(target["outcome"] for target in record["targets"])
    line = {**result, "status": "ok", **{column: outcomes[miss] for miss, column in _MISS_COLUMNS.items()}}
    if (answers := result.get("answers")) is not None:
        line["answers"] = len(answers)
        line["correct"] = sum(is_correct(each["truth"], each["answer"]) for each in answers)
        line["unknown"] = sum(each["answer"] == UNKNOWN for each in answers)
    return [line]


def _standing(result: dict[str, Any]) -> dict[str, Any]:
    robot, missed = result["robot"], (result["targets"] or 0) - (result["found"] or 0)
    place = {**dict(zip("xyz", robot["position"], strict=True)), "yaw_deg": robot["yaw_deg"]}
    return {**result, **place, "missed": missed, "out_of_sight": len(result["out_of_sight"])}


def _cell(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula; the apostrophe keeps it text."""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return "'" + value
    return value
