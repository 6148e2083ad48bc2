"""Bilinear filtering of sixteen packed pixels, in 16-bit arithmetic. It is most of a frame's time."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from fovsim.sim.render.raster.simd import WIDTH, LanesType, call

_I32, _I64 = ir.IntType(32), ir.IntType(64)
_HALVES = ir.VectorType(ir.IntType(16), 2 * WIDTH)
# x86 multiplies, rounds and shifts in one instruction, which LLVM does not find by itself.
_ROUNDED_PRODUCTS = (
    ("+avx512bw", "llvm.x86.avx512.pmul.hr.sw.512", 32),
    ("+avx2", "llvm.x86.avx2.pmul.hr.sw", 16),
)


@intrinsic
def bilinear(_: Any, upper: Any, lower: Any, index: Any, bases: Any, fractions: Any) -> Any:
    """Lane k's upper two pixels lie at the memory address `bases[0] + upper.flat[index + k]`, and so on.

    The low half of `fractions` is across + 256 · down, in 256ths.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        features = context.codegen().magic_tuple()[2].split(",")
        emit = _Emitter(builder, next((each[1:] for each in _ROUNDED_PRODUCTS if each[0] in features), None))
        corners = []
        for row, array in enumerate((upper, lower)):
            first = builder.gep(context.make_array(array)(context, builder, values[row]).data, [values[2]])
            corners += emit.pairs(first, builder.extract_value(values[3], row))
        return builder.bitcast(emit.filtered(corners, values[4]), values[4].type)

    return LanesType(types.int32)(
        upper, lower, types.intp, types.UniTuple(types.int64, 2), fractions
    ), generate


class _Emitter:
    def __init__(self, builder: Any, rounded_product: tuple[str, int] | None) -> None:
        self._builder, self._rounded_product = builder, rounded_product

    def pairs(self, offsets: Any, base: Any) -> list[Any]:
        """The left pixels and the right ones. Plain loads beat the processor's own gather instruction."""
        builder, word = self._builder, ir.DoubleType()
        pairs = ir.Constant(ir.VectorType(word, WIDTH), None)
        for lane in map(_I32, range(WIDTH)):
            address = builder.add(builder.sext(builder.load(builder.gep(offsets, [lane])), _I64), base)
            pair = builder.load(builder.inttoptr(address, word.as_pointer()), align=4)
            pairs = builder.insert_element(pairs, pair, lane)
        if self._rounded_product:  # or LLVM would mix the two steps, into more shuffles
            pairs = call(builder, f"llvm.arithmetic.fence.v{WIDTH}f64", pairs.type, pairs)
        pixels = builder.bitcast(pairs, ir.VectorType(_I32, 2 * WIDTH))
        return [builder.bitcast(self._pick(pixels, range(side, 2 * WIDTH, 2)), _HALVES) for side in (0, 1)]

    def filtered(self, corners: list[Any], fractions: Any) -> Any:
        builder = self._builder
        both = self._pick(builder.bitcast(fractions, _HALVES), [half & ~1 for half in range(2 * WIDTH)])
        (across, down), channels = self._bytes(both), []
        for a, b, c, d in zip(*map(self._bytes, corners), strict=True):
            channels.append(self._mix(self._mix(a, c, down), self._mix(b, d, down), across))
        return builder.or_(channels[0], builder.shl(channels[1], _each(8)))

    def _bytes(self, halves: Any) -> tuple[Any, Any]:
        return self._builder.and_(halves, _each(255)), self._builder.lshr(halves, _each(8))

    def _mix(self, first: Any, second: Any, share: Any) -> Any:
        """first + (second − first) · share / 256, rounded. Both ways give the same bits."""
        builder = self._builder
        step = builder.sub(second, first)
        if self._rounded_product is None:
            start = builder.or_(builder.shl(first, _each(8)), _each(128))
            return builder.lshr(builder.add(builder.mul(step, share), start), _each(8))
        (name, count), share, pieces = self._rounded_product, builder.shl(share, _each(7)), []
        for start in range(0, 2 * WIDTH, count):
            factors = [self._pick(factor, range(start, start + count)) for factor in (step, share)]
            pieces.append(call(builder, name, factors[0].type, *factors))
        return builder.add(first, self._pick(pieces[0], range(2 * WIDTH), pieces[-1]))

    def _pick(self, vector: Any, lanes: Any, more: Any = None) -> Any:
        order = ir.Constant(ir.VectorType(_I32, len(lanes)), list(lanes))
        return self._builder.shuffle_vector(vector, more or vector, order)


def _each(value: int) -> Any:
    return ir.Constant(_HALVES, [value] * 2 * WIDTH)
