"""Every analysis and export on a real file, and on a synthetic one twenty times as long."""

import pandas as pd

import arm_dash
from arm_dash import Settings
from arm_dash.analysis.exploring import explore, starting_settings
from arm_dash.analysis.findings import summarise
from arm_dash.analysis.selection import select_rules
from arm_dash.charts.graph import rule_graph
from arm_dash.charts.scatter import rule_scatter
from arm_dash.synthetic import shop_lines
from benchmarks.timing import DATA, best_of, print_table


def views_of(reading):
    """What each view computes, from the thresholds that the page starts with."""
    baskets = reading.baskets
    table = explore(baskets, Settings())
    settings = starting_settings(table, Settings())
    rows = select_rules(table, settings)
    rules, rule = table.frame(rows, settings), table.rule(rows[0])
    segment, labels = next(iter(baskets.segments.items()))
    largest = labels.value_counts().nlargest(2).index
    product = baskets.items[baskets.item_counts.argmax()]

    def opening():
        mined = explore(baskets, Settings())
        chosen = select_rules(mined, starting_settings(mined, Settings()))
        return summarise(mined, chosen), mined.frame(chosen)

    return {
        "Opening: mining, evidence, money, findings": opening,
        "A slider move": lambda: table.frame(select_rules(table, settings)[:1000], settings),
        "Scatter": lambda: rule_scatter(rules),
        "Graph": lambda: rule_graph(rules),
        "Itemsets": lambda: arm_dash.find_itemsets(baskets, settings),
        "A rule's detail": lambda: arm_dash.rule_detail(baskets, rule, settings),
        "Trend": lambda: arm_dash.rule_trend(baskets, rule, settings),
        "What-if": lambda: arm_dash.what_if(baskets, rule, 0.1, settings),
        "Partners of the best seller": lambda: arm_dash.find_partners(baskets, product, settings),
        "One store or segment": lambda: explore(baskets, Settings(where={segment: largest[0]})),
        "Evidence within month": lambda: explore(baskets, Settings(within="month")),
        "Evidence within store or segment": lambda: explore(baskets, Settings(within=segment)),
        "Compare two": lambda: arm_dash.compare(baskets, segment, *largest, settings),
        "Does it hold up?": lambda: arm_dash.check_holdout(baskets, settings),
        "Matrix of 40": lambda: arm_dash.lift_matrix(baskets, settings, 40, "adjusted_lift"),
        **_category_views(baskets),
        "CSV": lambda: arm_dash.to_csv(rules),
        "Workbook": lambda: arm_dash.to_workbook(rules, reading, settings),
        "Report": lambda: arm_dash.to_report(rules, reading, settings),
    }


def _category_views(baskets):
    level = next(iter(baskets.categories))
    rule = explore(baskets, Settings(level=level, max_length=2)).rule(0)
    return {
        "Category level": lambda: explore(baskets, Settings(level=level)),
        "Drill": lambda: arm_dash.product_pairs(baskets, rule, level=level),
    }


def online_retail():
    """The file has no categories, so a product's last word stands in for one."""
    names = arm_dash.read_baskets(DATA / "online_retail.csv").items
    kinds = pd.DataFrame({"Product": names, "Category": [name.split()[-1] for name in names]})
    return arm_dash.read_export(DATA / "online_retail.csv", product_tables=[kinds])


def main():
    readings = {
        "online_retail.csv (target 1 s)": online_retail(),
        "Synthetic, 10 million lines": arm_dash.read_export(shop_lines(2_000_000, products=20_000)),
    }
    columns = [
        {name: f"{1000 * best_of(view, 3)[0]:,.0f} ms" for name, view in views_of(reading).items()}
        for reading in readings.values()
    ]
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    print_table("Each view", ["View", *readings], rows)


if __name__ == "__main__":
    main()
