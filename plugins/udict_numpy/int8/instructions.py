"""The steps of the first pass for which Numba would not choose the vector instructions by itself.

VNNI's `vpdpbusd` adds four products of an unsigned and a signed byte to a 32-bit sum. It never saturates.
"""

from itertools import product
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic

ROWS = 6  # queries that meet a panel at once
LANES = 64  # keys in a panel
GROUP = 4  # bytes of a row that one instruction takes

_FEATURES = cpu_target.target_context.codegen().magic_tuple()[2].split(",")  # those that Numba compiles for
IS_SUPPORTED = bool({"+avx512vnni", "+avxvnni"} & set(_FEATURES) and config.ENABLE_AVX and not config.DISABLE_JIT)
# The sums fill 24 of AVX-512's 32 registers, or 12 of AVX's 16.
_REGISTER_LANES, _REGISTERS = (16, 4) if "+avx512vnni" in _FEATURES else (8, 2)
_INT = ir.IntType(32)
_LINE_LANES = 16  # in a line of the cache
_AHEAD = 1024  # lanes, or 4 KB, to prefetch; a few queries wait for memory, not for arithmetic


@intrinsic
def multiply(typing: Any, queries: Any, starts: Any, panel: Any, sums: Any, is_cold: Any) -> Any:
    """sums[row, lane] = starts[row] + queries[row] · the panel's key `lane`.

    queries: (ROWS, groups) and panel: (groups, LANES), with GROUP bytes in each int32. sums: (ROWS, LANES).
    is_cold: whether the panel comes from memory, and not from the cache.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        queries, starts, panel, sums = _arrays(context, builder, signature.args[:4], arguments[:4])
        groups = builder.extract_value(panel.shape, 0)
        register = ir.VectorType(_INT, _REGISTER_LANES)
        name = f"llvm.x86.avx512.vpdpbusd.{32 * _REGISTER_LANES}"
        add_products = cgutils.get_or_insert_function(builder.module, ir.FunctionType(register, [register] * 3), name)
        for first in range(0, LANES, _REGISTER_LANES * _REGISTERS):
            lanes = range(first, first + _REGISTER_LANES * _REGISTERS, _REGISTER_LANES)
            totals = {}
            for row, lane in product(range(ROWS), lanes):
                start = builder.load(cgutils.gep(builder, starts.data, row))
                totals[row, lane] = cgutils.alloca_once_value(builder, _spread(builder, start, _REGISTER_LANES))
            with cgutils.for_range(builder, groups) as loop:
                line = builder.gep(panel.data, [builder.mul(loop.index, groups.type(LANES))])
                with builder.if_then(arguments[4]):
                    for lane in range(lanes.start, lanes.stop, _LINE_LANES):
                        _prefetch(builder, cgutils.gep(builder, line, lane + _AHEAD))
                keys = {lane: builder.load(_vector_at(builder, line, lane, _REGISTER_LANES), align=4) for lane in lanes}
                for row in range(ROWS):
                    place = builder.add(builder.mul(groups, groups.type(row)), loop.index)
                    query = _spread(builder, builder.load(builder.gep(queries.data, [place])), _REGISTER_LANES)
                    for lane in lanes:
                        total = totals[row, lane]
                        builder.store(builder.call(add_products, [builder.load(total), keys[lane], query]), total)
            for (row, lane), total in totals.items():
                builder.store(
                    builder.load(total), _vector_at(builder, sums.data, row * LANES + lane, _REGISTER_LANES), 4
                )

    return types.void(queries, starts, panel, sums, types.boolean), generate


@intrinsic
def lanes_above(typing: Any, sums: Any, scales: Any, offsets: Any, scale: Any, mark: Any) -> Any:
    """A bit for each of the LANES, set where sums * scales * scale + offsets > mark."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        arrays = _arrays(context, builder, signature.args[:3], arguments[:3])
        sums, scales, offsets = (builder.load(_vector_at(builder, array.data, 0, LANES), align=4) for array in arrays)
        scale, mark = (_spread(builder, number, LANES) for number in arguments[3:])
        scores = builder.fmul(builder.fmul(builder.sitofp(sums, scales.type), scales), scale, flags=["contract"])
        above = builder.fcmp_ordered(">", builder.fadd(scores, offsets, flags=["contract"]), mark)
        return builder.bitcast(above, ir.IntType(LANES))

    return types.int64(sums, scales, offsets, types.float32, types.float32), generate


def _arrays(context: Any, builder: Any, kinds: Any, values: Any) -> list[Any]:
    return [context.make_array(kind)(context, builder, value) for kind, value in zip(kinds, values, strict=True)]


def _prefetch(builder: Any, address: Any) -> None:
    """A hint, which may point past the end of an array."""
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
    prefetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    to_read, into_all_caches, as_data = _INT(0), _INT(3), _INT(1)
    builder.call(prefetch, [builder.bitcast(address, cgutils.voidptr_t), to_read, into_all_caches, as_data])


def _vector_at(builder: Any, numbers: Any, place: int, lanes: int) -> Any:
    return builder.bitcast(
        cgutils.gep(builder, numbers, place), ir.VectorType(numbers.type.pointee, lanes).as_pointer()
    )


def _spread(builder: Any, number: Any, lanes: int) -> Any:
    """The number in each lane of a vector."""
    vector = builder.insert_element(ir.VectorType(number.type, lanes)(ir.Undefined), number, _INT(0))
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INT, lanes)([0] * lanes))
