"""A first look at the baskets: top products and basket sizes."""

import numpy as np
import pandas as pd

from arm_dash.baskets import Baskets


def top_products(baskets: Baskets, limit: int = 20) -> pd.DataFrame:
    """The products in most baskets, charges aside, with their revenue where there are amounts."""
    counts = baskets.item_counts
    frame = pd.DataFrame({"item": baskets.items, "count": counts, "support": counts / len(baskets)})
    if baskets.amounts is not None:
        revenue = np.zeros(len(counts))
        np.add.at(revenue, baskets.codes, baskets.amounts)
        frame["revenue"] = revenue
    products = frame[~baskets.flag(baskets.charges) & (counts > 0)]
    return products.nlargest(limit, "count").reset_index(drop=True)


def basket_sizes(baskets: Baskets) -> pd.DataFrame:
    """How many baskets there are of each size that occurs."""
    totals = np.bincount(baskets.sizes)
    sizes = np.flatnonzero(totals)
    return pd.DataFrame({"size": sizes, "baskets": totals[sizes]})
