"""Arithmetic that rounds as written, which the GPU kernels repeat bit for bit.

N counts a map's peaks, so one last bit on a plateau can change that map by tens of percent. The compiler
may therefore neither reorder nor fuse anything here: change a formula only together with its CUDA twin.
"""

from typing import Any

import numpy as np
from numba import float32
from numba.extending import intrinsic

from fovsim.vision.core.kernel_options import decorators

ZERO, ONE = np.float32(0), np.float32(1)
_FINITE = {"nnan", "ninf", "nsz"}  # enough for LLVM to vectorise minima and maxima

kernel, inlined = decorators(fastmath=_FINITE)


def _multiply_add(_typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a·b + c in float32, rounded once on any processor that has the instruction."""

    def generate(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        from llvmlite.ir import FunctionType

        single = values[0].type
        function = builder.module.declare_intrinsic(
            "llvm.fmuladd", [single], FunctionType(single, [single] * 3)
        )
        return builder.call(function, values)

    return float32(float32, float32, float32), generate


fma: Any = intrinsic(_multiply_add)
