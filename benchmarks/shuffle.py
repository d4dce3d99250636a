"""Two ways to destroy every real link in some baskets, while keeping each basket's size."""

from dataclasses import replace

import numba
import numpy as np

from arm_dash.baskets import Baskets


def shuffled(baskets, seed, swaps_per_entry=20):
    """Swap randomisation (Gionis et al., 2007): trade items between baskets that lack them."""
    codes = baskets.codes.copy()
    owners = np.repeat(np.arange(len(baskets)), baskets.sizes)
    held = np.zeros((len(baskets), len(baskets.items)), np.bool_)
    held[owners, codes] = True
    _swap(codes, owners, held, swaps_per_entry * len(codes), seed)
    in_order = codes[np.lexsort((codes, owners))]
    return Baskets(baskets.offsets, in_order, baskets.items, baskets.charges)


def renamed(baskets, seed, among=100):
    """Rename each customer's products at random among those of like popularity.

    Habits stay and shared links go. A basket with no customer is renamed by itself.
    """
    random = np.random.default_rng(seed)
    by_popularity = np.argsort(-baskets.item_counts, kind="stable")
    blocks = np.arange(len(by_popularity)) // among
    basket_of = np.repeat(np.arange(len(baskets)), baskets.sizes)
    owners = np.where(baskets.customers < 0, -1 - np.arange(len(baskets)), baskets.customers)
    order = np.argsort(owners[basket_of], kind="stable")
    codes, name_of = baskets.codes.copy(), np.empty_like(by_popularity)
    for entries in np.split(order, np.flatnonzero(np.diff(owners[basket_of[order]])) + 1):
        name_of[by_popularity] = by_popularity[np.argsort(blocks + random.random(len(blocks)))]
        codes[entries] = name_of[codes[entries]]
    return replace(baskets, codes=codes[np.lexsort((codes, basket_of))], amounts=None, profits=None)


@numba.njit(cache=True)
def _swap(codes, owners, held, attempts, seed):
    np.random.seed(seed)
    for _ in range(attempts):
        one, other = np.random.randint(len(codes)), np.random.randint(len(codes))
        if not held[owners[one], codes[other]] and not held[owners[other], codes[one]]:
            held[owners[one], codes[one]] = held[owners[other], codes[other]] = False
            codes[one], codes[other] = codes[other], codes[one]
            held[owners[one], codes[one]] = held[owners[other], codes[other]] = True
