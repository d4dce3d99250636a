"""What to show beside each product, and what to add to a cart. See docs/recommendations.md."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from arm_dash.analysis.categories import finest_category
from arm_dash.analysis.find import prepare
from arm_dash.analysis.rule_table import with_settings
from arm_dash.analysis.scope import eligible, lacking, variant_codes
from arm_dash.analysis.strong_pairs import like_baskets
from arm_dash.arrays import Bools, Ints
from arm_dash.baskets import Baskets
from arm_dash.compiled import kernel
from arm_dash.errors import InputError
from arm_dash.mining.holders import Holders, holders_of
from arm_dash.mining.neighbours import Neighbours, best_neighbours, keep_best
from arm_dash.questions import QUESTIONS
from arm_dash.settings import Settings
from arm_dash.threads import in_threads, spans
from arm_dash.wording import counted, percent, quoted

Ranking: TypeAlias = Literal["together", "distinctive"]

SOURCES = ("bought together", "category", "best seller")

_TOGETHER, _CATEGORY, _BEST_SELLER = range(3)
_FEED = QUESTIONS["recommend"]
_FEWEST_BASKETS = 3  # for a pair to be more than an accident
_NEIGHBOURS_FOR_CARTS = 50
_CARTS_PER_TASK = 20_000
_MOST_ROWS = 20_000_000


class Lists(NamedTuple):
    """A row for each cart, best first. An unused place has the item -1."""

    items: Ints
    sources: Ints  # positions in `SOURCES`
    because_of: Ints  # the cart's item that points to it most, or -1
    counts: Ints  # baskets with both of those


class _Shelves(NamedTuple):
    """The offered items by category, best seller first: `items[starts[c]:starts[c + 1]]`."""

    category_of: Ints  # -1 where unknown
    starts: Ints
    items: Ints
    best_sellers: Ints


@dataclass(frozen=True, eq=False)
class Recommender:
    """What some baskets say about each product, ready to answer for any cart."""

    neighbours: Neighbours  # scored for each basket of the product
    kinds: Ints  # a cart is never offered an item of a kind that it has
    shelves: _Shelves

    def lists(self, offsets: Ints, codes: Ints, top: int) -> Lists:
        """The best additions to carts that are given as compressed sparse rows."""
        shape = (len(offsets) - 1, min(top, len(self.shelves.best_sellers)))
        _check_rows(*shape)
        lists = Lists(*np.full((4, *shape), -1, np.int32))
        carts = (offsets.astype(np.int64), codes.astype(np.int64))

        def fill(span: tuple[int, int]) -> None:
            best = Neighbours.empty(1, shape[1])
            _fill_lists(self.neighbours, self.kinds, self.shelves, *carts, *span, lists, best)

        in_threads("Filling lists", fill, spans(shape[0] if shape[1] else 0, _CARTS_PER_TASK))
        return lists

    def feed(self, items: Ints, top: int) -> Lists:
        """The list of each of these items by itself."""
        return self.lists(np.arange(len(items) + 1), items, top)


def recommend(
    baskets: Baskets,
    top: int = 5,
    settings: Settings | None = None,
    ranking: Ranking = "together",
    variants: bool = True,
    **changes: Any,
) -> pd.DataFrame:
    """The `top` products to show beside each product, best seller first. Thresholds do not apply.

    With `variants=False`, a product's own colours, sizes and flavours stay out of its list.
    """
    top, ranking, variants = _FEED.checked(top=top, ranking=ranking, variants=variants)
    whole = baskets
    baskets, settings = prepare(whole, settings, changes)
    kinds = kinds_of(baskets, settings, variants)
    products = _best_selling(baskets, _listed_for(baskets, settings))
    lists = learn(baskets, holders_of(baskets), settings, ranking, kinds, top).feed(products, top)
    rows, columns = _columns(baskets, lists)
    frame = pd.DataFrame(
        _named(baskets, "product", products[rows]) | columns | _figures(baskets, lists), copy=False
    )
    return _with_notes(frame, whole, baskets, settings)


def suggest(
    baskets: Baskets,
    carts: Baskets | Iterable[Iterable[str | int]],
    top: int = 5,
    settings: Settings | None = None,
    ranking: Ranking = "together",
    variants: bool = True,
    **changes: Any,
) -> pd.DataFrame:
    """The `top` additions to each cart, which is a list of product names or codes.

    `cart` counts from 0. Products that the baskets do not have are passed over, and are listed in
    the result's `attrs["unknown"]`.
    """
    top, ranking, variants = _FEED.checked(top=top, ranking=ranking, variants=variants)
    whole = baskets
    baskets, settings = prepare(whole, settings, changes)
    offsets, codes, unknown = _read_carts(baskets, carts)
    kinds = kinds_of(baskets, settings, variants)
    in_carts = np.bincount(codes, minlength=len(baskets.items)) > 0
    length = top + _NEIGHBOURS_FOR_CARTS
    recommender = learn(baskets, holders_of(baskets), settings, ranking, kinds, length, in_carts)
    lists = recommender.lists(offsets, codes, top)
    rows, columns = _columns(baskets, lists)
    ids = carts.ids if isinstance(carts, Baskets) else None
    cart = {"cart": rows} | ({} if ids is None else {"cart_id": ids.take(rows).to_pandas()})
    reason = {"because_of": _texts(baskets.item_array, lists.because_of[lists.items >= 0])}
    frame = pd.DataFrame(cart | columns | reason | _figures(baskets, lists), copy=False)
    frame = _with_notes(frame, whole, baskets, settings)
    frame.attrs["unknown"] = unknown
    if unknown:
        frame.attrs["notes"] = (
            f"Passed over {counted(len(unknown), 'product')} that the sales do not have: "
            f"{quoted(unknown)}. A cart with nothing else gets best sellers.",
            *frame.attrs["notes"],
        )
    return frame


def kinds_of(baskets: Baskets, settings: Settings, variants: bool) -> Ints:
    """A number for each item, which is shared by those that stay out of each other's lists."""
    return np.arange(len(baskets.items)) if variants else variant_codes(baskets, settings)


