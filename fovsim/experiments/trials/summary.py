"""Sums up a folder's records, condition by condition.

Each entry of `conditions` has `agent`, `scenario`, the swept values under `set`, and:

    episodes, failed, truncated   All episodes; those that failed; those that ran out of steps.
    targets, found, missed        Totals over the episodes, like `false_reports`.
    out_of_sight                  Further targets, which could not be seen from the robot's place.
    detection_rate                Targets `found` over `targets` in sight, pooled over episodes.
    detection_rate_with_failures  The same, with each failed episode missing as many as the fullest room had.
    fixations, false_positives    Means per episode.
    task_seconds                  The mean on the simulated clock, after start-up.
    table_i_seconds               The mean by Xu et al.'s Table I, with 6 s to start and always 20 s to turn.
    intervals                     The 95% interval of each rate and mean.
    found_by_fixation             Pairs of n and the share of targets found by fixation n.
    first_found_by_fixation       Pairs of n and the share of rooms with a find by fixation n.
    precision_recall              Of the reports at or above each score. Rejections are not ranked.
    misses, miss_rows             Targets missed, by cause, and some rows to replay for each.
    errors                        Each message of a failed episode, with its count and some rows.

Recognition adds shares of the answers given:

    accuracy            Right answers. For a stranger, "unknown" is right. Background counts only
                        where it was given a name, as a wrong answer.
    known_accuracy      Right answers among those about a known object.
    stranger_rejection  "Unknown" among the answers about a stranger.
    unknown_rate        "Unknown" among all answers.
    confusion           Counts by truth, then by answer.

`differences` compares every two agents, and each swept value with the first, with all else equal, on the
`pairs` of seeds that both finished. `condition` and `baseline` are indices into `conditions`.

`detection_by` gives the detection rate against each target's `distance`, in metres, and its `size_deg`, the
angle that its longer side spans from the head. `target_bins` explains the entries.

`earlier_rows` counts the episodes that fovsim 0.1.0 ran, which accepted and scored reports by other rules.
"""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import Any

import numpy as np

from fovsim.experiments.trials.folder import (
    FORMAT_VERSION,
    MISSES,
    NAMELESS,
    OUT_OF_SIGHT,
    UNKNOWN,
    Folder,
    Record,
    is_correct,
)
from fovsim.experiments.trials.manifest import Design
from fovsim.experiments.trials.statistics import (
    Estimate,
    count_difference,
    mean,
    mean_count,
    share,
    share_difference,
)
from fovsim.experiments.trials.target_bins import MEASURES, detection_by

MEANS = ("fixations", "false_positives", "task_seconds", "table_i_seconds")
_SHARES = {
    "detection_rate": ("found", "targets"),
    "accuracy": ("correct", "judged"),
    "known_accuracy": ("named", "known"),
    "stranger_rejection": ("refused", "strangers"),
    "unknown_rate": ("unknown", "answers"),
}
_COUNTS = ("targets", "found", "truncated", *MEANS)
_ANSWERS = ("answers", "judged", "correct", "unknown", "known", "named", "strangers", "refused")
_EXAMPLES, _CURVE_POINTS = 5, 200


def summarise(design: Design, folder: Folder) -> dict[str, Any]:
    size = len(design.seeds)
    tallies = [
        Tally(condition.labels, folder.records(design.rows_of(index)), size)
        for index, condition in enumerate(design.conditions)
    ]
    return {
        "version": FORMAT_VERSION,
        "episodes": len(design.rows),
        "failed": len(folder.failed),
        "conditions": [tally.summary() for tally in tallies],
        "differences": list(_differences(tallies)),
        "detection_by": detection_by([(tally.labels, tally.targets) for tally in tallies], size),
        "earlier_rows": len(folder.earlier),
    }


