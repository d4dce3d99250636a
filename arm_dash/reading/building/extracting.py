"""From a block of rows to lines, with one function for each layout."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from arm_dash.arrays import Bools, Ints
from arm_dash.errors import InputError
from arm_dash.reading.blocks import Block, ranges
from arm_dash.reading.cells.columns import Column, bools, is_list, is_text
from arm_dash.reading.cells.numbers import (
    LETTER,
    decimal_evidence,
    matches,
    parse_numbers,
    plain_digits,
)
from arm_dash.reading.planning.heads import placeholders
from arm_dash.reading.planning.list_cells import split_cell
from arm_dash.reading.planning.plans import Plan, with_role
from arm_dash.reading.planning.top import column_names
from arm_dash.reading.vocabulary import ABSENT, ANONYMOUS, PRESENT, TOTAL_ROW, TOTALS

__all__ = ["PRODUCT", "Part", "extract"]

PRODUCT = ""  # the key of the product names in `by_line`; no column has this name

_RUN_ROLES = ("basket", "date", "time", "store", "customer", "segments")
_LINE_ROLES = ("code", "quantity", "amount", "profit", "cost", "status", "categories")


@dataclass(frozen=True, eq=False)
class Part:
    """A block's lines. A *run* is consecutive lines that agree on everything about their basket.

    Where a row is a basket, each row is a run, which may have no lines.
    """

    rows: int
    lengths: Ints  # per run
    by_run: dict[str, Column]
    by_line: dict[str, Column]
    not_data: Bools  # per run: a total row or a repeated header
    empty: Bools  # per run: a row with nothing in it, where a row is a basket


def extract(block: Block, plan: Plan) -> Part:
    return _LAYOUTS[plan.decided.layout or "lines"](block, plan)


def _lines(block: Block, plan: Plan) -> Part:
    _check_width(block, plan)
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
    return Part(block.height, lengths, by_run, by_line, not_data, np.zeros(len(starts), bool))


def _lists(block: Block, plan: Plan) -> Part:
    cells = block.cells(lambda column: ~column.blank, plan.not_products)
    not_data = np.zeros(block.height, bool)
    if not plan.head.table.holds_lists:
        texts = cells.column.text

        def count(wanted: Bools) -> Ints:
            return np.bincount(cells.rows[wanted[cells.column.codes]], minlength=block.height)

        totals, words = count(matches(texts, f"^({TOTALS}):?$")), count(matches(texts, LETTER))
        not_data = (totals == words) & (totals == 1) & (count(matches(texts, r"\d")) > 0)
        if header := plan.head.top.header:
            named = count(bools(pc.is_in(texts, pa.array(header, texts.type))))
            not_data |= (named >= len(header) - len(plan.not_products)) & (named > 0)
    return _rows(block, plan, cells.rows, cells.column, not_data)


def _list_in_a_cell(block: Block, plan: Plan) -> Part:
    position, separator = (
        plan.positions[plan.decided.item or ""],
        plan.decided.item_separator or ",",
    )
    column = block.column(position)
    lists, not_data = column.values, np.zeros(block.height, bool)
    if not is_list(lists):
        texts = column.tidied(placeholders(plan.decided)).text.cast(pa.string())
        if plan.head.top.header:
            not_data = bools(pc.equal(texts, plan.head.first.names[position]))[column.codes]
        if matches(texts, r'^[\[{(]|"|set\(').any():
            split = [split_cell(text, separator) for text in texts.to_pylist()]
            offsets = np.cumsum([0, *map(len, split)], dtype=np.int32)
            lists = pa.ListArray.from_arrays(
                offsets, pa.array(chain.from_iterable(split), pa.string())
            )
        else:
            lists = pc.split_pattern(texts, separator)
    offsets = lists.offsets.to_numpy()
    starts, stops = offsets[:-1][column.codes], offsets[1:][column.codes]
    names = Column.of(lists.values)
    uncounted = pc.replace_substring_regex(
        names.text, r"^\s*\d{1,3} ?[x×] (\D)", r"\1"
    )  # 2 x Latte
    products = Column(names.codes[ranges(starts, stops)], uncounted)
    rows, filled = np.repeat(np.arange(block.height), stops - starts), products.filled()
    return _rows(block, plan, rows[filled], products.take(filled), not_data)


def _one_hot(block: Block, plan: Plan) -> Part:
    empty = frozenset(placeholders(plan.decided)) | ABSENT

    def is_marked(column: Column) -> Bools:
        if not is_text(column.values):
            return parse_numbers(column.values) > 0
        texts = [text.strip() for text in column.values.to_pylist()]
        return np.array(
            [text not in empty and text.casefold() not in ABSENT for text in texts], bool
        )

    cells = block.cells(is_marked, plan.not_products)
    marks = cells.column.tidied(()).distinct()
    numbers = parse_numbers(
        marks.text, plan.decided.decimal or decimal_evidence(marks.text) or "point"
    )
    yes = (numbers > 0) | np.array(
        [text.casefold() in PRESENT for text in marks.text.to_pylist()], bool
    )
    names = pa.array(column_names(plan.head.first.names, block.width))
    odd = np.flatnonzero((~yes & np.isnan(numbers))[marks.codes])
    written = marks.text.take(marks.codes[odd]).cast(pa.string())
    is_name = bools(pc.equal(written, names.take(cells.positions[odd])))
    not_data = np.bincount(cells.rows[odd], minlength=block.height) >= len(names) - len(
        plan.not_products
    )
    not_data |= _has_no_real_id(
        _tidied(_columns(block, plan, ["basket"]), plan), plan, block.height
    )
    if len(unclear := odd[~is_name & ~not_data[cells.rows[odd]]]):
        raise InputError(
            f'The column "{names[cells.positions[unclear[0]]]}" of this one-hot table holds a cell '
            "that is neither a number nor yes or no. Correct it, or choose another layout."
        )
    present = yes[marks.codes]
    present[odd] = True
    empty_rows = np.bincount(_filled_rows(block, plan), minlength=block.height) == 0
    products = Column(cells.positions[present], names)
    return _rows(block, plan, cells.rows[present], products, not_data, empty_rows)


def _check_width(block: Block, plan: Plan) -> None:
    """A cell beyond the header means that a separator inside a name or number shifted the rest."""
    width = plan.head.header_cells
    if plan.head.table.separator and width and block.width > width:
        extra = block.cells(lambda column: ~column.tidied(()).blank, range(width))
        if len(extra.rows):
            item = block.column(plan.positions[plan.decided.item or ""]).cells(extra.rows[:1])[0]
            raise InputError(
                f'In "{plan.head.table.name}", a row with the product "{item[:40]}" has more cells '
                f'than the header. Put cells that hold "{plan.head.table.separator}" in quotation '
                "marks, or export the file again."
            )


def _filled_rows(block: Block, plan: Plan) -> Ints:
    """The rows in which something is written, looking no further than it must."""
    fences = [text for text in placeholders(plan.decided) if text.startswith("`")]
    fences += ["-"] * ("-" not in plan.head.first.rows[-1])  # a row of units or a rule
    # Where absence is written out as 0 or No, an id alone does not make a basket.
    skipped = plan.not_products if plan.head.first.is_dense else ()
    if block.column(0 if not skipped else block.width - 1).tidied(fences).filled().all():
        return np.arange(block.height)
    return block.cells(lambda column: ~column.tidied(fences).blank, skipped).rows


def _rows(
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
    not_data = (not_data & plan.decided.cleans("totals")) | _has_no_real_id(
        by_run, plan, block.height
    )
    return Part(block.height, lengths, by_run, by_line, not_data, empty)


def _columns(block: Block, plan: Plan, roles: "list[str] | tuple[str, ...]") -> dict[str, Column]:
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


_LAYOUTS: dict[str, Callable[[Block, Plan], Part]] = {
    "lines": _lines,
    "lists": _lists,
    "cell": _list_in_a_cell,
    "one-hot": _one_hot,
}