def _listed_for(baskets: Baskets, settings: Settings) -> Bools:
    """The items that get a list."""
    return _allowed(baskets, settings, settings.require_antecedents, settings.exclude_antecedents)


def learn(
    baskets: Baskets,
    holders: Holders,
    settings: Settings,
    ranking: str,
    kinds: Ints,
    length: int,
    wanted: Bools | bool = True,
) -> Recommender:
    """Find up to `length` neighbours of each wanted item, and the best sellers that fill gaps."""
    length = min(length, len(baskets.items))
    _check_rows(len(baskets.items), length)
    bands = None if ranking == "together" else like_baskets(baskets, settings)
    roots, offered = _listed_for(baskets, settings) & wanted, _offered(baskets, settings)
    found = best_neighbours(holders, bands, roots, offered, kinds, length, _FEWEST_BASKETS)
    shares = found.scores / baskets.item_counts.clip(min=1)[:, None]
    return Recommender(found._replace(scores=shares), kinds, _shelves(baskets, settings))


def best_sellers(baskets: Baskets, settings: Settings, kinds: Ints) -> Recommender:
    """What a shop does without rules: the same best sellers beside everything."""
    shelves = _shelves(baskets, settings)._replace(category_of=np.full(len(baskets.items), -1))
    return Recommender(Neighbours.empty(len(baskets.items), 0), kinds, shelves)


def _check_rows(lists: int, length: int) -> None:
    if lists * length > _MOST_ROWS:
        raise InputError(
            f"{counted(lists, 'list')} of {length:,} would be more than {_MOST_ROWS:,} rows, "
            "which is the limit. Ask for shorter lists, or for fewer at a time."
        )


def _offered(baskets: Baskets, settings: Settings) -> Bools:
    return _allowed(baskets, settings, settings.require_consequents, settings.exclude_consequents)


def _allowed(
    baskets: Baskets, settings: Settings, required: tuple[str, ...], excluded: tuple[str, ...]
) -> Bools:
    allowed = eligible(baskets, settings) & ~baskets.flag(excluded)
    return allowed & baskets.flag(required) if required else allowed


def _best_selling(baskets: Baskets, chosen: Bools) -> Ints:
    items = np.flatnonzero(chosen)
    return items[np.argsort(-baskets.item_counts[items], kind="stable")]


def _shelves(baskets: Baskets, settings: Settings) -> _Shelves:
    items = _best_selling(baskets, _offered(baskets, settings))
    category = finest_category(baskets)
    category_of = category.codes.astype(np.int64)
    shelved = items[np.argsort(category_of[items], kind="stable")]
    starts = np.searchsorted(category_of[shelved], np.arange(len(category.categories) + 1))
    return _Shelves(category_of, starts, shelved, items)


def _read_carts(baskets: Baskets, carts: Any) -> tuple[Ints, Ints, tuple[str, ...]]:
    """Offsets and item codes of the carts' known products, and the names of the others."""
    if isinstance(carts, Baskets):
        names, skus = carts.items, carts.product_codes or carts.items
        owners, entries = np.repeat(np.arange(len(carts)), carts.sizes), carts.codes
    else:
        carts = [_listed(cart) for cart in _listed(carts)]
        texts = np.array([str(name) for cart in carts for name in cart], object)
        entries, distinct = pd.factorize(texts)
        names = skus = tuple(distinct)
        owners = np.repeat(np.arange(len(carts)), [len(cart) for cart in carts] or 0)
    item_of = {sku: item for item, sku in enumerate(baskets.product_codes or ()) if sku}
    by_name = zip(map(baskets.find, names), skus, strict=True)
    found = [item_of.get(sku.strip(), -1) if item is None else item for item, sku in by_name]
    items = np.array(found, np.int64)[entries]
    unknown = tuple(names[entry] for entry in np.unique(entries[items < 0]))
    keys = np.unique((owners << 32 | items)[items >= 0])
    return np.searchsorted(keys >> 32, np.arange(len(carts) + 1)), keys & 0xFFFFFFFF, unknown


