"""The subcommands and their own options."""

from argparse import Action, ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, NoReturn

from arm_dash.cli.arguments import add_inputs, add_outputs, add_settings, decimal, whole_number
from arm_dash.errors import InputError
from arm_dash.export.flags import SETTINGS_USED

__all__ = ["COMMANDS", "parse"]

_TABLE_FORMATS = ("table", "csv", "json", "xlsx")
_RULE_FORMATS = (*_TABLE_FORMATS, "html")

_EXAMPLES = """examples:
  arm-dash                                  open the dashboard
  arm-dash inspect sales.csv                check how a file is read
  arm-dash rules sales.csv --min-lift 2 -o rules.csv
  arm-dash rules --help                     every option of one command"""


def _serve(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--port", type=whole_number, metavar="N", help="Default: the first free one from 8501."
    )
    parser.add_argument("--no-browser", action="store_true", help="Only print the address.")
    parser.add_argument(
        "--host",
        default="127.0.0.1",
        help="The address to listen on. With any but the default, other machines can reach the "
        "page, which has no login of its own.",
    )


def _parts(*parts: str) -> Callable[[ArgumentParser], object]:
    return lambda parser: parser.add_argument(
        "--part", choices=parts, help="Give only this table, in any format."
    )


def _products(parser: ArgumentParser, flag: str, help_text: str) -> None:
    parser.add_argument(
        flag, action="append", required=True, metavar="PRODUCT", help=f"{help_text} Repeatable."
    )


def _cart(parser: ArgumentParser) -> None:
    _products(parser, "--product", "The product, or one of a cart.")
    parser.add_argument(
        "--direction",
        choices=("with", "leads_to"),
        default="with",
        help="What sells with it (the default), or what leads to it.",
    )


def _rule(parser: ArgumentParser) -> None:
    _products(parser, "--bought", "The rule's left side.")
    _products(parser, "--also-bought", "Its right side.")


def _conversion(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--conversion",
        type=decimal,
        required=True,
        metavar="X",
        help="The share of the baskets without the right side that you assume would add it.",
    )


def _groups(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--by", required=True, metavar="COL", help='A store or segment column, or "date".'
    )
    for side in ("first", "second"):
        parser.add_argument(
            f"--{side}",
            action="append",
            required=True,
            metavar="VALUE",
            help="A value of that column (repeatable), or a period as 2026-01-01..2026-03-31.",
        )
    parser.add_argument(
        "--part",
        choices=("rules", "products"),
        default="rules",
        help="The rules (the default), or the products that simply sell more on one side.",
    )


def _order(parser: ArgumentParser) -> None:
    parser.add_argument("--order-by", metavar="NAME", help="Put the rows in order of this column.")


def _verdict(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--verdict",
        choices=("held", "not confirmed", "too few to tell"),
        help="Keep only the rules with this verdict.",
    )


def _matrix(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--size", type=whole_number, default=20, metavar="N", help="Top products (default: 20)."
    )
    parser.add_argument("--measure", choices=("lift", "adjusted_lift"), default="lift")


@dataclass(frozen=True)
class Command:
    """A subcommand. `answers` and `details` hold the function that answers each."""

    help: str
    options: Sequence[Callable[[ArgumentParser], object]] = ()
    formats: Collection[str] = _TABLE_FORMATS


_FILE_PARTS = _parts("account", "rows", "products", "sizes")
_RULE_PARTS = _parts("measures", "counts", "sizes", "baskets")

COMMANDS = {
    "serve": Command("Open the dashboard (the default)", [_serve], formats=()),
    "inspect": Command("Show how the files are read", [_FILE_PARTS]),
    "rules": Command("Find association rules", formats=_RULE_FORMATS),
    "itemsets": Command("Find frequent itemsets"),
    "product": Command("Find what sells with a product or cart", [_cart], _RULE_FORMATS),
    "explain": Command("Show one rule in detail", [_rule, _RULE_PARTS]),
    "trend": Command("Follow one rule over time", [_rule]),
    "what-if": Command("Price one rule's missed baskets", [_rule, _conversion]),
    "drill": Command("List the product pairs behind a category rule", [_rule]),
    "compare": Command("Compare two stores, segments or periods", [_groups, _order]),
    "matrix": Command("Tabulate lift between the top products", [_matrix]),
    "holdout": Command("Check the strong rules on later baskets", [_verdict, _order]),
    "pinned": Command("Count a settings file's pinned rules afresh", formats=_RULE_FORMATS),
}


class _Parser(ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(allow_abbrev=False, **settings)

    def _get_values(self, action: Action, words: list[str]) -> Any:
        # Before Python 3.13, argparse turns the value in --exclude=-- into an empty list.
        if action.option_strings and words == ["--"]:
            self._check_value(action, value := self._get_value(action, "--"))
            return value
        return super()._get_values(action, words)

    def error(self, message: str) -> NoReturn:
        """One line, without the pageful of usage."""
        if message.startswith("unrecognized arguments"):
            flags = [flag for action in self._actions for flag in action.option_strings]
            if close := get_close_matches(message.split()[2].partition("=")[0], flags, 1, 0.8):
                message += f". Did you mean {close[0]}?"
        elif message.endswith("expected one argument"):
            message += ". Join a value that starts with a dash to its flag with ="
        raise InputError(f"{message.removeprefix('argument ')}\nSee: {self.prog} --help")


def parse(argv: Sequence[str]) -> Namespace:
    """The arguments. With no subcommand, they are those of serve."""
    first = argv[0] if argv else "-"
    if first in ("-h", "--help", "--version"):
        _overview().parse_args([first])
    if first.startswith("-"):
        return _parser_of("serve").parse_intermixed_args(argv)
    if first not in COMMANDS:
        close = get_close_matches(first, COMMANDS, 1)
        hint = f"Did you mean {close[0]}?" if close else "To open a file: arm-dash serve FILE"
        raise InputError(f'There is no command "{first}". {hint}\nSee: arm-dash --help')
    return _parser_of(first).parse_intermixed_args(argv[1:])


def _parser_of(name: str) -> ArgumentParser:
    command = COMMANDS[name]
    usage = f"%(prog)s {'[FILE...]' if name == 'serve' else 'FILE...'} [options]"
    parser = _Parser(prog=f"arm-dash {name}", usage=usage, description=f"{command.help}.")
    parser.set_defaults(command=name)
    for add_options in command.options:
        add_options(parser)
    add_inputs(parser, files_needed=name != "serve")
    if command.formats:
        add_outputs(parser, command.formats)
    add_settings(parser, SETTINGS_USED[name])
    return parser


def _overview() -> ArgumentParser:
    from importlib.metadata import version

    listing = "\n".join(f"  {name:10}{command.help}" for name, command in COMMANDS.items())
    parser = _Parser(
        prog="arm-dash",
        usage="%(prog)s [COMMAND] [FILE...] [options]",
        description=f"Market basket analysis of a raw sales export.\n\ncommands:\n{listing}",
        epilog=_EXAMPLES,
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"arm-dash {version('arm-dash')}")
    return parser
