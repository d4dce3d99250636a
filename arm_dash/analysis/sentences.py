"""A rule in the analyst's words. Names stay raw: whoever shows them escapes them."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

from arm_dash.wording import counted, listed, percent, ratio

_CAUSES = {
    "store": ("The store", "stores"),
    "month": ("The season", "months"),
    "store and month": ("A local season", "stores and months"),
    "week": ("A short season or a promotion", "weeks"),
}
_WHOLLY_EXPLAINED = 1.2  # the adjusted lift that is left


def describe_rule(row: Mapping[str, Any] | Any) -> str:
    """One row of a rule table as a sentence."""
    bought, also = (listed(row[side], most=99) for side in ("antecedents", "consequents"))
    count, antecedent_count = row["count"], row["antecedent_count"]
    if not antecedent_count:
        return f"No basket holds {bought}."
    start = f"Of {counted(antecedent_count, 'basket')} with {bought},"
    if not count:
        return f"{start} none holds {also}."
    verb = "holds" if count == 1 else "hold"
    seen = f"{start} {count:,.0f} ({percent(row['confidence'])}) also {verb} {also}"
    if "expected_count" not in row:
        return f"{seen}: {ratio(row['lift'])} times the usual rate."
    return " ".join(filter(None, [f"{seen}.", _by_chance(row), _few_customers(row)]))


def _by_chance(row: Mapping[str, Any]) -> str:
    expected = row["expected_count"]
    about = f"about {expected:,.0f}" if expected >= 1 else "under 1"
    if isinstance(cause := row.get("explained_by"), str):
        name, shared = _CAUSES[cause]
        extent = "explains" if row["adjusted_lift"] < _WHOLLY_EXPLAINED else "partly explains"
        return (
            f"{name} {extent} it: these products sell in the same {shared}, "
            f"which would account for {about}."
        )
    if len(row["antecedents"]) + len(row["consequents"]) > 2:
        return f"Basket size and shorter rules would account for {about}."
    return f"Basket size alone would account for {about}."


def _few_customers(row: Mapping[str, Any]) -> str | None:
    customers = row.get("customers")
    if not isinstance(customers, Real) or row.get("evidence") == "strong":
        return None
    if 2 * float(customers) <= row["count"]:
        few = counted(float(customers), "customer")
        return f"The {row['count']:,.0f} baskets come from just {few}."
    return None
