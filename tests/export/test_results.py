"""A result's table is arranged as the rules are."""

from arm_dash import find_rules, read_baskets
from arm_dash.export.results import table_of_result


def test_sides_are_put_in_order_name_by_name_as_when_rules_are_sorted():
    baskets = read_baskets([["Tea", "Tea & cake", "Zest", "apple"]] * 3)
    rules = table_of_result(find_rules(baskets, min_count=1), order_by="antecedents")
    sides = [tuple(map(str.casefold, side)) for side in rules["antecedents"]]
    assert sides == sorted(sides)
    assert rules["antecedents"].tolist() == (
        find_rules(baskets, min_count=1, sort_by="antecedents")["antecedents"].tolist()
    )
    assert table_of_result(rules[:0], order_by="antecedents").empty
