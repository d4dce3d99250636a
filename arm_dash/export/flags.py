"""Every setting and reading option as a flag of the command. Imports nothing heavy.

One table serves the command's parser, the shown command and the exports' lists of settings.
"""

from collections.abc import Collection
from dataclasses import dataclass

from arm_dash.reading.options import OPTIONS
from arm_dash.settings import ENGINES, EVIDENCE_LEVELS, Settings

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


def _products(label: str, help_text: str) -> Flag:
    return Flag(label, "PRODUCT", help_text, repeats=True)


SETTING_GROUPS = {
    "which baskets": {
        "level": Flag("Level", "COL", "Use this category column in place of products."),
        "where": Flag("Only", "COL=VALUE", "Keep the baskets of this store or segment.", True),
        "date_from": Flag("From", "DATE", "The first day to use, as YYYY-MM-DD."),
        "date_to": Flag("To", "DATE", "The last day to use."),
    },
    "thresholds": {
        "min_support": Flag(
            "Minimum support", "X", "As a share of baskets (default: chosen from the data)."
        ),
        "min_count": Flag("Minimum support in baskets", "N", "The same as a number of baskets."),
        "min_confidence": Flag("Minimum confidence", "X", "From 0 to 1."),
        "min_lift": Flag("Minimum lift", "X", "1 is what independent products give."),
        "min_length": Flag("Minimum length", "N", "The fewest products, counting both sides."),
        "max_length": Flag(
            "Maximum length", "N", f"The most products, or {NO_LIMIT} for no limit (default: 4)."
        ),
        "max_consequent": Flag(
            "Most products also bought",
            "N",
            f"The most products on the right, or {NO_LIMIT} for every split (default: 1).",
        ),
    },
    "products": {
        "require": _products("Must hold one of", "Keep results that hold one of these."),
        "require_antecedents": _products("Bought must hold one of", "The same, on the left."),
        "require_consequents": _products("Also bought must hold one of", "The same, on the right."),
        "exclude": _products("Excluded", "Drop results that hold any of these."),
        "exclude_antecedents": _products("Excluded from bought", "The same, on the left."),
        "exclude_consequents": _products("Excluded from also bought", "The same, on the right."),
        "include_charges": Flag("Charges included", None, "Let postage, fees and tips into rules."),
    },
    "what to compute": {
        "evidence": Flag("Evidence tested", None, "Test each rule against chance (default: on)."),
        "within": Flag(
            "Evidence held within", "COL", 'Test every rule within "month", or a store or segment.'
        ),
        "measures": Flag("Further measures", "NAME", "Add a further measure's column.", True),
        "engine": Flag("Engine", "NAME", "What counts the itemsets.", choices=ENGINES),
    },
    "shortlisting": {
        "min_evidence": Flag(
            "Minimum evidence", "LEVEL", "The weakest evidence to keep.", choices=EVIDENCE_LEVELS
        ),
        "hide_redundant": Flag(
            "Redundant rules hidden", None, "Drop a rule if a shorter one is at least as confident."
        ),
        "fold_mirrors": Flag("Mirror rules folded", None, "Of A to B and B to A, keep the surer."),
        "different_categories": Flag(
            "Sides differ in", "COL", "Keep rules whose sides share no category of this column."
        ),
        "sort_by": Flag("Sorted by", "NAME", "A measure or side (default: best evidence first)."),
        "top": Flag("Top", "N", "Keep only the first N."),
        "min_customers": Flag(
            "Minimum customers", "N", "Keep rules that this many different customers bought."
        ),
    },
}
SETTING_FLAGS = {name: flag for group in SETTING_GROUPS.values() for name, flag in group.items()}

_SCOPE = tuple(SETTING_GROUPS["which baskets"])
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
