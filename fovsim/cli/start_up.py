"""Two savings that only a command may make, since it owns its process."""

import atexit
import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import threadpool_limits

from fovsim.collector import no_collection


@contextmanager
def quick_start() -> Iterator[None]:
    """Round a command's imports, whose objects the collector would scan again and again, and at the exit.

    That saves about a quarter of the CPU time of `fovsim search`. The matrices of one frame are also too
    small for BLAS's threads, which would only spin.
    """
    if "OPENBLAS_NUM_THREADS" not in os.environ:
        os.environ["OPENBLAS_NUM_THREADS"] = "1"  # for SciPy's, which is not loaded yet
        threadpool_limits(1, "blas")
    atexit.register(gc.freeze)
    with no_collection():
        yield
        gc.freeze()
