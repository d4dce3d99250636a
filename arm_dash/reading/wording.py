"""How a reading is put into words."""

from collections.abc import Sequence

import numpy as np

from arm_dash.baskets import Baskets
from arm_dash.errors import InputError
from arm_dash.reading.building.grouping import Groups
from arm_dash.reading.building.lines import File, Lines
from arm_dash.reading.building.product_tables import Catalogue
from arm_dash.reading.building.products import Products
from arm_dash.reading.building.tally import Tally
from arm_dash.reading.options import LAYOUTS, ROLES, ReadOptions
from arm_dash.reading.planning.plans import Plan, with_role
from arm_dash.reading.report import Account

__all__ = ["notes", "nothing_left", "one_line", "role_labels", "sentence"]

_SINGULAR = {"categories": "Category", "segments": "Segment"}


def role_labels(decided: ReadOptions, names: Sequence[str]) -> dict[str, str]:
    labels: dict[str, list[str]] = {}
    for role, option in ROLES.items():
        label = _SINGULAR.get(role, option.label)
        if role == "amount":
            label = "Unit price" if decided.amount_per == "unit" else "Line total"
        for name in with_role(decided, [role]):
            labels.setdefault(name, []).append(label)
    return {name: ", ".join(labels[name]) for name in names if name in labels}


def sentence(plan: Plan, decided: ReadOptions, files: Sequence[File]) -> str:
    table = plan.head.table
    what, sheets = f'"{table.name}"', [file.sheet for file in files if file.sheet]
    if len(sheets) == len(files) and all(file.name == table.name for file in files):
        what = f"the sheet{'s' * (len(sheets) > 1)} {_listed(sheets)} of {what}"
    elif len(files) > 1:
        what = f"{len(files):,} {'sheets and files' if sheets else 'files'}"
    origin = f" ({plan.platform.name})" if plan.platform else ""
    encoding = (
        f" in {decided.encoding}" if not (decided.encoding or "utf-8").startswith("utf-8") else ""
    )
    layout = LAYOUTS["one-hot" if table.counts_empty_rows else decided.layout or "lines"].lower()
    clauses = []
    if decided.basket:
        by_day = decided.customer in decided.basket and decided.date in decided.basket
        clauses.append(f"a basket is one {_listed(decided.basket)}{' (a customer’s day)' * by_day}")
    if decided.item:
        clauses.append(f'products are in "{decided.item}"')
    if decided.amount and decided.layout == "lines":
        per = "the unit price" if decided.amount_per == "unit" else "the line total"
        clauses.append(f'"{decided.amount}" is {per}')
    if decided.date_order:
        clauses.append(f"dates are {decided.date_order}")
    details = f": {'; '.join(clauses)}" if clauses else ""
    return f"Read {what}{origin}{encoding} as {layout}{details}."


def one_line(baskets: Baskets, account: Account) -> str:
    summary = baskets.summary()
    parts = [f"{_counted(len(baskets), 'basket')} and {_counted(len(baskets.items), 'product')}"]
    parts[0] += f" from {_counted(account.rows_read, 'row')}"
    if summary["first_date"]:
        parts.append(" to ".join(dict.fromkeys([summary["first_date"], summary["last_date"]])))
    if left_out := account.rows_read - account.rows_used:
        parts.append(f"{_counted(left_out, 'row')} left out")
    if baskets.charges:
        parts.append(f"{_counted(len(baskets.charges), 'charge')} marked")
    return " · ".join(parts)


def notes(
    lines: Lines, groups: Groups, products: Products, catalogue: Catalogue, tally: Tally
) -> tuple[str, ...]:
    found, sold = list(lines.notes), tally.sold
    if groups.reused_ids:
        more = _counted(groups.reused_ids, "more basket")
        found.append(f"Ids that recur in another store, day or file make {more}.")
    if joined := [products.names[product] for product in sold if product in products.other_names]:
        found.append(f"Other spellings or names were joined under {_listed(joined)}.")
    found += [f'"{one.name}" has no {_listed(one.missing)}.' for one in lines.files if one.missing]
    for name, rows in catalogue.matched:
        missed = [products.names[product] for product in sold if rows[product] < 0]
        lists = (
            f'"{name}" lists {len(sold) - len(missed):,} of the {_counted(len(sold), "product")}'
        )
        found.append(f"{lists}, but not {_listed(missed)}." if missed else f"{lists}.")
    if 1 < tally.offsets[-1] == len(tally.offsets) - 1 and np.diff(tally.offsets).all():
        found.append("No basket holds two products. Check which column identifies a basket.")
    return tuple(found)


def nothing_left(account: Account) -> InputError:
    causes = "; ".join(f"{part.reason}: {part.rows:,}" for part in account.left_out)
    return InputError(
        f"No products are left after reading {_counted(account.rows_read, 'row')}"
        f"{f' ({causes})' if causes else ''}. Check the columns chosen, or skip a cleaning step."
    )


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _listed(names: Sequence[str], most: int = 3) -> str:
    """Names in quotation marks, as a phrase.

    >>> _listed(["a", "b", "c"], 2)
    '"a", "b" and 1 more'
    """
    parts = [f'"{name}"' for name in names[:most]]
    parts += [f"{len(names) - most:,} more"] if len(names) > most else []
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))
