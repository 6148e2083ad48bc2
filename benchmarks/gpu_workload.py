"""One row of the GPU benchmark."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Workload:
    name: str
    cpu: Callable[[], object]
    cuda: Callable[[], object]
    per_call: int = 1
    """Frames in one call."""
    target: float | None = None
    """Milliseconds per frame on an H100."""
