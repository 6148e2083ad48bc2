"""Numba's options for the vision kernels."""

from typing import Any, NamedTuple

from fovsim.compiled import compiled


class Decorators(NamedTuple):
    kernel: Any
    inlined: Any


def decorators(fastmath: bool | set[str]) -> Decorators:
    # LLVM vectorises divisions only if they cannot raise.
    options = {"fastmath": fastmath, "error_model": "numpy"}
    return Decorators(compiled(**options, nogil=True), compiled(**options, forceinline=True))


kernel, inlined = decorators(fastmath=True)  # and sums only if it may reorder them
exact = decorators(fastmath=False)
