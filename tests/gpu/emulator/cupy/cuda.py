"""Streams and graphs. Work runs at once; a capture also keeps it, to run again on the same memory."""

import os
from collections import Counter, deque
from contextlib import contextmanager
from types import SimpleNamespace

launches = deque(maxlen=100_000)
"""The names of the latest kernels, array operations, copies and graph launches."""
_streams, allocators = [], []


class _RuntimeError(RuntimeError):
    pass


class Device:
    current = 0

    def __init__(self, device=None):
        self._index = Device.current if device is None else device

    def __enter__(self):
        self._former = Device.current
        self.use()
        return self

    def __exit__(self, *exception):
        Device.current = self._former

    def use(self):
        if self._index not in range(_device_count()):
            raise _RuntimeError("cudaErrorInvalidDevice")
        Device.current = self._index


def _device_count():
    visible = os.environ.get("CUDA_VISIBLE_DEVICES", "0")
    if not visible:
        raise _RuntimeError("cudaErrorNoDevice")
    return len(visible.split(","))


runtime = SimpleNamespace(
    CUDARuntimeError=_RuntimeError,
    getDeviceCount=_device_count,
    getDevice=lambda: Device.current,
    getDeviceProperties=lambda _: {"name": b"An emulator"},
)


def enqueue(name, work):
    if name:
        launches.append(name)
    if (captured := get_current_stream().captured) is not None:
        captured.append(work)


def outside_capture(what):
    if get_current_stream().captured is not None:
        raise _RuntimeError(f"{what} is not permitted while a stream is capturing.")


class Graph:
    def __init__(self, steps):
        self._steps = steps

    def launch(self, stream=None):
        outside_capture("Launching a graph")
        launches.append("graph")
        for step in self._steps:
            step()


class Stream:
    captured = None

    def __init__(self, null=False, non_blocking=False):
        self.ptr = 0 if null else id(self)

    def __enter__(self):
        _streams.append(self)
        return self

    def __exit__(self, *exception):
        _streams.pop()

    def synchronize(self):
        outside_capture("Synchronising")

    def begin_capture(self):
        outside_capture("A second capture")
        if not self.ptr:
            raise _RuntimeError("The default stream cannot be captured.")
        self.captured = []

    def end_capture(self):
        graph, self.captured = Graph(self.captured), None
        return graph


Stream.null = Stream(null=True)


def get_current_stream():
    return _streams[-1] if _streams else Stream.null


class MemoryPool:
    """It only keeps the accounts, for each device, since emulated arrays live in host memory."""

    def __init__(self):
        self._bytes = Counter()

    def malloc(self, size):
        self._bytes[Device.current] += size

    def total_bytes(self):
        return self._bytes[Device.current]

    def free_all_blocks(self):
        del self._bytes[Device.current]


@contextmanager
def using_allocator(allocator):
    allocators.append(allocator)
    try:
        yield
    finally:
        allocators.pop()
