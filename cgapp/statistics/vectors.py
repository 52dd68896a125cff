"""Eight doubles as one value in a kernel.

The passes over rows add short runs of numbers at scattered places, which numba's own vectoriser leaves scalar or
wraps in checks that cost more than the sums. LLVM maps these few operations to whatever the processor has.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from cgapp.compiled import kernel

LANES = 8
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_TYPE = _LanesType()
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    """numba's decorator. A kernel calls the result without the definition's first argument."""
    return intrinsic(definition)


def _pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    start = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(start, [arguments[1]]), _VECTOR.as_pointer())


@_intrinsic
def load(typing_context: Any, array: Any, offset: Any) -> Any:
    """The eight numbers from `offset` on in a contiguous array of doubles. Bounds are not checked."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_pointer(context, builder, signature, arguments), align=8, typ=_VECTOR)

    return _TYPE(array, types.int64), generate


@_intrinsic
def prefetch(typing_context: Any, array: Any, offset: Any) -> Any:
    """Start bringing the numbers at `offset` into the cache, for a later `load`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        pointer = builder.bitcast(_pointer(context, builder, signature, arguments), cgutils.voidptr_t)
        builder.call(function, [pointer, *map(cgutils.int32_t, (0, 3, 1))])  # to read, all cache levels, data
        return context.get_dummy_value()

    return types.void(array, types.int64), generate


@_intrinsic
def store(typing_context: Any, array: Any, offset: Any, lanes: Any) -> Any:
    """The reverse of `load`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _pointer(context, builder, signature, arguments), align=8)
        return context.get_dummy_value()

    return types.void(array, types.int64, _TYPE), generate


@_intrinsic
def plus_product(typing_context: Any, total: Any, left: Any, right: Any) -> Any:
    """`total + left · right`, lane by lane. `left` may be one number for all lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        factor = arguments[1]
        if left != _TYPE:
            factor = ir.Constant(_VECTOR, None)
            for lane in range(LANES):
                factor = builder.insert_element(factor, arguments[1], cgutils.int32_t(lane))
        return builder.fadd(arguments[0], builder.fmul(factor, arguments[2], flags=["contract"]), flags=["contract"])

    return _TYPE(_TYPE, _TYPE if left == _TYPE else types.float64, _TYPE), generate


@kernel
def aligned_zeros(rows: int, columns: int | np.int64) -> np.ndarray:
    """Zeros whose rows start on a cache line, where `columns` is a multiple of eight."""
    spare = np.zeros(rows * columns + LANES)
    skip = -(np.int64(spare.ctypes.data) // 8) % LANES
    return spare[skip : skip + rows * columns].reshape((rows, columns))


def padded(columns: int) -> int:
    return -(-columns // LANES) * LANES
