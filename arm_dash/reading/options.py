"""Every decision about a file that a user can take over. Imports nothing heavy."""

import codecs
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Literal

from arm_dash.errors import InputError, QuestionError

__all__ = [
    "CLEANING_STEPS",
    "FORMAT_OPTIONS",
    "LAYOUTS",
    "NO_COLUMN",
    "OPTIONS",
    "ROLES",
    "UNUSED",
    "Option",
    "QuestionError",
    "ReadOptions",
]

NO_COLUMN = ""  # as the value of a role: the file has no such column
UNUSED = "unused"  # as an answer on dates or numbers: do without them


@dataclass(frozen=True)
class Option:
    """How one field of `ReadOptions` is offered on the page and in the command."""

    label: str
    help: str
    kind: Literal["column", "columns", "choice", "choices", "text", "texts", "count", "flag"]
    choices: Mapping[str, str] | None = None  # value -> its description


LAYOUTS = {
    "lines": "A row per product sold",
    "lists": "A row per basket, a product per cell",
    "cell": "A row per basket, its products listed in one cell",
    "one-hot": "A row per basket, a column per product",
    "attributes": "A row per case, each cell an item such as colour=red",
}

CLEANING_STEPS = {
    "spelling": "Join names that differ only in letter case",
    "placeholders": "Treat nan, NULL, NONE, N/A and the like as empty cells",
    "totals": "Leave out totals, payments and repeated headers",
    "overlaps": "Count a basket once when several files hold it",
    "reused-ids": "Split receipt numbers that start again in each store, till or day",
    "cancelled": "Leave out cancelled, voided and refunded orders and lines",
    "quantities": "Leave out lines whose quantity is zero or negative",
    "returns": "Take a return off the sale on the same receipt",
    "credits": "Let a credit on a later receipt undo the customer's sale",
    "stock-notes": "Leave out the rare unpaid lines whose names never sell",
    "renames": "Join similar names that follow each other under one product code",
    "charges": "Mark postage, fees, tips and discounts as charges",
    "currencies": "Give no revenue if the amounts are in several currencies",
}

_PER = {"unit": "The value for one unit", "line": "The total for the line"}

ROLES = {
    "basket": Option("Basket", "The column or columns that identify one purchase.", "columns"),
    "item": Option("Product", "The column that names what was bought.", "column"),
    "code": Option("Product code", "A SKU or barcode. It joins renamed products.", "column"),
    "quantity": Option("Quantity", "Units sold. Negative for a return.", "column"),
    "amount": Option("Amount", "The unit price or the line's total.", "column"),
    "discount": Option("Discount", "Columns to take off the amount.", "columns"),
    "profit": Option("Profit", "The profit on the line.", "column"),
    "cost": Option("Cost", "The cost of the goods. Profit is amount less cost.", "column"),
    "date": Option("Date", "When the sale was made.", "column"),
    "time": Option("Time", "The time of day, if it has a column of its own.", "column"),
    "store": Option("Store", "Where the sale was made.", "column"),
    "customer": Option("Customer", "Who bought. Kept only as an anonymous code.", "column"),
    "status": Option("Status", "Columns that mark voids, refunds and cancellations.", "columns"),
    "categories": Option("Categories", "Columns that group products.", "columns"),
    "segments": Option("Segments", "Columns that group baskets, such as a region.", "columns"),
}

FORMAT_OPTIONS = {
    "layout": Option("Layout", "How the rows hold the baskets.", "choice", LAYOUTS),
    "sheet": Option("Sheet", "The sheet of a workbook that holds the sales.", "text"),
    "encoding": Option("Encoding", "The text encoding, such as utf-8 or cp1252.", "text"),
    "separator": Option("Separator", "The character between cells, or tab or space.", "text"),
    "skip_rows": Option("Title rows", "How many rows stand above the table.", "count"),
    "header": Option("Header", "Whether the table's first row names its columns.", "flag"),
    "item_separator": Option("List separator", "The text between products in one cell.", "text"),
    "date_order": Option(
        "Date order",
        "How to read a date such as 03/04/2026.",
        "choice",
        {
            "day-first": "03/04 is 3 April",
            "month-first": "03/04 is 4 March",
            UNUSED: "Do without the dates",
        },
    ),
    "decimal": Option(
        "Decimal mark",
        "How to read a number such as 1,250.",
        "choice",
        {
            "point": "1,250 is a thousand and more",
            "comma": "1,250 is one and a quarter",
            UNUSED: "Do without the money",
        },
    ),
    "shared_ids": Option(
        "Ids in several files",
        "What it means when several files hold the same receipt number.",
        "choice",
        {"same": "One basket, spread over the files", "separate": "Each file counts afresh"},
    ),
    "reused_ids": Option(
        "Ids that recur",
        "What it means when a receipt number recurs at another time, till or store.",
        "choice",
        {
            "same": "One basket, unless the numbers clearly start again",
            "separate": "A new basket each time",
        },
    ),
    "amount_per": Option("Amount is", "What the amount column holds.", "choice", _PER),
    "discount_per": Option(
        "Discount is",
        "What the discount column holds.",
        "choice",
        _PER | {"percent": "A percentage, such as 10", "fraction": "A fraction, such as 0.1"},
    ),
    "cost_per": Option("Cost is", "What the cost column holds.", "choice", _PER),
}

