"""Maps of what was found from where, for a study in which the robot stood at several places."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import numpy as np

from fovsim.experiments.trials.folder import OUT_OF_SIGHT, Folder, Record
from fovsim.experiments.trials.labels import Labels
from fovsim.experiments.trials.manifest import Design
from fovsim.experiments.trials.replaying import restored

_MOST_MAPS, _MOST_TARGET_MAPS = 12, 24
_CELLS = 40  # along the floor's longer side; the episodes in one share a mark
Place = tuple[float, float]


def floor_maps(design: Design, folder: Folder, labels: Labels) -> list[dict[str, Any]]:
    """One for each set of conditions that differ only in the robot, if its place varied."""
    groups: dict[str, list[int]] = defaultdict(list)
    for index, condition in enumerate(design.conditions):
        if condition.scenario.get("robot"):
            swept = {key: v for key, v in condition.labels["set"].items() if key.split(".")[0] != "robot"}
            groups[labels.title({**condition.labels, "set": swept})].append(index)
    maps: list[dict[str, Any]] = []
    for name, indices in groups.items():
        rows = [row for index in indices for row in design.rows_of(index) if row not in folder.failed]
        if len(maps) < _MOST_MAPS and len({_place(record) for record in folder.records(rows)}) > 1:
            index, seed = design.place(rows[0])
            ground = _backdrop(restored("scenario", design.conditions[index].scenario, folder.path), seed)
            maps.append({"title": name, **ground, **_marks(folder.records(rows), ground["box"])})
    return maps


def _place(record: Record) -> Place:
    x, y, _ = record["result"]["robot"]["position"]
    return x, y


def _backdrop(scenario: dict[str, Any], seed: int) -> dict[str, Any]:
    from fovsim.report.floor_plan import backdrop  # other studies never load the simulator in this process
    from fovsim.sim.simulation import Simulation

    with closing(Simulation(scenario)) as simulation:
        simulation.reset(seed)
        return backdrop(simulation.truth)


def _marks(records: Iterator[Record], box: list[float]) -> dict[str, Any]:
    """For all targets together, and for each if they kept their places. On the page, y runs down."""
    side = max(box[2:]) / _CELLS
    places: dict[tuple[int, int], list[Place]] = defaultdict(list)
    pooled: dict[tuple[int, int], Counter[str]] = defaultdict(Counter)
    each: dict[tuple[str, float, float, float], dict[tuple[int, int], Counter[str]]] = {}
    rows: dict[tuple[int, int], int] = {}
    keep_places = True
    for number, record in enumerate(records):
        x, y = _place(record)
        places[cell := (round(x / side), round(y / side))].append((x, -y))
        rows.setdefault(cell, record["row"])
        for target in record["targets"]:
            outcome = target["outcome"] if target["outcome"] in ("found", OUT_OF_SIGHT) else "missed"
            pooled[cell][outcome] += 1
            key = target["label"], *(round(target[axis] + 1e-6, 2) for axis in "xyz")
            keep_places &= (number == 0 or key in each) and len(each) <= _MOST_TARGET_MAPS
            if keep_places:
                each.setdefault(key, defaultdict(Counter))[cell][outcome] += 1

    def marks(counts: dict[tuple[int, int], Counter[str]]) -> list[dict[str, Any]]:
        return [
            {"at": np.mean(stood, 0).round(3).tolist(), "row": rows[cell], **_shares(counts[cell])}
            for cell, stood in places.items()
        ]

    corners = np.vstack([box[:2], np.add(box[:2], box[2:]), *places.values()])
    return {
        "view": [*(corners.min(0) - side).tolist(), *(np.ptp(corners, axis=0) + 2 * side).tolist()],
        "radius": 0.6 * side,
        "marks": marks(pooled),
        "targets": [
            {
                "label": label,
                "position": position,
                "marks": marks(counts),
                **_shares(sum(counts.values(), Counter())),
            }
            for (label, *position), counts in (each.items() if keep_places else ())
        ],
    }


def _shares(counts: Counter[str]) -> dict[str, int]:
    return {"found": counts["found"], "missed": counts["missed"], "unseen": counts[OUT_OF_SIGHT]}
