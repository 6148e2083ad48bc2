"""NVRTC, the compiler that CuPy uses, builds every kernel. It needs no GPU."""

import re

import pytest

from fovsim.vision.core.cuda.kernels import OPTIONS, SOURCES, signatures, source_of

nvrtc = pytest.importorskip("cuda.bindings.nvrtc", reason="needs the extra 'gpu'")
CUPYS_OWN_OPTIONS = ("-ftz=true", "--device-as-default-execution-space")
ALLOW_UNUSED = "--diag-suppress=177"  # a header serves several files


def compiled(name, architecture, kind):
    _, program = nvrtc.nvrtcCreateProgram(source_of(name).encode("ascii"), name.encode(), 0, [], [])
    options = [*map(str.encode, (*OPTIONS, *CUPYS_OWN_OPTIONS, ALLOW_UNUSED, f"-arch={architecture}"))]
    (failed,) = nvrtc.nvrtcCompileProgram(program, len(options), options)
    log = bytearray(nvrtc.nvrtcGetProgramLogSize(program)[1])
    nvrtc.nvrtcGetProgramLog(program, log)
    assert not failed and b"warning" not in log, log.decode()
    code = bytearray(getattr(nvrtc, f"nvrtcGet{kind}Size")(program)[1])
    getattr(nvrtc, f"nvrtcGet{kind}")(program, code)
    nvrtc.nvrtcDestroyProgram(program)
    return bytes(code)


@pytest.mark.parametrize("name", sorted(name for name in SOURCES if name.endswith(".cu")))
def test_kernels_compile_for_hopper_and_for_turing(name):
    launched = {kernel.encode() for kernel in signatures(name)}
    assert len(launched) == source_of(name).count("__global__")
    assert set(re.findall(rb"\.text\.(\w+)\0", compiled(name, "sm_90", "CUBIN"))) >= launched
    assert set(re.findall(rb"\.entry (\w+)", compiled(name, "compute_75", "PTX"))) == launched
