"""Every decision about a file that a user can take over. Imports nothing heavy."""

import codecs
from dataclasses import dataclass
from functools import partial

from arm_dash.declared import Options, declare
from arm_dash.errors import OptionError

NO_COLUMN = ""  # as the value of a role: the file has no such column
UNUSED = "unused"  # as an answer on dates or numbers: do without them

LAYOUTS = {
    "lines": "A row per product sold",
    "lists": "A row per basket, a product per cell",
    "cell": "A row per basket, its products listed in one cell",
    "one-hot": "A row per basket, a column per product",
    "attributes": "A row per case, each cell an item such as colour=red",
}

CLEANING_STEPS = {
    "spelling": "Join names that differ only in letter case",
    "placeholders": "Treat nan, NULL, N/A, #REF! and the like as empty cells",
    "totals": "Leave out totals, payments and repeated headers",
    "overlaps": "Count a basket once when several files hold it",
    "reused-ids": "Split receipt numbers that start again in each store, till or day",
    "cancelled": "Leave out cancelled, voided and refunded orders and lines",
    "quantities": "Leave out lines whose quantity is zero or negative",
    "returns": "Take a return off the sale on the same receipt",
    "discounts": "Take a negative amount below the product's price for a discount, not a return",
    "credits": "Let a credit on a later receipt undo the customer's sale",
    "stock-notes": "Leave out the rare unpaid lines whose names never sell",
    "free-sales": "Keep unpaid baskets that are no stock notes",
    "walk-ins": "Count Walk-in, Guest, 0 and the like as no customer",
    "renames": "Join similar names that follow each other under one product code",
    "charges": "Mark postage, fees, tips and discounts as charges",
    "currencies": "Give no revenue if the amounts are in several currencies",
}

_PER = {"unit": "The value for one unit", "line": "The total for the line"}
_DISCOUNTS = _PER | {"percent": "A percentage, such as 10", "fraction": "A fraction, such as 0.1"}
_DATE_ORDERS = {
    "day-first": "03/04 is 3 April",
    "month-first": "03/04 is 4 March",
    UNUSED: "Do without the dates",
}
_DECIMAL_MARKS = {
    "point": "1,250 is a thousand and more",
    "comma": "1,250 is one and a quarter",
    UNUSED: "Do without the money",
}
_SHARED_IDS = {"same": "One basket, spread over the files", "separate": "Each file counts afresh"}
_REUSED_IDS = {
    "same": "One basket, unless the numbers clearly start again",
    "separate": "A new basket each time",
}
_SIMILAR_NAMES = {
    "renamed": "One product, if one name follows the other",
    "same": "Always one product",
    "separate": "Always separate products",
}
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}

_ROLES, _FORMAT = 'Columns of the file ("" means that there is none)', "Format of the file"
_role, _format = partial(declare, _ROLES), partial(declare, _FORMAT)
_cleaning = partial(declare, "Cleaning", default=())


