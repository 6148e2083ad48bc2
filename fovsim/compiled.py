"""`numba.njit` with a cache that workers can fill together, and that notices changes in other files.

Numba chooses the folder: NUMBA_CACHE_DIR, else beside the source, else the user's cache folder.
A damaged file or a full disk costs only the time to compile again.
"""

import hashlib
import inspect
import io
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

from numba.core import event
from numba.core.caching import CompileResultCacheImpl, FunctionCache, IndexDataCacheFile
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys
from numba.core.targetconfig import ConfigStack

from fovsim.compiler import compile_leanly
from fovsim.inputs.errors import warn_once

_COMPILING = "Compiling the kernels that this run is the first to need. That can take ten seconds or more."
COMPILE_EVENT = "fovsim:compile"
"""The Numba event round the compiling of a kernel. Its data are the kernel and the arguments' types."""
_UNCACHED = "Compiling fovsim's kernels, with nowhere to keep them. Set NUMBA_CACHE_DIR to a writable folder."
_UNSAVED = "Cannot keep fovsim's kernels in {} ({}). Make room, or set NUMBA_CACHE_DIR to another folder."
_INHERITED = "fastmath", "error_model", "forceinline", "nrt"


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """A decorator that takes `numba.njit`'s options."""
    return partial(_Kernel, targetoptions={"nopython": True, "no_cfunc_wrapper": True, **options})


class _Kernel(CPUDispatcher):
    def compile(self, signature: Any) -> Any:
        store = self._store
        if store is None:
            warn_once(_UNCACHED)
            return self._compile_afresh(signature)
        if not store.holds(signature, self.targetctx):
            with ExitStack() as stack:
                with suppress(OSError):
                    stack.enter_context(store.lock())  # or every worker would compile it
                if not store.holds(signature, self.targetctx):
                    warn_once(_COMPILING)
                    return self._compile_afresh(signature)
        return super().compile(signature)

    def add_to_cache(self, signature: Any) -> None:
        """Unless it is there, or another process is at work on this kernel."""
        if store := self._store:
            with suppress(TimeoutError), store.lock().acquire(blocking=False):
                if not store.holds(signature, self.targetctx):
                    self._compile_afresh(signature)

    def _compile_afresh(self, signature: Any) -> Any:
        with event.trigger_event(COMPILE_EVENT, (self, signature)):
            return compile_leanly(super().compile, signature, self.targetctx)

    @property
    def _numba_type_(self) -> Any:
        """What another kernel calls: a copy without a wrapper for Python, a cache or machine code of its own.

        It inherits the options that it does not set. One copy serves each choice of them, or a kernel's
        results would depend on which caller was compiled first.
        """
        caller = ConfigStack.top_or_none()
        inherited = tuple(
            repr(getattr(caller, name, None)) for name in _INHERITED if name not in self.targetoptions
        )
        if inherited not in self._callees:
            options = self.targetoptions | {"no_cpython_wrapper": True}
            self._callees[inherited] = CPUDispatcher(self.py_func, targetoptions=options)
        return self._callees[inherited]._numba_type_

    @cached_property
    def _callees(self) -> dict[tuple[str, ...], CPUDispatcher]:
        return {}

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


class _CheckedFiles(IndexDataCacheFile):
    """Numba's files, each ending in a checksum, which pickle passes over. Damaged machine code would run."""

    def save(self, key: Any, data: Any) -> None:
        try:
            super().save(key, (key, data))
        except OSError as error:
            warn_once(_UNSAVED.format(self._cache_path, error.strerror))

    def load(self, key: Any) -> Any:
        """Once an index is lost, its numbers go to other signatures, so each entry repeats its key."""
        stored_key, data = super().load(key) or (None, None)
        return data if stored_key == key else None

    def _load_index(self) -> Any:
        return super()._load_index() if _is_whole(self._index_path) else {}

    def _load_data(self, name: str) -> Any:
        return super()._load_data(name) if _is_whole(self._data_path(name)) else None

    @contextmanager
    def _open_for_write(self, path: str) -> Iterator[io.BytesIO]:
        yield (contents := io.BytesIO())
        with super()._open_for_write(path) as file:
            file.write(contents.getvalue() + _checksum(contents.getvalue()))


def _checksum(contents: bytes) -> bytes:
    return zlib.crc32(contents, 1).to_bytes(4)  # started from 0, four zeroed bytes would pass


def _is_whole(path: str) -> bool:
    try:
        stored = Path(path).read_bytes()
    except OSError:
        return False
    return stored[-4:] == _checksum(stored[:-4])


class _Store(FunctionCache):
    _impl_class = _NamedByContent

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)
        self._lock_name = f"{function.__module__}.{function.__name__}.lock"

    def lock(self) -> Any:
        from filelock import FileLock

        return FileLock(Path(self.cache_path, self._lock_name))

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
        elif inspect.isfunction(value) and value.__module__.startswith("fovsim."):  # compiled into the kernel
            yield from _ingredients(value)
        elif isinstance(value, int | float | tuple):
            yield repr(value).encode()
        elif (module := inspect.getmodule(value)) and module.__name__.startswith("fovsim."):
            yield _contents(inspect.getfile(module))


@cache
def _contents(path: str) -> bytes:
    return hashlib.sha256(Path(path).read_bytes()).digest()
