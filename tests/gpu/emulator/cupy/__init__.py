"""A stand-in for CuPy that runs fovsim's CUDA kernels on the host, so that they are tested without a GPU.

It has only the part of CuPy that fovsim uses, and is stricter: new memory is poisoned, and mixing host and
device arrays, or synchronising inside a capture, is an error. It says nothing about speed.
"""

from functools import partial

import numpy as np

from . import cuda
from .arrays import allocate, apply, ndarray
from .cuda import launches
from .names import FUNCTIONS, TYPES, UFUNCS
from .raw import RawModule

__all__ = ["RawModule", "cuda", "launches", "ndarray"]
_JOINED_SINGLY = 8  # for more arrays, CuPy uploads a table of their addresses


def __getattr__(name):
    if name in TYPES:
        return getattr(np, name)
    if name not in FUNCTIONS and name not in UFUNCS:
        raise AttributeError(f"The emulator lacks cupy.{name}.")
    return partial(_join if name in ("concatenate", "stack") else apply, getattr(np, name))


def _join(function, arrays, /, *arguments, **options):
    if len(arrays) > _JOINED_SINGLY:
        cuda.outside_capture(f"Joining over {_JOINED_SINGLY} arrays")
    return apply(function, arrays, *arguments, **options)


def empty(shape, dtype=float):
    return allocate(shape, dtype)


def full(shape, fill_value, dtype=None):
    result = allocate(shape, np.result_type(fill_value) if dtype is None else dtype)
    result.fill(fill_value)
    return result


def zeros(shape, dtype=float):
    return full(shape, 0, dtype)


def ones(shape, dtype=float):
    return full(shape, 1, dtype)


def empty_like(prototype, dtype=None):
    return empty(prototype.shape, dtype or prototype.dtype)


def zeros_like(a, dtype=None):
    return zeros(a.shape, dtype or a.dtype)


def asarray(a, dtype=None, order=None):
    if isinstance(a, ndarray):
        return a.astype(dtype or a.dtype, order=order or "K", copy=False)
    host = np.array(a, dtype, order=order or "K")
    transposed = host.flags.f_contiguous and not host.flags.c_contiguous
    result = allocate(host.shape[::-1], host.dtype).T if transposed else allocate(host.shape, host.dtype)
    result.set(host)
    return result


def asnumpy(a):
    return a.get() if isinstance(a, ndarray) else np.asarray(a)
