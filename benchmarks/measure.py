"""Timing, data and tables for the benchmarks."""

import os
import statistics
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from pathlib import Path


def side_by_side(
    contenders: dict[str, Callable[[], object]],
    rounds: int = 15,
    clock: Callable[[], float] = time.perf_counter,
) -> dict[str, float]:
    """Median milliseconds per call, after a warm-up. Turns alternate, so all meet the same machine load."""
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for call in contenders.values():
        call()
    for _ in range(rounds):
        for name, call in contenders.items():
            start = clock()
            call()
            times[name].append(clock() - start)
    return {name: 1000 * statistics.median(seconds) for name, seconds in times.items()}


def data_folder() -> Path:
    if "FOVSIM_DATA" not in os.environ:
        sys.exit("Set FOVSIM_DATA to the folder of evaluation data.")
    return Path(os.environ["FOVSIM_DATA"])


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Markdown, as in the docs."""
    for row in chain([header, ["---"] * len(header)], rows):
        cells = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row)
        print("| " + " | ".join(cells) + " |", flush=True)
    print()
