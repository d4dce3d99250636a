"""The native engine: Eclat (Zaki, 2000) on bitsets projected for one item at a time.

It lists itemsets in *preorder*, one row of (length, last rank, count) each. An itemset is the
nearest shorter row above it plus its last rank, and the rows sort as tuples of ranks would.
"""

from typing import NamedTuple

import numpy as np

from arm_dash.arrays import Bools, Ints, Words
from arm_dash.baskets import Baskets
from arm_dash.lean import lean_kernel, subkernel
from arm_dash.mining.bits import as_table, count_common, rarely
from arm_dash.mining.index import Index, Unsigned, balanced_spans, build_index, look_ahead
from arm_dash.threads import in_threads, one_per_thread

LENGTH, RANK, COUNT = range(3)

# An itemset this long has more subsets than any limit allows, so no search needs to go deeper.
LONGEST = 32

_NEXT, _END, _HOLDS_WANTED = range(3)  # the columns of `levels`

_CLEARED_AT_ONCE = 16  # neighbouring counts, in the time that a scattered one takes
_MOST_PAIR_ROWS = 4_000  # bounds a table of pair counts at 64 MB


class _Goal(NamedTuple):
    min_count: int
    min_share: float
    max_length: int
    is_wanted: Bools  # by rank
    stop: Bools


class _Space(NamedTuple):
    """Where one thread works. `counts` and `partner_of`, by rank, are all 0 between roots."""

    found: Ints
    tails: Unsigned
    counts: Unsigned
    partner_of: Unsigned
    partners: Unsigned
    stack: Unsigned
    levels: Ints
    words: Words
    cells: Unsigned


def eclat(
    baskets: Baskets,
    ranked: Ints,
    first: int,
    last: int,
    min_count: int,
    max_length: int,
    limit: int,
    required: Bools | None = None,
    min_share: float = 0.0,
) -> Ints:
    """The frequent itemsets whose rarest item is among the frequent `ranked[first:last]`.

    The search stops once it has more than `limit` itemsets. Those it has are counted correctly.
    Given `required` by item code, an itemset of `max_length` is kept only if it holds such an item.
    A pair that is in less than `min_share` of its rarer item's baskets may be left out.
    """
    is_wanted = (np.ones(len(baskets.items), np.bool_) if required is None else required)[ranked]
    index, _ = build_index(baskets, ranked[first:])
    stop = np.zeros(1, np.bool_)
    goal = _Goal(min_count, float(min_share), max_length, is_wanted[first:], stop)
    own_space = one_per_thread(lambda: _make_space(index, max_length, limit))
    sizes: list[int] = []

    def search(roots: tuple[int, int]) -> Ints:
        space = own_space()
        found = space.found[: _search_roots(index, *roots, goal, space)].copy()
        found[:, RANK] += first
        sizes.append(len(found))
        if sum(sizes) > limit:
            stop.fill(True)
        return found

    tasks = balanced_spans(index.starts[: last - first + 1])
    parts = in_threads("Counting itemsets", search, tasks, cancel=lambda: stop.fill(True))
    return np.concatenate([np.empty((0, 3), np.int32), *parts])


