"""Lanes: eight counts that a kernel works on at once. Only kernels can call these functions.

The compiler does this by itself only for long loops, and a histogram has a few dozen bands.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import int32_t, intp_t
from numba.extending import models, register_model

from arm_dash.lean import Code, instructions, llvm

LANES = 8

_COUNTS, _FLOATS = ir.VectorType(int32_t, LANES), ir.VectorType(ir.DoubleType(), LANES)
_ONES = _COUNTS([1] * LANES)


class _Lanes(types.Type):  # type: ignore[misc]
    """To numba, a plain LLVM vector."""


register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _COUNTS))
_lanes = _Lanes("lanes")


@instructions(_lanes)
def load_lanes(code: Code, counts: Any, slot: Any, row: Any, band: Any) -> Any:
    """The int32 `counts[slot, row, band : band + LANES]`, even past the end of the row."""
    rows, bands = (code.extract_value(counts.shape, axis) for axis in (1, 2))
    first = code.add(code.mul(code.add(code.mul(slot, rows), row), bands), band)
    return code.load(code.bitcast(code.gep(counts.data, [first]), _COUNTS.as_pointer()), align=4)


@instructions(_lanes)
def first_lanes(code: Code, lanes: Any, total: Any) -> Any:
    """The first so many lanes, and 0 in the others."""
    one = code.insert_element(_COUNTS(None), code.trunc(total, int32_t), int32_t(0))
    beyond = code.sub(_COUNTS([*range(LANES)]), code.shuffle_vector(one, one, _COUNTS(None)))
    return code.and_(lanes, code.ashr(beyond, _COUNTS([31] * LANES)))


@instructions(types.int64)
def one_lane(code: Code, lanes: Any, lane: Any) -> Any:
    return code.sext(code.extract_element(lanes, lane), intp_t)


@instructions(_lanes)
def exchanged(code: Code, total: Any, taken: Any, given: Any) -> Any:
    """`total - taken + given`."""
    return code.add(code.sub(total, taken), given)


@instructions(types.int32)
def sum_of_smaller(code: Code, first: Any, second: Any) -> Any:
    smaller = llvm(code, f"smin.v{LANES}i32", _COUNTS, first, second)
    return llvm(code, f"vector.reduce.add.v{LANES}i32", int32_t, smaller)


@instructions(types.float64)
def add_ratios(code: Code, total: Any, below: Any, above: Any, factor: Any = _ONES) -> Any:
    """`total` plus each `above * factor / max(below, 1)` in turn, so it rounds as a loop would."""
    below = code.sitofp(llvm(code, f"smax.v{LANES}i32", _COUNTS, below, _ONES), _FLOATS)
    ratios = code.fdiv(code.fmul(code.sitofp(above, _FLOATS), code.sitofp(factor, _FLOATS)), below)
    return llvm(code, f"vector.reduce.fadd.v{LANES}f64", total.type, total, ratios)
