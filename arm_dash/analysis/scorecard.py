"""What each product is worth, what it goes with, and what its buyers take in its place."""

from dataclasses import dataclass, replace
from functools import partial
from operator import call
from typing import Any

import numpy as np
import pandas as pd

from arm_dash.analysis.categories import NO_CATEGORY, groups_of
from arm_dash.analysis.find import prepare, table_of
from arm_dash.analysis.scope import charges_left_out, eligible, has_customers, lacking, needs
from arm_dash.analysis.strong_pairs import items_of, like_baskets, likely_pairs, pair_table
from arm_dash.arrays import Bools, Floats, Ints
from arm_dash.baskets import Baskets
from arm_dash.compiled import in_place_kernel
from arm_dash.measures.alternatives import FEWEST_BUYERS, Purchases
from arm_dash.measures.money import money_of
from arm_dash.measures.significance import ALPHA, MARGIN, WEAK_COUNT
from arm_dash.mining.holders import Holders, entry_matrix, fetch_ahead, holders_of, members_of
from arm_dash.mining.neighbours import best_neighbours
from arm_dash.settings import EVIDENCE_LEVELS, Rule, Settings
from arm_dash.threads import in_threads
from arm_dash.wording import counted, listed, percent

_FEWEST_BASKETS = 20  # for a product's mean to be judged, or to help set the typical one
_PEERS = 51  # products of like popularity, since slow sellers turn up mostly in large baskets
_STANDARD_ERRORS = 3  # there are many products, and basket values have a long tail
_TRIED = 3  # of a product's partners with most extra baskets, besides all that may be strong
_PARTNER_FIGURES = ("evidence", "extra_baskets", "count", "p_value")
_SUM, _ALONE, _SQUARES, _OWN, _OWNERS_SQUARES = _SUMS = range(5)
_STAGE = "Scoring products"
_NO_PROOF = "Shared buyers do not prove that anyone would switch if a product were dropped."


def product_scorecard(
    baskets: Baskets, settings: Settings | None = None, **changes: Any
) -> pd.DataFrame:
    """A row for each product, or each category at a level, commonest first.

    Columns that the file cannot give are left out, and `attrs["notes"]` says why.
    """
    baskets, settings = prepare(baskets, settings, changes)
    is_eligible, counts = eligible(baskets, settings), baskets.item_counts
    names = pd.Series(baskets.items, dtype="str")
    # Each of these, and of the parts below, spends much of its time on one core.
    indexes: list[Any] = in_threads(_STAGE, lambda index: index(baskets), [_purchases, holders_of])
    purchases, holders = indexes
    columns: dict[str, Any] = {"product": names}
    if baskets.product_codes is not None:
        columns["product_code"] = pd.Series(baskets.product_codes, dtype="str")
    columns |= {"baskets": counts, "support": counts / len(baskets)}
    if purchases:
        trips = purchases.trips
        returning = np.bincount(trips.indices[trips.data > 1], minlength=len(names))
        columns |= {
            "buyers": purchases.buyers,
            "repeat_rate": pd.Series(returning) / purchases.buyers,
        }
    for kind, values in money_of(baskets).items():
        columns[kind] = entry_matrix(baskets, values).sum(axis=0).round(6)
    parts = [
        partial(_company, baskets, settings, is_eligible, purchases),
        partial(_best_partners, baskets, holders, settings, is_eligible),
        *([partial(_nearest_alternatives, purchases, holders, is_eligible)] if purchases else []),
    ]
    card = pd.DataFrame(columns).join([*in_threads(_STAGE, call, parts)])
    card = card[is_eligible].sort_values("baskets", ascending=False, kind="stable")
    card = card.iloc[: settings.top].reset_index(drop=True)
    card.attrs = {"notes": tuple(_notes(baskets, purchases, card))}
    return card


def _purchases(baskets: Baskets) -> Purchases | None:
    return Purchases(baskets) if has_customers(baskets) else None


