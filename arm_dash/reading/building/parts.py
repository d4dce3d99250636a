"""What one block contributes: its lines, and the columns that have a role."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from arm_dash.arrays import Bools, Ints
from arm_dash.reading.blocks import Block
from arm_dash.reading.cells.columns import Column, bools, is_list, is_text
from arm_dash.reading.cells.numbers import (
    matches,
    plain_digits,
)
from arm_dash.reading.planning.heads import placeholders
from arm_dash.reading.planning.plans import Plan, with_role
from arm_dash.reading.vocabulary import ANONYMOUS, TOTAL_ROW

__all__ = ["PRODUCT", "Part", "part_of_lines", "part_of_rows"]

PRODUCT = ""  # the key of the product names in `by_line`; no column has this name

_RUN_ROLES = ("basket", "date", "time", "store", "customer", "segments")
_LINE_ROLES = ("code", "quantity", "amount", "profit", "cost", "status", "categories")


@dataclass(frozen=True, eq=False)
class Part:
    """A block's lines. A *run* is consecutive lines that agree on everything about their basket.

    Where a row is a basket, each row is a run, which may have no lines.
    """

    lengths: Ints  # per run
    by_run: dict[str, Column]
    by_line: dict[str, Column]
    not_data: Bools  # per run: a total row or a repeated header
    empty: Bools  # per run: a row with nothing in it, where a row is a basket


def part_of_lines(block: Block, plan: Plan) -> Part:
    by_row = _columns(block, plan, _RUN_ROLES)
    changes = np.zeros(block.height, bool)
    changes[:1] = True
    for column in by_row.values():
        changes[1:] |= column.codes[1:] != column.codes[:-1]
    starts = np.flatnonzero(changes)
    by_run = _tidied({name: column.take(starts) for name, column in by_row.items()}, plan)
    by_line = _tidied(_columns(block, plan, _LINE_ROLES), plan)
    by_line[PRODUCT] = block.column(plan.positions[plan.decided.item or ""])
    not_data = _has_no_real_id(by_run, plan, len(starts))
    lengths = np.diff(starts, append=block.height)
    return Part(lengths, by_run, by_line, not_data, np.zeros(len(starts), bool))


def part_of_rows(
    block: Block,
    plan: Plan,
    rows: Ints,
    products: Column,
    not_data: Bools,
    empty: Bools | None = None,
) -> Part:
    """The part for any layout with a row per basket. Product i stands in row `rows[i]`."""
    by_run = _tidied(_columns(block, plan, _RUN_ROLES), plan)
    details = _tidied(_columns(block, plan, ["status"]), plan)
    by_line = {name: column.take(rows) for name, column in details.items()} | {PRODUCT: products}
    lengths = np.bincount(rows, minlength=block.height)
    if empty is None:
        empty = (lengths == 0) & (not plan.head.table.counts_empty_rows)
    not_data = not_data | _has_no_real_id(by_run, plan, block.height)
    return Part(lengths, by_run, by_line, not_data & plan.decided.cleans("totals"), empty)


def _columns(block: Block, plan: Plan, roles: Sequence[str]) -> dict[str, Column]:
    # A position past every column gives empty cells, for a file that lacks the column.
    return {
        name: block.column(plan.positions.get(name, block.width))
        for name in with_role(plan.decided, roles)
    }


def _tidied(columns: dict[str, Column], plan: Plan) -> dict[str, Column]:
    ids = with_role(plan.decided, ("basket", "customer", "store", "code"))
    tidied = {}
    for name, column in columns.items():
        if is_list(column.values):
            column = Column(column.codes, column.text)
        column = column.tidied(placeholders(plan.decided))
        if name in ids and is_text(column.values):
            column = Column(column.codes, _plain_ids(column.values, name == plan.decided.customer))
        tidied[name] = column
    return tidied


def _plain_ids(ids: pa.Array, are_customers: bool) -> pa.Array:
    ids = plain_digits(ids)
    if pc.any(pc.ends_with(ids, ".0")).as_py():  # they were saved as floats
        ids = pc.replace_substring_regex(ids, r"^(\d+)\.0$", r"\1")
    if are_customers and (anonymous := matches(ids, ANONYMOUS)).any():
        ids = pc.if_else(anonymous, "", ids)
    return ids


def _has_no_real_id(by_run: dict[str, Column], plan: Plan, runs: int) -> Bools:
    """The runs whose id is a word such as Total, or the column's own name."""
    found = np.zeros(runs, bool)
    for name in plan.decided.basket or () if plan.decided.cleans("totals") else ():
        column = by_run[name]
        if is_text(column.values) and name in plan.positions:
            header = "".join(plan.head.first.names[plan.positions[name] :][:1]) or name
            odd = matches(column.values, TOTAL_ROW) | bools(pc.equal(column.values, header))
            found |= odd[column.codes]
    return found
