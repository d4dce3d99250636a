"""Rules from itemsets, the same way for every engine."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from arm_dash.arrays import Bools, Ints
from arm_dash.baskets import Baskets
from arm_dash.lean import lean_kernel, subkernel
from arm_dash.mining.eclat import LONGEST
from arm_dash.mining.itemsets import Itemsets, link_itemsets, preorder_of
from arm_dash.mining.tally import recounted
from arm_dash.threads import in_threads, spans, thread_count


@dataclass(frozen=True, eq=False)
class Rules:
    """Rule i is `antecedent[i]` → `consequent[i]`, which make up `whole[i]`; all are itemsets."""

    itemsets: Itemsets
    whole: Ints
    antecedent: Ints
    consequent: Ints

    def __len__(self) -> int:
        return len(self.whole)

    def __getitem__(self, rows: Ints | Bools | slice) -> "Rules":
        return Rules(self.itemsets, self.whole[rows], self.antecedent[rows], self.consequent[rows])

    def recounted(self, baskets: Baskets) -> "Rules":
        """The same rules, counted in other baskets that use the same item codes."""
        sides = np.concatenate([self.whole, self.antecedent, self.consequent])
        itemsets = recounted(baskets, self.itemsets, sides)
        return Rules(itemsets, self.whole, self.antecedent, self.consequent)


def splits_by_length(max_consequent: int | None) -> Ints:
    """How many rules an itemset of each length can give."""
    most = max_consequent or LONGEST
    return np.array(
        [
            sum(math.comb(length, size) for size in range(1, min(most, length - 1) + 1))
            for length in range(LONGEST + 1)
        ]
    )


def given_rules(baskets: Baskets, sides: Sequence[tuple[Sequence[int], Sequence[int]]]) -> Rules:
    """Count the rules with these (antecedent, consequent) item codes, however rare they are."""
    triples = [[tuple(sorted(codes)) for codes in ([*a, *b], a, b)] for a, b in sides]
    subsets = {
        subset: 0
        for whole, _, _ in triples
        for length in range(1, len(whole) + 1)
        for subset in combinations(whole, length)
    }
    itemsets = link_itemsets(preorder_of(subsets), np.arange(len(baskets.items)), len(baskets))
    in_order = sorted(subsets, key=lambda codes: (len(codes), codes))
    number = {codes: itemset for itemset, codes in enumerate([(), *in_order])}
    columns = [
        np.array([number[triple[side]] for triple in triples], np.int32) for side in range(3)
    ]
    return Rules(itemsets, *columns).recounted(baskets)


def generate_rules(
    itemsets: Itemsets,
    max_consequent: int | None,
    min_confidence: float,
    min_lift: float,
    limit: int,
    allowed: Bools | None = None,
) -> Rules | None:
    """Every rule that meets the thresholds, or None if there are more than `limit`.

    The three rows of `allowed` say which itemsets may be a whole, an antecedent and a consequent.
    """
    allowed = np.ones((3, len(itemsets.counts)), np.bool_) if allowed is None else allowed
    lengths, splits = itemsets.lengths, splits_by_length(max_consequent)
    singles = np.flatnonzero(lengths == 1)
    single_of = np.zeros(itemsets.items.max(initial=0) + 1, np.int32)
    single_of[itemsets.items[: len(singles)]] = singles
    most = min(max_consequent or LONGEST, LONGEST)
    sizes: list[int] = []

    def split(span: tuple[int, int]) -> Ints:
        room = min(splits[lengths[span[1] - 1]] * (span[1] - span[0]), limit + 1 - sum(sizes))
        found = np.empty((3, max(room, 0)), np.int32)
        left, moved = np.empty((2, LONGEST + 1), np.int64)
        size = _split_itemsets(
            itemsets, single_of, allowed, *span, most, min_confidence, min_lift, left, moved, found
        )
        sizes.append(size)
        return found[:, :size]

    tasks = spans(len(lengths), min(50_000, len(lengths) // thread_count() + 1))
    parts = in_threads("Forming rules", split, tasks)
    return None if sum(sizes) > limit else Rules(itemsets, *np.concatenate(parts, axis=1))


@lean_kernel
def _split_itemsets(
    itemsets: Itemsets,
    single_of: Ints,
    allowed: Bools,
    first: int,
    last: int,
    max_consequent: int,
    min_confidence: float,
    min_lift: float,
    left: Ints,
    moved: Ints,
    found: Ints,
) -> int:
    """Move items to the consequent one by one, last position first, as ap-genrules does.

    Confidence only falls with each move, so a split that fails ends its branch. At depth d the
    antecedent is `left[d]`, and the position that moved last is `moved[d]`.
    """
    starts, items, without, counts = itemsets
    written = 0
    for whole in range(first, last):
        length = starts[whole + 1] - starts[whole]
        left[0], moved[1] = whole, length
        depth = 1 if length > 1 and allowed[0, whole] else 0
        while depth:
            moved[depth] -= 1
            if moved[depth] < 0:
                depth -= 1
                continue
            antecedent = left[depth] = without[starts[left[depth - 1]] + moved[depth]]
            if counts[whole] / counts[antecedent] < min_confidence:
                continue
            if depth == 1:
                consequent = single_of[items[starts[whole] + moved[1]]]
            else:
                consequent = _keep_positions(starts, without, whole, moved, depth)
            lift = counts[whole] * counts[0] / (counts[antecedent] * counts[consequent])
            if (lift >= min_lift) & allowed[1, antecedent] & allowed[2, consequent]:
                if written == found.shape[1]:
                    return written
                found[0, written], found[1, written] = whole, antecedent
                found[2, written] = consequent
                written += 1
            if depth < max_consequent and depth < length - 1:
                depth += 1
                moved[depth] = moved[depth - 1]
    return written


@subkernel
def _keep_positions(starts: Ints, without: Ints, itemset: int, moved: Ints, depth: int) -> int:
    """The subset of an itemset at the descending positions `moved[1 : depth + 1]`."""
    kept = 1
    for position in range(starts[itemset + 1] - starts[itemset] - 1, -1, -1):
        if kept <= depth and moved[kept] == position:
            kept += 1
        else:
            itemset = without[starts[itemset] + position]
    return itemset
