"""NVRTC builds every kernel, through CuPy's own compiler, which needs no GPU."""

import re

import pytest

from fovsim.vision.gpu.kernels import FOLDER, OPTIONS, signatures, source_of

FILES = sorted(path.name for path in FOLDER.glob("*.cu"))


@pytest.mark.parametrize("architecture", ["75", "90"], ids=["Turing", "Hopper"])
@pytest.mark.parametrize("name", FILES)
def test_kernels_compile(name, architecture):
    compiler = pytest.importorskip("cupy.cuda.compiler", reason="needs CuPy")
    binary, _ = compiler.compile_using_nvrtc(source_of(name), OPTIONS, architecture)
    assert binary.startswith(b"\x7fELF")
    assert set(re.findall(rb"\.text\.(\w+)\0", binary)) >= {kernel.encode() for kernel in signatures(name)}
    assert len(signatures(name)) == source_of(name).count("__global__")
