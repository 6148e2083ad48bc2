"""The first `fovsim search` after installing, with empty caches, in turn with other installations' commands.

    python -m benchmarks.first_search [OTHER_CHECKOUT ...]
    python -m benchmarks.first_search list

Another checkout needs its own `.venv`. `list` rewrites the list of the kernels that a first search compiles.
"""

import os
import statistics
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from numba import types
from numba.core import event

from benchmarks.commands import FOVSIM, empty_caches, run
from benchmarks.measure import print_table
from fovsim.compiled import COMPILE_EVENT
from fovsim.compiling_ahead import LIST

ROUNDS = 3


def first_and_second(command: str) -> list[float]:
    """For each of the two searches, the seconds of wall time and those of all its processes."""
    seconds = []
    with TemporaryDirectory() as name:
        for _ in range(2):
            before = sum(os.times()[2:4])
            wall = run([command, "search"], Path(name), **empty_caches(Path(name, "cache")))
            seconds += wall, sum(os.times()[2:4]) - before
    return seconds


def compare(checkouts: list[str]) -> None:
    commands = {"This one": FOVSIM} | {
        each: str(Path(each, ".venv/bin/fovsim").absolute()) for each in checkouts
    }
    rounds = [[first_and_second(command) for command in commands.values()] for _ in range(ROUNDS)]
    rows = [
        (name, *map(statistics.median, zip(*times, strict=True)))
        for name, times in zip(commands, zip(*rounds, strict=True), strict=True)
    ]
    print_table(("Checkout", "First search, s", "Its CPU time", "Second search, s", "Its CPU time"), rows)


def spelt(kind: types.Type) -> str:
    """As Numba reads a signature."""
    if isinstance(kind, types.Array):
        rest = "" if kind.mutable else ", readonly=True"
        return f"Array({spelt(kind.dtype)}, {kind.ndim}, '{kind.layout}'{rest})"
    if isinstance(kind, types.BaseTuple):
        return f"Tuple([{', '.join(map(spelt, kind))}])"
    return "boolean" if kind == types.boolean else str(kind)


def write_list() -> None:
    from numba import config

    from fovsim.cli.main import app

    with TemporaryDirectory() as folder, event.install_recorder(COMPILE_EVENT) as recorder:
        config.CACHE_DIR, os.environ["LOKY_MAX_CPU_COUNT"] = folder, "1"  # so that all are compiled here
        app(["search", "--out", str(Path(folder, "run"))], standalone_mode=False)
    compiled = (each.data for _, each in recorder.buffer if each.is_start)
    LIST.write_text(
        "".join(
            f"{kernel.__module__} {kernel.__name__} ({', '.join(map(spelt, arguments))},)\n"
            for kernel, arguments in compiled
        )
    )


if __name__ == "__main__":
    write_list() if sys.argv[1:] == ["list"] else compare(sys.argv[1:])
