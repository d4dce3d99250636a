"""Deciding how to read a table, from its first blocks."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from arm_dash.errors import InputError
from arm_dash.reading.blocks import Table
from arm_dash.reading.options import LAYOUTS, ROLES, QuestionError, ReadOptions
from arm_dash.reading.planning.headers import Platform, find_platform
from arm_dash.reading.planning.heads import Head, NoRowsError, read_head, sample_columns
from arm_dash.reading.planning.layouts import beside_lists, beside_one_hot, find_layout
from arm_dash.reading.planning.list_cells import find_list_cell
from arm_dash.reading.planning.roles import find_column, find_roles
from arm_dash.reading.vocabulary import is_flag

__all__ = ["Plan", "first_plan", "following_plan", "same_sheets", "with_role"]

_MOST_PROFILES = 300


@dataclass(frozen=True, eq=False)
class Plan:
    head: Head
    decided: ReadOptions
    positions: Mapping[str, int]  # where this table has each column that has a role
    not_products: Sequence[int] = ()  # in a lists or one-hot table
    platform: Platform | None = None


def with_role(decided: ReadOptions, roles: Sequence[str] = tuple(ROLES)) -> list[str]:
    """The columns that have one of these roles."""
    chosen = [getattr(decided, role) or () for role in roles]
    names = (name for one in chosen for name in ([one] if isinstance(one, str) else one))
    return list(dict.fromkeys(names))


def first_plan(tables: Iterator[Table], options: ReadOptions) -> Plan:
    """A plan for the first table that holds sales. Only a workbook offers more than one."""
    failure: InputError | None = None
    for table in tables:
        try:
            plan = _plan(read_head(table, options), options)
        except InputError as error:
            failure = failure or error
            continue
        first = plan.head.first
        is_notes = plan.decided.layout == "lists" and first.overlap(first.used) < 0.3
        if not (failure and is_notes):
            return plan
    raise failure or InputError("The workbook has no sheets. Export the sales again.")


def same_sheets(plan: Plan, tables: Iterator[Table], options: ReadOptions) -> list[Plan]:
    """`plan`, and one for each further sheet with the same header, such as a sheet per month."""
    plans = [plan]
    for table in tables if plan.head.table.sheet and plan.head.top.header else ():
        with suppress(NoRowsError):
            if not table.is_aside and _header(head := read_head(table, options)) == _header(
                plan.head
            ):
                plans.append(replace(plan, head=head))
    order = plan.head.table.sheets
    return sorted(plans, key=lambda one: order.index(one.head.table.sheet) if order else 0)


def following_plan(tables: Iterator[Table], main: Plan, options: ReadOptions) -> Plan:
    """A plan for one more file, under the main file's column names."""
    if (table := next(tables, None)) is None:
        raise NoRowsError("The workbook has no sheets.")
    head = read_head(table, options)
    places = {name.casefold(): place for place, name in enumerate(head.first.names)}
    if not head.first.header_width:
        alike = all(
            _kind(head, place) in (None, _kind(main.head, place))
            for place in main.positions.values()
        )
        same_width = len(head.first.names) <= len(main.head.first.names)
        places = {
            name.casefold(): at for name, at in main.positions.items() if alike and same_width
        }
    positions = {
        name: places[name.casefold()] for name in main.positions if name.casefold() in places
    }
    needed = with_role(main.decided, ("basket", "item"))
    if main.decided.layout == "lines" and positions.keys() >= set(needed):
        return replace(main, head=head, positions=positions)
    by_rows = main.decided.layout != "lines" and len(head.first.rows) < 10
    own = _plan(head, options.changed(layout=main.decided.layout) if by_rows else options)
    if own.decided.layout != main.decided.layout or len(own.decided.basket or ()) != len(
        main.decided.basket or ()
    ):
        raise InputError(f'It is laid out differently from "{main.head.table.name}".')
    positions = {}
    for role in ROLES:
        ours, theirs = with_role(main.decided, [role]), with_role(own.decided, [role])
        if role in ("status", "categories", "segments"):
            ours = theirs = [name for name in ours if name in theirs]
        positions |= {name: own.positions[other] for name, other in zip(ours, theirs, strict=False)}
    decided = main.decided.changed(item_separator=own.decided.item_separator)
    return replace(own, decided=decided, positions=positions)


def _plan(head: Head, options: ReadOptions) -> Plan:
    first, table = head.first, head.table
    names = first.names
    if options.item:
        options = options.changed(item=find_column(options.item, names, "item"))
    layout = options.layout or ("lists" if table.holds_lists and not options.item else None)
    layout = layout or find_layout(first, options)
    has_top = table.names is None and not table.holds_lists
    decided = options.changed(
        layout=layout,
        sheet=table.sheet,
        separator=table.separator,
        skip_rows=head.top.titles if has_top else None,
        header=head.top.header is not None if has_top else None,
    )
    described: Sequence[int] = range(len(names))
    if layout == "cell":
        if not (found := find_list_cell(first, decided)):
            raise QuestionError(
                "No column lists products. Choose the product column.", "item", names
            )
        decided = decided.changed(item=names[found[0]], item_separator=found[1])
    elif layout != "lines":
        chosen = {names.index(find_column(name, names, "basket")) for name in with_role(options)}
        others = (
            beside_one_hot(first)
            if layout == "one-hot"
            else []
            if table.holds_lists
            else beside_lists(first)
        )
        described = sorted({*others, *chosen})
        if layout == "lists" and not options.layout and not table.holds_lists:
            _check_lists(head, described)
    platform = find_platform(names) if layout == "lines" else None
    wanted = {name.casefold() for name in with_role(decided)}
    profiled = [
        at for n, at in enumerate(described) if n < _MOST_PROFILES or names[at].casefold() in wanted
    ]
    decided = find_roles(sample_columns(head, profiled, options), decided, platform)
    positions = {name: names.index(name) for name in with_role(decided)}
    return Plan(head, decided, positions, described, platform)


def _check_lists(head: Head, others: Sequence[int]) -> None:
    """Almost anything can be read as lists, so ask where the result would make no sense."""
    first, table = head.first, head.table
    cells = [cell for at in first.used if at not in others for cell in first.columns[at]]
    is_whole_file = sum(block.height for block in head.blocks) < 2 * len(first.rows)
    named = [name for name in table.names or () if not name.startswith("Unnamed: ")]
    if not cells or (is_whole_file and len(first.rows) >= 8 and len(set(cells)) == len(cells)):
        fault = (
            "does not look like sales: no product occurs twice. Export the line items with their "
            "receipt numbers"
        )
    elif sum(map(is_flag, cells)) > 0.9 * len(cells) > 8:
        fault = (
            "holds yes-or-no marks, but not under a column for each product. If its rows are "
            "products, swap the rows and columns"
        )
    elif not table.are_names_numbers and len(set(named) & set(cells)) > len(named) / 2:
        fault = (
            "has products as its column names, so its first basket would be lost. Load it with "
            "header=None"
        )
    else:
        return
    raise QuestionError(f'"{table.name}" {fault}, or choose the layout.', "layout", LAYOUTS)


def _header(head: Head) -> list[str]:
    return [name.casefold() for name in head.top.header or ()]


def _kind(head: Head, place: int) -> str | None:
    return head.first.kind(place) if place < len(head.first.names) else None
