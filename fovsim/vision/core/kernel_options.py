"""Numba's options for the vision kernels.

A `callee` or an `inlined` function has no wrapper for Python, which takes as long to compile as a small loop.
Only other kernels may call one.
"""

from typing import Any, NamedTuple

from fovsim.compiled import compiled


class Decorators(NamedTuple):
    kernel: Any
    callee: Any
    """Not for sums that fastmath may reorder: a fresh and a cached kernel would call different copies."""
    inlined: Any


def decorators(fastmath: bool | set[str]) -> Decorators:
    # LLVM vectorises divisions only if they cannot raise.
    options = {"fastmath": fastmath, "error_model": "numpy", "no_cfunc_wrapper": True}
    return Decorators(
        compiled(**options, nogil=True),
        compiled(**options, no_cpython_wrapper=True),
        compiled(**options, no_cpython_wrapper=True, forceinline=True),
    )


kernel, callee, inlined = decorators(fastmath=True)  # and sums only if it may reorder them
exact = decorators(fastmath=False)
