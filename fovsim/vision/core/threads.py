"""Shares out work that OpenCV or BLAS does, which lets other threads run meanwhile."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import cv2
from threadpoolctl import threadpool_limits

_MOST_THREADS = 4  # more would only queue for the interpreter


@contextmanager
def threaded_map() -> Iterator[Callable[..., Iterator[Any]]]:
    """A `map` on as many threads as OpenCV has, which in a worker process is one."""
    count = min(cv2.getNumThreads(), _MOST_THREADS)
    if count < 2:
        yield map
        return
    pool = ThreadPoolExecutor(count)
    try:
        with threadpool_limits(1, "blas"):  # its own threads would compete with these
            yield pool.map
    finally:
        pool.shutdown(cancel_futures=True)
