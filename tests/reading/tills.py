"""Synthetic sales with a known answer, and ways to save them."""

import csv
import io
import random
from collections import Counter
from datetime import datetime, timedelta

from arm_dash.reading.read import read_export

NAMES = [
    "Bread", "Whole Milk", "Eggs", "Goat Cheese", "Jam", "Green Tea", "Apples", "Oat Biscuits",
    "Coffee Beans", "Butter", "Honey", "Rice 1kg", "Cola 330ml", "Soap", "Olive Oil", "Lemons",
]  # fmt: skip


def random_baskets(seed, count=None):
    draw = random.Random(seed)
    names = draw.sample(NAMES, draw.randint(6, len(NAMES)))
    count = count or draw.choice([12, 20, 60, 400])
    return [draw.sample(names, draw.randint(1, 5)) for _ in range(count)]


def till_lines(seed, count=None):
    """The baskets of `random_baskets` as one dict per line, with every usual column."""
    draw = random.Random(seed)
    baskets = random_baskets(seed, count)
    prices = dict(zip(NAMES, draw.sample(range(49, 2000), len(NAMES)), strict=True))
    codes = dict(zip(NAMES, draw.sample(range(10_000, 99_999), len(NAMES)), strict=True))
    label = draw.choice(["{}", "R{}", "INV-{:06}", "#{}", "2026/{}"]).format
    first = draw.choice([1, 1001, 536_365])
    lines = []
    for number, basket in enumerate(baskets):
        when = datetime(2026, 3, 10, 9) + timedelta(
            days=14 * number // len(baskets), minutes=number
        )
        shared = {
            "basket": label(first + number),
            "date": when,
            "customer": 70_000 + draw.randrange(len(baskets) // 2),
            "store": draw.choice(["North", "South", "Harbour"]),
        }
        for place, name in enumerate(basket, 1):
            quantity = draw.choice([1, 1, 1, 2, 3])
            lines.append(shared | {
                "row": len(lines) + 1,
                "line": place,
                "item": name,
                "code": codes[name],
                "category": ["Pantry", "Fresh", "Drinks"][NAMES.index(name) % 3],
                "quantity": quantity,
                "price": prices[name] / 100,
                "total": prices[name] * quantity / 100,
            })  # fmt: skip
    return lines


def as_text(rows, separator=",", line_end="\n", quoting=csv.QUOTE_MINIMAL):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=line_end, quoting=quoting).writerows(rows)
    return text.getvalue()


def named_file(content, name="sales.csv"):
    file = io.BytesIO(content.encode() if isinstance(content, str) else content)
    file.name = name
    return file


def read_text(text, **options):
    return read_export(named_file(text), **options)


def tally(baskets):
    """Baskets in a form that ignores order."""
    lists = baskets if isinstance(baskets, list) else baskets.to_lists()
    return Counter(tuple(sorted(basket)) for basket in lists)


def left_out(reading):
    return {part.reason: part.rows for part in reading.account.left_out}
