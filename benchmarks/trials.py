"""Trials: the whole command beside PyBullet's camera, and memory over a long run.

python -m benchmarks.trials [speed] [memory] [--agent NAME] [--episodes N]
"""

import argparse
import math
import subprocess
import sys
import time
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from benchmarks.measure import print_table
from fovsim.experiments.trials import run_trials
from fovsim.head import Pose
from fovsim.sim.bullet_renderer import camera_arguments
from fovsim.sim.simulation import Simulation

SCENARIO, CALLS_PER_EPISODE, READINGS = "exit_signs", 3, 10


def command_seconds(agent: str, episodes: int) -> float:
    with TemporaryDirectory() as out:
        arguments = ["trials", SCENARIO, "--agent", agent, "--seeds", f"0:{episodes}", "--out", out]
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", "fovsim", *arguments], check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", help="both by default")
    parser.add_argument("--agent", default="predictive")
    parser.add_argument("--episodes", type=int, help="100 for speed and 2,000 for memory by default")
    arguments = parser.parse_args()
    parts = {"memory": memory, "speed": speed}  # memory first, before this process has held a room
    if not set(arguments.parts) <= set(parts):
        parser.error(f"choose parts from: {', '.join(parts)}")
    for name in arguments.parts or parts:
        parts[name](arguments.agent, *filter(None, [arguments.episodes]))


if __name__ == "__main__":
    main()
