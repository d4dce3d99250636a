"""From words to a `Job`. The subcommands and their flags all follow from declarations."""

import glob
import os
import re
from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, RawDescriptionHelpFormatter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NoReturn

from arm_dash.declared import LISTS, Option
from arm_dash.errors import InputError, OptionError
from arm_dash.export.command_line import NO_LIMIT, RULE_FLAGS, flag_name
from arm_dash.export.settings_file import MAX_BYTES, SavedWork, load_work
from arm_dash.measures.catalogue import FURTHER, SORTABLE
from arm_dash.questions import QUESTIONS, Question
from arm_dash.reading.options import OPTIONS
from arm_dash.settings import DECLARED, Rule, in_words

FORMATS = ("table", "csv", "json", "xlsx", "html")

_SERVE = Question(
    "Open the dashboard (the default)",
    "dashboard.server.serve",
    DECLARED,
    {
        "port": Option("whole", "Port", "Default: the first free one from 8501."),
        "browser": Option("switch", "Browser", "Open the page, or only print its address.", True),
        "host": Option(
            "text", "Host",
            "The address to listen on. With any but the default, other machines can reach the "
            "page, which has no login of its own.", "127.0.0.1",
        ),
    },
)  # fmt: skip
COMMANDS = {"serve": _SERVE, **QUESTIONS}

_INPUTS = {
    "product_table": Option("texts", "", "A file of the products' categories, prices or costs."),
    "settings": Option("text", "", "A saved settings file. Flags override it."),
}
_OUTPUTS = {
    "output": Option("text", "", "Write to this file."),
    "format": Option(
        "choice", "", "By default: what the file's name implies, a table on a terminal, else CSV.",
        choices={name: name for name in FORMATS},
    ),
    "save_settings": Option("text", "", "Save these choices, for --settings."),
}  # fmt: skip
_TAKES = {
    "whole": "N", "count": "N", "limit": "N", "share": "X", "number": "X", "day": "DATE",
    "column": "COL", "columns": "COL", "category": "COL", "stratum": "COL", "segments": "COL=VALUE",
    "product": "PRODUCT", "products": "PRODUCT", "text": "TEXT", "texts": "TEXT", "baskets": "FILE",
}  # fmt: skip
_EXAMPLES = """examples:
  arm-dash                                  open the dashboard
  arm-dash inspect sales.csv                check how a file is read
  arm-dash rules sales.csv --min-lift 2 -o rules.csv
  arm-dash rules --help                     every option of one command"""


@dataclass(frozen=True)
class Job:
    """What one run of the command is asked to do."""

    command: str
    files: list[Path]
    product_tables: list[Path]
    work: SavedWork  # the settings file, if there is one, overridden by flags
    arguments: dict[str, Any]  # the command's own, with their defaults
    typed: frozenset[str]  # the options that were given as flags
    format: str | None
    settings_file: Path | None
    output: Path | None
    save_settings: Path | None

    @property
    def basket_files(self) -> dict[str, Path]:
        """The arguments that name a file of baskets."""
        options = COMMANDS[self.command].arguments.items()
        return {name: Path(self.arguments[name]) for name, one in options if one.kind == "baskets"}


def parse(argv: Sequence[str]) -> Job:
    """With no subcommand, the words are those of serve."""
    first = argv[0] if argv else "-"
    if first in ("-h", "--help", "--version"):
        _overview().parse_args([first])
    name, words = ("serve", argv) if first.startswith("-") else (first, argv[1:])
    if name not in COMMANDS:
        hint = _did_you_mean(name, COMMANDS) or "To open a file: arm-dash serve FILE"
        raise InputError(f'There is no command "{name}". {hint}\nSee: arm-dash --help')

    own = _own_flags(COMMANDS[name])
    settings = {one: DECLARED[one] for one in DECLARED if one in COMMANDS[name].settings}
    flags = own | _INPUTS | ({} if name == "serve" else _OUTPUTS) | settings | OPTIONS
    parser = _parser(name, flags)
    parsed, unknown = parser.parse_known_intermixed_args(words)
    if unknown:
        hint = _did_you_mean(unknown[0].partition("=")[0], map(flag_name, flags))
        parser.error(f"unrecognized arguments: {' '.join(unknown)}. {hint}")
    texts = vars(parsed)
    typed = {one: _value(one, flags[one], texts[one]) for one in flags if one in texts}
    paths = [one in typed and Path(typed[one]) for one in ("settings", "output", "save_settings")]
    saved = _load(paths[0]) if paths[0] else SavedWork()
    work = SavedWork(
        saved.reading.changed(**{one: typed[one] for one in OPTIONS if one in typed}),
        saved.settings.changed(**{one: typed[one] for one in settings if one in typed}),
        saved.pins,
    )
    return Job(
        name,
        _paths(parsed.files),
        _paths(typed.get("product_table", ())),
        work,
        _arguments(COMMANDS[name], typed),
        frozenset(typed),
        typed.get("format"),
        *(path or None for path in paths),
    )


def _own_flags(question: Question) -> dict[str, Option]:
    flags = {option.flag or name: option for name, option in question.arguments.items()}
    if rule := flags.pop("rule", None):
        for flag, side in zip(RULE_FLAGS, ("left", "right"), strict=True):
            flags[flag] = replace(rule, kind="products", help=f"The rule's {side} side.")
    return flags


