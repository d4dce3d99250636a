"""Why a row is left out."""

from enum import IntEnum

__all__ = ["EXPLANATIONS", "Reason"]


class Reason(IntEnum):
    USED = 0
    EMPTY = 1
    NOT_DATA = 2
    NO_PRODUCT = 3
    NO_ID = 4
    CANCELLED = 5
    OVERLAP = 6
    NO_QUANTITY = 7
    RETURNED = 8
    CREDIT = 9
    UNDONE = 10
    STOCK_NOTE = 11


# The words for each reason, and the cleaning step that gives it.
EXPLANATIONS = {
    Reason.EMPTY: ("empty", None),
    Reason.NOT_DATA: ("total or repeated header", "totals"),
    Reason.NO_PRODUCT: ("no product", None),
    Reason.NO_ID: ("no basket id", None),
    Reason.CANCELLED: ("cancelled, voided or refunded", "cancelled"),
    Reason.OVERLAP: ("also in another file", "overlaps"),
    Reason.NO_QUANTITY: ("quantity of zero", "quantities"),
    Reason.RETURNED: ("returned on the same receipt", "returns"),
    Reason.CREDIT: ("return or credit", "quantities"),
    Reason.UNDONE: ("undone by a later credit", "credits"),
    Reason.STOCK_NOTE: ("stock note, with no positive amount", "stock-notes"),
}
