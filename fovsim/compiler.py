"""Spares Numba the work that fovsim's kernels never use."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partialmethod
from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.types.functions import BaseFunction

from fovsim.collector import no_collection

_NO_ENGINE = SimpleNamespace(set_env=lambda name, environment: None)
_resolve_call = BaseFunction.get_call_type
_operations: dict[tuple[Any, tuple], Any] = {}


def compile_leanly(compile_kernel: Callable[[Any], Any], signature: Any, context: Any) -> Any:
    """Numba's lock keeps other threads' functions out meanwhile."""
    from fovsim.direct_calls import direct_call  # it loads much of the compiler, which a warm run never needs

    with global_compiler_lock, no_collection():  # collecting would take a tenth of the time
        context.refresh()  # Numba's runtime and other packages' extensions need its own libraries
        with (
            _replaced(context.codegen(), "_library_class", _LeanLibrary),
            _replaced(BaseFunction, "get_call_type", partialmethod(_resolve_call_once, direct_call)),
        ):
            return compile_kernel(signature)


# CPython maps and unmaps 16 kB of stack whenever calls cross the end of the last piece, as the compiler's do
# all the time. A frame of just over 256 kB makes it map twice that, once.
compile_leanly.__code__ = compile_leanly.__code__.replace(co_stacksize=2**15)


@contextmanager
def _replaced(owner: Any, name: str, value: Any) -> Iterator[None]:
    usual = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, usual)


def _resolve_call_once(
    function: Any, direct_call: Any, context: Any, arguments: tuple, keywords: dict
) -> Any:
    """Numba tries dozens of templates for each `+`, in each round of type inference and again to lower it."""
    if not keywords and (direct := direct_call(function.typing_key, context, arguments)):
        signature, function._impl_keys[direct[0].args] = direct
        return signature
    key = function, tuple(arguments)
    if keywords or getattr(function.typing_key, "__module__", None) != "_operator":
        return _resolve_call(function, context, arguments, keywords)
    if signature := _operations.get(key):
        function._impl_keys[signature.args] = function.typing_key
        return signature
    signature = _resolve_call(function, context, arguments, keywords)
    if function.get_impl_key(signature) is function.typing_key:  # an overload depends on its caller's options
        _operations[key] = signature
    return signature


class _LeanLibrary(JITCodeLibrary):
    """One function's code. Unless Python calls it, it is only linked into others, without machine code."""

    _is_loaded = False

    @property
    def codegen(self) -> Any:
        return _NO_ENGINE if self._finalized and not self._is_loaded else self._codegen

    def add_ir_module(self, module: Any) -> None:
        # One that calls into Python, as `print` does, needs its environment, which is set when it is loaded.
        self._is_loaded |= module.name == "wrapper" or "numba_gil_ensure" in module.globals
        if self._is_loaded or module.name != "cfunc_wrapper":
            super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        """Numba builds a pipeline even for each declaration. A wrapper needs only the passes that follow."""
        module.data_layout = self._codegen._data_layout
        for function in () if module.name == "wrapper" else module.functions:
            if not function.is_declaration:
                passes, builder = self._codegen._function_pass_manager()
                passes.run(function, builder)

    def _finalize_final_module(self) -> None:
        if self._is_loaded:
            super()._finalize_final_module()
        else:
            self._finalized = True
