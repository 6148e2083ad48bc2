"""Each vision model on the GPU, beside one CPU core. It needs only `fovsim.vision` and CuPy.

A call is timed from Python until the GPU is idle again, so launches and any transfer count.
"""

import sys
import time
from collections.abc import Callable
from importlib import import_module

from benchmarks.gpu_workload import Workload
from benchmarks.measure import print_table, side_by_side
from fovsim.inputs.errors import InputError
from fovsim.vision.core.cuda.runtime import cupy

MODELS = ("itti_koch", "sift", "hmax", "stc")
HEADER = "Work", "GPU ms per frame", "H100 target", "Frames/s", "CPU ms per frame", "Ratio"
WARM_UP = 0.3  # seconds, for the GPU to raise its clock
FEWEST_ROUNDS = 10


def warm_up(call: Callable[[], object]) -> int:
    """How many calls that took, after a first one that compiles."""
    call()
    calls, end = 0, time.perf_counter() + WARM_UP
    while time.perf_counter() < end:
        call()
        calls += 1
    return calls


def measure(work: Workload) -> tuple[object, ...]:
    stream = cupy().cuda.get_current_stream()

    def until_idle() -> None:
        work.cuda()
        stream.synchronize()

    # Not in turns: a GPU that waits for the CPU's turn lowers its clock.
    cpu = side_by_side({"cpu": work.cpu}, 3)["cpu"] / work.per_call
    rounds = max(warm_up(until_idle), FEWEST_ROUNDS)
    gpu = side_by_side({"gpu": until_idle}, rounds)["gpu"] / work.per_call
    return work.name, gpu, work.target or "", round(1000 / gpu), cpu, cpu / gpu


def main() -> None:
    runtime = cupy().cuda.runtime
    print(runtime.getDeviceProperties(runtime.getDevice())["name"].decode(), "\n")
    models = (import_module(f"benchmarks.gpu_{model}") for model in sys.argv[1:] or MODELS)
    rows = (measure(work) for model in models for work in model.workloads())
    print_table(HEADER, rows)


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        sys.exit(str(error))
