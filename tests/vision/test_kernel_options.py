from importlib import import_module
from pkgutil import walk_packages

from numba.extending import is_jitted

import fovsim.vision


def test_a_fresh_and_a_cached_kernel_round_alike():
    """Under fastmath they would not, unless callees are inlined: each would call a copy optimised apart."""
    callees = []
    for module in walk_packages(fovsim.vision.__path__, "fovsim.vision."):
        for kernel in filter(is_jitted, vars(import_module(module.name)).values()):
            if kernel.targetoptions["fastmath"] is True:
                names = map(kernel.py_func.__globals__.get, kernel.py_func.__code__.co_names)
                callees += filter(is_jitted, names)
    assert callees and not [each for each in callees if not each.targetoptions.get("forceinline")]
