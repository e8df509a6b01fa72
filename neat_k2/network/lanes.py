"""Arithmetic for kernels, on one number or on a vector with one in each of LANES lanes.

numba would keep such a vector in memory and loop over it. As an LLVM vector it stays in the
processor's registers, which makes a batch several times as fast. The results are the same.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.extending import intrinsic, models, register_model

from neat_k2.network.program import LANES

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


class _LanesType(types.Type):
    pass


register_model(_LanesType)(functools.partial(models.PrimitiveModel, be_type=_VECTOR))
_LANES = _LanesType("lanes")


# It decorates a function from the arguments' types to a signature and a builder of the code.
_instruction: Callable[[Callable[..., Any]], Callable[..., Any]] = intrinsic


def _element(array: Any) -> Any:
    """A plain array holds numbers, and one with LANES columns holds vectors."""
    return array.dtype if array.ndim == 1 else _LANES


def _pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = signature.args[0]
    data = context.make_array(array)(context, builder, arguments[0]).data
    data = builder.bitcast(data, context.get_value_type(_element(array)).as_pointer())
    return builder.gep(data, [arguments[1]], inbounds=True)


@_instruction
def load(_: Any, array: Any, index: Any) -> Any:
    """`array[index]`, without the test for a negative index."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = _pointer(context, builder, signature, arguments)
        return builder.load(pointer, align=array.dtype.bitwidth // 8)

    return _element(array)(array, types.intp), build


@_instruction
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    """`array[index] = value`."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _pointer(context, builder, signature, arguments), align=8)

    return types.void(array, types.intp, _element(array)), build


@_instruction
def zero_for(_: Any, array: Any) -> Any:
    """An element of this array that is 0."""
    kind = _element(array)
    return kind(array), lambda context, *_: ir.Constant(context.get_value_type(kind), None)


@_instruction
def plus(_: Any, first: Any, second: Any) -> Any:
    return first(first, first), lambda _, builder, __, arguments: builder.fadd(*arguments)


@_instruction
def times(_: Any, weight: Any, value: Any) -> Any:
    """The product. One weight multiplies every lane of a vector."""

    def build(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        factor = arguments[0]
        if weight != value:
            index = ir.IntType(32)
            lone = builder.insert_element(ir.Constant(_VECTOR, ir.Undefined), factor, index(0))
            factor = builder.shuffle_vector(lone, lone, ir.VectorType(index, LANES)(None))
        return builder.fmul(factor, arguments[1])

    return value(weight, value), build


@_instruction
def double_from_exponent(_: Any, number: Any) -> Any:
    """The power of two whose stored exponent is the last 11 bits of this double."""

    def build(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        word = ir.IntType(64)
        bits = builder.shl(builder.bitcast(arguments[0], word), word(52))
        return builder.bitcast(bits, ir.DoubleType())

    return types.float64(types.float64), build
