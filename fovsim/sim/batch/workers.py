"""Shares a step's work among threads. Each takes another part when it is free, so that all end together."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

_LEAST_PART = 8  # heads, below which a call costs more than sharing saves


class Part(NamedTuple):
    first: int
    end: int
    whole: int

    def of(self, count: int) -> slice:
        """The same share of so many things."""
        return slice(count * self.first // self.whole, count * self.end // self.whole)


class Workers:
    def __init__(self, threads: int) -> None:
        self._threads, self._pool = threads, ThreadPoolExecutor(max(threads - 1, 1), "fovsim-batch")

    def share(
        self, work: Callable[[Part], None], heads: int, meanwhile: Callable[[], None] | None = None
    ) -> None:
        """Calls `work` for every part. This thread calls `meanwhile` before it joins in."""
        parts = self._parts(max(heads, 1))

        def take_parts() -> None:
            while part := _next(parts):
                work(part)

        others = [self._pool.submit(take_parts) for _ in range(min(self._threads, len(parts)) - 1)]
        try:
            if meanwhile:
                meanwhile()
            take_parts()
        finally:
            for other in others:
                other.result()

    def close(self) -> None:
        self._pool.shutdown()

    def _parts(self, heads: int) -> deque[Part]:
        """Ever smaller ones."""
        parts, first = deque[Part](), 0
        while left := heads - first:
            size = left if self._threads == 1 else max(2 * left // (2 * self._threads + 1), _LEAST_PART)
            parts.append(Part(first, first := min(first + size, heads), heads))
        return parts


def _next(parts: deque[Part]) -> Part | None:
    with suppress(IndexError):
        return parts.popleft()
    return None
