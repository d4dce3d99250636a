"""The native engine: Eclat (Zaki, 2000) on bitsets projected for one item at a time.

It lists itemsets in *preorder*, one row of (length, last rank, count) each. An itemset is the
nearest shorter row above it plus its last rank, and the rows sort as tuples of ranks would.
"""

import numpy as np

from arm_dash.arrays import Bools, Ints, Words
from arm_dash.baskets import Baskets
from arm_dash.compiled import kernel
from arm_dash.mining.bits import count_common, set_bit
from arm_dash.mining.index import Index, Unsigned, balanced_spans, build_index, look_ahead
from arm_dash.threads import in_threads

LENGTH, RANK, COUNT = range(3)

# An itemset this long has more subsets than any limit allows, so no search needs to go deeper.
LONGEST = 32

_MOST_PAIR_ROWS = 4_000  # bounds a table of pair counts at 64 MB


def eclat(
    baskets: Baskets,
    ranked: Ints,
    first: int,
    last: int,
    min_count: int,
    max_length: int,
    limit: int,
    required: Bools | None = None,
) -> Ints:
    """The frequent itemsets whose rarest item is among the frequent `ranked[first:last]`.

    The search stops once it has more than `limit` itemsets. Those it has are counted correctly.
    Given `required` by item code, an itemset of `max_length` is kept only if it holds such an item.
    """
    is_wanted = (
        np.ones(len(ranked) - first, np.bool_) if required is None else required[ranked[first:]]
    )
    index = build_index(baskets, ranked[first:], range(len(baskets)))
    stop = np.zeros(1, np.bool_)
    sizes: list[int] = []

    def search(roots: tuple[int, int]) -> Ints:
        found = _search_roots(index, *roots, min_count, max_length, is_wanted, limit + 1, stop)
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
    index: Index,
    first: int,
    last: int,
    min_count: int,
    max_length: int,
    is_wanted: Bools,
    room: int,
    stop: Bools,
) -> Ints:
    """For each root: find its frequent partners, project its baskets onto them, and search."""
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
        stack = np.empty((len(partners) * min(max_length - 1, len(partners)) + 1, 3), np.int32)
        for partner, rank in enumerate(partners):
            stack[partner, RANK], stack[partner, COUNT] = rank, counts[rank]
        kept = _renumber(tails[:tail_total], partners, counts, partner_of)
        bitsets, pairs = _project(tails[: kept * (max_length > 2)], len(partners), len(stack))
        written += _depth_first(
            stack,
            bitsets,
            pairs,
            len(partners),
            min_count,
            max_length,
            is_wanted,
            root,
            found[written:],
            stop,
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
        look_ahead(rows, places, slot)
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
def _renumber(tails: Unsigned, partners: Ints, counts: Unsigned, partner_of: Unsigned) -> int:
    """Keep only the partners in the tails, numbered from 0, and clear the counts for the next root.

    A basket's end becomes the number after the last partner. Returns the tails' new length.
    """
    for partner, rank in enumerate(partners):
        partner_of[rank] = partner + 1
    partner_of[-1] = len(partners) + 1
    kept = np.uint64(0)
    for place in range(len(tails)):
        partner = partner_of[tails[place]]
        counts[tails[place]] = 0
        tails[kept] = partner - 1
        kept += np.uint64(partner != 0)  # no `if`: this is too irregular for branch prediction
    for rank in partners:
        partner_of[rank] = 0
    return int(np.int64(kept))


@kernel
def _project(tails: Unsigned, partner_total: int, row_total: int) -> tuple[Words, Unsigned]:
    """A bitset for each partner, over the baskets that hold two or more of them.

    Where baskets are sparse, counting their pairs costs less than intersecting every two
    bitsets. Then those counts come too; otherwise that table is empty.
    """
    kept = start = basket_total = pair_total = 0
    for place in range(len(tails)):
        closes, held = tails[place] == partner_total, kept - start
        tails[np.uint64(kept)] = tails[place]
        pair_total += held
        basket_total += closes & (held > 1)
        kept = start if closes & (held < 2) else kept + 1
        start = kept if closes else start
    word_total = (basket_total + 63) // 64
    is_sparse = partner_total <= _MOST_PAIR_ROWS and 8 * pair_total < partner_total**2 * word_total
    pairs = np.zeros((partner_total * is_sparse, partner_total + 1), np.uint32)
    bitsets = np.empty((row_total, word_total), np.uint64)
    bitsets[: partner_total + 1] = 0  # basket ends land in the spare row after the partners
    basket = start = 0
    for place in range(kept):
        set_bit(bitsets, tails[place], basket)
        for earlier in range(start, place if is_sparse else 0):
            pairs[tails[np.uint64(earlier)], tails[place]] += 1
        basket += tails[place] == partner_total
        start = place + 1 if tails[place] == partner_total else start
    return bitsets, pairs


@kernel
def _depth_first(
    stack: Ints,
    bitsets: Words,
    pairs: Unsigned,
    partner_total: int,
    min_count: int,
    max_length: int,
    is_wanted: Bools,
    root: int,
    found: Ints,
    stop: Bools,
) -> int:
    """Write every frequent extension of the root, and return how many there are.

    The itemsets of length k that share the current prefix, and are still to be written, are the
    rows `current[k]` up to `last[k]` of `stack` and of `bitsets`.
    """
    current, last = np.zeros(max_length + 1, np.int64), np.zeros(max_length + 1, np.int64)
    holds_wanted = np.zeros(max_length + 1, np.bool_)
    length, written, holds_wanted[1] = 2, 0, is_wanted[root]
    last[length] = partner_total
    while length > 1 and written < len(found) and not stop[0]:
        row = current[length]
        if row == last[length]:
            length -= 1
            continue
        current[length] += 1
        holds_wanted[length] = holds_wanted[length - 1] | is_wanted[stack[row, RANK]]
        if length == max_length and not holds_wanted[length]:
            continue
        found[written, LENGTH], found[written, RANK] = length, stack[row, RANK]
        found[written, COUNT] = stack[row, COUNT]
        written += 1
        if length == max_length:
            continue
        top, is_counted = last[length], length == 2 and len(pairs) > 0
        is_last_chance = length + 1 == max_length and not holds_wanted[length]
        for sibling in range(row + 1, last[length]):
            if is_last_chance and not is_wanted[stack[sibling, RANK]]:
                continue
            count = pairs[row, sibling] if is_counted else count_common(bitsets, row, sibling)
            if count >= min_count:
                stack[top, RANK], stack[top, COUNT] = stack[sibling, RANK], count
                for word in range(bitsets.shape[1] if length + 1 < max_length else 0):
                    bitsets[top, word] = bitsets[row, word] & bitsets[sibling, word]
                top += 1
        length += 1
        current[length], last[length] = last[length - 1], top
    return written
