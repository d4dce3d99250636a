"""Destroy every real link in some baskets, keeping each basket's size and each item's total."""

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


@numba.njit(cache=True)
def _swap(codes, owners, held, attempts, seed):
    np.random.seed(seed)
    for _ in range(attempts):
        one, other = np.random.randint(len(codes)), np.random.randint(len(codes))
        if not held[owners[one], codes[other]] and not held[owners[other], codes[one]]:
            held[owners[one], codes[one]] = held[owners[other], codes[other]] = False
            codes[one], codes[other] = codes[other], codes[one]
            held[owners[one], codes[one]] = held[owners[other], codes[other]] = True
