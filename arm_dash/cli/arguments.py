"""The options that subcommands share, and how their values are read."""

import glob
import os
import re
from argparse import (
    SUPPRESS,
    Action,
    ArgumentParser,
    ArgumentTypeError,
    BooleanOptionalAction,
    Namespace,
)
from collections.abc import Callable, Collection, Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any

from arm_dash.export.flags import NO_LIMIT, READING_FLAGS, SETTING_GROUPS, Flag, flag_name
from arm_dash.measures.catalogue import FURTHER, SORTABLE

__all__ = ["add_inputs", "add_outputs", "add_settings", "decimal", "whole_number"]

_MEASURE_CHOICES = {"measures": FURTHER, "sort_by": SORTABLE}


def whole_number(text: str) -> int:
    """The value of an N."""
    try:
        return int(text)
    except ValueError:
        raise ArgumentTypeError(f'"{text}" is not a whole number such as 20.') from None


def decimal(text: str) -> float:
    """The value of an X, with no rounding on the way from a percentage.

    >>> decimal("0.07"), decimal("7%")
    (0.07, 0.07)
    """
    try:
        return float(Decimal(text[:-1]).scaleb(-2) if text.endswith("%") else text)
    except (ArithmeticError, ValueError):
        raise ArgumentTypeError(f'"{text}" is not a number such as 0.05 or 5%.') from None


def _limit(text: str) -> int | None:
    return None if text.lower() == NO_LIMIT else whole_number(text)


def _column_and_value(text: str) -> tuple[str, str]:
    if not (parts := re.fullmatch(r"((?:\\.|[^=\\])+)=(.*)", text, re.DOTALL)):
        raise ArgumentTypeError(f'"{text}" must be a column and a value, such as Store=Leeds.')
    return re.sub(r"\\([=\\])", r"\1", parts[1]), parts[2]


_READERS: dict[str, Callable[[str], Any]] = {
    "N": whole_number,
    "X": decimal,
    "COL=VALUE": _column_and_value,
}


class _AddPaths(Action):
    """Expands wildcards, which the shells of Windows pass on as they are."""

    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, values: Any, option_string: Any = None
    ) -> None:
        paths = list(getattr(namespace, self.dest, None) or ())
        for text in [values] if isinstance(values, str) else values:
            # Brackets are common in file names, so only * and ? are special.
            is_pattern = re.search("[*?]", str(text)) and not os.path.lexists(text)
            found = glob.glob(text.replace("[", "[[]"), recursive=True) if is_pattern else []  # noqa: PTH207
            paths += map(Path, sorted(found) or [text])
        setattr(namespace, self.dest, paths)


def add_inputs(parser: ArgumentParser, files_needed: bool = True) -> None:
    """The files, and every decision on how to read them."""
    parser.add_argument(
        "files",
        nargs="+" if files_needed else "*",
        action=_AddPaths,
        default=[],
        metavar="FILE",
        help="Sales files and their related tables, a folder or a pattern such as sales-*.csv.",
    )
    parser.add_argument(
        "--product-table",
        action=_AddPaths,
        default=[],
        metavar="FILE",
        help="A table of the products' categories, prices or costs. Repeatable.",
    )
    parser.add_argument(
        "--settings", type=Path, metavar="FILE", help="A saved settings file. Flags override it."
    )


def add_outputs(parser: ArgumentParser, formats: Collection[str]) -> None:
    """Where the result goes, and in what form."""
    parser.set_defaults(formats=formats)
    group = parser.add_argument_group("output")
    group.add_argument("-o", "--output", type=Path, metavar="FILE", help="Write to this file.")
    group.add_argument(
        "--format",
        choices=formats,
        help="By default: what the file's name implies, a table on a terminal, otherwise CSV.",
    )
    group.add_argument(
        "--save-settings", type=Path, metavar="FILE", help="Save these choices for --settings."
    )


def add_settings(parser: ArgumentParser, shown: Collection[str]) -> None:
    """A flag for each setting in `shown`, and for every reading option."""
    for title, flags in SETTING_GROUPS.items():
        _add_group(parser, title, {name: flag for name, flag in flags.items() if name in shown})
    _add_group(parser, 'reading the file (a column of "" means: there is none)', READING_FLAGS)


def _add_group(parser: ArgumentParser, title: str, flags: Mapping[str, Flag]) -> None:
    group = parser.add_argument_group(title)
    for name, flag in flags.items():
        choices = _MEASURE_CHOICES.get(name, flag.choices)
        text = flag.help + (f" One of: {', '.join(choices)}." if choices else "")
        text += " Repeatable." if flag.repeats else ""
        how: dict[str, Any] = {"action": BooleanOptionalAction}
        if flag.takes:
            how = {
                "action": "append" if flag.repeats else "store",
                "type": _limit if name.startswith("max_") else _READERS.get(flag.takes, str),
                "choices": choices,
                "metavar": flag.takes,
            }
        # Only flags that were typed reach the namespace, so the rest leave --settings alone.
        group.add_argument(flag_name(name), default=SUPPRESS, help=text.replace("%", "%%"), **how)
