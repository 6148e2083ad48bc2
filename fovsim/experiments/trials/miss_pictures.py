"""Pictures of a few misses of each cause. They come from replays, so the study's own episodes keep none."""

import json
from collections import Counter
from typing import Any

from fovsim.experiments.trials.folder import MISS_PICTURES, MISSES, Folder
from fovsim.experiments.trials.manifest import Design
from fovsim.experiments.trials.pool import Executor
from fovsim.inputs.writing import Outputs

_VERSION, _OF_A_CAUSE = 1, 3
_FEWEST_REPLAYS, _MOST_REPLAYS, _EPISODES_A_REPLAY = 3, 10, 10
_KEYS = {"cause", "label", "distance", "size_deg", "wide", "is_drawn", "tele", "remark"}
Pictures = dict[int, list[dict[str, Any]]]
"""By row. A row whose replay went otherwise has none."""


def take_pictures(pool: Executor, design: Design, folder: Folder, summary: dict[str, Any]) -> None:
    """Replays the rows that the folder has no pictures of yet."""
    held, chosen = stored_pictures(folder), _choose(design, folder, summary)
    jobs = [(row, ("misses", *design.place(row))) for row in sorted(chosen) if row not in held]
    for row, reply in pool.finish(jobs):
        if not reply["error"]:
            is_same = json.loads(json.dumps(reply["result"])) == next(folder.records([row]))["result"]
            held[row] = reply["pictures"] if is_same else []
    if jobs:
        with Outputs() as outputs:
            rows = dict(sorted(held.items()))
            outputs.write(folder.path / MISS_PICTURES, json.dumps({"version": _VERSION, "rows": rows}))


def stored_pictures(folder: Folder) -> Pictures:
    """A damaged file counts as none, since the pictures can be taken again."""
    try:
        stored = json.loads((folder.path / MISS_PICTURES).read_bytes())
        rows = {int(row): pictures for row, pictures in stored["rows"].items() if int(row) in folder.offsets}
        is_whole = all(each.keys() == _KEYS for pictures in rows.values() for each in pictures)
        return rows if stored["version"] == _VERSION and is_whole else {}
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return {}


def by_cause(pictures: Pictures) -> dict[str, list[dict[str, Any]]]:
    """From as many rows as there are, each with its `row`."""
    shown = {}
    for cause in MISSES:
        own = ([{**each, "row": row} for each in pictures[row] if each["cause"] == cause] for row in pictures)
        turns = sorted((pair for row in own for pair in enumerate(row)), key=lambda pair: pair[0])
        shown[cause] = [picture for _, picture in turns[:_OF_A_CAUSE]]
    return shown


def _choose(design: Design, folder: Folder, summary: dict[str, Any]) -> list[int]:
    """A row for every cause, and more within the budget: short ones, and of different conditions."""
    examples = {row for each in summary["conditions"] for rows in each["miss_rows"].values() for row in rows}
    causes, costs = {}, {}
    for record in folder.records(sorted(examples - folder.earlier)):
        causes[record["row"]] = Counter(target["outcome"] for target in record["targets"])
        costs[record["row"]] = record["result"]["attempts"]
    budget = min(max(len(design.rows) // _EPISODES_A_REPLAY, _FEWEST_REPLAYS), _MOST_REPLAYS)
    chosen: list[int] = []
    for wanted in range(1, _OF_A_CAUSE + 1):
        for cause in MISSES:
            shown = [design.place(row)[0] for row in chosen if causes[row][cause]]
            left = [row for row in causes if causes[row][cause] and row not in chosen]
            if left and len(shown) < wanted and (wanted == 1 or len(chosen) < budget):
                chosen.append(min((design.place(row)[0] in shown, costs[row], row) for row in left)[-1])
    return chosen