OPTIONS = {
    **ROLES,
    **FORMAT_OPTIONS,
    "skip_cleaning": Option("Skip", "Cleaning steps to switch off.", "choices", CLEANING_STEPS),
    "charges": Option("Charges", "Further names to mark as charges.", "texts"),
    "not_charges": Option("Not charges", "Names that are products, not charges.", "texts"),
}

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


@dataclass(frozen=True)
class ReadOptions:
    """None leaves a decision to the reader. For a role, "" or () means "no such column".

    A file with no header has the columns "Column 1", "Column 2" and so on.

    >>> ReadOptions(basket="Order ID").basket
    ('Order ID',)
    """

    basket: tuple[str, ...] | None = None
    item: str | None = None
    code: str | None = None
    quantity: str | None = None
    amount: str | None = None
    discount: tuple[str, ...] | None = None
    profit: str | None = None
    cost: str | None = None
    date: str | None = None
    time: str | None = None
    store: str | None = None
    customer: str | None = None
    status: tuple[str, ...] | None = None
    categories: tuple[str, ...] | None = None
    segments: tuple[str, ...] | None = None
    layout: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    skip_rows: int | None = None
    header: bool | None = None
    item_separator: str | None = None
    date_order: str | None = None
    decimal: str | None = None
    shared_ids: str | None = None
    reused_ids: str | None = None
    amount_per: str | None = None
    discount_per: str | None = None
    cost_per: str | None = None
    skip_cleaning: tuple[str, ...] = ()
    charges: tuple[str, ...] = ()
    not_charges: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            checked = field.default if value is None else _checked(field.name, value)
            object.__setattr__(self, field.name, checked)

    def changed(self, **changes: Any) -> "ReadOptions":
        """A copy with some fields replaced."""
        if unknown := sorted(changes.keys() - OPTIONS.keys()):
            raise InputError(
                f'There is no reading option "{unknown[0]}". Use one of: {", ".join(OPTIONS)}.'
            )
        return replace(self, **changes)

    def columns(self, *roles: str) -> list[str]:
        """The columns that are given one of these roles, or else any role."""
        chosen = [getattr(self, role) or () for role in roles or ROLES]
        names = (name for one in chosen for name in ([one] if isinstance(one, str) else one))
        return list(dict.fromkeys(filter(None, names)))

    def cleans(self, step: str) -> bool:
        """Whether one of `CLEANING_STEPS` is switched on."""
        return step not in self.skip_cleaning


def _checked(name: str, value: object) -> object:
    option = OPTIONS[name]
    if option.kind == "flag":
        if not isinstance(value, bool):
            raise InputError(f"The option {name} must be true or false.")
        return value
    if option.kind == "count":
        if isinstance(value, bool) or not isinstance(value, int) or value < 0:
            raise InputError(f"The option {name} must be a whole number, 0 or more.")
        return value
    if option.kind in ("columns", "choices", "texts"):
        values = value if isinstance(value, list | tuple | set | frozenset) else [value]
        return tuple(dict.fromkeys(_text(name, one) for one in values if one != NO_COLUMN))
    return _text(name, value)


def _text(name: str, value: object) -> str:
    option = OPTIONS[name]
    if option.kind in ("column", "columns") and type(value) is int:
        return str(value)  # a DataFrame's columns may be labelled with numbers
    if not isinstance(value, str):
        raise InputError(f"The option {name} must be text.")
    if option.choices and value not in option.choices:
        raise InputError(f'{name} cannot be "{value}". Use one of: {", ".join(option.choices)}.')
    if option.kind == "text" and not value:
        raise InputError(f"The option {name} is empty. Give it a value, or leave it out.")
    if name in ("separator", "item_separator"):
        value = _SEPARATOR_NAMES.get(value, value)
    if name == "separator" and (len(value) != 1 or not value.isascii() or value in '"\r\n\0'):
        raise InputError('The separator must be one plain character such as ";", or tab or space.')
    if name == "encoding":
        try:
            codecs.getincrementaldecoder(value)
            "a".encode(value)  # refuses codecs that are not text encodings, such as zlib
        except (LookupError, ValueError):
            raise InputError(f'"{value}" is not an encoding. Try utf-8 or cp1252.') from None
    return value
