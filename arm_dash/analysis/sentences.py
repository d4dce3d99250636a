"""Rules and numbers in the analyst's words. Names stay raw: whoever shows them escapes them."""

import math
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

__all__ = ["counted", "describe_rule", "listed", "money", "percent", "ratio"]

_CAUSES = {
    "store": ("The store", "stores"),
    "month": ("The season", "months"),
    "store and month": ("A local season", "stores and months"),
    "week": ("A short season or a promotion", "weeks"),
}
_WHOLLY_EXPLAINED = 1.2  # the adjusted lift that is left


def counted(number: float, noun: str) -> str:
    """
    >>> counted(1, "basket"), counted(1200, "basket")
    ('1 basket', '1,200 baskets')
    """
    return f"{number:,.0f} {noun}{'' if round(number) == 1 else 's'}"


def listed(names: Sequence[str], most: int = 4) -> str:
    """
    >>> listed(["a", "b", "c"]), listed(["a", "b", "c", "d", "e"])
    ('a, b and c', 'a, b, c and 2 more')
    """
    names = [*names[: most - 1], f"{len(names) - most + 1} more"] if len(names) > most else names
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def percent(share: float) -> str:
    """
    >>> percent(0.422), percent(0.0312), percent(0.00042), percent(0.998), percent(1)
    ('42%', '3.1%', '0.042%', '99.8%', '100%')
    """
    if 0.995 <= share < 1:
        return f"{math.floor(share * 1000) / 10}%"
    decimals = max(0, -1 - math.floor(math.log10(share))) if share > 0 else 0
    return f"{share:.{decimals}%}"


def ratio(value: float) -> str:
    """
    >>> ratio(1.25), ratio(3.0404), ratio(18.996), ratio(2), ratio(1234.5)
    ('1.25', '3.04', '19', '2', '1,234')
    """
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def money(amount: float) -> str:
    """In the file's own currency, which it seldom names."""
    return f"{amount:,.0f}" if abs(amount) >= 1000 else f"{amount:,.2f}"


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