def _alternatives(
    purchases: Purchases, holders: Holders, products: Ints, is_eligible: Bools
) -> pd.DataFrame:
    """Without any pair that is a strong rule, which a late launch hides unless months are apart."""
    baskets = purchases.baskets
    pairs = purchases.alternatives(holders, products, is_eligible, _shelves(baskets))
    if pairs.empty:
        return pairs
    names = np.array(baskets.items, object)[pairs[["product", "alternative"]].to_numpy()]
    unpriced = replace(baskets, amounts=None, profits=None)
    monthly = Settings(within=None if baskets.dates is None else "month")
    table = table_of(unpriced, [Rule((one,), (other,)) for one, other in names], monthly)
    return pairs[table.column("evidence") < EVIDENCE_LEVELS.index("strong")]


def _nearest_alternatives(
    purchases: Purchases, holders: Holders, is_eligible: Bools
) -> pd.DataFrame:
    baskets, products = purchases.baskets, np.flatnonzero(is_eligible)
    pairs = _alternatives(purchases, holders, products, is_eligible)
    nearest = pairs.drop_duplicates("product").set_index("product")
    return pd.DataFrame(
        {
            "alternative": _named(nearest["alternative"], baskets.items),
            "alternative_share": nearest["shared"] / purchases.buyers[nearest.index],
        }
    )


def _company(
    baskets: Baskets, settings: Settings, is_eligible: Bools, purchases: Purchases | None
) -> pd.DataFrame:
    """What else each product's baskets hold, apart from charges, and whether that is a lot."""
    charges = charges_left_out(baskets, settings) - {NO_CATEGORY}
    is_goods, counts = ~baskets.flag(charges), baskets.item_counts.clip(min=1)
    entries = entry_matrix(baskets)
    owners = members_of(entries, np.zeros(len(baskets), np.int8))  # until customers matter

    def rests(values: Floats, less: Floats) -> Floats:
        sums = np.zeros((len(counts), len(_SUMS)))
        _add_up_rests(owners, values, is_goods, less, sums)
        return sums.T

    measure, values, zeros = "other_products", np.empty(0), np.zeros(len(counts))
    sums = rests(values, zeros)
    columns: dict[str, Any] = {"alone_share": sums[_ALONE] / counts, measure: sums[_SUM] / counts}
    if baskets.amounts is not None:
        measure, values = "other_revenue", baskets.amounts
        columns[measure] = (rests(values, zeros)[_SUM] / counts).round(6)
    if purchases:  # a basket with no known customer stands alone
        known = purchases.customers
        strangers = known.max() + np.cumsum(known < 0, dtype=np.int32)
        owners = members_of(entries, np.where(known < 0, strangers, known))
    residuals = rests(values, columns[measure])
    means, order = pd.Series(columns[measure]), np.argsort(-baskets.item_counts, kind="stable")
    judged = order[(is_eligible & (baskets.item_counts >= _FEWEST_BASKETS))[order]]

    def among_peers(values: Floats) -> "pd.Series[float]":
        peers = pd.Series(values).take(judged).rolling(_PEERS, min_periods=1, center=True)
        return peers.median().reindex(means.index)

    typical, roots = among_peers(columns[measure]), np.sqrt(counts)
    errors = _standard_errors(residuals, counts, purchases)
    # A few baskets that miss the long tail look both small and certain.
    errors = np.maximum(errors, among_peers(errors * roots) / roots)
    # A best seller swells its peers' baskets and cannot swell its own, which is no shortfall.
    own = entry_matrix(baskets, baskets.amounts).sum(axis=0).clip(min=0) / len(baskets)
    gaps = means - means.clip(typical - own, typical)
    stands_out = gaps.abs() > np.maximum(MARGIN * typical.abs(), _STANDARD_ERRORS * errors)
    verdicts = np.where(stands_out, np.where(gaps > 0, "bigger", "smaller"), "typical")
    columns[f"typical_{measure}"] = typical
    columns["basket_value"] = pd.Series(verdicts, dtype="str").where(typical.notna())
    return pd.DataFrame(columns)


