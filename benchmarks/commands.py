"""Whole commands, from the shell to their exit, with the threads that a user's shell would give them.

    python -m benchmarks.commands [targets] [all]

In `all`, a first run has empty caches of kernels, decoded files and models, and a warm one follows it.
"""

import os
import shlex
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import THREAD_LIMITS
from benchmarks.large_inputs import SCENARIOS, write_inputs
from benchmarks.measure import print_table, side_by_side
from fovsim.sim.render.bullet import camera_arguments
from fovsim.sim.simulation import Simulation

FOVSIM = str(Path(sys.executable).with_name("fovsim"))
SMALLEST_TYPER_HELP = (  # without rich, as ours is
    "import typer; app = typer.Typer(rich_markup_mode=None, add_completion=False); "
    "app.command()(lambda: None); app()"
)
COMMANDS = (
    "search --out run --force",
    *(f"search {name}.yaml --out run --force" for name in SCENARIOS),
    "search objects --out run --force",
    *(f"saliency {size}.jpg --force" for size in ("small", "large")),
    "match sign.png small.jpg",
    "match large_sign.jpg large.jpg",
    "segment small.jpg --at 320,205",
    "segment large.jpg --at 2000,1280",
    *(f"train {classes}_classes --out {classes}.npz --force" for classes in (10, 100)),
    "recognize 10.npz small.jpg",
    "recognize 100.npz large.jpg",
)
_UNSET = (*THREAD_LIMITS, "PYTHONDONTWRITEBYTECODE")


def run(command: list[str], folder: Path, **variables: str) -> float:
    """Seconds of wall time."""
    environment = {name: value for name, value in os.environ.items() if name not in _UNSET} | variables
    started = time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{shlex.join(command)}: {done.stderr}")
    return time.perf_counter() - started


def empty_caches(folder: Path) -> dict[str, str]:
    return dict.fromkeys(("NUMBA_CACHE_DIR", "FOVSIM_CACHE"), str(folder))


def targets(folder: Path) -> None:
    room = Simulation("exit_signs", "bullet")
    head, client = room.reset(0), room.world.client
    views = [camera_arguments(head.rig.camera("left"), head.pose()._replace(yaw=yaw)) for yaw in range(6)]
    times = side_by_side(
        {
            "help": partial(run, [FOVSIM, "--help"], folder),
            "typer": partial(run, [sys.executable, "-c", SMALLEST_TYPER_HELP, "--help"], folder),
            "search": partial(run, [FOVSIM, "search"], folder),
            "camera": lambda: [
                client.getCameraImage(**view, flags=client.ER_NO_SEGMENTATION_MASK)[0] for view in views * 5
            ],
        },
        rounds=7,
    )
    rows = [
        ("`fovsim --help`", times["help"], "An empty typer program's plain help", times["typer"]),
        ("`fovsim search`, warm", times["search"], "30 `getCameraImage` calls", times["camera"]),
    ]
    print_table(("Command", "ms", "Beside", "ms"), [(a, round(b), c, round(d)) for a, b, c, d in rows])


def every_command(folder: Path) -> None:
    write_inputs(folder)

    def row(number: int, command: str) -> tuple[object, ...]:
        caches = empty_caches(folder / f"cache{number}")
        return f"`{command}`", *(run([FOVSIM, *command.split()], folder, **caches) for _ in range(2))

    print_table(("fovsim", "First run, s", "Warm, s"), map(row, range(len(COMMANDS)), COMMANDS))


if __name__ == "__main__":
    parts = {"targets": targets, "all": every_command}
    for part in sys.argv[1:] or parts:
        with TemporaryDirectory() as name:
            parts[part](Path(name))
