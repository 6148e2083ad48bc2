"""Runs one row of a folder again, this time with its pictures."""

import json
import os
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

from fovsim.experiments.paths import likely_places
from fovsim.experiments.result_files import REPORT, claim_result, write_result
from fovsim.experiments.trials.conditions import check_options
from fovsim.experiments.trials.dependencies import with_companions
from fovsim.experiments.trials.folder import JOURNAL, MANIFEST, Folder
from fovsim.experiments.trials.leaves import leaves
from fovsim.experiments.trials.manifest import FILE, OBJECT, digest, pickled
from fovsim.experiments.trials.pool import WorkerPool
from fovsim.inputs.errors import InputError


def replay(
    folder: str | Path,
    row: int,
    out: str | Path | None = None,
    *,
    record: str | Path | None = None,
    allow: str | Iterable[str] = (),
    force: bool = False,
    timeout: float = 3600,
    **objects: Any,
) -> dict[str, Any]:
    """Writes a single search's report to `out`, by default `folder/replays/ROW`, and returns its result.

    The result's `same_as_recorded` says whether it went as in the run; None if that has not reached the row.

    Args:
        record: Also write the episode to this .mcap file.
        allow: The row's `module:name` parts. A folder alone never decides what code is run.
        force: Replace the report in `out`, and the recording.
        objects: The row's parts that were Python objects, as `agent=` or under their option's name.
    """
    source = Folder(folder)
    condition, seed = _row_of(source, row, objects)
    _check_allowed(condition, {allow} if isinstance(allow, str) else set(allow))
    if record is not None:
        from fovsim.envs.recordings import EpisodeFiles

        EpisodeFiles(record, force, None)  # refuses a bad name, or a missing extra
    destination = Path(out) if out else source.path / "replays" / str(row)
    claim_result(destination, overwrite := force or not out)
    with closing(WorkerPool(pickled([{**condition, "record": record}]), timeout)) as workers:
        reply = workers.run(("replay", 0, seed))
    if reply["error"]:
        raise InputError(f"Row {row} fails: {reply['error']}\n{reply.get('traceback', '')}".strip())

    if (source.path / JOURNAL).exists():
        source.read_journal(only=row)
    recorded = next(source.records(range(row, row + 1)), None)
    is_same = recorded and _agrees(recorded.get("result"), json.loads(json.dumps(reply["result"])))
    result = {**reply["shown"], "row": row, "same_as_recorded": is_same}
    write_result(destination, {**result, "report": REPORT}, reply["page"], overwrite)
    return {**result, "report": str(destination / REPORT)}


def _agrees(recorded: Any, now: Any) -> bool:
    """A later release may say more, in further keys."""
    if isinstance(recorded, dict) and isinstance(now, dict):
        return all(key in now and _agrees(value, now[key]) for key, value in recorded.items())
    if isinstance(recorded, list) and isinstance(now, list):
        return len(recorded) == len(now) and all(map(_agrees, recorded, now))
    return bool(recorded == now)


def _row_of(source: Folder, row: int, objects: dict[str, Any]) -> tuple[dict[str, Any], int]:
    manifest = source.manifest()
    try:
        seeds, conditions = manifest["seeds"], manifest["conditions"]
        if row not in range(1, len(seeds) * len(conditions) + 1):
            raise InputError(f"{source.path} has rows 1 to {len(seeds) * len(conditions)}, not {row}.")
        index, place = divmod(row - 1, len(seeds))
        stored = conditions[index]
        parts = {"agent": stored["agent"], **stored["options"]}
        options = {name: restored(name, parts[name], source.path) for name in parts if name not in objects}
        options |= objects
        check_options(options)
        condition = {"labels": dict(stored["labels"]), "agent": options.pop("agent"), "options": options}
        condition["scenario"] = restored("scenario", stored["scenario"], source.path)
        return condition, int(seeds[place])
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, RecursionError):
        raise InputError(f"{source.path / MANIFEST} is damaged. Run the experiment again.") from None


def restored(name: str, value: Any, folder: Path) -> Any:
    """A part of the manifest, with its files as they lie now."""
    if isinstance(value, list):
        return [restored(name, item, folder) for item in value]
    if not isinstance(value, dict):
        return value
    if OBJECT in value:
        raise InputError(
            f"This row's {name} was the Python object {value[OBJECT]}, and folders store no code. "
            f"In Python, call replay(folder, row, {name}=...)."
        )
    if FILE not in value:
        return {key: restored(name, item, folder) for key, item in value.items()}
    return _found(value[FILE], value["sha256"], folder)


def _found(stored: str, sha256: str, folder: Path) -> Path:
    """Only its contents say that a file is the one."""
    places = list(dict.fromkeys(likely_places(stored, folder)))
    present = [path for path in places if os.path.exists(path)]  # noqa: PTH110, since one may be forbidden
    for path in present:
        if digest(with_companions(path)) == sha256:
            return path
    if present:
        raise InputError(
            f"{present[0]}, or a file that it names, has changed since the run. Put it back as it was."
        )
    raise InputError(f"{places[0]}: no such file. Put it back, or replay from the folder that holds it now.")


def code_named_by(condition: dict[str, Any]) -> list[str]:
    parts = leaves([condition["agent"], condition["options"]])
    names = (str(text) for text in parts if isinstance(text, str | Path))
    return [name for name in names if ":" in name.removeprefix(Path(name).drive)]


def _check_allowed(condition: dict[str, Any], allowed: set[str]) -> None:
    for name in code_named_by(condition):
        if name not in allowed:
            raise InputError(f"This row imports and runs '{name}'. If you trust it, add: --allow {name}")
