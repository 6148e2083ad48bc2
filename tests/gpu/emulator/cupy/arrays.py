"""Device arrays: NumPy arrays behind CuPy's restrictions, with a guard zone at each end."""

import operator
import sys
from types import SimpleNamespace

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from .cuda import allocators, enqueue, launches, outside_capture
from .names import METHODS, PROPERTIES, check_keywords

GUARD = 4096
POISON = 0xFF  # NaN as a float, and -1 as an integer
ALIGNMENT = 256


def allocate(shape, dtype):
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    for allocator in allocators[-1:]:
        allocator(size)
    memory = np.full(size + 2 * GUARD + ALIGNMENT, POISON, np.uint8)
    start = GUARD + -memory.ctypes.data % ALIGNMENT
    inside = memory[start : start + size]
    enqueue(None, lambda: inside.fill(POISON))
    return ndarray(inside.view(dtype).reshape(shape), (memory[:start], memory[start + size :]))


def check_guards(kernel, arguments):
    for position, array in enumerate(arguments):
        if isinstance(array, ndarray) and any(guard.min() != POISON for guard in array.guards):
            raise RuntimeError(f"{kernel} wrote outside its argument {position}.")


def _unwrapped(value, found):
    if isinstance(value, ndarray):
        found.append(value)
        return value.host
    if isinstance(value, np.ndarray):
        raise TypeError("CuPy does not mix its arrays with NumPy's.")
    if isinstance(value, dict):
        return {key: _unwrapped(item, found) for key, item in value.items()}
    return type(value)(_unwrapped(v, found) for v in value) if isinstance(value, list | tuple) else value


def apply(function, *arguments, **options):
    """Runs a NumPy function as CuPy would: it gives a view, a new array or a change in place."""
    check_keywords(function.__name__, options)
    inputs = []
    arguments, options = _unwrapped(arguments, inputs), _unwrapped(options, inputs)

    def compute():
        with np.errstate(all="ignore"):
            return function(*arguments, **options)

    result = compute()
    if result is None or options.get("out") is not None:
        enqueue(function.__name__, compute)
    if result is None:
        return None
    for array in inputs:
        if isinstance(result, np.ndarray) and (
            result is array.host or np.may_share_memory(result, array.host)
        ):
            return array if result is array.host else ndarray(result, array.guards)
    order = np.argsort(np.negative(result.strides), kind="stable") if function is np.ndarray.astype else None
    fresh = allocate(np.shape(result if order is None else result.transpose(order)), result.dtype)
    if order is not None:  # astype alone keeps its input's layout
        fresh.host = fresh.host.transpose(np.argsort(order))
    fresh.host[...] = result
    enqueue(function.__name__, lambda: np.copyto(fresh.host, compute()))
    return fresh


def _index(key):
    parts = []
    for part in key if isinstance(key, tuple) else (key,):
        if isinstance(part, list | np.ndarray):
            outside_capture("Indexing with a host array")
            part = np.asarray(part).tolist()
        elif isinstance(part, ndarray) and part.dtype == bool:
            outside_capture("Indexing with a mask")
        parts.append(part)
    return tuple(parts) if any(part is ... for part in parts) else (*parts, ...)


class ndarray(NDArrayOperatorsMixin):
    __hash__ = None

    def __init__(self, host, guards):
        self.host, self.guards = host, guards

    @property
    def data(self):
        return SimpleNamespace(ptr=self.host.ctypes.data)

    @property
    def T(self):
        return apply(np.transpose, self)

    def get(self):
        outside_capture("A download")
        launches.append("download")
        return self.host.copy()

    def set(self, arr):
        outside_capture("An upload")
        if type(arr) is not np.ndarray or (arr.shape, arr.dtype) != (self.shape, self.dtype):
            raise TypeError("set needs a NumPy array of the same shape and type.")
        if not self.flags.forc:
            raise RuntimeError("Cannot set to non-contiguous array")
        launches.append("upload")
        self.host[...] = arr

    def item(self):
        return self.get().item()

    def tolist(self):
        return self.get().tolist()

    def __array__(self, *arguments, **options):
        raise TypeError("Implicit conversion to a NumPy array is not allowed. Use .get().")

    def __array_ufunc__(self, ufunc, method, *inputs, **options):
        if method != "__call__":
            return NotImplemented
        if ufunc is np.matmul:
            outside_capture("cuBLAS")
        return apply(ufunc, *inputs, **options)

    def __array_function__(self, function, types, arguments, options):
        return getattr(sys.modules[__package__], function.__name__)(*arguments, **options)

    def __getitem__(self, key):
        return apply(operator.getitem, self, _index(key))

    def __setitem__(self, key, value):
        if isinstance(value, list | tuple):
            raise TypeError("CuPy cannot assign a sequence.")
        apply(operator.setitem, self, _index(key), value)

    def __len__(self):
        return len(self.host)

    def __iter__(self):
        return (self[index] for index in range(len(self)))

    def __bool__(self):
        return bool(self.get())

    def __int__(self):
        return int(self.get())

    def __float__(self):
        return float(self.get())

    def __repr__(self):
        return f"device {self.host!r}"


def _method(name):
    return lambda self, *arguments, **options: apply(getattr(np.ndarray, name), self, *arguments, **options)


for _name in PROPERTIES:
    setattr(ndarray, _name, property(operator.attrgetter(f"host.{_name}")))
for _name in METHODS:
    setattr(ndarray, _name, _method(_name))
