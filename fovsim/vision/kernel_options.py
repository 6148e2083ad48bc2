"""Numba's options for the vision kernels.

A `callee` or an `inlined` function has no wrapper for Python, which takes as long to compile as a small loop.
Only other kernels may call one.
"""

from typing import Any

from fovsim.compiled import compiled


def decorators(fastmath: bool | set[str]) -> tuple[Any, Any, Any]:
    """Those for a kernel, a callee and an inlined function."""
    # LLVM vectorises divisions only if they cannot raise.
    options = {"fastmath": fastmath, "error_model": "numpy", "no_cfunc_wrapper": True}
    return (
        compiled(**options, nogil=True),
        compiled(**options, no_cpython_wrapper=True),
        compiled(**options, no_cpython_wrapper=True, forceinline=True),
    )


kernel, callee, inlined = decorators(fastmath=True)  # and sums only if it may reorder them
