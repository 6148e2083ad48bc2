"""Uses spare cores on a first search: other processes fill the cache with kernels that it will soon need.

They work backwards through `first_search.txt`, which `python -m benchmarks.first_search list` writes. The
search compiles whatever it does not find, so a failed process or a stale line costs only time.
"""

import gc
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from numba.core import event, sigutils

from fovsim.compiled import COMPILE_EVENT

LIST = Path(__file__).with_name("first_search.txt")
_MOST_PROCESSES = 3  # each takes a second to start, and 300 MB


@contextmanager
def compiling_ahead() -> Iterator[None]:
    """Starts them when the block first has to compile a listed kernel, and ends them with it."""
    with event.install_listener(COMPILE_EVENT, starter := _Starter()):
        try:
            yield
        finally:
            for process in starter.processes or ():
                process.kill()
                process.wait()


class _Starter(event.Listener):
    processes: list[subprocess.Popen] | None = None

    def on_start(self, compiling: event.Event) -> None:
        kernel, _ = compiling.data
        if self.processes is None and f"{kernel.__module__} {kernel.__name__} " in LIST.read_text():
            from joblib import cpu_count

            self.processes = []
            for _ in range(min(cpu_count() - 1, _MOST_PROCESSES)):
                with suppress(OSError):
                    self.processes.append(_start())

    def on_end(self, compiling: event.Event) -> None:
        gc.freeze()  # the compiler's leavings would take a second to collect, and are left only once


def _start() -> subprocess.Popen:
    """With this process's modules, and none from the user's folder."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )


def kernel_of(line: str) -> tuple[Any, tuple]:
    """With the types of its arguments."""
    module, name, arguments = line.split(" ", 2)
    return getattr(import_module(module), name), sigutils.normalize_signature(arguments)[0]


def compile_listed() -> None:
    for line in reversed(LIST.read_text().splitlines()):
        with suppress(Exception):  # a stale line must not cost the others
            kernel, signature = kernel_of(line)
            kernel.add_to_cache(signature)


if __name__ == "__main__":
    gc.disable()
    compile_listed()
    os._exit(0)  # there is nothing to tidy, and much to collect
