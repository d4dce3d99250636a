"""The command that reproduces a view, quoted so that pasting it runs nothing else."""

import os
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from arm_dash.questions import QUESTIONS
from arm_dash.reading.options import ReadOptions
from arm_dash.settings import DECLARED, Rule, Settings

NO_LIMIT = "none"
RULE_FLAGS = ("bought", "also_bought")

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_SHELL = "powershell" if os.name == "nt" else "posix"


def command_for(
    file_names: Sequence[str],
    read_options: ReadOptions,
    settings: Settings,
    *,
    product_tables: Sequence[str] = (),
    subcommand: str = "rules",
    options: Mapping[str, Any] | None = None,
    shell: str = _SHELL,
) -> str:
    """The `arm-dash` command for these files and settings, for a "posix" shell or "powershell".

    `options` are the question's arguments and any other flags, such as {"output": "gin.csv"}.

    >>> command_for(["May sales.csv"], ReadOptions(), Settings(min_lift=2), shell="posix")
    "arm-dash rules 'May sales.csv' --min-lift 2"
    """
    paths = [f"./{name}" if name.startswith("-") else name for name in file_names]
    question = QUESTIONS[subcommand]
    values = {
        **read_options.differences(),
        "product_table": product_tables,
        **settings.only(question.settings).differences(),
    }
    for name, value in (options or {}).items():
        option = question.arguments.get(name)
        if not option or value != option.default:
            values[(option and option.flag) or name] = value
    words = ["arm-dash", subcommand, *(_quote(path, shell) for path in paths)]
    return " ".join([*words, flags_for(values, shell)]).rstrip()


def flag_name(option: str) -> str:
    return "--" + option.replace("_", "-")


def offered(flags: Iterable[str]) -> str:
    """Lines to follow a message, each with flags to try."""
    lines = enumerate(filter(None, flags))
    return "".join(f"\n  {'or ' if place else 'Try'} {line}" for place, line in lines)


def flags_for(values: Mapping[str, Any], shell: str = _SHELL) -> str:
    """Fields and their values as flags.

    >>> flags_for({"max_length": None, "evidence": False, "exclude": ["-5%", "Bag"]}, "posix")
    '--max-length none --no-evidence --exclude=-5% --exclude Bag'
    """
    words = [word for name, value in values.items() for word in _words(name, value)]
    return " ".join(_quote(word, shell) for word in words)


def _words(name: str, value: Any) -> list[str]:
    if isinstance(value, bool):
        return [flag_name(name if value else f"no_{name}")]
    if value is None:
        is_limit = name in DECLARED and DECLARED[name].kind == "limit"
        return [flag_name(name), NO_LIMIT] if is_limit else []
    if isinstance(value, Rule):
        return [
            *_words(RULE_FLAGS[0], value.antecedents),
            *_words(RULE_FLAGS[1], value.consequents),
        ]
    if isinstance(value, Mapping):
        escaped = {re.sub(r"[=\\]", r"\\\g<0>", column): kept for column, kept in value.items()}
        value = [f"{column}={one}" for column, kept in escaped.items() for one in kept]
    if isinstance(value, list | tuple):
        says_no_column = not value and getattr(ReadOptions, name, ()) is None
        return [word for one in ([""] if says_no_column else value) for word in _words(name, one)]
    text = str(value).removesuffix(".0") if isinstance(value, float) else str(value)
    # Apart from its flag, "-5%" would be taken for another flag, and PowerShell would drop "".
    return [f"{flag_name(name)}={text}"] if text[:1] in ("-", "") else [flag_name(name), text]


def _quote(word: str, shell: str) -> str:
    """One word for the shell. Control characters are spelt out, since a terminal acts on them."""
    if shell == "powershell":
        if re.fullmatch(r"--[a-z-]+|[A-Za-z][\w./-]*|0\.\d+|[1-9]\d*", word, re.ASCII):
            return word
        escaped = re.sub('[`$"“”„]', r"`\g<0>", word)
        return '"' + _CONTROL.sub(lambda found: f"$([char]{ord(found[0])})", escaped) + '"'
    if not _CONTROL.search(word):
        return f"'{word}'" if re.fullmatch(r"=[\w@%+=:,./-]*", word) else shlex.quote(word)  # zsh
    escaped = re.sub(r"['\\]|" + _CONTROL.pattern, lambda found: _octal(found[0]), word)
    return f"$'{escaped}'"


def _octal(character: str) -> str:
    return "".join(f"\\{byte:03o}" for byte in character.encode())
