"""Sixteen-wide SIMD values for Numba kernels.

LLVM vectorises neither short spans nor paired texel loads by itself, so the pixel loops spell their vectors
out. LLVM lowers these portable vector types to whatever the processor has. Arithmetic takes two `Lanes`, or
`Lanes` and then a scalar, which is converted to the lanes' type. Nothing here checks bounds.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from fovsim.compiled import compiled

WIDTH = 16
_I32 = ir.IntType(32)


Lanes = Any
"""For annotations: such values exist only inside kernels."""


class LanesType(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        self.is_float = isinstance(dtype, types.Float)
        super().__init__(f"Lanes({dtype})")


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: LanesType) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), WIDTH))


def _spread(context: Any, builder: Any, value: Any, source: Any, lanes: LanesType) -> Any:
    if source == lanes:
        return value
    blank = ir.Constant(context.get_value_type(lanes), None)
    first = builder.insert_element(blank, context.cast(builder, value, source, lanes.dtype), _I32(0))
    return builder.shuffle_vector(first, blank, ir.Constant(ir.VectorType(_I32, WIDTH), None))


def call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def _binary(emit: Callable[..., Any]) -> Any:
    return intrinsic(lambda _, left, right: (left(left, right), partial(_generate, emit)))


def _generate(emit: Callable[..., Any], context: Any, builder: Any, signature: Any, values: Any) -> Any:
    left, right = signature.args
    return emit(builder, left.is_float, values[0], _spread(context, builder, values[1], right, left))


def _define(python_operator: Any, emit: Callable[..., Any], result: LanesType | None = None) -> None:
    """With `overload`, Numba would compile a function for each operator and pair of types."""
    type_callable(python_operator)(lambda _: lambda a, b: (result or a) if isinstance(a, LanesType) else None)
    for right in (LanesType, types.Number, types.Boolean):
        lower_builtin(python_operator, LanesType, right)(partial(_generate, emit))


def _instruction(for_floats: str, for_integers: str) -> Callable[..., Any]:
    return lambda builder, is_float, a, b: getattr(builder, for_floats if is_float else for_integers)(a, b)


def _comparison(symbol: str) -> Callable[..., Any]:
    return lambda builder, is_float, a, b: (builder.fcmp_ordered if is_float else builder.icmp_signed)(
        symbol, a, b
    )


def _chooser(symbol: str) -> Callable[..., Any]:
    return lambda builder, is_float, a, b: builder.select(_comparison(symbol)(builder, is_float, a, b), a, b)


_define(operator.add, _instruction("fadd", "add"))
_define(operator.sub, _instruction("fsub", "sub"))
_define(operator.mul, _instruction("fmul", "mul"))
_define(operator.truediv, _instruction("fdiv", "sdiv"))
_define(operator.and_, _instruction("", "and_"))
_define(operator.or_, _instruction("", "or_"))
_define(operator.xor, _instruction("", "xor"))
_define(operator.lshift, _instruction("", "shl"))
_define(operator.rshift, _instruction("", "lshr"))
_define(operator.lt, _comparison("<"), LanesType(types.boolean))
_define(operator.gt, _comparison(">"), LanesType(types.boolean))
_define(operator.eq, _comparison("=="), LanesType(types.boolean))
# Both turn NaN into their second argument, which keeps texel addresses in bounds.
at_most = _binary(_chooser("<"))
at_least = _binary(_chooser(">"))


@intrinsic
def lane_numbers(_: Any) -> Any:
    """0, 1, ... 15 as float32."""
    numbers = ir.Constant(ir.VectorType(ir.FloatType(), WIDTH), [float(lane) for lane in range(WIDTH)])
    return LanesType(types.float32)(), lambda *_: numbers


def _pointer(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    element = builder.gep(context.make_array(array_type)(context, builder, array).data, [index])
    return builder.bitcast(element, context.get_value_type(LanesType(array_type.dtype)).as_pointer())


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """Sixteen elements of a C-contiguous array, from a flat index."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_pointer(context, builder, array, *values), align=1)

    return LanesType(array.dtype)(array, types.intp), generate


@intrinsic
def element(_: Any, array: Any, index: Any) -> Any:
    """One element, from a flat index."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(
            builder.gep(context.make_array(array)(context, builder, values[0]).data, [values[1]])
        )

    return array.dtype(array, types.intp), generate


@intrinsic
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _pointer(context, builder, array, *values[:2]), align=1)

    return types.void(array, types.intp, LanesType(array.dtype)), generate


@intrinsic
def store_rgb(_: Any, array: Any, index: Any, pixels: Any) -> Any:
    """Three bytes of each packed pixel, into a uint8 array from a flat index."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        packed = builder.bitcast(values[2], ir.VectorType(ir.IntType(8), 4 * WIDTH))
        kept = ir.Constant(ir.VectorType(_I32, 3 * WIDTH), [k for k in range(4 * WIDTH) if k % 4 < 3])
        rgb, pointer = (
            builder.shuffle_vector(packed, packed, kept),
            _pointer(context, builder, array, *values[:2]),
        )
        builder.store(rgb, builder.bitcast(pointer, rgb.type.as_pointer()), align=1)

    return types.void(array, types.intp, pixels), generate


