"""Products in groups: which share a category, and baskets of categories in place of products."""

from dataclasses import replace

import numpy as np
import pandas as pd

from arm_dash.arrays import Bools, Floats, Ints
from arm_dash.baskets import Baskets

NO_CATEGORY = "(no category)"

# Products filed apart from the rest of their label are strays up to a tenth of it, within these.
_STRAY_SHARE, _STRAYS = 0.1, (1, 4)


def groups_of(baskets: Baskets, column: str) -> pd.Categorical:
    """Each item's label in a category column.

    A label that is used under several parents is several groups, such as "Premium (Bacon)" and
    "Premium (Ice cream)". A stray product stays with its label's main parent.
    """
    labels = baskets.categories[column]
    others = [other for name, other in baskets.categories.items() if name != column]
    parents = [other for other in others if _is_parent(other, labels)]
    for parent in sorted(parents, key=lambda parent: -pd.Series(parent).nunique()):
        labels = _split(labels, parent)
    return labels


def finest_category(baskets: Baskets) -> pd.Categorical:
    """Each item's label in the category column that has the most labels. Missing without one."""
    columns = baskets.categories
    if not columns:
        return pd.Categorical(np.full(len(baskets.items), None))
    return groups_of(baskets, max(columns, key=lambda name: len(columns[name].categories)))


def at_level(baskets: Baskets, labels: pd.Categorical) -> Baskets:
    """The same baskets with each product replaced by its label, once per basket.

    Charges keep their own names. Like products with no category, they count toward a basket's
    size and stay out of rules.
    """
    from scipy.sparse import csr_array

    is_charge = baskets.flag(baskets.charges)
    named = pd.Series(labels).astype(object).fillna(NO_CATEGORY)
    names, code_of = np.unique(named.mask(is_charge, pd.Series(baskets.items)), return_inverse=True)
    mapped = code_of.astype(np.int32)[baskets.codes]

    def merged(values: Floats | Bools) -> csr_array:
        matrix = csr_array((values, mapped, baskets.offsets), (len(baskets), len(names)), copy=True)
        matrix.sum_duplicates()
        return matrix

    def main_parent(parents: pd.Categorical) -> pd.Categorical:
        parts = _parts(code_of, parents.codes)
        main = parts[2 * parts["products"] > parts["total"]].set_index("label")["parent"]
        codes = main.reindex(range(len(names)), fill_value=-1).to_numpy()
        return pd.Categorical.from_codes(codes, parents.categories).remove_unused_categories()

    held = merged(np.ones(len(mapped), np.bool_))
    return replace(
        baskets,
        offsets=held.indptr.astype(np.int64),
        codes=held.indices.astype(np.int32),
        items=tuple(names),
        product_codes=None,
        charges=frozenset(names) - (set(named[~is_charge]) - {NO_CATEGORY}),
        amounts=None if baskets.amounts is None else merged(baskets.amounts).data,
        profits=None if baskets.profits is None else merged(baskets.profits).data,
        categories={name: main_parent(groups_of(baskets, name)) for name in baskets.categories},
    )


def _parts(labels: Ints, parents: Ints) -> pd.DataFrame:
    """A row for each `label` and `parent` code that share `products`, largest first.

    `total` is the label's products. A part `stands` by itself unless it is a few strays.
    """
    known = pd.DataFrame({"label": labels, "parent": parents})[(labels >= 0) & (parents >= 0)]
    parts = known.value_counts().rename("products").reset_index()
    products = parts.groupby("label")["products"]
    total = products.transform("sum")
    is_main = parts["products"] == products.transform("max")
    is_many = parts["products"] > (_STRAY_SHARE * total).clip(*_STRAYS)
    return parts.assign(total=total, stands=is_main | is_many)


def _is_parent(parents: pd.Categorical, labels: pd.Categorical) -> bool:
    """Whether labels nest in a coarser column, as in a department but not in a colour or brand.

    At least half of them lie under one parent, and knowing the label at least halves the errors
    in guessing the parent (Goodman and Kruskal's lambda).
    """
    parts = _parts(labels.codes, parents.codes)
    if not 1 < parts["parent"].nunique() < parts["label"].nunique():
        return False
    by_label, total = parts.groupby("label"), parts["products"].sum()
    errors = total - by_label["products"].max().sum()
    blind_errors = total - parts.groupby("parent")["products"].sum().max()
    return bool((by_label["stands"].sum() == 1).mean() >= 0.5 and 2 * errors <= blind_errors)


def _split(labels: pd.Categorical, parents: pd.Categorical) -> pd.Categorical:
    parts = _parts(labels.codes, parents.codes)
    parts = parts[parts["stands"]]
    parts = parts[parts["label"].duplicated(keep=False)]
    names = np.array(labels, object)
    for label, own in parts.groupby("label")["parent"]:
        members = np.flatnonzero(labels.codes == label)
        parent = np.where(np.isin(parents.codes[members], own), parents.codes[members], own.iloc[0])
        names[members] = [f"{names[members[0]]} ({name})" for name in parents.categories[parent]]
    return pd.Categorical(names) if len(parts) else labels
