import importlib
import sys
from functools import cache
from pathlib import Path

import pytest

from fovsim.inputs.errors import InputError
from fovsim.vision.core.cuda.runtime import cupy

EMULATOR = Path(__file__).parent / "emulator"


def _take_cupy():
    return {name: sys.modules.pop(name) for name in list(sys.modules) if name.split(".")[0] == "cupy"}


@cache
def _emulator_modules():
    """Imported under CuPy's name, without disturbing the real one."""
    real = _take_cupy()
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(EMULATOR)
        importlib.import_module("cupy")
    emulated = _take_cupy()
    sys.modules.update(real)
    return emulated


@pytest.fixture
def emulator(monkeypatch):
    for name, module in _emulator_modules().items():
        monkeypatch.setitem(sys.modules, name, module)
    return cupy()


@pytest.fixture(params=["emulated", pytest.param("real", marks=pytest.mark.gpu)])
def cuda(request):
    """CuPy, on the emulator and on a real GPU in turn."""
    if request.param == "emulated":
        return request.getfixturevalue("emulator")
    try:
        return cupy()
    except InputError:
        pytest.skip("there is no GPU, or no CuPy")


@pytest.fixture
def is_emulated(cuda):
    return hasattr(cuda, "launches")