@dataclass(frozen=True)
class ReadOptions(Options):
    """None leaves a decision to the reader. For a role, "" or () means "no such column".

    A file with no header has the columns "Column 1", "Column 2" and so on.

    >>> ReadOptions(basket="Order ID").basket
    ('Order ID',)
    """

    # fmt: off
    basket: tuple[str, ...] | None = _role(
        "columns", "Basket", "The column or columns that identify one purchase.")
    item: str | None = _role("column", "Product", "The column that names what was bought.")
    code: str | None = _role(
        "column", "Product code", "A SKU or barcode. It joins renamed products.")
    quantity: str | None = _role("column", "Quantity", "Units sold. Negative for a return.")
    amount: str | None = _role("column", "Amount", "The unit price or the line's total.")
    discount: tuple[str, ...] | None = _role(
        "columns", "Discount", "Columns to take off the amount.")
    profit: str | None = _role("column", "Profit", "The profit on the line.")
    cost: str | None = _role("column", "Cost", "The cost of the goods. Profit is amount less cost.")
    date: str | None = _role("column", "Date", "When the sale was made.")
    time: str | None = _role("column", "Time", "The time of day, if it has a column of its own.")
    store: str | None = _role("column", "Store", "Where the sale was made.")
    customer: str | None = _role(
        "column", "Customer", "Who bought. Kept only as an anonymous code.")
    status: tuple[str, ...] | None = _role(
        "columns", "Status", "Columns that mark voids, refunds and cancellations.")
    categories: tuple[str, ...] | None = _role(
        "columns", "Categories", "Columns that group products.")
    segments: tuple[str, ...] | None = _role(
        "columns", "Segments", "Columns that group baskets, such as a region.")

    layout: str | None = _format(
        "choice", "Layout", "How the rows hold the baskets.", choices=LAYOUTS)
    sheet: str | None = _format("text", "Sheet", "The sheet of a workbook that holds the sales.")
    encoding: str | None = _format(
        "text", "Encoding", "The text encoding, such as utf-8 or cp1252.")
    separator: str | None = _format(
        "text", "Separator", "The character between cells, or tab or space.")
    skip_rows: int | None = _format("whole", "Title rows", "How many rows stand above the table.")
    header: bool | None = _format(
        "switch", "Header", "Whether the table's first row names its columns.")
    item_separator: str | None = _format(
        "text", "List separator", "The text between products in one cell.")
    date_order: str | None = _format(
        "choice", "Date order", "How to read a date such as 03/04/2026.", choices=_DATE_ORDERS)
    decimal: str | None = _format(
        "choice", "Decimal mark", "How to read a number such as 1,250.", choices=_DECIMAL_MARKS)
    shared_ids: str | None = _format(
        "choice", "Ids in several files",
        "What it means when several files hold the same receipt number.", choices=_SHARED_IDS)
    reused_ids: str | None = _format(
        "choice", "Ids that recur",
        "What it means when a receipt number recurs at another time, till or store.",
        choices=_REUSED_IDS)
    similar_names: str | None = _format(
        "choice", "Similar names", "What it means when similar names stand under one product code.",
        choices=_SIMILAR_NAMES)
    empty_cells: str | None = _format(
        "choice", "Empty cells",
        "What empty cells mean, where the basket or product column has many.",
        choices={"above": "The same as the cell above", "nothing": "Nothing: the line is left out"})
    negatives: str | None = _format(
        "choice", "Negative lines",
        "What the negative numbers are, in a column that holds mostly such.",
        choices={"sales": "Sales, as in a ledger", "returns": "Returns"})
    amount_per: str | None = _format(
        "choice", "Amount is", "What the amount column holds.", choices=_PER)
    discount_per: str | None = _format(
        "choice", "Discount is", "What the discount column holds.", choices=_DISCOUNTS)
    cost_per: str | None = _format("choice", "Cost is", "What the cost column holds.", choices=_PER)

    skip_cleaning: tuple[str, ...] = _cleaning(
        "choices", "Skip", "Cleaning steps to switch off.", choices=CLEANING_STEPS)
    charges: tuple[str, ...] = _cleaning("texts", "Charges", "Further names to mark as charges.")
    not_charges: tuple[str, ...] = _cleaning(
        "texts", "Not charges", "Names that are products, not charges.")
    # fmt: on

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, option in OPTIONS.items():
            if option.kind == "text" and (text := getattr(self, name)) is not None:
                object.__setattr__(self, name, _usable(name, text))

    def columns(self, *roles: str) -> list[str]:
        """The columns that are given one of these roles, or else any role."""
        chosen = [getattr(self, role) or () for role in roles or ROLES]
        names = (name for one in chosen for name in ([one] if isinstance(one, str) else one))
        return list(dict.fromkeys(filter(None, names)))

    def cleans(self, step: str) -> bool:
        """Whether one of `CLEANING_STEPS` is switched on."""
        return step not in self.skip_cleaning


OPTIONS = ReadOptions.declared()
ROLES, FORMAT_OPTIONS = ReadOptions.declared(_ROLES), ReadOptions.declared(_FORMAT)


def _usable(name: str, text: str) -> str:
    if not text:
        raise OptionError(name, "is empty. Give it a value, or leave it out.")
    if name.endswith("separator"):
        text = _SEPARATOR_NAMES.get(text, text)
    if name == "separator" and (len(text) != 1 or not text.isascii() or text in '"\r\n\0'):
        raise OptionError(name, 'must be one plain character such as ";", or tab or space.')
    if name == "encoding":
        try:
            codecs.getincrementaldecoder(text)
            "a".encode(text)  # refuses codecs that are not text encodings, such as zlib
        except (LookupError, ValueError):
            raise OptionError(name, f'"{text}" is not an encoding. Try utf-8 or cp1252.') from None
    return text
