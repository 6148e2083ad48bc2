"""Trials: the whole command beside PyBullet's camera, memory over a long run, and a large folder.

python -m benchmarks.trials [speed] [memory] [large] [--agent NAME] [--episodes N]
"""

import argparse
import json
import math
import os
import subprocess
import sys
import time
from contextlib import suppress
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from benchmarks.measure import print_table
from fovsim.experiments.trials import run_trials
from fovsim.head import Pose
from fovsim.sim.render.bullet import camera_arguments
from fovsim.sim.simulation import Simulation

SCENARIO, CALLS_PER_EPISODE, READINGS = "exit_signs", 3, 10
LARGE_SWEEP: dict[str, list[float]] = {
    "light.brightness": [n / 10 for n in range(1, 11)],
    "target.count": [2, 4, 6],
}
CONDITIONS, REAL_EPISODES = math.prod(map(len, LARGE_SWEEP.values())), 8


def timed(*arguments: object) -> tuple[float, float]:
    """A command's seconds on the wall clock, and those of processor time with its workers'."""
    start, used = time.perf_counter(), sum(os.times()[2:4])
    command = [sys.executable, "-m", "fovsim", *map(str, arguments)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start, sum(os.times()[2:4]) - used


def command_seconds(agent: str, episodes: int) -> float:
    with TemporaryDirectory() as out:
        return timed("trials", SCENARIO, "--agent", agent, "--seeds", f"0:{episodes}", "--out", out)[0]


def camera_seconds(calls: int) -> float:
    """640×480 wide views all round one room, without the segmentation mask."""
    simulation = Simulation(SCENARIO, "bullet")
    head = simulation.reset(0)
    head.grab("left")  # loads the textures
    client, camera = simulation.world.client, head.rig.camera("left")
    views = [camera_arguments(camera, Pose(yaw=call * math.tau / calls)) for call in range(calls)]
    start = time.perf_counter()
    for view in views:
        client.getCameraImage(**view, flags=client.ER_NO_SEGMENTATION_MASK)
    seconds = time.perf_counter() - start
    simulation.close()
    return seconds


def speed(agent: str, episodes: int = 100) -> None:
    command_seconds(agent, 1)  # compiles the kernels, if they are not cached yet
    alone, ours = command_seconds(agent, 1), command_seconds(agent, episodes)
    calls = CALLS_PER_EPISODE * episodes
    peer = camera_seconds(calls)
    rows = [
        (f"`fovsim trials`, {episodes} `{agent}` episodes on all cores, start-up and report included", ours),
        ("The same with one episode", alone),
        (f"{calls} `getCameraImage` calls", peer),
    ]
    print_table(("Work", "Seconds"), rows)


def memory(agent: str, episodes: int = 2000) -> None:
    marks, rows = set(np.linspace(0, episodes, READINGS + 1).round()[1:]), []

    def read(finished: int, failed: int, total: int) -> None:
        if finished in marks:
            parent = psutil.Process()
            workers = max(child.memory_info().rss for child in parent.children())
            rows.append((finished, failed, parent.memory_info().rss // 2**20, workers // 2**20))

    with TemporaryDirectory() as out:
        run_trials(SCENARIO, agent, episodes, out, progress=read)
    print_table((f"`{agent}` episodes", "Failed", "Parent, MiB", "Largest worker, MiB"), rows)


def fill_with_copies(out: Path, agent: str, seeds: int) -> int:
    """A journal of the large sweep that repeats a few real episodes. Returns how many rows it has."""

    def stop(finished: int, failed: int, total: int) -> None:
        raise InterruptedError

    run_trials(SCENARIO, agent, REAL_EPISODES, out / "real")
    with suppress(InterruptedError):
        run_trials(SCENARIO, agent, seeds, out, sweep=LARGE_SWEEP, progress=stop)
    records = cycle(map(json.loads, (out / "real/journal.jsonl").read_text().splitlines()))
    rows = seeds * CONDITIONS
    with (out / "journal.jsonl").open("w") as journal:
        for row in range(1, rows + 1):
            print(json.dumps({**next(records), "row": row}, separators=(",", ":")), file=journal)
    return rows


def large(agent: str, episodes: int = 10_000) -> None:
    seeds = math.ceil(episodes / CONDITIONS)
    sets = [f"--set={key}={','.join(map(str, values))}" for key, values in LARGE_SWEEP.items()]
    with TemporaryDirectory() as out:
        rows = fill_with_copies(Path(out), agent, seeds)
        finished = timed("trials", SCENARIO, "--agent", agent, "--seeds", f"0:{seeds}", *sets, "--out", out)
        table = [
            (f"`fovsim trials` but for its episodes: {CONDITIONS} conditions, {rows:,} rows", *finished),
            ("`fovsim replay` of the last row", *timed("replay", out, rows)),
            ("`fovsim dataset`, 20 rooms", *timed("dataset", "--out", Path(out, "dataset"))),
        ]
    print_table(("Work", "Seconds", "Processor seconds"), table)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", help="all by default")
    parser.add_argument("--agent", default="predictive")
    parser.add_argument(
        "--episodes", type=int, help="by default 100 for speed, 2,000 for memory, 10,000 for large"
    )
    arguments = parser.parse_args()
    parts = {"memory": memory, "speed": speed, "large": large}  # memory before this process holds a room
    if not set(arguments.parts) <= set(parts):
        parser.error(f"choose parts from: {', '.join(parts)}")
    for name in arguments.parts or parts:
        parts[name](arguments.agent, *filter(None, [arguments.episodes]))


if __name__ == "__main__":
    main()
