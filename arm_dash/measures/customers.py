"""Who stands behind a rule's baskets. One customer's habit is one piece of evidence."""

from typing import NamedTuple

import numpy as np

from arm_dash.arrays import Bools, Floats, Ints
from arm_dash.baskets import Baskets
from arm_dash.mining.itemsets import Itemsets
from arm_dash.mining.tally import Tally

_MOST_BASKETS_A_DAY = 5
_LONGEST_SPREE = 10  # days


class Buyers(NamedTuple):
    """By itemset. A basket with no known customer counts as a customer of its own."""

    customers: Ints
    design_effect: Floats  # Σcₕ²/c (Rao and Scott, 1992): 1 where nobody buys it twice


def count_buyers(
    baskets: Baskets, itemsets: Itemsets, chosen: Ints, tally: Tally | None = None
) -> Buyers:
    """The buyers of the chosen itemsets. All others are left as if nobody bought them twice."""
    buyers = Buyers(itemsets.counts.copy(), np.ones(len(itemsets.counts)))
    if baskets.customers is not None and chosen.size:
        wanted = itemsets.among(chosen)
        tally = tally or Tally(baskets, itemsets, wanted)
        repeats, pairs = tally.count_repeats(wanted, baskets.customers)
        buyers.customers[wanted] -= repeats
        buyers.design_effect[wanted] += 2 * pairs / itemsets.counts[wanted].clip(min=1)
    return buyers


def stand_in_baskets(baskets: Baskets) -> Bools:
    """The baskets under an id that is too busy to be one customer, such as a till's cash account.

    It averages over five baskets on the days that it appears, and keeps that up: a trader who
    enters thirty orders in two days of a year is still one customer.
    """
    customers, dates = baskets.customers, baskets.dates
    if customers is None or dates is None:
        return np.zeros(len(baskets), np.bool_)
    is_dated = ~np.isnat(dates)
    ids, days = customers[is_dated] + 1, dates[is_dated].view(np.int64) // 86_400
    days -= days.min(initial=0)
    lasting = min(_LONGEST_SPREE, (int(np.count_nonzero(np.bincount(days))) + 1) // 2)
    visits = np.bincount(ids, minlength=customers.max(initial=0) + 2)
    is_busy = visits > _MOST_BASKETS_A_DAY * lasting
    is_busy[0] = False  # already unknown
    span, busy = days.max(initial=0) + 1, is_busy[ids]
    id_days = np.unique(ids[busy] * span + days[busy])
    days_seen = np.bincount(id_days // span, minlength=len(visits))
    is_stand_in = is_busy & (days_seen >= lasting) & (visits > _MOST_BASKETS_A_DAY * days_seen)
    return np.asarray(is_stand_in[customers + 1])


def cluster_effect(scores: Floats, clusters: Ints) -> float:
    """The sum's variance by cluster over its variance by basket, and at least 1.

    A basket in cluster -1 stands alone.

    >>> cluster_effect(np.array([1.0, 1.0, -1.0, -1.0]), np.array([0, 0, -1, -1]))
    1.5
    """
    is_alone = clusters < 0
    sums = np.bincount(clusters[~is_alone], scores[~is_alone])
    by_basket = np.square(scores).sum()
    by_cluster = np.square(sums).sum() + np.square(scores[is_alone]).sum()
    return max(1.0, float(by_cluster / by_basket)) if by_basket else 1.0
