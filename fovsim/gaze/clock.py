"""Declared compute times."""

from collections.abc import Iterator
from contextlib import contextmanager

from fovsim.head import Head


@contextmanager
def taking(head: Head, seconds: float) -> Iterator[None]:
    """Makes the block last at least this long on the head's clock. A simulated one would stand still."""
    end = head.now() + seconds
    yield
    head.wait(max(end - head.now(), 0.0))
