"""Worker processes. Episodes run only in these, here and on a cluster, so they always run alike.

Unlike a `multiprocessing` pool, this one knows which job killed a worker, survives it, and does not run the
caller's script again.
"""

import hashlib
import os
import pickle
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from itertools import count, islice
from pathlib import Path
from queue import Empty, LifoQueue, SimpleQueue
from typing import Any, TypeVar

from filelock import BaseFileLock, FileLock, Timeout

from fovsim.inputs.array_cache import cache_folder
from fovsim.vision.core.cuda.runtime import cupy

Job = tuple[str, int, int]
"""The method of `JobRunner` to call, the condition's index and the seed."""

_ONE_THREAD = (
    *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"),
    *("NUMBA_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"),
)
# Before any import: Ctrl-C is the parent's to handle, and whatever prints must stay out of the replies.
_START = """
import os, signal
signal.signal(signal.SIGINT, signal.SIG_IGN)
jobs, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)
from fovsim.experiments.trials.worker import serve
serve(jobs, replies)
"""


class WorkerPool:
    """Threads may call `run` at once, and each gets a worker of its own.

    With a `root`, the user's files are copies under that folder, and workers start in `cwd`.
    """

    def __init__(
        self,
        payload: bytes,
        timeout: float,
        root: Path | None = None,
        cwd: Path | None = None,
        module_folders: Sequence[Path] = (),
    ) -> None:
        self._briefing, self._timeout, self._cwd = (payload, root), timeout, cwd
        folders = os.pathsep.join(
            str(Path(folder).absolute()) for folder in [*map(str, module_folders), *sys.path]
        )
        fixed = {"PYTHONPATH": folders, "PYTHONHASHSEED": "0", **dict.fromkeys(_ONE_THREAD, "1")}
        self._environment = {**os.environ, **fixed}
        self._idle: LifoQueue[subprocess.Popen] = LifoQueue()
        self._hired: set[subprocess.Popen] = set()
        self._briefed: set[subprocess.Popen] = set()
        self._lock, self._closed = threading.Lock(), False

    def start(self, count: int) -> None:
        """Lets workers load their libraries side by side, ahead of their first jobs."""
        for _ in range(count):
            self._idle.put(self._hire())

    def run(self, job: Job) -> dict[str, Any]:
        """A job whose worker dies is tried once more, since something else may have killed it."""
        for attempt in range(2):
            try:
                worker = self._hire() if attempt else self._idle.get_nowait()
            except Empty:
                worker = self._hire()
            overdue = threading.Event()
            timer = threading.Timer(self._timeout, _give_up, (worker, overdue))
            timer.daemon = True
            timer.start()
            try:
                reply = self._ask(worker, job)
            except (EOFError, OSError, pickle.UnpicklingError):
                self._dismiss(worker)
                if overdue.is_set():
                    return {"error": f"It ran for over {self._timeout:g} s, and was stopped."}
            else:
                self._idle.put(worker)
                return reply
            finally:
                timer.cancel()
        status = worker.returncode
        return {
            "error": f"Its worker died, with {f'signal {-status}' if status < 0 else f'status {status}'}."
        }

    def close(self) -> None:
        with self._lock:
            self._closed, workers = True, list(self._hired)
        for worker in workers:
            _hang_up(worker)
        for worker in workers:
            self._dismiss(worker)

    def _hire(self) -> subprocess.Popen:
        with self._lock:
            if self._closed:
                raise RuntimeError("The run has ended.")
            worker = subprocess.Popen(
                [sys.executable, "-P", "-c", _START],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                cwd=self._cwd,
                env=self._environment,
            )
            self._hired.add(worker)
        return worker

    def _ask(self, worker: subprocess.Popen, job: Job) -> dict[str, Any]:
        assert worker.stdin and worker.stdout
        if worker not in self._briefed:
            self._briefed.add(worker)
            pickle.dump(self._briefing, worker.stdin)
        pickle.dump(job, worker.stdin)
        worker.stdin.flush()
        return pickle.load(worker.stdout)

    def _dismiss(self, worker: subprocess.Popen) -> None:
        _hang_up(worker)
        with suppress(subprocess.TimeoutExpired):
            worker.wait(2)
        worker.kill()
        with worker:  # closes the pipes and waits
            self._hired.discard(worker)
            self._briefed.discard(worker)


def _hang_up(worker: subprocess.Popen) -> None:
    assert worker.stdin
    with suppress(OSError):
        worker.stdin.close()


def _give_up(worker: subprocess.Popen, overdue: threading.Event) -> None:
    overdue.set()
    worker.kill()


def mirrored(root: Path, path: Path) -> Path:
    """Where the copy of an absolute path lies under `root`."""
    return root.joinpath(*path.parts[1:])


Key = TypeVar("Key")


@dataclass(frozen=True)
class Executor:
    submit: Callable[[Job], Any]
    """Returns a future."""
    collect: Callable[[Any], dict[str, Any]]
    window: int
    """The most jobs in flight, which keeps memory flat however many there are."""

    def finish(self, jobs: Iterable[tuple[Key, Job]]) -> Iterator[tuple[Key, dict[str, Any]]]:
        """Each job's key and reply, as they come."""
        finished: SimpleQueue[Any] = SimpleQueue()
        flying: dict[Any, Key] = {}
        waiting = iter(jobs)
        while True:
            for key, job in islice(waiting, self.window - len(flying)):
                future = self.submit(job)
                flying[future] = key
                future.add_done_callback(finished.put)
            if not flying:
                return
            future = finished.get()
            yield flying.pop(future), self.collect(future)


@contextmanager
def local_pool(payload: bytes, jobs: int, timeout: float) -> Iterator[Executor]:
    workers, threads = WorkerPool(payload, timeout), ThreadPoolExecutor(jobs)
    try:
        workers.start(jobs)
        yield Executor(lambda job: threads.submit(workers.run, job), lambda future: future.result(), 2 * jobs)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        workers.close()


@cache
def take_gpu() -> BaseFileLock:
    """Takes the lowest free place in line, for this process's life, and selects that place's GPU."""
    cuda = cupy().cuda
    gpus = f"{socket.gethostname()} {os.environ.get('CUDA_VISIBLE_DEVICES')}"
    line = cache_folder() / "gpus" / hashlib.sha256(gpus.encode()).hexdigest()[:16]
    for place in count():
        lock = FileLock(line / f"{place}.lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            continue
        cuda.Device(place % cuda.runtime.getDeviceCount()).use()
        break
    return lock
