"""The command that reproduces a view, quoted so that pasting it runs nothing else."""

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from arm_dash.export.flags import NO_LIMIT, flag_name, settings_for
from arm_dash.reading.options import ReadOptions
from arm_dash.settings import Settings

__all__ = ["command_for", "flags_for", "given_options"]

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

    `options` are the subcommand's own, by name, such as {"product": ["Gin"], "output": "gin.csv"}.

    >>> command_for(["May sales.csv"], ReadOptions(), Settings(min_lift=2), shell="posix")
    "arm-dash rules 'May sales.csv' --min-lift 2"
    """
    paths = [f"./{name}" if name.startswith("-") else name for name in file_names]
    values = {
        **given_options(read_options),
        "product_table": product_tables,
        **settings_for(subcommand, settings).differences(),
        **(options or {}),
    }
    words = ["arm-dash", subcommand, *(_quote(path, shell) for path in paths)]
    return " ".join([*words, flags_for(values, shell)]).rstrip()


def given_options(options: ReadOptions) -> dict[str, Any]:
    """The reading decisions that are not left to the reader."""
    unset = vars(ReadOptions())
    return {name: value for name, value in vars(options).items() if value != unset[name]}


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
        return [flag_name(name), NO_LIMIT] if name.startswith("max_") else []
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
