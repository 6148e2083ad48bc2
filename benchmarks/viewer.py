"""How long the live viewer keeps a user waiting: python -m benchmarks.viewer"""

import re
import signal
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing

from benchmarks.measure import print_table
from fovsim.viewer.app import Viewer
from fovsim.viewer.choices import Menu
from fovsim.viewer.server import listen

SEEDS = range(1, 6)


def start_up() -> float:
    start = time.perf_counter()
    command = [sys.executable, "-m", "fovsim", "view", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        assert process.stdout and re.search("http://", process.stdout.readline())
        seconds = time.perf_counter() - start
        process.send_signal(signal.SIGTERM)
    return seconds


def main() -> None:
    """Each request is timed on the server, from its arrival until the page's update is queued."""
    times: dict[str, list[tuple[float, float]]] = {}

    def timed(name: str, call: Callable[[], object]) -> None:
        wall, cpu = time.perf_counter(), time.process_time()
        call()
        times.setdefault(name, []).append((time.perf_counter() - wall, time.process_time() - cpu))

    menu = Menu.starting_with("exit_signs", "predictive", 0)
    with closing(Viewer(menu, listen("127.0.0.1", 0), "127.0.0.1")) as viewer:
        viewer.open()
        for seed in SEEDS:
            viewer.post("choose", {"seed": seed})
            timed("Another seed", viewer.take_turn)
            session = viewer.session
            assert session and session.env.truth
            truth = session.env.truth
            while not session.is_over:
                viewer.post("step")
                timed("A step", viewer.take_turn)
            for sign in truth.bodies("target"):
                eye = session.search.head.rig.pivot
                viewer.post("point", eye, truth.centre(sign) - eye)
                timed("A click on a sign", viewer.take_turn)
    rows = [
        (name, len(pairs), *(round(1000 * statistics.median(column)) for column in zip(*pairs, strict=True)))
        for name, pairs in times.items()
    ]
    launch = round(1000 * statistics.median(start_up() for _ in range(3)))
    print_table(
        ("Median", "Runs", "ms", "CPU ms"), [("From the command to its address", 3, launch, ""), *rows]
    )


if __name__ == "__main__":
    main()
