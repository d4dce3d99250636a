"""Every setting and reading option as a flag of the command. Imports nothing heavy."""

from collections.abc import Collection
from dataclasses import dataclass

from arm_dash.reading.options import OPTIONS
from arm_dash.settings import DECLARED, SCOPE, Settings, in_group, in_words

__all__ = [
    "NO_LIMIT",
    "READING_FLAGS",
    "SETTINGS_USED",
    "SETTING_FLAGS",
    "SETTING_GROUPS",
    "Flag",
    "flag_name",
    "settings_for",
]

NO_LIMIT = "none"


@dataclass(frozen=True)
class Flag:
    """How a field is named to people, and what it takes on the command line."""

    label: str
    takes: str | None  # the value's name in --help: N is a whole number, X a decimal, None a switch
    help: str
    repeats: bool = False
    choices: Collection[str] | None = None


def flag_name(field: str) -> str:
    """The flag for a field of `Settings` or `ReadOptions`."""
    return "--" + field.replace("_", "-")


def settings_for(subcommand: str, settings: Settings) -> Settings:
    """The settings, with those that have no bearing on the subcommand at their defaults."""
    return Settings(**{name: getattr(settings, name) for name in SETTINGS_USED[subcommand]})


_SETTING_TAKES = {
    "switch": None, "count": "N", "limit": "N", "share": "X", "number": "X", "day": "DATE",
    "category": "COL", "stratum": "COL", "segments": "COL=VALUE", "products": "PRODUCT",
}  # fmt: skip


def _flag(name: str) -> Flag:
    setting, default = DECLARED[name], getattr(Settings, name)
    text = setting.help + f" For no limit, say {NO_LIMIT}." * (setting.kind == "limit")
    text += f" Default: {in_words(name, default)}." if default else ""
    takes = _SETTING_TAKES.get(setting.kind, "NAME")
    repeats = setting.kind in ("segments", "products", "measures")
    return Flag(setting.label, takes, text, repeats, setting.choices or None)


SETTING_FLAGS = {name: _flag(name) for name in DECLARED}
SETTING_GROUPS = {
    setting.group.lower(): {name: SETTING_FLAGS[name] for name in in_group(setting.group)}
    for setting in DECLARED.values()
}

_SCOPE = in_group(SCOPE)
_COUNTING = (*_SCOPE, "evidence", "within", "measures")
_LEFT_OUT = ("exclude", "include_charges")
_SHORTLISTING = ("min_evidence", "min_customers", "different_categories", "sort_by", "top")
_RANKING = (*_COUNTING, "include_charges", *_SHORTLISTING)
_SIZES = ("min_support", "min_count", "min_length", "max_length")

# The settings that bear on each subcommand. It has flags for these and no others.
SETTINGS_USED: dict[str, Collection[str]] = {
    **dict.fromkeys(("serve", "rules", "compare", "holdout", "pinned"), tuple(SETTING_FLAGS)),
    "inspect": (),
    "itemsets": (*_SCOPE, *_SIZES, *_LEFT_OUT, "require", "engine", "top"),
    "product": (*_RANKING, "exclude"),
    "drill": _RANKING,
    "matrix": (*_SCOPE, *_LEFT_OUT, "within"),
    "explain": _COUNTING,
    **dict.fromkeys(("trend", "what-if"), _SCOPE),
}

_TAKES = {"column": "COL", "choice": "NAME", "text": "TEXT", "count": "N", "flag": None}
READING_FLAGS = {
    name: Flag(
        option.label,
        _TAKES[option.kind.removesuffix("s")],
        option.help,
        repeats=option.kind.endswith("s"),
        choices=option.choices,
    )
    for name, option in OPTIONS.items()
}
