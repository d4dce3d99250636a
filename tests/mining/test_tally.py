"""Known itemsets counted again, against a count of one basket at a time."""

from collections import Counter

import numpy as np
import pytest

from arm_dash.baskets import Baskets
from arm_dash.mining import tally
from arm_dash.mining.rules import given_rules
from arm_dash.mining.tally import Bands, Tally

ITEMS = tuple("abcdef")
SIDES = [([0, 1], [2]), ([3], [4, 5]), ([0], [5])]


def random_baskets(rng, total):
    """The first item is in nearly every basket, and the last is in none."""
    held = rng.random((total, len(ITEMS))) < [0.99, 0.6, 0.3, 0.2, 0.05, 0]
    offsets, codes = np.append(0, held.sum(axis=1).cumsum()), held.nonzero()[1].astype(np.int32)
    return Baskets(offsets, codes, ITEMS, amounts=rng.random(len(codes))), held


@pytest.mark.parametrize("most_words", [1, 10**6])
@pytest.mark.parametrize("total", [1, 63, 64, 65, 128, 700, 80_000])
def test_bands_owners_and_values_are_what_each_basket_gives(total, most_words, monkeypatch):
    monkeypatch.setattr(tally, "_MOST_WORDS", most_words)
    rng = np.random.default_rng(total)
    baskets, held = random_baskets(rng, total)
    values = np.zeros(held.shape)
    values[held] = baskets.amounts
    labels = rng.choice(4, total, p=[0.9, 0.04, 0.03, 0.03]).astype(np.int32)
    band_of = np.array([[0, 1, 2, 3], [0, 0, 2, 2], [0, 0, 0, 1]], np.uint32)
    owners = rng.integers(-1, 20, total).astype(np.int32)
    itemsets = given_rules(baskets, SIDES).itemsets
    wanted, in_order = np.arange(len(itemsets.counts)), Bands(labels, band_of)

    counter = Tally(baskets, itemsets, wanted, in_order)
    histograms = [counter.count_by_band(wanted, b) for b in (in_order, Bands(labels, band_of))]
    repeats, sums = (
        counter.count_repeats(wanted, owners),
        counter.sum_values(wanted, baskets.amounts),
    )

    for itemset in wanted:
        codes = itemsets.codes(itemset)
        holds = held[:, codes].all(axis=1)
        for removed, bands in enumerate(band_of[: len(codes) + 1]):
            expected = np.bincount(bands[labels[holds]], minlength=4).tolist()
            assert [counts[removed, itemset].tolist() for counts in histograms] == [expected] * 2
        if len(codes):
            visits = Counter(owners[holds & (owners >= 0)].tolist()).values()
            expected = [sum(n - 1 for n in visits), sum(n * (n - 1) // 2 for n in visits)]
            assert repeats[:, itemset].tolist() == expected
            spent = sums[itemsets.starts[itemset] : itemsets.starts[itemset + 1]]
            assert spent == pytest.approx(values[holds][:, codes].sum(axis=0), rel=1e-12)
