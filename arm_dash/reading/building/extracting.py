"""From a block of rows to lines, with one function for each layout."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from arm_dash.arrays import Bools, Ints
from arm_dash.errors import InputError
from arm_dash.reading.blocks import Block, ranges
from arm_dash.reading.building.parts import Part, part_of_lines, part_of_rows
from arm_dash.reading.cells.columns import Column, bools, is_list, is_text
from arm_dash.reading.cells.numbers import (
    LETTER,
    decimal_evidence,
    matches,
    parse_numbers,
)
from arm_dash.reading.planning.heads import placeholders
from arm_dash.reading.planning.list_cells import split_cell
from arm_dash.reading.planning.plans import Plan
from arm_dash.reading.planning.top import column_names
from arm_dash.reading.vocabulary import ABSENT, PRESENT, ROW_LABEL, TOTALS

__all__ = ["extract"]

_COUNTED = r"^\s*\d{1,3} ?[x×] (\D)"  # as in "2 x Latte"


def extract(block: Block, plan: Plan) -> Part:
    return _LAYOUTS[plan.decided.layout or "lines"](block, plan)


def _lines(block: Block, plan: Plan) -> Part:
    _check_width(block, plan)
    return part_of_lines(block, plan)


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
    products = cells.column
    if plan.head.first.is_labelled and not plan.head.table.holds_lists:
        products = Column(products.codes, pc.replace_substring_regex(products.text, ROW_LABEL, ""))
    return part_of_rows(block, plan, cells.rows, products, not_data)


def _list_in_a_cell(block: Block, plan: Plan) -> Part:
    position = plan.positions[plan.decided.item or ""]
    column = block.column(position)
    lists, not_data = column.values, np.zeros(block.height, bool)
    if not is_list(lists):
        texts = column.tidied(placeholders(plan.decided)).text.cast(pa.string())
        lists = _split(texts, plan.decided.item_separator or ",")
        if plan.head.top.header:
            not_data = bools(pc.equal(texts, plan.head.first.names[position]))[column.codes]
    offsets = lists.offsets.to_numpy()
    starts, stops = offsets[:-1][column.codes], offsets[1:][column.codes]
    names = Column.of(lists.values)
    uncounted = pc.replace_substring_regex(names.text, _COUNTED, r"\1")
    products = Column(names.codes[ranges(starts, stops)], uncounted)
    rows, filled = np.repeat(np.arange(block.height), stops - starts), products.filled()
    return part_of_rows(block, plan, rows[filled], products.take(filled), not_data)


def _one_hot(block: Block, plan: Plan) -> Part:
    def is_marked(column: Column) -> Bools:
        if not is_text(column.values):
            return parse_numbers(column.values) > 0
        return ~_is_in(column.tidied(placeholders(plan.decided)).values, ABSENT)

    cells = block.cells(is_marked, plan.not_products)
    marks = cells.column.tidied(()).distinct()
    decimal = plan.decided.decimal or decimal_evidence(marks.text) or "point"
    numbers, yes = parse_numbers(marks.text, decimal), _is_in(marks.text, PRESENT)
    names = pa.array(column_names(plan.head.first.names, block.width))
    # A word may be the product's own name. A whole row of words is a header again.
    words = np.flatnonzero((~yes & np.isnan(numbers))[marks.codes])
    written = marks.text.take(marks.codes[words]).cast(pa.string())
    is_name = bools(pc.equal(written, names.take(cells.positions[words])))
    product_total = len(names) - len(plan.not_products)
    not_data = np.bincount(cells.rows[words], minlength=block.height) >= product_total
    if len(unclear := words[~is_name & ~not_data[cells.rows[words]]]):
        raise InputError(
            f'The column "{names[cells.positions[unclear[0]]]}" of this one-hot table holds a cell '
            "that is neither a number nor yes or no. Correct it, or choose another layout."
        )
    present = (yes | (numbers > 0) | np.isnan(numbers))[marks.codes]
    empty = np.bincount(_filled_rows(block, plan), minlength=block.height) == 0
    products = Column(cells.positions[present], names)
    return part_of_rows(block, plan, cells.rows[present], products, not_data, empty)


def _split(cells: pa.Array, separator: str) -> pa.Array:
    if not matches(cells, r'^[\[{(]|"|set\(').any():
        return pc.split_pattern(cells, separator)
    lists = [split_cell(cell, separator) for cell in cells.to_pylist()]
    return pa.array(lists, pa.list_(pa.string()))


def _is_in(texts: pa.Array, words: frozenset[str]) -> Bools:
    return np.array([text.casefold() in words for text in texts.to_pylist()], bool)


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


_LAYOUTS: dict[str, Callable[[Block, Plan], Part]] = {
    "lines": _lines,
    "lists": _lists,
    "cell": _list_in_a_cell,
    "one-hot": _one_hot,
}
