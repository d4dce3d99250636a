"""Settings in an analyst's words."""

from collections.abc import Mapping
from typing import Any

__all__ = ["describe_changes", "describe_setting"]

_PHRASES = {
    "level": "level: {}",
    "date_from": "from {}",
    "date_to": "up to {}",
    "min_count": "minimum support {:,} baskets",
    "min_support": "minimum support {:.2%}",
    "min_confidence": "minimum confidence {:.0%}",
    "min_lift": "minimum lift {:g}",
    "min_length": "at least {} products",
    "max_length": "at most {} products",
    "max_consequent": "at most {} also bought",
    "require": "with {}",
    "require_antecedents": "bought: {}",
    "require_consequents": "also bought: {}",
    "exclude": "without {}",
    "exclude_antecedents": "not bought: {}",
    "exclude_consequents": "not also bought: {}",
    "include_charges": "charges included",
    "within": "evidence within {}",
    "engine": "{} engine",
    "min_evidence": "evidence at least {}",
    "hide_redundant": "redundant rules hidden",
    "fold_mirrors": "mirrors folded",
    "different_categories": "sides differ in {}",
    "top": "top {:,} only",
}


def describe_setting(name: str, value: Any) -> str:
    """One setting that is not at its default.

    >>> describe_setting("where", {"Store": ("Leeds", "York")})
    'Store: Leeds or York'
    """
    if name == "where":
        return " · ".join(f"{column}: {' or '.join(kept)}" for column, kept in value.items())
    if value is None:
        return {"max_length": "any length", "max_consequent": "every split"}.get(
            name, f"any {name}"
        )
    return _PHRASES.get(name, name).format(
        " or ".join(value) if isinstance(value, tuple) else value
    )


def describe_changes(changes: Mapping[str, Any]) -> str:
    """The text of a button that makes these changes to thresholds."""
    return "Use " + " and ".join(describe_setting(name, value) for name, value in changes.items())
