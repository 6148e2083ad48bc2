"""`RawModule`: builds CUDA source with g++, and runs it through threads.h.

With FOVSIM_CHECK_ACCESSES set, accesses.h also checks every load, store and overflow. That is much slower.
"""

import ctypes
import hashlib
import itertools
import math
import os
import re
import subprocess
from functools import cache, partial
from pathlib import Path

import numpy as np
from numpy.lib.array_utils import byte_bounds

from .arrays import check_guards, ndarray
from .cuda import enqueue

HERE = Path(__file__).parent
FLAGS = (
    "-std=c++17 -O2 -march=native -shared -fPIC -fvisibility=hidden -fno-strict-aliasing -fno-math-errno "
    "-U_FORTIFY_SOURCE -fcf-protection=none -fsanitize=alignment,bounds -w"
)
CHECKING_FLAGS = (
    " -O1 -fsanitize=kernel-address --param asan-instrumentation-with-call-threshold=0 --param asan-stack=0"
    " --param asan-globals=0 -fsanitize=float-cast-overflow,signed-integer-overflow"
)
ENTRY = """extern "C" [[gnu::visibility("default")]] const char* launch_{0}(
    const uint3* sizes, void** values, const char* bytes, bool backwards) {{
    using namespace kernels;
    constexpr int bounds[] = {{{1}}};
    if (sizes[1].x * sizes[1].y * sizes[1].z > bounds[0]) return "the block exceeds the launch bounds";
    return emulator::launch<kernels::{0}>(kernels::{0}, sizes, values, bytes, backwards);
}}
"""
UNBOUNDED_THREADS = 512  # without launch bounds, a larger block may run out of registers
_directions = itertools.cycle([False, True, True, False, True])


@cache
def _library(code, checking):
    kernels = re.findall(r'extern "C"\s+__global__\s+void\s+(?:__launch_bounds__\((.*?)\)\s*)?(\w+)', code)
    headers = [HERE / "threads.h", HERE / "intrinsics/cuda.h", *sorted(HERE.glob("intrinsics/*.h"))]
    headers += [HERE / "accesses.h"] * checking
    flags = FLAGS + CHECKING_FLAGS * checking
    body = code.replace('extern "C"', "")
    # g++ ignores a section inside a template, so only the kernels' own shared memory is poisoned.
    source = "".join(path.read_text() for path in dict.fromkeys(headers))
    source += f"namespace kernels {{ namespace {{\n#line 1\n{body}\n}} }}\n"
    source += "".join(ENTRY.format(name, bounds or UNBOUNDED_THREADS) for bounds, name in kernels)
    built = HERE / "__pycache__" / f"{hashlib.sha256((flags + source).encode()).hexdigest()[:20]}.so"
    if not built.exists():
        built.parent.mkdir(exist_ok=True)
        draft = built.with_suffix(f".{os.getpid()}")
        command = ["g++", *flags.split(), "-x", "c++", "-", "-o", draft]
        subprocess.run(command, input=source, text=True, check=True)
        draft.replace(built)
    return ctypes.PyDLL(built)  # holds the GIL, since the fibres are not re-entrant


def _packed(value):
    if value is None or isinstance(value, ndarray):
        return np.array(0 if value is None else value.data.ptr, np.uint64)
    if isinstance(value, np.ndarray):
        raise TypeError("A kernel cannot take a host array.")
    return np.array(value)


def _launch(name, code, grid, block, arguments):
    library = _library(code, "FOVSIM_CHECK_ACCESSES" in os.environ)
    entry = getattr(library, f"launch_{name}")
    entry.restype = ctypes.c_char_p
    sizes = np.array([(*grid, 1, 1)[:3], (*block, 1, 1)[:3]], np.uint32)
    if not sizes.all() or math.prod(block) > 1024 or sizes[1, 2] > 64 or sizes[0, 1:].max() > 65535:
        raise RuntimeError(f"{name}: CUDA refuses the grid {grid} with the block {block}.")
    values = [_packed(value) for value in arguments]
    addresses = np.array([value.ctypes.data for value in values], np.uint64)

    def run():
        if hasattr(library, "allow"):
            bounds = np.array([byte_bounds(a.host) for a in arguments if isinstance(a, ndarray)], np.uint64)
            library.allow(bounds.ctypes, len(bounds))
        widths = bytes(value.itemsize for value in values)
        if failure := entry(sizes.ctypes, addresses.ctypes, widths, ctypes.c_bool(next(_directions))):
            raise RuntimeError(f"{name}: {failure.decode()}")
        check_guards(name, arguments)

    run()
    enqueue(name, run)


class RawModule:
    def __init__(self, *, code, options=()):
        self._code = code

    def get_function(self, name):
        return partial(_launch, name, self._code)