def _standard_errors(residuals: Floats, counts: Ints, purchases: Purchases | None) -> Floats:
    """Of each product's mean, by customer where that is larger than by basket."""
    if not purchases:
        return np.asarray(np.sqrt(residuals[_SQUARES]) / counts)
    # A customer who sets the mean leaves no residual from it, so only the others' baskets count.
    others = counts - purchases.most_trips()
    variances = np.maximum(residuals[_SQUARES], residuals[_OWNERS_SQUARES])
    return np.where(others > 0, np.sqrt(variances) / others.clip(min=1), np.inf)


@in_place_kernel
def _add_up_rests(
    owners: Holders, values: Floats, is_goods: Bools, less: Floats, sums: Floats
) -> None:
    """For each item, add up what the other goods in its baskets are worth, `less` its own figure.

    With no `values`, each is worth 1. `_OWN` holds one owner's sum until it is squared.
    """
    offsets, codes, starts, baskets = owners
    for owner in range(len(starts) - 1):
        for slot in range(starts[owner], starts[owner + 1]):
            fetch_ahead(owners, slot, values)
            entries, total = range(offsets[baskets[slot]], offsets[baskets[slot] + 1]), 0.0
            for entry in entries:
                total += is_goods[codes[entry]] * (values[entry] if len(values) else 1.0)
            for entry in entries:
                item = codes[entry]
                rest = total - is_goods[item] * (values[entry] if len(values) else 1.0) - less[item]
                sums[item, _SUM] += rest
                sums[item, _ALONE] += rest == 0
                sums[item, _SQUARES] += rest * rest
                sums[item, _OWN] += rest
        for slot in range(starts[owner], starts[owner + 1]):
            for entry in range(offsets[baskets[slot]], offsets[baskets[slot] + 1]):
                sums[codes[entry], _OWNERS_SQUARES] += sums[codes[entry], _OWN] ** 2
                sums[codes[entry], _OWN] = 0


def _best_partners(
    baskets: Baskets, holders: Holders, settings: Settings, is_eligible: Bools
) -> pd.DataFrame:
    """By product code: the partner with the best evidence and then most extra baskets, if any."""
    bands, items = like_baskets(baskets, settings), np.arange(len(baskets.items))
    near = best_neighbours(holders, bands, is_eligible, is_eligible, items, _TRIED, WEAK_COUNT)
    products, places = np.nonzero(near.items >= 0)
    ends = np.sort([products, near.items[products, places]], axis=0)[::-1]
    nearest = np.column_stack([*ends, near.counts[products, places]])
    # The best of thousands is often weak by luck, so it must stand among all that were possible.
    bar = ALPHA / max(int(is_eligible.sum()) - 1, 1)
    pairs = np.unique(np.vstack([likely_pairs(holders, bands, is_eligible, bar), nearest]), axis=0)
    unpriced = replace(baskets, amounts=None, profits=None)  # so that no money is added up
    table = pair_table(unpriced, pairs, settings.changed(evidence=True))
    found = pd.DataFrame({name: table.column(name) for name in _PARTNER_FIGURES})
    found[["product", "partner"]] = items_of(table.rules, 2)
    found = found[found["evidence"] >= max(1, EVIDENCE_LEVELS.index(settings.min_evidence))]
    found = found[found["p_value"] <= bar]
    found = found.sort_values(["evidence", "extra_baskets"], ascending=False)
    best = found.drop_duplicates("product").set_index("product")
    return pd.DataFrame(
        {
            "partner": _named(best["partner"], baskets.items),
            "partner_share": best["count"] / baskets.item_counts[best.index],
            "partner_evidence": _named(best["evidence"], EVIDENCE_LEVELS),
        }
    )


