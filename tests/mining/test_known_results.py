"""Published and textbook figures, reproduced from the files as they are."""

from pathlib import Path

import pandas as pd
import pytest
from mlxtend.frequent_patterns import apriori
from mlxtend.preprocessing import TransactionEncoder

from arm_dash import find_itemsets, find_rules, read_baskets, to_mlxtend
from tests.public_data import public_file

CASES = Path(__file__).parents[1] / "cases"


def lift_of(rules, antecedents, consequents):
    chosen = (rules["antecedents"] == antecedents) & (rules["consequents"] == consequents)
    return rules.loc[chosen, "lift"].item()


def test_milk_and_eggs_lead_to_bread():
    rules = find_rules(read_baskets(CASES / "five_invoices.csv"), min_lift=1.25)
    assert lift_of(rules, ("Eggs", "Milk"), ("Bread",)) == 1.25


@pytest.mark.parametrize(
    ("name", "support", "total"),
    [("hot_dogs.tsv", 0.3, 10), ("music.tsv", 0.3, 10), ("breakfast.tsv", 0.25, 9)],
)
def test_textbook_itemsets_match_mlxtend(name, support, total):
    lists = [
        line.split("\t")[1].split(", ") for line in (CASES / name).read_text().splitlines()[1:]
    ]
    encoder = TransactionEncoder()
    table = pd.DataFrame(encoder.fit_transform(lists), columns=encoder.columns_)
    theirs = apriori(table, min_support=support, use_colnames=True)
    ours = to_mlxtend(find_itemsets(read_baskets(CASES / name), min_support=support))
    assert len(ours) == total
    assert ours.set_index("itemsets")["support"].to_dict() == pytest.approx(
        theirs.set_index("itemsets")["support"].to_dict()
    )


def test_groceries_give_the_rules_published_for_arules():
    groceries = read_baskets(public_file("groceries.csv"))

    def rules(support, confidence, **more):
        return find_rules(
            groceries, min_support=support, min_confidence=confidence, max_length=None, **more
        )

    assert len(find_itemsets(groceries, min_support=0.001, max_length=None)) == 13_492
    assert len(rules(0.001, 0.5)) == 5_668
    assert len(rules(0.001, 0.5, max_consequent=None)) == 5_829
    assert rules(0.001, 0.5)["lift"].max() == pytest.approx(18.995654, abs=1e-6)
    assert len(rules(0.005, 0.5)) == 120
    assert len(rules(0.006, 0.25)) == 463
    herbs = lift_of(rules(0.006, 0.25), ("herbs",), ("root vegetables",))
    assert herbs == pytest.approx(3.956477, abs=1e-6)


def test_market_basket_optimisation_counts_no_empty_cell_as_a_product():
    baskets = read_baskets(public_file("market_basket_optimisation.csv"))
    rules = find_rules(baskets, min_support=0.005, min_confidence=0.25, min_lift=2, max_length=None)
    assert len(rules) == 129
    assert len({frozenset(row.antecedents + row.consequents) for row in rules.itertuples()}) == 99
    assert (rules["lift"] >= 4).sum() == 4


def test_t10_itemsets_are_the_published_ones():
    lines = public_file("T10I4D100K_itemsets_500.txt").read_text().splitlines()
    published = {
        tuple(sorted(line.split()[:-1])): int(line.split()[-1].strip("()")) for line in lines
    }
    found = find_itemsets(
        read_baskets(public_file("T10I4D100K.dat")), min_count=500, max_length=None
    )
    assert len(found) == 1_073
    assert dict(zip(found["items"], found["count"], strict=True)) == published


@pytest.mark.parametrize(
    ("name", "count", "total"),
    [("T10I4D100K.dat", 100, 27_532), ("chess.dat", 2_557, 8_227), ("mushroom.dat", 1_625, 53_583)],
)
def test_benchmark_files_give_the_known_number_of_itemsets(name, count, total):
    assert (
        len(find_itemsets(read_baskets(public_file(name)), min_count=count, max_length=None))
        == total
    )


@pytest.mark.parametrize(
    ("name", "count", "confidence", "length", "total"),
    [
        ("retail.dat", 20, 0.1, 4, 77_487),
        ("T10I4D100K.dat", 20, 0.1, 4, 147_500),
        ("mushroom.dat", 400, 0.5, 5, 758_994),
    ],
)
def test_benchmark_files_give_as_many_rules_as_pyfim(name, count, confidence, length, total):
    baskets = read_baskets(public_file(name))
    assert (
        len(find_rules(baskets, min_count=count, min_confidence=confidence, max_length=length))
        == total
    )
