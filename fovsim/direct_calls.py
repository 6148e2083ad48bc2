"""Writes `min`, `max`, `int`, `np.empty` and `np.zeros` straight into a kernel, as Numba would write them.

Numba would compile a function for every set of types and options.
"""

import operator
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_builtin
from numba.core.targetconfig import ConfigStack
from numba.core.typing.npydecl import parse_shape
from numba.cpython.builtins import do_minmax
from numba.np.arrayobj import _empty_nd_impl, _parse_empty_args

_ANY = types.VarArg(types.Any)


def direct_call(function: Any, context: Any, arguments: tuple) -> tuple[Any, Any] | None:
    """The signature and the key of its code, or None for a call that is left to Numba."""
    caller = ConfigStack.top_or_none()
    if caller and caller.fastmath:  # LLVM would order its sums differently, which changes their last bits
        return None
    arguments = tuple(map(types.unliteral, arguments))
    are_numbers = all(isinstance(each, types.Integer | types.Float) for each in arguments)
    if function in (min, max) and are_numbers and len(arguments) > 1:
        return context.unify_types(*arguments)(*arguments), _least if function is min else _greatest
    if function is int and are_numbers and len(arguments) == 1:
        return (arguments[0] if isinstance(arguments[0], types.Integer) else types.intp)(*arguments), _whole
    if function in (np.empty, np.zeros) and len(arguments) in (1, 2) and (axes := parse_shape(arguments[0])):
        dtype = arguments[1] if len(arguments) == 2 else types.DType(types.float64)
        if isinstance(dtype, types.DTypeSpec):
            return types.Array(dtype.dtype, axes, "C")(*arguments), _empty if function is np.empty else _zeros
    return None


def _own_key(lower: Any) -> Any:
    return lower_builtin(lower, _ANY)(lower)


@_own_key
def _least(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return do_minmax(context, builder, signature.args, values, operator.lt)


@_own_key
def _greatest(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return do_minmax(context, builder, signature.args, values, operator.gt)


@_own_key
def _whole(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return context.cast(builder, values[0], signature.args[0], signature.return_type)


@_own_key
def _empty(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    kind, shape = _parse_empty_args(context, builder, signature, values)
    return _empty_nd_impl(context, builder, kind, shape)._getvalue()


@_own_key
def _zeros(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    value = _empty(context, builder, signature, values)
    array = context.make_array(signature.return_type)(context, builder, value)
    cgutils.memset(builder, array.data, builder.mul(array.itemsize, array.nitems), 0)
    return value
