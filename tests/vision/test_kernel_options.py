import subprocess
import sys
from importlib import import_module
from pkgutil import walk_packages

from numba.extending import is_jitted

import fovsim.vision

DESCRIBE = """
import hashlib, numpy as np
from fovsim.vision.sift import features

rng = np.random.default_rng(0)
found = features.octave_features(rng.integers(0, 255, (32, 32), np.uint8).repeat(4, 0).repeat(4, 1))
print(len(found.points), hashlib.sha256(b"".join(map(np.ndarray.tobytes, found))).hexdigest())
"""


def test_a_fresh_and_a_cached_kernel_round_alike(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    command = [sys.executable, "-c", DESCRIBE]
    fresh, cached = (subprocess.run(command, capture_output=True, text=True, check=True) for _ in range(2))
    assert "Compiling" in fresh.stderr and "Compiling" not in cached.stderr
    assert fresh.stdout == cached.stdout and int(fresh.stdout.split()[0]) > 50


def test_every_callee_of_a_fastmath_kernel_is_inlined():
    """Otherwise a fresh and a cached kernel would each call a copy that was optimised apart."""
    callees = []
    for module in walk_packages(fovsim.vision.__path__, "fovsim.vision."):
        for kernel in filter(is_jitted, vars(import_module(module.name)).values()):
            if kernel.targetoptions.get("fastmath") is True:
                names = map(kernel.py_func.__globals__.get, kernel.py_func.__code__.co_names)
                callees += filter(is_jitted, names)
    assert callees and not [
        each for each in callees if not {"forceinline", "inline"} & each.targetoptions.keys()
    ]
