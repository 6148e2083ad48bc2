"""`numba.njit` with a cache that workers can fill together, and that notices changes in other files.

Numba chooses the folder: NUMBA_CACHE_DIR, else beside the source, else the user's cache folder.
"""

import hashlib
import inspect
import logging
from collections.abc import Callable, Iterator
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys

from fovsim.collector import no_collection

_COMPILING = "Compiling fovsim's kernels. This happens once, and can take half a minute."
_UNCACHED = "Compiling fovsim's kernels, with nowhere to keep them. Set NUMBA_CACHE_DIR to a writable folder."


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """A decorator that takes `numba.njit`'s options."""
    return partial(_Kernel, targetoptions={"nopython": True, **options})


class _Kernel(CPUDispatcher):
    def compile(self, signature: Any) -> Any:
        store = self._store
        if store is None:
            _say(_UNCACHED)
        elif not store.holds(signature, self.targetctx):
            from filelock import FileLock

            # Unlocked, every worker would compile it, and two signatures could be given one file.
            with FileLock(Path(store.cache_path, f"{self.__module__}.{self.__name__}.lock")):
                if not store.holds(signature, self.targetctx):
                    _say(_COMPILING)
                with no_collection():  # it would take an eighth of the time
                    return super().compile(signature)
        return super().compile(signature)

    @cached_property
    def _store(self) -> "_Store | None":
        """Made at the first call, when the functions that this one calls exist."""
        try:
            self._cache = _Store(self.py_func)
        except RuntimeError:
            return None
        return self._cache


class _NamedByContent(CompileResultCacheImpl):
    def __init__(self, function: Callable[..., Any]) -> None:
        self._digest = hashlib.sha256(b"".join(_ingredients(function))).hexdigest()[:12]
        super().__init__(function)

    def get_filename_base(self, name: str, flags: str) -> str:
        return super().get_filename_base(f"{name}-{self._digest}", flags)


class _Store(FunctionCache):
    _impl_class = _NamedByContent

    def holds(self, signature: Any, context: Any) -> bool:
        return self._cache_file.load(self._index_key(signature, context.codegen())) is not None

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba would first load its whole compiler and SciPy, which takes longer than all the kernels."""
        rtsys.initialize(context)
        return self._load_overload(signature, context)


def _ingredients(function: Any) -> Iterator[bytes]:
    """The constants and the source files that go into a kernel. Numba itself watches only its own file."""
    yield _contents(inspect.getfile(function))
    for value in (function.__globals__.get(name) for name in function.__code__.co_names):
        if isinstance(value, CPUDispatcher):
            yield from _ingredients(value.py_func)
        elif isinstance(value, int | float | tuple):
            yield repr(value).encode()
        elif (module := inspect.getmodule(value)) and module.__name__.startswith("fovsim."):
            yield _contents(inspect.getfile(module))


@cache
def _contents(path: str) -> bytes:
    return hashlib.sha256(Path(path).read_bytes()).digest()


@cache
def _say(message: str) -> None:
    logging.getLogger("fovsim").warning(message)