def _listed(values: Any) -> list[Any]:
    if isinstance(values, str | bytes | dict | pd.DataFrame) or not isinstance(values, Iterable):
        raise InputError(
            'Give carts as lists of product names or codes, such as [["Tea", "Jam"], ["Gin"]], '
            "or read a file of them with arm_dash.read_baskets."
        )
    return list(values)


def _texts(texts: pa.Array, items: Ints) -> Any:
    return texts.take(pa.array(items, mask=items < 0)).to_pandas()


def _named(baskets: Baskets, column: str, items: Ints) -> dict[str, Any]:
    """A column of names, and one of product codes where the file has them."""
    columns = {column: _texts(baskets.item_array, items)}
    if any(baskets.product_codes or ()):
        columns[f"{column}_code"] = _texts(pa.array(baskets.product_codes, pa.string()), items)
    return columns


def _columns(baskets: Baskets, lists: Lists) -> tuple[Ints, dict[str, Any]]:
    """For each place that is filled: its list, and the columns that say what fills it."""
    rows, places = np.nonzero(lists.items >= 0)
    source = pd.Categorical.from_codes(lists.sources[rows, places], pd.Index(SOURCES))
    recommended = _named(baskets, "recommended", lists.items[rows, places])
    return rows, {"rank": places + 1, **recommended, "source": source}


def _figures(baskets: Baskets, lists: Lists) -> dict[str, Any]:
    """The pair's figures. A place that was filled without a pair has none."""
    items, _, bought, counts = (column[lists.items >= 0] for column in lists)
    confidence = np.where(bought < 0, np.nan, counts / baskets.item_counts[bought].clip(min=1))
    return {
        "count": pd.arrays.IntegerArray(counts.astype(np.int64), bought < 0),
        "confidence": confidence,
        "lift": confidence * len(baskets) / baskets.item_counts[items],
    }


def _with_notes(
    frame: pd.DataFrame, whole: Baskets, baskets: Baskets, settings: Settings
) -> pd.DataFrame:
    notes = lacking(
        whole,
        codes="a shop has to match products by name",
        categories="short lists are filled from best sellers alone",
    )
    if filled := int(frame["count"].isna().sum()):
        notes = (
            f"{percent(filled / len(frame))} of the places have no pair behind them, "
            "and are filled with best sellers. The source column marks them.",
            *notes,
        )
    with_settings(frame, baskets, settings, None).attrs["notes"] = notes
    return frame


@kernel
def _fill_lists(
    neighbours: Neighbours,
    kinds: Ints,
    shelves: _Shelves,
    offsets: Ints,
    codes: Ints,
    first: int,
    last: int,
    lists: Lists,
    best: Neighbours,
) -> None:
    """Add up the scores that a cart's items give their neighbours, keep the best, and fill up.

    `barred[kind]` and `seen[item]` hold the last cart that had that kind, or was offered that item.
    """
    top = lists.items.shape[1]
    barred, seen = np.full(len(kinds), -1), np.full(len(kinds), -1)
    totals, met = np.zeros(len(kinds)), np.empty(len(kinds), np.int64)
    reasons = np.empty((len(kinds), 2), np.int64)  # the row and place of an item's best score
    for cart in range(first, last):
        own, met_total = codes[offsets[cart] : offsets[cart + 1]], 0
        for bought in own:
            barred[kinds[bought]] = cart
        for bought in own:
            for place, item in enumerate(neighbours.items[bought]):
                if item < 0 or barred[kinds[item]] == cart:
                    continue
                score, is_new = neighbours.scores[bought, place], seen[item] != cart
                if is_new:
                    seen[item], totals[item], met[met_total] = cart, 0.0, item
                    met_total += 1
                if is_new or score > neighbours.scores[reasons[item, 0], reasons[item, 1]]:
                    reasons[item, 0], reasons[item, 1] = bought, place
                totals[item] += score
        best.scores[:] = 0
        for item in met[:met_total]:
            keep_best(best, np.int64(0), item, totals[item], np.int64(0))
        filled = min(met_total, top)
        for place, item in enumerate(best.items[0, :filled]):
            lists.items[cart, place], lists.sources[cart, place] = item, _TOGETHER
            lists.because_of[cart, place] = reasons[item, 0]
            lists.counts[cart, place] = neighbours.counts[reasons[item, 0], reasons[item, 1]]
        for turn in range(len(own) + 1):
            source, shelf = _BEST_SELLER, shelves.best_sellers
            if turn < len(own):
                category = shelves.category_of[own[turn]]
                if category < 0:
                    continue
                source = _CATEGORY
                shelf = shelves.items[shelves.starts[category] : shelves.starts[category + 1]]
            for item in shelf:
                if filled == top:
                    break
                if seen[item] != cart and barred[kinds[item]] != cart:
                    lists.items[cart, filled], lists.sources[cart, filled] = item, source
                    seen[item] = cart
                    filled += 1
