"""The sizes past which input is refused. Each lies well above what a real export needs."""

from typing import NamedTuple

from arm_dash.errors import InputError


class Limit(NamedTuple):
    most: int
    what: str
    advice: str

    def check(self, found: int) -> None:
        if found > self.most:
            cause = f"The limit is {self.most:,} {self.what}, and this input has more."
            raise InputError(f"{cause} {self.advice}")


_OPEN_QUOTE = "A quotation mark may have been opened and never closed."
_STRAY_CELLS = "Delete stray cells far from the table, or save the sheet as CSV."

FILES = Limit(10_000, "files", "Join them into fewer.")
ROWS = Limit(1_000_000_000, "rows", "Export a shorter period.")
COLUMNS = Limit(100_000, "columns", "Use a row per product sold.")
ROW_BYTES = Limit(8_000_000, "bytes in a row", _OPEN_QUOTE)
CELL = Limit(131_072, "characters in a cell", _OPEN_QUOTE)  # the csv module's own limit
NAME = Limit(2_000, "characters in a name", f"Check the product column. {_OPEN_QUOTE}")
BASKET = Limit(20_000, "products in a basket", "Check which column identifies a basket.")
WORKBOOK_BYTES = Limit(1_000_000_000, "bytes in a workbook", "Save it as CSV.")  # unpacked
WORKBOOK_CELLS = Limit(40_000_000, "cells in a workbook", _STRAY_CELLS)  # empty ones included
DOCUMENT_BYTES = Limit(500_000_000, "bytes in a JSON, ARFF or SPMF file", "Export it as CSV.")
DOCUMENT_CELLS = Limit(40_000_000, "cells in a JSON or ARFF file", "Export it as CSV.")

# Sales data packs to between a fifth and a thirtieth of its size, a bomb to a thousandth.
_UNPACKED_RATIO = 100
_ALWAYS_UNPACKED_BYTES, _MOST_UNPACKED_BYTES = 64_000_000, 50_000_000_000


def check_unpacked(unpacked: int, packed: int) -> None:
    """Refuse an archive that swells out of all proportion."""
    allowed = min(max(_ALWAYS_UNPACKED_BYTES, _UNPACKED_RATIO * packed), _MOST_UNPACKED_BYTES)
    if unpacked > allowed:
        raise InputError(
            f"The file unpacks to more than {allowed / 1e6:,.0f} MB, the limit for its size. "
            "If you trust it, unpack it or save it as CSV, and open that."
        )
