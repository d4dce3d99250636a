"""Synthetic shops of many shapes, each with the baskets and the revenue that it must give."""

import random
from datetime import datetime, timedelta

import pandas as pd

from tests.reading.tills import named_file, tally


def shop(seed, orders=None):
    """A frame of lines. Its "Order" is the true basket, and orders advance through the days."""
    draw = random.Random(seed)
    orders = orders or draw.choice([30, 80, 400])
    names = [
        f"{a} {b}" for a in ("Oat", "Rye", "Plum", "Mint", "Lime") for b in ("Bar", "Tea", "Jam")
    ]
    names += [f"Ware {number}" for number in range(draw.choice([0, 0, 200]))]
    prices = {name: draw.randrange(60, 2500) / 100 for name in names}
    largest, days = draw.choice([3, 5, 9]), draw.choice([6, 10, 15])
    rows = []
    for order in range(orders):
        day, place = divmod(order * days, orders)
        when = datetime(2026, 3, 13, 8) + timedelta(days=day, seconds=40_000 * place // orders)
        shared = {"Order": 5000 + order, "When": when, "Buyer": f"C{draw.randrange(orders // 2)}"}
        for name in draw.sample(names, draw.randint(1, largest)):
            rows.append(
                shared | {"Product": name, "Qty": draw.choice([1, 1, 2, 3]), "Price": prices[name]}
            )
    frame = pd.DataFrame(rows)
    return frame.assign(Date=frame["When"].dt.normalize())


def per_order(frame, values, seed=0):
    """One of the values for each order, on all its lines."""
    draw = random.Random(seed)
    return frame["Order"].map({order: draw.choice(values) for order in frame["Order"].unique()})


def per_line(frame, values, seed=0):
    return pd.Series(random.Random(seed).choices(values, k=len(frame)), frame.index)


def numbered_within(frame, *parts):
    """Receipt numbers that start at 1 in each part."""
    return frame.groupby(list(parts))["Order"].rank(method="dense").astype(int)


def as_file(frame, name="sales.csv"):
    return named_file(frame.to_csv(index=False), name)


def true_baskets(frame):
    return tally(frame.groupby("Order")["Product"].agg(set).tolist())


def true_revenue(frame):
    return (frame["Qty"] * frame["Price"]).sum()
