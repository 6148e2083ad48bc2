"""Replays a chain of small launches as one CUDA graph, since launching them costs more than running them."""

import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from fovsim.collector import no_collection
from fovsim.vision.core.cuda.runtime import constants_in_use, cupy, current_gpu, on_device

GRAPHS_KEPT = 8


class Replayed:
    """Calls `function` through a graph for each GPU, each set of array shapes and each other argument.

    NumPy and CuPy arguments both reach it as contiguous CuPy arrays, and it returns an array or a tuple of
    them. It may allocate and launch, but not wait for a result, upload or call cuBLAS.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._graphs: dict[Hashable, _Graph] = {}
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return Replayed, (self._function,)

    def __call__(self, *arguments: Any) -> Any:
        key = current_gpu(), *((a.shape, a.dtype) if _is_array(a) else a for a in arguments)
        with self._lock:
            graph = self._graphs.pop(key) if key in self._graphs else _Graph(self._function, arguments)
            self._graphs[key] = graph  # last, as the latest used
            if len(self._graphs) > GRAPHS_KEPT:
                self._graphs.pop(next(iter(self._graphs))).release()
            return graph.replay(arguments)


class _Graph:
    def __init__(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
        self._cuda = cuda = cupy().cuda
        self._device, self._stream = cuda.Device(), cuda.get_current_stream()
        self._inputs = [cupy().empty(a.shape, a.dtype) if _is_array(a) else a for a in arguments]
        self._load(arguments)
        function(*self._inputs)  # compiles and uploads constants, which a capture may not
        self._stream.synchronize()
        # Its temporaries come from a pool of its own, so that no other array is given their addresses.
        self._pool, self._constants = cuda.MemoryPool(), list[Any]()
        recorder = cuda.Stream(non_blocking=True)
        with recorder, cuda.using_allocator(self._pool.malloc), _keeping(self._constants):
            recorder.begin_capture()
            try:
                self._result = function(*self._inputs)
            finally:
                self._graph = recorder.end_capture()

    def replay(self, arguments: tuple[Any, ...]) -> Any:
        stream = self._cuda.get_current_stream()
        if stream.ptr != self._stream.ptr:
            self._stream.synchronize()  # the last replay may still be using the buffers
            self._stream = stream
        self._load(arguments)
        self._graph.launch(stream)
        if isinstance(self._result, tuple):
            return tuple(array.copy() for array in self._result)
        return self._result.copy()

    def release(self) -> None:
        """CuPy never frees the blocks of a pool that is merely dropped."""
        with self._device:
            self._stream.synchronize()
            del self._graph, self._result
            self._pool.free_all_blocks()

    def _load(self, arguments: tuple[Any, ...]) -> None:
        for buffer, value in zip(self._inputs, arguments, strict=True):
            if isinstance(value, np.ndarray):
                buffer.set(np.asarray(value, order="C"))
            elif on_device(value):
                buffer[...] = value


@contextmanager
def _keeping(constants: list[Any]) -> Iterator[None]:
    """Also holds off the garbage collector: freeing device memory would end the capture."""
    token = constants_in_use.set(constants)
    try:
        with no_collection():
            yield
    finally:
        constants_in_use.reset(token)


def _is_array(value: object) -> bool:
    return isinstance(value, np.ndarray) or on_device(value)
