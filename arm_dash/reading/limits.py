"""The sizes past which input is refused. Each lies well above what a real export needs."""

from arm_dash.errors import InputError

__all__ = [
    "MAX_BASKET_ITEMS",
    "MAX_CELL_CHARACTERS",
    "MAX_DOCUMENT_BYTES",
    "MAX_NAME_CHARACTERS",
    "MAX_ROW_BYTES",
    "MAX_SHEET_CELLS",
    "MAX_WORKBOOK_BYTES",
    "check",
    "check_columns",
    "check_files",
    "check_rows",
    "check_unpacked",
]

MAX_FILES = 10_000
MAX_ROWS = 1_000_000_000
MAX_COLUMNS = 100_000
MAX_ROW_BYTES = 8_000_000
MAX_CELL_CHARACTERS = 131_072  # the csv module's own limit
MAX_NAME_CHARACTERS = 2_000
MAX_BASKET_ITEMS = 20_000
MAX_SHEET_CELLS = 40_000_000  # rows times columns, empty cells included
MAX_WORKBOOK_BYTES = 1_000_000_000  # unpacked
MAX_DOCUMENT_BYTES = 500_000_000  # JSON and ARFF are parsed whole
MAX_UNPACKED_BYTES = 50_000_000_000

# Sales data packs to between a fifth and a thirtieth of its size, a bomb to a thousandth.
MAX_UNPACKED_RATIO = 100
ALWAYS_UNPACKED_BYTES = 64_000_000


def check(found: int, limit: int, what: str, advice: str) -> None:
    """Refuse a count that is past its limit."""
    if found > limit:
        raise InputError(f"The limit is {limit:,} {what}, and this input has more. {advice}")


def check_files(found: int) -> None:
    check(found, MAX_FILES, "files", "Join them into fewer.")


def check_rows(found: int) -> None:
    check(found, MAX_ROWS, "rows", "Export a shorter period.")


def check_columns(found: int) -> None:
    check(found, MAX_COLUMNS, "columns", "Use a row per product sold.")


def check_unpacked(unpacked: int, packed: int) -> None:
    """Refuse an archive that swells out of all proportion."""
    allowed = min(max(ALWAYS_UNPACKED_BYTES, MAX_UNPACKED_RATIO * packed), MAX_UNPACKED_BYTES)
    if unpacked > allowed:
        raise InputError(
            f"The file unpacks to more than {allowed / 1e6:,.0f} MB, the limit for its size. "
            "If you trust it, unpack it or save it as CSV, and open that."
        )
