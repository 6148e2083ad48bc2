"""The detection rate against a target's distance and its apparent size.

Each measure has a list of `series`, and counts as `unmeasured` the targets that an earlier release recorded
without it. A series has a condition's `agent`, `scenario` and `set`, and its `bins`. Swept fields that only
move or resize the targets are what spreads them along these axes, so their conditions are pooled.

A bin has the `low` and `high` ends and the `mean` of the measure, the `targets` and those `found`, the
`detection_rate` and its `interval`. All series share the bins, which hold about equally many targets.
"""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fovsim.experiments.trials.statistics import share

MEASURES = ("distance", "size_deg")
_POOLED = re.compile(r"robot(\..*)?|room\.size|targets?\.(size|places|distance)")
_MOST_BINS, _TARGETS_A_BIN = 8, 10


def detection_by(conditions: Sequence[tuple[dict[str, Any], ArrayLike]], seeds: int) -> dict[str, Any]:
    """From each condition's labels and its `Tally.targets`."""
    pooled = defaultdict(list)
    for labels, targets in conditions:
        kept = {key: value for key, value in labels["set"].items() if not _POOLED.fullmatch(key)}
        pooled[json.dumps({**labels, "set": kept})].append(np.reshape(targets, (-1, 2 + len(MEASURES))))
    tables = {labels: np.vstack(parts) for labels, parts in pooled.items()}
    by = {}
    for column, measure in enumerate(MEASURES, 2):
        values = np.concatenate([table[:, column] for table in tables.values()])
        known = values[np.isfinite(values)]
        count = int(np.clip(len(known) // (_TARGETS_A_BIN * len(tables)), 3, _MOST_BINS))
        edges = np.unique(np.quantile(known, np.arange(1, count) / count)) if len(known) else np.empty(0)
        series = [
            {**json.loads(labels), "bins": _bins(table[:, [0, 1, column]], edges, seeds)}
            for labels, table in tables.items()
        ]
        by[measure] = {"series": series, "unmeasured": len(values) - len(known)}
    return by


def _bins(table: np.ndarray, edges: np.ndarray, seeds: int) -> list[dict[str, Any]]:
    """The seed is the unit of the intervals, since it fixes the room in every pooled condition."""
    seed, found, values = table[np.isfinite(table[:, 2])].T
    bins, numbers = [], np.digitize(values, edges)
    for number in np.unique(numbers):
        own = numbers == number
        hits, chances = (np.bincount(seed[own].astype(int), weights, seeds) for weights in (found[own], None))
        rate, *interval = share(hits, chances)
        span = {"low": values[own].min(), "mean": values[own].mean(), "high": values[own].max()}
        counts = {"targets": int(chances.sum()), "found": int(hits.sum())}
        bins.append(
            {k: float(v) for k, v in span.items()} | counts | {"detection_rate": rate, "interval": interval}
        )
    return bins
