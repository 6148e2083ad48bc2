"""Side-by-side measurements. Run each as `python -m benchmarks.NAME`; all but `commands` use one thread."""

import os

THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")
os.environ.update(dict.fromkeys(THREAD_LIMITS, "1"))
