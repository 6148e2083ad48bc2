"""Runs jobs side by side, and hands back their replies as they come."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from queue import SimpleQueue
from typing import Any, TypeVar

from fovsim.experiments.trials.crew import Crew, Job

Key = TypeVar("Key")


@dataclass(frozen=True)
class Pool:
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
def local_pool(payload: bytes, jobs: int, timeout: float) -> Iterator[Pool]:
    crew, threads = Crew(payload, timeout), ThreadPoolExecutor(jobs)
    try:
        crew.start(jobs)
        yield Pool(lambda job: threads.submit(crew.run, job), lambda future: future.result(), 2 * jobs)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        crew.close()
