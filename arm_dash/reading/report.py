"""What a reading gives back: the baskets, the decisions taken and an account of every row."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from arm_dash.baskets import Baskets
from arm_dash.reading.options import ReadOptions

__all__ = ["Account", "LeftOut", "Reading"]


@dataclass(frozen=True, eq=False)
class LeftOut:
    """The rows left out for one reason."""

    reason: str
    rows: int
    examples: pd.DataFrame  # a few of them: "Row" and the columns that have a role, as text
    step: str | None  # the cleaning step that switches this off, if one does


@dataclass(frozen=True, eq=False)
class Account:
    """Rows read = rows used + rows left out. Empty lines and the header are not rows."""

    rows_read: int
    rows_used: int
    left_out: tuple[LeftOut, ...]  # only reasons that occurred

    def to_frame(self) -> pd.DataFrame:
        """The account as a table of "Rows" and "Count"."""
        counts = [("Read", self.rows_read), ("Used", self.rows_used)]
        counts += [(f"Left out: {part.reason}", part.rows) for part in self.left_out]
        return pd.DataFrame(counts, columns=["Rows", "Count"])


@dataclass(frozen=True, eq=False)
class Reading:
    """Baskets, and how they were read. All texts are plain and may hold the user's own words."""

    baskets: Baskets
    options: ReadOptions  # as given: save these to read the next export the same way
    decided: ReadOptions  # with every decision that applied filled in
    files: tuple[str, ...]  # names without folders
    platform: str | None
    columns: tuple[str, ...]  # every column's name, with or without a role
    roles: Mapping[str, str]  # column -> the label of its role, for columns that have one
    main_roles: str  # one line on the basket, the product and the revenue
    unused_columns: tuple[str, ...]
    preview: pd.DataFrame  # the first rows of those columns, as text; customers are masked
    account: Account
    sentence: str  # how the file was read
    one_line: str  # for the front page
    notes: tuple[str, ...]  # all that was assumed, joined or not used: every interface shows them
    joins: tuple[str, ...]  # those of the notes that are on related tables
    sheets: tuple[str, ...]  # every sheet of the workbook
    unused_sheets: tuple[str, ...]
    carrier_bags: tuple[str, ...]  # products worth offering for exclusion
    joined_names: Mapping[str, tuple[str, ...]]  # product -> other names counted as it
