"""How a reading is put into words."""

from collections.abc import Sequence

from arm_dash.baskets import Baskets
from arm_dash.reading.options import LAYOUTS, ROLES, ReadOptions
from arm_dash.reading.plans import Plan, with_role
from arm_dash.reading.report import Account

__all__ = ["counted", "listed", "one_line", "role_labels", "sentence"]

_SINGULAR = {"categories": "Category", "segments": "Segment"}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(names: Sequence[str], most: int = 3) -> str:
    """Names in quotation marks, as a phrase.

    >>> listed(["a", "b", "c"], 2)
    '"a", "b" and 1 more'
    """
    parts = [f'"{name}"' for name in names[:most]]
    parts += [f"{len(names) - most:,} more"] if len(names) > most else []
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def role_labels(decided: ReadOptions, names: Sequence[str]) -> dict[str, str]:
    labels: dict[str, list[str]] = {}
    for role, option in ROLES.items():
        label = _SINGULAR.get(role, option.label)
        if role == "amount":
            label = "Unit price" if decided.amount_per == "unit" else "Line total"
        for name in with_role(decided, [role]):
            labels.setdefault(name, []).append(label)
    return {name: ", ".join(labels[name]) for name in names if name in labels}


def sentence(plan: Plan, decided: ReadOptions, files: int) -> str:
    table = plan.head.table
    what = f'"{table.name}"' if files == 1 else f"{files:,} files"
    what = f'the sheet "{table.sheet}" of {what}' if table.sheet and files == 1 else what
    origin = f" ({plan.platform.name})" if plan.platform else ""
    encoding = (
        f" in {decided.encoding}" if not (decided.encoding or "utf-8").startswith("utf-8") else ""
    )
    layout = LAYOUTS["one-hot" if table.counts_empty_rows else decided.layout or "lines"].lower()
    clauses = []
    if decided.basket:
        by_day = decided.customer in decided.basket and decided.date in decided.basket
        clauses.append(f"a basket is one {listed(decided.basket)}{' (a customer’s day)' * by_day}")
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
    parts = [f"{counted(len(baskets), 'basket')} and {counted(len(baskets.items), 'product')}"]
    parts[0] += f" from {counted(account.rows_read, 'row')}"
    if summary["first_date"]:
        parts.append(" to ".join(dict.fromkeys([summary["first_date"], summary["last_date"]])))
    if left_out := account.rows_read - account.rows_used:
        parts.append(f"{counted(left_out, 'row')} left out")
    if baskets.charges:
        parts.append(f"{counted(len(baskets.charges), 'charge')} marked")
    return " · ".join(parts)
