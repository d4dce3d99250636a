"""Lanes: eight counts, or eight floats, that a lean kernel works on at once.

The compiler does this by itself only for long loops, and a histogram has a few dozen bands.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import int32_t, intp_t

from arm_dash.lean import Code, instructions, llvm, opaque_type

LANES = 8

_COUNTS, _FLOATS = ir.VectorType(int32_t, LANES), ir.VectorType(ir.DoubleType(), LANES)
_ONES = _COUNTS([1] * LANES)
_counts, _floats = opaque_type(_COUNTS), opaque_type(_FLOATS)


@instructions(types.Tuple([_counts, _floats]))
def zeros(_code: Code) -> Any:
    return ir.Constant.literal_struct([_COUNTS(None), _FLOATS(None)])


@instructions(_counts)
def load(code: Code, counts: Any, slot: Any, row: Any, band: Any) -> Any:
    """`counts[slot, row, band : band + LANES]`, even past the end of the row."""
    rows, bands = (code.extract_value(counts.shape, axis) for axis in (1, 2))
    start = code.gep(
        counts.data, [code.add(code.mul(code.add(code.mul(slot, rows), row), bands), band)]
    )
    stored = ir.VectorType(start.type.pointee, LANES)
    return code.zext(code.load(code.bitcast(start, stored.as_pointer()), align=1), _COUNTS)


@instructions(_counts)
def first(code: Code, counts: Any, total: Any) -> Any:
    """The first so many lanes, and 0 in the others."""
    lone = code.insert_element(_COUNTS(None), code.trunc(total, int32_t), int32_t(0))
    beyond = code.sub(_COUNTS([*range(LANES)]), code.shuffle_vector(lone, lone, _COUNTS(None)))
    return code.and_(counts, code.ashr(beyond, _COUNTS([31] * LANES)))


@instructions(types.int64)
def one(code: Code, counts: Any, lane: Any) -> Any:
    return code.sext(code.extract_element(counts, lane), intp_t)


@instructions(_counts)
def exchanged(code: Code, total: Any, taken: Any, given: Any) -> Any:
    """`total - taken + given`."""
    return code.add(code.sub(total, taken), given)


@instructions(_counts)
def plus_smaller(code: Code, total: Any, a: Any, b: Any) -> Any:
    return code.add(total, llvm(code, f"umin.v{LANES}i32", _COUNTS, a, b))


@instructions(types.int32)
def sum_counts(code: Code, counts: Any) -> Any:
    return llvm(code, f"vector.reduce.add.v{LANES}i32", int32_t, counts)


@instructions(_floats)
def ratios(code: Code, below: Any, above: Any, factor: Any = _ONES) -> Any:
    """`above * factor / max(below, 1)`."""
    below = code.sitofp(llvm(code, f"smax.v{LANES}i32", _COUNTS, below, _ONES), _FLOATS)
    return code.fdiv(code.fmul(code.sitofp(above, _FLOATS), code.sitofp(factor, _FLOATS)), below)


@instructions(_floats)
def plus(code: Code, a: Any, b: Any) -> Any:
    return code.fadd(a, b)


@instructions(types.float64)
def sum_in_turn(code: Code, start: Any, floats: Any) -> Any:
    """`start` plus one lane after another, so that lanes of 0 never change how it rounds."""
    return llvm(code, f"vector.reduce.fadd.v{LANES}f64", start.type, start, floats)
