"""Counts, lists and numbers in words, for every interface. Whoever shows a name escapes it."""

import math
from collections.abc import Sequence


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
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def quoted(names: Sequence[str], most: int = 3) -> str:
    """
    >>> quoted(["a", "b", "c"], 2)
    '"a", "b" and 1 more'
    """
    rest = [f"{len(names) - most:,} more"] * (len(names) > most)
    return listed([*(f'"{name}"' for name in names[:most]), *rest], most + 1)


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


def points(change: float, sign: str = "") -> str:
    """A change in a share, in percentage points.

    >>> points(0.1234), points(-0.0005, "+"), points(0, "+")
    ('12.3', '−0.05', '0')
    """
    if not change:
        return "0"
    digits = ".1f" if abs(change) >= 0.001 else ".1g"
    return format(100 * change, sign + digits).replace("-", "−")
