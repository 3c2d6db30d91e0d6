"""Vectors of 16 floats for Numba. LLVM lowers them to whatever the processor has: AVX-512, AVX2 or NEON.

Arrays are C-contiguous and are indexed flat, without bounds checks.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from peerlode_topic_model.sampling.state import LANES

_INT = ir.IntType(32)
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTS = ir.VectorType(_INT, LANES)
_IOTA = ir.Constant(_INTS, list(range(LANES)))


class _Vector(types.Type):
    def __init__(self) -> None:
        super().__init__("Vector")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


_VECTOR = _Vector()


def _shuffle(builder: Any, a: Any, b: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(a, b, ir.Constant(_INTS, lanes))


def _repeat(builder: Any, value: Any) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, LANES), None)
    return _shuffle(builder, builder.insert_element(empty, value, _INT(0)), empty, [0] * LANES)


def _floats(context: Any, builder: Any, signature: Any, args: Any, index: int) -> Any:
    """An argument as a vector; a number is repeated."""
    if signature.args[index] == _VECTOR:
        return args[index]
    return _repeat(builder, context.cast(builder, args[index], signature.args[index], types.float32))


def _address(context: Any, builder: Any, signature: Any, args: Any, pointee: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    offset = context.cast(builder, args[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(data, [offset]), pointee.as_pointer())


def _call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    function_type = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, function_type, name), args)


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _across(builder: Any, vector: Any, combine: Any) -> Any:
    for step in 8, 4, 2, 1:
        vector = combine(vector, _shuffle(builder, vector, vector, [lane ^ step for lane in range(LANES)]))
    return vector


def _lanewise(emit: Any) -> Any:
    @intrinsic
    def operation(_: Any, a: Any, b: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return emit(builder, *(_floats(context, builder, signature, args, i) for i in (0, 1)))

        return _VECTOR(a, b), generate

    return operation


def _define(symbol: Any, instruction: str) -> None:
    operation = _lanewise(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=["contract"]))
    overload(symbol)(lambda a, b: (lambda a, b: operation(a, b)) if _VECTOR in (a, b) else None)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
maximum = _lanewise(_larger)


@intrinsic
def with_shape(_: Any, array: Any, sizes: Any) -> Any:
    """The same array, whose shape ends in `sizes`. If those are constants, the compiler now knows."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        view = context.make_array(array)(context, builder, args[0])
        for axis, size in enumerate(cgutils.unpack_tuple(builder, args[1]), array.ndim - len(sizes)):
            view.shape = builder.insert_value(view.shape, size, axis)
        return view._getvalue()

    return array(array, sizes), generate


@intrinsic
def splat(_: Any, value: Any) -> Any:
    return _VECTOR(value), lambda context, builder, signature, args: _floats(context, builder, signature, args, 0)


@intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    """From float32, int32 or uint16."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if array.dtype == types.uint16:
            shorts = _address(context, builder, signature, args, ir.VectorType(ir.IntType(16), LANES))
            return builder.sitofp(builder.zext(builder.load(shorts, align=2), _INTS), _FLOATS)
        if array.dtype == types.int32:
            return builder.sitofp(builder.load(_address(context, builder, signature, args, _INTS), align=4), _FLOATS)
        return builder.load(_address(context, builder, signature, args, _FLOATS), align=4)

    return _VECTOR(array, offset), generate


@intrinsic
def store(_: Any, array: Any, offset: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args, _FLOATS), align=4)

    return types.void(array, offset, vector), generate


@intrinsic
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = _address(context, builder, signature, args, ir.IntType(8))
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, _INT(0), _INT(3), _INT(1))

    return types.void(array, offset), generate


@intrinsic
def running_sum(_: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        total, zeros = args[0], ir.Constant(_FLOATS, None)
        for step in 1, 2, 4, 8:
            shifted = _shuffle(builder, zeros, total, [LANES + lane - step for lane in range(LANES)])
            total = builder.fadd(total, shifted)
        return total

    return _VECTOR(vector), generate


@intrinsic
def last(_: Any, vector: Any) -> Any:
    """The last lane, in every lane."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _shuffle(builder, args[0], args[0], [LANES - 1] * LANES)

    return _VECTOR(vector), generate


@intrinsic
def largest(_: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.extract_element(_across(builder, args[0], lambda a, b: _larger(builder, a, b)), _INT(0))

    return types.float32(vector), generate


@intrinsic
def count_at_most(_: Any, a: Any, b: Any) -> Any:
    """In how many lanes a ≤ b."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        mask = builder.bitcast(builder.fcmp_ordered("<=", args[0], args[1]), ir.IntType(LANES))
        return builder.zext(builder.ctpop(mask), ir.IntType(64))

    return types.int64(a, b), generate


@intrinsic
def sum_of(_: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.extract_element(_across(builder, args[0], builder.fadd), _INT(0))

    return types.float32(vector), generate


@intrinsic
def choose(_: Any, condition: Any, a: Any, b: Any) -> Any:
    """`a if condition else b` as a conditional move, for a condition that no branch predictor could learn."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        chosen = builder.select(*args)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return a(condition, a, b), generate


@intrinsic
def exp2(_: Any, vector: Any) -> Any:
    """2^x for x ≤ 0, to 0.02%, and never under 2^-40."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def constant(value: float) -> Any:
            return ir.Constant(_FLOATS, [value] * LANES)

        x = _larger(builder, args[0], constant(-40.0))
        whole = _call(builder, f"llvm.floor.v{LANES}f32", _FLOATS, x)
        fraction, power = builder.fsub(x, whole), constant(0.0790209)
        for coefficient in 0.2249466, 0.6960324, 1.0:
            power = _call(builder, f"llvm.fmuladd.v{LANES}f32", _FLOATS, power, fraction, constant(coefficient))
        exponent = builder.shl(builder.fptosi(whole, _INTS), ir.Constant(_INTS, [23] * LANES))
        return builder.bitcast(builder.add(builder.bitcast(power, _INTS), exponent), _FLOATS)

    return _VECTOR(vector), generate