def _make_space(index: Index, max_length: int, limit: int) -> _Space:
    """Sized for the worst case; the system only provides the pages that get written."""
    counts, partner_of, partners = np.zeros((3, index.end + 1), np.uint32)
    # A root has a bitset for each commoner item and a spare. As those items are in at least as
    # many baskets, they take about a bit for each place in the index at most.
    words = (np.diff(index.starts) // 64 + 1) * np.arange(index.end + 1, 1, -1)
    return _Space(
        found=np.empty((limit + 1, 3), np.int32),
        tails=np.empty(len(index.rows), np.uint32),
        counts=counts,
        partner_of=partner_of,
        partners=partners,
        stack=np.empty((max_length * index.end, 3), np.uint32),
        levels=np.zeros((max_length + 2, 3), np.int64),
        words=np.empty(max_length * words.max(initial=0), np.uint64),
        cells=np.empty((min(index.end, _MOST_PAIR_ROWS) + 1) ** 2, np.uint32),
    )


@lean_kernel
def _search_roots(index: Index, first: int, last: int, goal: _Goal, space: _Space) -> int:
    """For each root: find its frequent partners, project its baskets onto them, and search."""
    found, tails, counts, partner_of, partners, stack, levels, words, cells = space
    least, min_share, max_length, is_wanted, stop = goal
    written = 0
    for root in range(first, last):
        if stop[0] or written == len(found):
            break
        found[written, LENGTH], found[written, RANK] = 1, root
        found[written, COUNT] = count = index.starts[root + 1] - index.starts[root]
        min_count = int(min_share * count) if min_share * count > least else least
        written += 1
        if max_length == 1:
            continue
        size, total = _gather(index, root, min_count, tails, counts, partners)
        _sort_partners(partners, total, root, counts, min_count)
        for partner in range(total):
            rank = partners[partner]
            stack[partner, RANK], stack[partner, COUNT] = rank, counts[rank]
        _clear_counts(counts, root, tails, size)
        size *= (max_length > 2) & (total > 1)  # pairs are counted already
        size = _renumber(tails, size, partners, total, partner_of)
        size, word_total, is_sparse = _drop_short_tails(tails, size, total)
        pairs = as_table(cells, total * is_sparse, total + 1)
        bitsets = as_table(words, max_length * total + 1, word_total)
        _project(tails, size, total, bitsets, pairs)
        levels[1, _HOLDS_WANTED], levels[2, _NEXT], levels[2, _END] = is_wanted[root], 0, total
        written = _depth_first(goal, stack, bitsets, pairs, levels, found, written)
    return written


@subkernel
def _gather(
    index: Index, root: int, min_count: int, tails: Unsigned, counts: Unsigned, partners: Unsigned
) -> tuple[int, int]:
    """Copy what follows the root in each of its baskets, and find the ranks frequent there.

    Returns the tails' length and the number of those partners.
    """
    rows, places, starts, end = index
    size = partner_total = 0
    for slot in range(starts[root], starts[root + 1]):
        look_ahead(rows, places, slot)
        place = places[slot] + 1
        rank = rows[place]
        while rank != end:
            tails[size] = rank
            counts[rank] = count = counts[rank] + 1
            if rarely(count == min_count):
                partners[partner_total] = rank
                partner_total += 1
            size, place = size + 1, place + 1
            rank = rows[place]
        tails[size] = end
        size += 1
    return size, partner_total


@subkernel
def _sort_partners(
    partners: Unsigned, total: int, root: int, counts: Unsigned, min_count: int
) -> None:
    """By insertion if they are few, else by reading them off the counts."""
    if total * total < 2 * (len(counts) - root):
        for unsorted in range(total):
            place, rank = unsorted, partners[unsorted]
            while place and partners[place - 1] > rank:
                partners[place] = partners[place - 1]
                place -= 1
            partners[place] = rank
        return
    place = 0
    while place < total:
        root += 1
        partners[place] = root
        place += counts[root] >= min_count


@subkernel
def _clear_counts(counts: Unsigned, root: int, tails: Unsigned, size: int) -> None:
    if len(counts) - root < _CLEARED_AT_ONCE * size:
        for rank in range(root, len(counts)):
            counts[rank] = 0
    else:
        for place in range(size):
            counts[tails[place]] = 0


@subkernel
def _renumber(
    tails: Unsigned, size: int, partners: Unsigned, total: int, partner_of: Unsigned
) -> int:
    """Keep only the partners in the tails, numbered from 0.

    A basket's end becomes the number after the last partner. Returns the tails' new length.
    """
    for partner in range(total):
        partner_of[partners[partner]] = partner + 1
    partner_of[len(partner_of) - 1] = total + 1
    kept = 0
    for place in range(size):
        number = partner_of[tails[place]]
        tails[kept] = number - 1
        kept += number != 0  # no `if`: this is too irregular for branch prediction
    for partner in range(total):
        partner_of[partners[partner]] = 0
    return kept


@subkernel
def _drop_short_tails(tails: Unsigned, size: int, partner_total: int) -> tuple[int, int, bool]:
    """Keep the baskets with two or more partners. Returns their length, in tails and in words.

    The third result says whether they are sparse, so that counting their pairs costs less than
    intersecting every two bitsets.
    """
    kept = start = basket_total = pair_total = 0
    for place in range(size):
        closes, held = tails[place] == partner_total, kept - start
        tails[kept] = tails[place]
        pair_total += held
        basket_total += closes & (held > 1)
        kept = start if closes & (held < 2) else kept + 1
        start = kept if closes else start
    word_total = (basket_total + 63) >> 6
    is_sparse = 8 * pair_total < partner_total * partner_total * word_total
    return kept, word_total, is_sparse & (partner_total <= _MOST_PAIR_ROWS)


@subkernel
def _project(
    tails: Unsigned, size: int, partner_total: int, bitsets: Words, pairs: Unsigned
) -> None:
    """Fill a bitset for each partner, and the counts of their pairs if that table has rows."""
    for row in range(partner_total + 1):  # basket ends land in the spare row after the partners
        for word in range(bitsets.shape[1]):
            bitsets[row, word] = 0
    for row in range(len(pairs)):
        for column in range(row, partner_total):
            pairs[row, column] = 0
    basket = start = 0
    for place in range(size):
        partner = tails[place]
        bitsets[partner, basket >> 6] |= np.uint64(1) << np.uint64(basket & 63)
        for earlier in range(start, place if len(pairs) else 0):
            pairs[tails[earlier], partner] += 1
        basket += partner == partner_total
        start = place + 1 if partner == partner_total else start


@subkernel
def _depth_first(
    goal: _Goal,
    stack: Unsigned,
    bitsets: Words,
    pairs: Unsigned,
    levels: Ints,
    found: Ints,
    written: int,
) -> int:
    """Write every frequent extension of the root from row `written` on, and return the next row.

    The itemsets of length k that share the current prefix, and are still to be written, are the
    rows `levels[k, _NEXT]` up to `levels[k, _END]` of `stack` and of `bitsets`. The third column
    says whether the latest one holds a wanted item, without which it cannot reach `max_length`.
    """
    min_count, _, max_length, is_wanted, stop = goal
    length = 2
    while length > 1 and written < len(found) and not stop[0]:
        row, end = levels[length, _NEXT], levels[length, _END]
        if row == end:
            length -= 1
            continue
        holds_wanted = levels[length - 1, _HOLDS_WANTED] | is_wanted[stack[row, RANK]]
        levels[length, _NEXT], levels[length, _HOLDS_WANTED] = row + 1, holds_wanted
        found[written, LENGTH], found[written, RANK] = length, stack[row, RANK]
        found[written, COUNT] = stack[row, COUNT]
        written += holds_wanted | (length < max_length)
        if length == max_length:
            continue
        top, is_counted, goes_on = end, (length == 2) & (len(pairs) > 0), length + 1 < max_length
        for sibling in range(row + 1, end):
            if not (goes_on | holds_wanted or is_wanted[stack[sibling, RANK]]):
                continue
            count = pairs[row, sibling] if is_counted else count_common(bitsets, row, sibling)
            if count >= min_count:
                stack[top, RANK], stack[top, COUNT] = stack[sibling, RANK], count
                for word in range(bitsets.shape[1] * goes_on):
                    bitsets[top, word] = bitsets[row, word] & bitsets[sibling, word]
                top += 1
        length += 1
        levels[length, _NEXT], levels[length, _END] = end, top
    return written
