"""Finds CuPy and a GPU, and tells host arrays from device arrays."""

import atexit
import os
import sys
from collections.abc import Callable, Hashable
from contextvars import ContextVar
from functools import cache, lru_cache, wraps
from typing import Any, TypeVar

import numpy as np

from fovsim.inputs.errors import InputError, needs_extra

Result = TypeVar("Result")
_CONSTANTS_KEPT = 256  # of each kind; they depend on the image's size

constants_in_use: ContextVar[list[Any]] = ContextVar("constants_in_use")
"""Set while a graph is captured. It holds bare addresses, so it must keep their arrays alive."""


def cupy() -> Any:
    """The CuPy module, once it is known to have a GPU."""
    try:
        import cupy as module
    except ImportError:  # every launch comes here, and entering `needs_extra` costs more than all the rest
        with needs_extra("gpu", "device='cuda'"):
            raise
    if _start_cuda(module) != os.getpid():
        raise InputError(
            "device='cuda' cannot run in a process forked from one that has used the GPU. Spawn the workers: "
            "vector_kwargs={'context': 'spawn'} for make_vec, or start_method='spawn' for SubprocVecEnv."
        )
    return module


@cache
def _start_cuda(module: Any) -> int:
    """The id of the process that did. CUDA does not survive a fork, but this cache does."""
    try:
        module.cuda.runtime.getDeviceCount()
    except module.cuda.runtime.CUDARuntimeError as error:
        raise InputError(
            f"device='cuda' needs an NVIDIA GPU and the extra 'gpu'. CuPy is installed but finds no GPU "
            f"({error}). Check nvidia-smi and CUDA_VISIBLE_DEVICES, or use device='cpu'. If this is a worker "
            "whose parent has used the GPU, start it by 'spawn' and not by 'fork'."
        ) from None
    return os.getpid()


def on_device(array: object) -> bool:
    module = sys.modules.get("cupy")
    return module is not None and isinstance(array, module.ndarray)


def namespace(array: object) -> Any:
    """`numpy` or `cupy`, whichever made the array."""
    return sys.modules["cupy"] if on_device(array) else np


def to_host(array: Any) -> np.ndarray:
    return array.get() if on_device(array) else np.asarray(array)


def current_gpu() -> Hashable:
    module = cupy()
    return module, module.cuda.runtime.getDevice()


def per_device(make: Callable[..., Result]) -> Callable[..., Result]:
    """Keeps what a function of hashable arguments makes, such as uploaded constants, for each GPU."""

    @lru_cache(_CONSTANTS_KEPT)
    def made_on(gpu: Hashable, *arguments: Hashable, **options: Hashable) -> Result:
        result = make(*arguments, **options)
        cupy().cuda.get_current_stream().synchronize()  # another stream may be the next to read it
        return result

    atexit.register(made_on.cache_clear)  # later in the exit, CuPy can no longer free what it made

    @wraps(make)
    def kept(*arguments: Hashable, **options: Hashable) -> Result:
        result = made_on(current_gpu(), *arguments, **options)
        constants_in_use.get([]).append(result)
        return result

    return kept
