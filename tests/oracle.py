"""Plain, slow answers that share no code with the product, and data to ask them about."""

import random
from collections import Counter
from fractions import Fraction
from itertools import combinations
from math import comb

import numpy as np
from scipy.stats import beta, binom

from arm_dash.baskets import Baskets


def baskets_of(lists, **extras):
    """Baskets straight from lists, with none of the reader's cleaning."""
    items = tuple(sorted({item for basket in lists for item in basket}))
    code = {item: position for position, item in enumerate(items)}
    rows = [sorted({code[item] for item in basket}) for basket in lists]
    offsets = np.cumsum([0, *map(len, rows)])
    return Baskets(offsets, np.array([c for row in rows for c in row], np.int32), items, **extras)


def random_lists(seed, most_baskets=150, most_items=10):
    """Baskets of uneven size, some empty, with a planted link between the first two items."""
    rng = random.Random(seed)
    items = [f"item {number}" for number in range(rng.randint(2, most_items))]
    rates = [rng.uniform(0.05, 0.9) for _ in items]
    lists = []
    for _ in range(rng.randint(5, most_baskets)):
        appetite = rng.uniform(0.1, 1.1)
        basket = {
            item for item, rate in zip(items, rates, strict=True) if rng.random() < rate * appetite
        }
        if items[0] in basket and rng.random() < 0.8:
            basket.add(items[1])
        lists.append(sorted(basket))
    return lists


def itemsets_of(lists, min_count=1, max_length=None):
    counts = Counter(
        subset
        for basket in lists
        for length in range(1, min(len(basket), max_length or len(basket)) + 1)
        for subset in combinations(sorted(basket), length)
    )
    return {itemset: count for itemset, count in counts.items() if count >= min_count}


def rules_of(lists, min_count=1, confidence="0", lift="0", max_length=4, max_consequent=1):
    """{(antecedent, consequent): (a, b, c)}. Thresholds are decimals as typed."""
    counts, found = itemsets_of(lists, min_count, max_length), {}
    for whole, c in counts.items():
        for size in range(1, min(len(whole) - 1, max_consequent or len(whole)) + 1):
            for consequent in combinations(whole, size):
                antecedent = tuple(item for item in whole if item not in consequent)
                a, b = counts[antecedent], counts[consequent]
                if Fraction(c, a) >= Fraction(confidence) and Fraction(
                    c * len(lists), a * b
                ) >= Fraction(lift):
                    found[antecedent, consequent] = (a, b, c)
    return found


def as_counts(frame):
    """A rule table in the form that `rules_of` gives."""
    return {
        (row.antecedents, row.consequents): (row.antecedent_count, row.consequent_count, row.count)
        for row in frame.itertuples()
    }


def keys_of(frame):
    return list(zip(frame["antecedents"], frame["consequents"], strict=True))


def band_edges(sizes):
    edges, candidate = [0], 1
    while candidate <= max(sizes):
        if sum(edges[-1] < size <= candidate for size in sizes) >= 20:
            edges.append(candidate)
        candidate = max(candidate + 1, 6 * candidate // 5)
    return [*edges, float("inf")]


def band_of(value, edges):
    return next(band for band, edge in enumerate(edges) if edge >= value)


def expectation(observations):
    """E, N and p from one (band, in the group, has the target) for each basket."""
    n, x, t, c = Counter(), Counter(), Counter(), 0
    for band, in_group, has_target in observations:
        n[band] += 1
        x[band] += in_group
        t[band] += has_target
        c += in_group and has_target
    expected = sum(Fraction(x[band] * t[band], n[band]) for band in n)
    trials = sum(min(x[band], t[band]) for band in n)
    raised = Fraction(11, 10) * expected
    p = binom.sf(c - 1, trials, float(raised / trials)) if c >= raised + 1 else 1.0
    return float(expected), trials, p


def customer_p(result, visits):
    """One comparison's p, given how many of the rule's baskets each customer has."""
    expected, trials, p = result
    count = sum(visits)
    if count == len(visits):
        return p

    def tail(c, e, n):
        return beta.cdf(1.1 * e / n, c, n - c + 1) if c + 1e-9 >= 1.1 * e + 1 else 1.0

    effect = sum(visit**2 for visit in visits) / count
    scaled = tail(count / effect, expected / effect, trials / effect)
    return min(1, max(p, 2 * min(scaled, tail(len(visits), expected, trials))))


def visits_of(lists, whole, customers):
    """How many baskets with `whole` each customer has. One with customer -1 is its own."""
    owners = [customer if customer >= 0 else -1 - row for row, customer in enumerate(customers)]
    held = zip(owners, lists, strict=True)
    return list(Counter(owner for owner, basket in held if set(whole) <= set(basket)).values())


def evidence_of(lists, antecedent, consequent, strata=None, customers=None):
    """A rule's expected count, p-value and evidence, basket by basket."""
    baskets, strata = [set(basket) for basket in lists], strata or [0] * len(lists)
    edges = band_edges([len(basket) for basket in baskets])
    left, right = set(antecedent), set(consequent)

    def comparison(context, group, target):
        return expectation(
            (
                (
                    stratum,
                    band_of(len(basket) - len(context) - len(group) * (group <= basket), edges),
                ),
                group <= basket,
                target <= basket,
            )
            for basket, stratum in zip(baskets, strata, strict=True)
            if context <= basket
        )

    results = []
    for side, other in [(left, right), *([(right, left)] if len(right) > 1 else [])]:
        for item in side:
            results += [
                comparison(side - {item}, {item}, other),
                comparison(side - {item}, other, {item}),
            ]
    expected, p = max(result[0] for result in results), max(result[2] for result in results)
    k, m = len(left | right), len(set().union(*baskets))
    count = sum(left | right <= basket for basket in baskets)

    def verdict(p):
        if p <= 0.05 / (2 ** (k - 1) * comb(m, k) * (2**k - 2)):
            return "strong"
        return "weak" if p < 0.01 and count >= 5 else "none"

    if customers is None or verdict(p) == "none":
        return expected, p, verdict(p)
    visits = visits_of(lists, left | right, customers)
    p = max(customer_p(result, visits) for result in results)
    return expected, p, verdict(p) if len(visits) >= 5 else "none"