@intrinsic
def where(_: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(values[0], _spread(context, builder, values[1], chosen, otherwise), values[2])

    return otherwise(mask, chosen, otherwise), generate


@intrinsic
def convert(_: Any, lanes: Any, dtype: Any) -> Any:
    """Between floats and int32 (towards zero), or between int32 and int64."""
    result = LanesType(dtype.instance_type)
    widens = result.dtype.bitwidth > lanes.dtype.bitwidth
    name = "fptosi" if lanes.is_float else "sitofp" if result.is_float else "sext" if widens else "trunc"

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return getattr(builder, name)(values[0], context.get_value_type(result))

    return result(lanes, dtype), generate


def _unary(name: str) -> Any:
    @intrinsic
    def operation(_: Any, lanes: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return call(builder, f"llvm.{name}.v{WIDTH}f{lanes.dtype.bitwidth}", values[0].type, values[0])

        return lanes(lanes), generate

    return operation


floor, ceil, square_root = _unary("floor"), _unary("ceil"), _unary("sqrt")


@intrinsic
def as_bits(_: Any, mask: Any) -> Any:
    """Lane k as bit k."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.zext(builder.bitcast(values[0], ir.IntType(WIDTH)), ir.IntType(64))

    return types.int64(mask), generate


def _prefetch(builder: Any, pointer: Any) -> None:
    pointer = builder.bitcast(pointer, _I32.as_pointer())
    call(builder, "llvm.prefetch.p0", ir.VoidType(), pointer, _I32(0), _I32(3), _I32(1))


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Starts to bring an element into the cache. The flat index may lie outside the array."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        _prefetch(builder, _pointer(context, builder, array, *values))

    return types.void(array, types.intp), generate


@intrinsic
def prefetch_first(_: Any, addresses: Any) -> Any:
    """The same for the memory address in the first lane."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        _prefetch(builder, builder.inttoptr(builder.extract_element(values[0], _I32(0)), _I32.as_pointer()))

    return types.void(addresses), generate


@intrinsic
def look_up(_: Any, base: Any, indices: Any) -> Any:
    """The int32 at each of these indices of the array at the memory address `base`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first, found = builder.inttoptr(values[0], _I32.as_pointer()), ir.Constant(values[1].type, None)
        for lane in map(_I32, range(WIDTH)):
            index = builder.zext(builder.extract_element(values[1], lane), ir.IntType(64))
            found = builder.insert_element(found, builder.load(builder.gep(first, [index])), lane)
        return found

    return indices(types.int64, indices), generate


_CACHE_LINE = 64
_ALTERNATE_BYTES = 0x00FF00FF


def padded_buffer(width: int, height: int, dtype: type, blank: bool = True) -> np.ndarray:
    """Rows with room for a vector that starts at their last pixel. Each row starts a cache line."""
    pitch = (width // WIDTH + 2) * WIDTH
    memory: np.ndarray = (np.zeros if blank else np.empty)(height * pitch + WIDTH, dtype)
    first = -memory.ctypes.data % _CACHE_LINE // memory.itemsize
    return memory[first : first + height * pitch].reshape(height, pitch)


def rgb_buffer(width: int, height: int) -> np.ndarray:
    """A contiguous uint8 picture, with room after it for a vector that starts at its last pixel."""
    return np.empty(3 * (height * width + WIDTH), np.uint8)[: 3 * height * width].reshape(height, width, 3)


def as_bytes(packed: np.ndarray, width: int) -> np.ndarray:
    """A (h, w, 4) view of a padded buffer."""
    return packed.view(np.uint8).reshape(len(packed), -1, 4)[:, :width]


@compiled(inline="always")
def mix(first: Lanes, second: Lanes, share: Lanes) -> Lanes:
    """first + (second − first) · share / 256, two channels to a multiplication."""
    red_blue, green = first & _ALTERNATE_BYTES, first & 0xFF00
    red_blue = ((second & _ALTERNATE_BYTES) - red_blue) * share + (red_blue << 8) + 0x00800080
    green = ((second & 0xFF00) - green) * share + (green << 8) + 0x8000
    return ((red_blue >> 8) & _ALTERNATE_BYTES) | ((green >> 8) & 0xFF00)


@compiled(inline="always")
def _lit_channel(pixels: Lanes, shift: int, light: Lanes) -> Lanes:
    value = convert((pixels >> shift) & 255, np.float32) * light + 0.5
    return convert(at_most(value, 255), np.int32) << shift


@compiled()
def illuminate(pixels: Lanes, light: Lanes, gains: tuple[float, float, float]) -> Lanes:
    red, green = _lit_channel(pixels, 0, light * gains[0]), _lit_channel(pixels, 8, light * gains[1])
    return red | green | _lit_channel(pixels, 16, light * gains[2])
