"""Compiles a file of CUDA kernels, and launches them with checked arguments.

CuPy passes arguments as they are, so a Python float for a `float`, or a strided array, would give nonsense.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from fovsim.vision.core.cuda.runtime import cupy, on_device, per_device

SOURCES = {path.name: path for path in Path(__file__).parents[2].rglob("*.cu*")}
"""Every CUDA file of `fovsim.vision`, by a name that is unique among them."""
OPTIONS = ("--std=c++17",)
Extent = int | tuple[int, ...]

_TYPES = {
    "bool": np.bool_,
    "signed char": np.int8,
    "unsigned char": np.uint8,
    "short": np.int16,
    "unsigned short": np.uint16,
    "int": np.int32,
    "unsigned": np.uint32,
    "unsigned int": np.uint32,
    "long long": np.int64,
    "unsigned long long": np.uint64,
    "float": np.float32,
    "double": np.float64,
}
_VECTORS = {"float": np.float32, "int": np.int32, "uint": np.uint32, "uchar": np.uint8}
_KERNEL = re.compile(r"__global__\s+void\s+(?:__launch_bounds__\([^)]*\)\s*)?(\w+)\s*\(([^)]*)\)")


def blocks(count: int, size: int) -> int:
    """How many blocks of that size cover the count."""
    return -(-count // size)


@cache
def source_of(name: str) -> str:
    """The file's text without comments, and with each header that it includes in place, once."""
    seen = set()

    def expand(name: str) -> str:
        if name in seen:
            return ""
        seen.add(name)
        text = re.sub(r"//.*|#pragma once", "", Path(SOURCES.get(name, name)).read_text(encoding="utf-8"))
        return re.sub(r'#include "(.+)"', lambda include: expand(include[1]), text)

    return expand(name)


@dataclass(frozen=True)
class _Parameter:
    declaration: str
    dtype: Any
    """None for a pointer to a structure."""
    alignment: int

    @classmethod
    def parse(cls, declaration: str) -> "_Parameter":
        words = [word for word in re.findall(r"\w+", declaration) if word not in ("const", "__restrict__")]
        kind = " ".join(words[:-1])
        if kind[:-1] in _VECTORS:
            dtype = _VECTORS[kind[:-1]]
            return cls(declaration.strip(), dtype, np.dtype(dtype).itemsize * int(kind[-1]))
        return cls(declaration.strip(), _TYPES.get(kind), 1)

    def convert(self, value: Any) -> Any:
        if "*" not in self.declaration:
            return self.dtype(value)
        fits = value is None or (
            on_device(value)
            and value.flags.c_contiguous
            and (self.dtype is None or value.dtype == self.dtype)
            and value.data.ptr % self.alignment == 0
        )
        if not fits:
            given = f"{type(value)} of {getattr(value, 'dtype', None)}"
            raise TypeError(f"'{self.declaration}' needs a contiguous, aligned device array, not {given}.")
        return value


@cache
def signatures(name: str) -> dict[str, list[_Parameter]]:
    kernels = _KERNEL.findall(source_of(name))
    return {kernel: [*map(_Parameter.parse, parameters.split(","))] for kernel, parameters in kernels}


@per_device
def _module(name: str) -> Any:
    return cupy().RawModule(code=source_of(name), options=OPTIONS)


@per_device
def _function(name: str, kernel: str) -> Any:
    return _module(name).get_function(kernel)


@dataclass(frozen=True)
class Kernels:
    """`Kernels("file.cu").name(grid, block, *arguments)` launches on CuPy's current stream."""

    _file: str

    def __getattr__(self, kernel: str) -> Callable[..., None]:
        if kernel.startswith("_") or kernel not in signatures(self._file):
            raise AttributeError(kernel)
        return partial(self._launch, kernel)

    def _launch(self, kernel: str, grid: Extent, block: Extent, *arguments: Any) -> None:
        pairs = zip(signatures(self._file)[kernel], arguments, strict=True)
        converted = tuple([parameter.convert(value) for parameter, value in pairs])
        if all(grid := _as_tuple(grid)):
            _function(self._file, kernel)(grid, _as_tuple(block), converted)


def _as_tuple(extent: Extent) -> tuple[int, ...]:
    return extent if isinstance(extent, tuple) else (extent,)