def _named(codes: "pd.Series[Any]", names: tuple[str, ...]) -> "pd.Series[str]":
    return codes.map(pd.Series(names)).astype("str")


def _shelves(baskets: Baskets) -> Ints:
    """Each item's group in the broadest category column that groups any, or -1."""
    columns = [groups_of(baskets, name) for name in baskets.categories]
    known = [(pd.Series(labels).dropna(), labels) for labels in columns]
    useful = [(some.nunique(), labels) for some, labels in known if 1 < some.nunique() < len(some)]
    if not useful:
        return np.full(len(baskets.items), -1)
    return np.asarray(min(useful, key=lambda column: column[0])[1].codes)


def _notes(baskets: Baskets, purchases: Purchases | None, card: pd.DataFrame) -> list[str]:
    notes = []
    if (card["partner_evidence"] == "weak").any():
        notes.append("A partner is the best of many, so one with weak evidence may be luck.")
    notes += lacking(
        baskets,
        prices="there is no revenue, and baskets are measured by their number of products",
        customers="there are no buyers, repeat rates or alternatives",
    )
    return notes + (_customer_notes(purchases) if purchases else [])


def _customer_notes(purchases: Purchases) -> list[str]:
    notes = []
    if unknown := int((purchases.customers < 0).sum()):
        notes.append(
            f"Buyers and alternatives leave out {counted(unknown, 'basket')} "
            "with no known customer."
        )
    if (_shelves(purchases.baskets) < 0).all():
        notes.append(
            "With no category column to look within, an alternative may be a different kind of "
            "product that the same people like."
        )
    return [*notes, _NO_PROOF]


@dataclass(frozen=True)
class Alternatives:
    product: str
    sentence: str
    buyers: int  # known customers who bought the product
    share: float  # of them, who already buy one of the alternatives
    alternatives: pd.DataFrame  # nearest first
    notes: tuple[str, ...]


def find_alternatives(
    baskets: Baskets, product: str, settings: Settings | None = None, **changes: Any
) -> Alternatives:
    """The products that the same customers buy on other trips, far more often than by chance."""
    baskets, settings = prepare(baskets, settings, changes)
    (code,) = baskets.codes_of([str(product)])
    if not (purchases := _purchases(baskets)):
        raise needs("customers", "Alternatives need")
    is_eligible = eligible(baskets, settings)
    is_eligible[code] = True  # the user asked for it
    pairs = _alternatives(purchases, holders_of(baskets), np.array([code]), is_eligible)
    pairs = pairs.iloc[: settings.top].reset_index(drop=True)
    product, buyers = baskets.items[code], int(purchases.buyers[code])
    frame = pd.DataFrame(
        {
            "alternative": _named(pairs["alternative"], baskets.items),
            "shared_buyers": pairs["shared"],
            "alternative_share": pairs["shared"] / buyers,
            "expected_buyers": pairs["expected"],
            "baskets_together": pairs["together"],
        }
    )
    shared = purchases.shared_with_any(code, pairs["alternative"].tolist())
    share = shared / max(buyers, 1)
    if len(frame):
        names = frame["alternative"].tolist()
        sentence = (
            f"Of {counted(buyers, 'buyer')} of {product}, {shared:,} ({percent(share)}) already "
            f"buy {'one of ' * (len(names) > 1)}{listed(names)}."
        )
    elif buyers < FEWEST_BUYERS:
        sentence = (
            f"{product} has {counted(buyers, 'known buyer')}, "
            f"and finding alternatives takes {FEWEST_BUYERS}."
        )
    else:
        sentence = (
            f"No alternative to {product} is shown: no product stands out as one that its "
            f"{counted(buyers, 'buyer')} take on other trips."
        )
    return Alternatives(product, sentence, buyers, share, frame, tuple(_customer_notes(purchases)))
