"""A stand-in for CuPy that runs fovsim's CUDA kernels on the host, so that they are tested without a GPU.

It has only the part of CuPy that fovsim uses, and is stricter: new memory is poisoned, and mixing host and
device arrays, or synchronising inside a capture, is an error. It says nothing about speed.
"""

from functools import partial

import numpy as np

from . import cuda
from .arrays import allocate, apply, ndarray
from .cuda import launches
from .raw import RawModule

__all__ = ["RawModule", "cuda", "launches", "ndarray"]
_AS_IN_NUMPY = {
    *("ascontiguousarray", "broadcast_to", "concatenate", "expand_dims", "moveaxis", "reshape", "stack"),
    *("argmax", "argmin", "clip", "copyto", "cumsum", "max", "mean", "min", "round", "sum", "take", "where"),
}
_MAY_SYNCHRONISE = {"argsort", "array_equal", "dot", "einsum", "flatnonzero", "matmul", "repeat", "tile"}


def __getattr__(name):
    member = getattr(np, name)
    if isinstance(member, type):
        return member
    if name in _MAY_SYNCHRONISE:
        cuda.outside_capture(name)
    elif name not in _AS_IN_NUMPY and not isinstance(member, np.ufunc):
        raise AttributeError(f"The emulator lacks cupy.{name}.")
    return partial(apply, member)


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


def empty_like(a, dtype=None):
    return empty(a.shape, dtype or a.dtype)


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
