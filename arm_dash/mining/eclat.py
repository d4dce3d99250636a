"""The native engine: Eclat (Zaki, 2000) on bitsets projected for one item at a time.

It lists itemsets in *preorder*, one row of (length, last rank, count) each. An itemset is the
nearest shorter row above it plus its last rank, and the rows sort as tuples of ranks would.
"""

import numpy as np

from arm_dash.arrays import Bools, Ints, Words
from arm_dash.baskets import Baskets
from arm_dash.compiled import kernel
from arm_dash.mining.bits import count_common, set_bit
from arm_dash.mining.index import Index, Unsigned, balanced_spans, build_index
from arm_dash.threads import in_threads

__all__ = ["COUNT", "LENGTH", "LONGEST", "RANK", "eclat"]

LENGTH, RANK, COUNT = range(3)

# An itemset this long has more subsets than any limit allows, so no search needs to go deeper.
LONGEST = 32


def eclat(
    baskets: Baskets,
    ranked: Ints,
    first: int,
    last: int,
    min_count: int,
    max_length: int,
    limit: int,
) -> Ints:
    """The frequent itemsets whose rarest item is among the frequent `ranked[first:last]`.

    The search stops once it has more than `limit` itemsets. Those it has are counted correctly.
    """
    index = build_index(baskets, ranked[first:], np.arange(len(baskets)))
    stop = np.zeros(1, np.bool_)
    sizes: list[int] = []

    def search(roots: tuple[int, int]) -> Ints:
        found = _search_roots(index, *roots, min_count, max_length, limit + 1, stop)
        found[:, RANK] += first
        sizes.append(len(found))
        if sum(sizes) > limit:
            stop.fill(True)
        return found

    tasks = balanced_spans(index, last - first)
    parts = in_threads("Counting itemsets", search, tasks, cancel=lambda: stop.fill(True))
    return np.concatenate([np.empty((0, 3), np.int32), *parts])


@kernel
def _search_roots(
    index: Index, first: int, last: int, min_count: int, max_length: int, room: int, stop: Bools
) -> Ints:
    # Sized for the worst case; the system only provides the pages that get written.
    found = np.empty((room, 3), np.int32)
    tails = np.empty(len(index.rows), np.uint32)
    counts = np.zeros(index.end + 1, np.uint32)
    partner_of = np.zeros(index.end + 1, np.uint32)
    written = 0
    for root in range(first, last):
        if stop[0] or written == room:
            break
        found[written, LENGTH], found[written, RANK] = 1, root
        found[written, COUNT] = index.starts[root + 1] - index.starts[root]
        written += 1
        if max_length == 1:
            continue
        tail_total, partners = _gather(index, root, min_count, tails, counts)
        capacity = len(partners) * min(max_length - 1, len(partners)) + 1
        candidates = np.empty((capacity, 3), np.int32)
        for partner, rank in enumerate(partners):
            candidates[partner, RANK], candidates[partner, COUNT] = rank, counts[rank]
            partner_of[rank] = partner + 1
        partner_of[index.end] = len(partners) + 1
        kept, basket_total = _shorten(tails[:tail_total], counts, partner_of, index.end)
        for rank in partners:
            partner_of[rank] = 0
        bitsets = np.empty((capacity, (basket_total + 63) // 64 * (max_length > 2)), np.uint64)
        if max_length > 2:
            _fill_bitsets(tails[:kept], len(partners), bitsets)
        written += _depth_first(
            bitsets, candidates, len(partners), min_count, max_length, found[written:], stop
        )
    return found[:written].copy()


@kernel
def _gather(
    index: Index, root: int, min_count: int, tails: Unsigned, counts: Unsigned
) -> tuple[int, Ints]:
    """Copy what follows the root in each of its baskets, and find the ranks frequent there."""
    rows, _, places, starts, end = index
    one = np.uint64(1)
    size = np.uint64(0)
    partners = np.empty(end - root, np.int32)
    partner_total = 0
    for slot in range(starts[root], starts[root + 1]):
        place = places[slot] + one
        while rows[place] != end:
            rank = rows[place]
            tails[size] = rank
            counts[rank] += 1
            if counts[rank] == min_count:
                partners[partner_total] = rank
                partner_total += 1
            size += one
            place += one
        tails[size] = end
        size += one
    return int(np.int64(size)), _ascending(partners[:partner_total], root, counts, min_count)


@kernel
def _ascending(partners: Ints, root: int, counts: Unsigned, min_count: int) -> Ints:
    """Sort the partners: by insertion if they are few, else by reading them off the counts."""
    if len(partners) ** 2 < 2 * (len(counts) - root):
        for place in range(1, len(partners)):
            while place and partners[place - 1] > partners[place]:
                partners[place - 1], partners[place] = partners[place], partners[place - 1]
                place -= 1
        return partners
    place, rank = 0, root
    while place < len(partners):
        rank += 1
        partners[place] = rank
        place += counts[rank] >= min_count
    return partners


@kernel
def _shorten(tails: Unsigned, counts: Unsigned, partner_of: Unsigned, end: int) -> tuple[int, int]:
    """Renumber the tails by partner from 1, in place, and clear the counts for the next root.

    Other items go, and so do baskets with under two partners, which no longer itemset can use.
    """
    kept = basket_start = basket_total = 0
    for place in range(len(tails)):
        rank = tails[place]
        counts[rank] = 0
        tails[np.uint64(kept)] = partner_of[rank]
        kept += partner_of[rank] != 0
        # Arithmetic in place of `if`: basket ends come too irregularly for branch prediction.
        closes, is_useful = rank == end, kept - basket_start > 2
        basket_total += closes & is_useful
        kept = basket_start if closes & (not is_useful) else kept
        basket_start = kept if closes else basket_start
    return kept, basket_total


@kernel
def _fill_bitsets(tails: Unsigned, partner_total: int, bitsets: Words) -> None:
    """One row for each partner. Basket ends land in the spare row after them."""
    bitsets[: partner_total + 1] = 0
    basket = 0
    for partner in tails:
        set_bit(bitsets, np.uint64(partner - 1), basket)
        basket += partner > partner_total


@kernel
def _depth_first(
    bitsets: Words,
    candidates: Ints,
    partner_total: int,
    min_count: int,
    max_length: int,
    found: Ints,
    stop: Bools,
) -> int:
    """Write every frequent extension of the root, and return how many there are.

    `candidates` and `bitsets` are one stack. The itemsets of length k that share the current
    prefix and are still to be written are its rows `current[k]` up to `last[k]`.
    """
    current, last = np.zeros(max_length + 1, np.int64), np.zeros(max_length + 1, np.int64)
    length, written = 2, 0
    last[length] = partner_total
    while length > 1 and written < len(found) and not stop[0]:
        row = current[length]
        if row == last[length]:
            length -= 1
            continue
        current[length] += 1
        found[written, LENGTH], found[written, RANK] = length, candidates[row, RANK]
        found[written, COUNT] = candidates[row, COUNT]
        written += 1
        if length == max_length:
            continue
        top = last[length]
        for sibling in range(row + 1, last[length]):
            count = count_common(bitsets, row, sibling)
            if count >= min_count:
                candidates[top, RANK], candidates[top, COUNT] = candidates[sibling, RANK], count
                if length + 1 < max_length:
                    for word in range(bitsets.shape[1]):
                        bitsets[top, word] = bitsets[row, word] & bitsets[sibling, word]
                top += 1
        length += 1
        current[length], last[length] = last[length - 1], top
    return written
