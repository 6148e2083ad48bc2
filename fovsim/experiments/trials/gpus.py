"""Spreads the workers on one host over its visible GPUs, whichever run or cluster worker started them."""

import hashlib
import os
import socket
from functools import cache
from itertools import count

from filelock import BaseFileLock, FileLock, Timeout

from fovsim.inputs.array_cache import cache_folder
from fovsim.vision.gpu.runtime import cupy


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