class Tally:
    """One condition's numbers. Each column has an entry for every seed, and `done` says which count."""

    def __init__(self, labels: dict[str, Any], records: Iterable[Record], size: int) -> None:
        self.labels, self.done = labels, np.zeros(size, bool)
        self.columns = {name: np.zeros(size) for name in (*_COUNTS, *_ANSWERS)}
        self.targets = array("d")
        """Each in turn: the index of its seed, whether it was found, and its `MEASURES`."""
        self._finds: Counter[int] = Counter()
        self._first_finds: Counter[int] = Counter()
        self._reports: Counter[tuple[float, str]] = Counter()
        self._confusion: Counter[tuple[str, str]] = Counter()
        self._misses: dict[str, list[int]] = {miss: [] for miss in MISSES}
        self._errors: dict[str, list[int]] = {}
        self._recognises, self._out_of_sight = False, 0
        for record in records:
            if record["error"]:
                self._errors.setdefault(record["error"], []).append(record["row"])
            else:
                self._add((record["row"] - 1) % size, record)

    def pair(self, name: str, seeds: np.ndarray) -> np.ndarray:
        return np.array([self.columns[column][seeds] for column in _SHARES[name]])

    @property
    def shares(self) -> list[str]:
        return list(_SHARES) if self._recognises else ["detection_rate"]

    def summary(self) -> dict[str, Any]:
        done, columns = self.done, self.columns
        estimates = {name: share(*self.pair(name, done)) for name in self.shares}
        estimates |= {name: mean(columns[name][done], least=0) for name in MEANS}
        estimates["false_positives"] = mean_count(columns["false_positives"][done])
        targets, found, failed = (
            int(columns["targets"].sum()),
            int(columns["found"].sum()),
            int((~done).sum()),
        )
        at_most = targets + failed * columns["targets"].max()
        summary = {
            **self.labels,
            "episodes": len(done),
            "failed": failed,
            "truncated": int(columns["truncated"].sum()),
            "targets": targets,
            "found": found,
            "missed": targets - found,
            "out_of_sight": self._out_of_sight,
            "false_reports": int(columns["false_positives"].sum()),
            **_flattened(estimates),
            "detection_rate_with_failures": float(found / at_most) if at_most else None,
            "found_by_fixation": _cumulative(self._finds, targets),
            "first_found_by_fixation": _cumulative(
                self._first_finds, int(np.count_nonzero(columns["targets"]))
            ),
            "precision_recall": _precision_recall(self._reports, targets),
            "misses": {miss: len(rows) for miss, rows in self._misses.items()},
            "miss_rows": {miss: sorted(set(rows))[:_EXAMPLES] for miss, rows in self._misses.items()},
            "errors": [{"error": e, "count": len(r), "rows": r[:_EXAMPLES]} for e, r in self._errors.items()],
        }
        if self._recognises:
            summary["confusion"] = {}
            for (truth, answer), count in sorted(self._confusion.items()):
                summary["confusion"].setdefault(truth, {})[answer] = count
        return summary

    def _add(self, index: int, record: Record) -> None:
        result = record["result"]
        self.done[index] = True
        for name in _COUNTS:
            self.columns[name][index] = result[name] or 0
        finds = [target["found_at_fixation"] for target in record["targets"] if target["outcome"] == "found"]
        self._finds.update(finds)
        self._first_finds.update(sorted(finds)[:1])
        self._reports.update((round(score, 4), verdict) for score, verdict in record["reports"])
        for target in record["targets"]:
            if target["outcome"] in MISSES:
                self._misses[target["outcome"]].append(record["row"])
            if target["outcome"] != OUT_OF_SIGHT:
                measures = (target.get(name, np.nan) for name in MEASURES)
                self.targets.extend([index, target["outcome"] == "found", *measures])
        self._out_of_sight += len(result.get("out_of_sight", ()))
        self._recognises |= "answers" in result
        for each in result.get("answers") or ():
            truth, answer = str(each["truth"]), str(each["answer"])
            self._confusion[truth, answer] += 1
            right, known, strange = is_correct(truth, answer), truth not in NAMELESS, truth == "stranger"
            judged = known or strange or not right  # most fixations meet background, which is easy to refuse
            counts = [1, judged, judged and right, answer == UNKNOWN]
            counts += known, known and right, strange, strange and right
            for name, count in zip(_ANSWERS, counts, strict=True):
                self.columns[name][index] += count


def _flattened(estimates: dict[str, Estimate]) -> dict[str, Any]:
    intervals = {name: None if e.low is None else [e.low, e.high] for name, e in estimates.items()}
    return {**{name: estimate.value for name, estimate in estimates.items()}, "intervals": intervals}


def _cumulative(counts: Counter[int], total: int) -> list[list[float]]:
    """[n, share by fixation n] wherever it rises."""
    steps = sorted(counts)
    return [[n, float(s / total)] for n, s in zip(steps, np.cumsum([counts[n] for n in steps]), strict=True)]


def _precision_recall(reports: Counter[tuple[float, str]], targets: int) -> list[dict[str, float]]:
    """Of the reports that score at least each threshold. A second report of a target counts neither way."""
    points, true, false = [], 0, 0
    for score in sorted({score for score, verdict in reports if verdict != "repeat"}, reverse=True):
        true, false = true + reports[score, "true"], false + reports[score, "false"]
        points.append(
            {"threshold": score, "precision": true / (true + false), "recall": true / max(targets, 1)}
        )
    kept = np.unique(np.linspace(0, len(points) - 1, min(len(points), _CURVE_POINTS)).round().astype(int))
    return [points[index] for index in kept]


def _differences(tallies: list[Tally]) -> Iterator[dict[str, Any]]:
    """Between any two agents, and between each swept value and the first, with all else equal."""
    first_values = tallies[0].labels["set"]
    factors = [{"agent": tally.labels["agent"], **tally.labels["set"]} for tally in tallies]
    for (i, baseline), (j, other) in combinations(enumerate(tallies), 2):
        changed = [key for key, value in factors[i].items() if value != factors[j][key]]
        if len(changed) != 1 or baseline.labels["scenario"] != other.labels["scenario"]:
            continue
        if changed != ["agent"] and factors[i][changed[0]] != first_values[changed[0]]:
            continue
        both = baseline.done & other.done
        estimates = {
            name: share_difference(other.pair(name, both), baseline.pair(name, both)) for name in other.shares
        }
        estimates |= {name: mean((other.columns[name] - baseline.columns[name])[both]) for name in MEANS}
        false = (tally.columns["false_positives"][both] for tally in (other, baseline))
        estimates["false_positives"] = count_difference(*false)
        yield {"condition": j, "baseline": i, "pairs": int(both.sum()), **_flattened(estimates)}