def _arguments(question: Question, typed: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: Rule(*(typed[flag] for flag in RULE_FLAGS))
        if option.kind == "rule"
        else typed.get(option.flag or name, option.default)
        for name, option in question.arguments.items()
    }


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """One line, without the pageful of usage."""
        if message.endswith("expected one argument"):
            message += ". Join a value that starts with a dash to its flag with ="
        raise InputError(f"{message.removeprefix('argument ')}\nSee: {self.prog} --help")


def _parser(name: str, flags: Mapping[str, Option]) -> ArgumentParser:
    """It only collects words. Flags that were not typed are absent, and leave --settings alone."""
    parser = _Parser(
        prog=f"arm-dash {name}",
        usage=f"%(prog)s {'[FILE...]' if name == 'serve' else 'FILE...'} [options]",
        description=f"{COMMANDS[name].help}.",
        allow_abbrev=False,
    )
    parser.add_argument(
        "files",
        nargs="*" if name == "serve" else "+",
        metavar="FILE",
        help="Sales files and their related tables, a folder or a pattern such as sales-*.csv.",
    )
    titles = dict.fromkeys(option.group for option in flags.values() if option.group)
    groups = {title: parser.add_argument_group(title.lower()) for title in titles}
    for flag, option in flags.items():
        how: dict[str, Any] = {"action": BooleanOptionalAction}
        if option.kind != "switch":
            takes = "FILE" if flag in (*_INPUTS, "output", "save_settings") else None
            how = {"action": "append", "metavar": takes or _TAKES.get(option.kind, "NAME")}
        groups.get(option.group, parser).add_argument(
            *["-o"] * (flag == "output"),
            flag_name(flag),
            default=SUPPRESS,
            required=option.is_required,
            help=_help(option).replace("%", "%%"),
            **how,
        )
    return parser


def _help(option: Option) -> str:
    choices = {"measures": FURTHER, "measure": SORTABLE}.get(option.kind, option.choices)
    sentences = [
        option.help,
        option.kind == "limit" and f"For no limit, say {NO_LIMIT}.",
        choices and f"One of: {', '.join(choices)}.",
        option.default and f"Default: {in_words(option, option.default)}.",
        option.kind in (*LISTS, "segments") and "Repeatable.",
    ]
    return " ".join(map(str, filter(None, sentences)))


def _value(name: str, option: Option, words: Any) -> Any:
    """What the words after each use of a flag stand for. If it takes one value, the last counts."""
    if option.kind == "switch":
        return words
    # Before Python 3.13, argparse gives an empty list for the value in --exclude=--.
    texts = ["--" if word == [] else word for word in words]
    if option.kind == "segments":
        pairs = [_column_and_value(name, text) for text in texts]
        return {column: [value for its, value in pairs if its == column] for column, _ in pairs}
    if option.kind == "limit" and texts[-1].lower() == NO_LIMIT:
        return None
    value = texts if option.kind in LISTS else texts[-1]
    if _TAKES.get(option.kind) in ("N", "X"):
        value = _number(name, texts[-1], is_whole=_TAKES[option.kind] == "N")
    return option.checked(name, value)


def _number(name: str, text: str, is_whole: bool) -> float:
    """A percentage is not rounded on the way.

    >>> _number("min_support", "7%", False), _number("top", "20", True)
    (0.07, 20)
    """
    try:
        if is_whole:
            return int(text)
        return float(Decimal(text[:-1]).scaleb(-2) if text.endswith("%") else text)
    except (ArithmeticError, ValueError):
        wanted = "a whole number such as 20" if is_whole else "a number such as 0.05 or 5%"
        raise OptionError(name, f'must be {wanted}, not "{text}".') from None


def _column_and_value(name: str, text: str) -> tuple[str, str]:
    if not (parts := re.fullmatch(r"((?:\\.|[^=\\])+)=(.*)", text, re.DOTALL)):
        raise OptionError(name, f'must be a column and a value, such as Store=Leeds, not "{text}".')
    return re.sub(r"\\([=\\])", r"\1", parts[1]), parts[2]


def _paths(texts: Iterable[str]) -> list[Path]:
    """Expands wildcards, which the shells of Windows pass on as they are."""
    paths: list[Path] = []
    for text in texts:
        # Brackets are common in file names, so only * and ? are special.
        is_pattern = re.search("[*?]", text) and not os.path.lexists(text)
        found = glob.glob(text.replace("[", "[[]"), recursive=True) if is_pattern else []  # noqa: PTH207
        paths += map(Path, sorted(found) or [text])
    return paths


def _load(path: Path) -> SavedWork:
    try:
        with path.open("rb") as file:
            return load_work(file.read(MAX_BYTES + 1))
    except OSError as error:
        raise InputError(f'The settings file "{path}" cannot be read: {error.strerror}.') from None


def _did_you_mean(word: str, known: Iterable[str]) -> str:
    close = get_close_matches(word, list(known), 1, 0.8 if word.startswith("-") else 0.6)
    return f"Did you mean {close[0]}?" if close else ""


def _overview() -> ArgumentParser:
    from importlib.metadata import version

    listing = "\n".join(f"  {name:14}{command.help}" for name, command in COMMANDS.items())
    parser = _Parser(
        prog="arm-dash",
        usage="%(prog)s [COMMAND] [FILE...] [options]",
        description=f"Market basket analysis of a raw sales export.\n\ncommands:\n{listing}",
        epilog=_EXAMPLES,
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"arm-dash {version('arm-dash')}")
    return parser
