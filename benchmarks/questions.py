"""Every question through the library, the page and the command, on a tiny, a real and a large file.

python -m benchmarks.questions [library]     the word leaves out the page and the command
"""

import shlex
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import pandas as pd

import arm_dash
from arm_dash.dashboard.app import pages
from arm_dash.export.command_line import flags_for
from arm_dash.questions import QUESTIONS
from arm_dash.synthetic import LINES_PER_BASKET, write_shop
from benchmarks.timing import DATA, best_of, print_table, run_process
from tests.browser.driver import Visitor, chromium, dashboard

TENTH, LARGE = "1 million lines", "10 million lines"
TABS = {
    "rules": "Rules", "ideas": "Ideas", "bundles": "Bundles of three", "ranges": "Ranges",
    "recommend": "Feed", "scorecard": "Scorecard", "product": "One product", "matrix": "Matrix",
    "compare": "Stores and periods", "when": "When", "holdout": "Does it hold up?",
    "pinned": "Shortlist", "inspect": "How it was read", "itemsets": "Frequent itemsets",
}  # fmt: skip


def write_files(folder):
    """Each data set as its sales file and its product tables."""
    files = {}
    for name, lines, products in (
        ("Tiny", 300, 50),
        (TENTH, 10**6, 20_000),
        (LARGE, 10**7, 20_000),
    ):
        path = folder / f"{lines}.csv"
        write_shop(path, lines // LINES_PER_BASKET, products=products, seed=7)
        files[name] = path, []
    # The real file has no categories, so a product's last word stands in for one.
    names = arm_dash.read_baskets(DATA / "online_retail.csv").items
    kinds = pd.DataFrame({"Product": names, "Category": [name.split()[-1] for name in names]})
    kinds.to_csv(folder / "kinds.csv", index=False)
    real = {"online_retail.csv": (DATA / "online_retail.csv", [folder / "kinds.csv"])}
    return {"Tiny": files.pop("Tiny"), **real, **files}


def arguments_for(baskets, folder):
    """What each question is asked about: the best rule, the best seller, the largest stores."""

    def best_rule(**settings):
        [row] = arm_dash.find_rules(baskets, max_length=2, top=1, **settings).to_dict("records")
        return arm_dash.Rule(row["antecedents"], row["consequents"])

    rule, product = best_rule(), arm_dash.top_products(baskets)["item"][0]
    column, labels = next(iter(baskets.segments.items()))
    first, second = labels.value_counts().nlargest(2).index
    middle = pd.Series(baskets.dates[baskets.holding(baskets.codes_of(rule.antecedents))]).median()
    carts = [baskets.names_in(basket) for basket in range(min(len(baskets), 1000))]
    lines = pd.Series(carts, name="Product").explode().rename_axis("Order")
    lines.to_csv(folder / "carts.csv")
    work = arm_dash.SavedWork(pins=(arm_dash.Pin(rule),))
    (folder / "pins.json").write_bytes(arm_dash.dump_work(work))
    return {
        **{name: {"rule": rule} for name in ("explain", "baskets", "trend", "timing")},
        "what-if": {"rule": rule, "conversion": 0.1},
        "before-after": {"rule": rule, "date": str(middle.date())},
        "drill": {"rule": best_rule(level="Category"), "level": "Category"},
        "product": {"products": [product]},
        "alternatives": {"product": product},
        "compare": {"column": column, "first": first, "second": second},
        "suggest": {"carts": carts},
        "pinned": {"pins": work.pins},
    }


def in_library(read, arguments):
    reading = read()
    calls = {
        name: partial(
            getattr(arm_dash, one.function_name), reading.baskets, **arguments.get(name, {})
        )
        for name, one in QUESTIONS.items()
    }
    rules = arm_dash.find_rules(reading.baskets)
    calls["inspect"] = read
    calls["the report"] = partial(arm_dash.to_report, rules, reading, arm_dash.Settings())
    return {name: best_of(call, 2)[0] for name, call in calls.items()}


def in_command(words, arguments, folder):
    """Each subcommand's seconds and peak memory."""
    files = {
        "suggest": {"carts": folder / "carts.csv"},
        "pinned": {"settings": folder / "pins.json"},
    }
    runs = {}
    for name, question in QUESTIONS.items():
        given = files.get(name) or arguments.get(name, {})
        options = {key: question.arguments.get(key) for key in given}
        flags = flags_for({(one and one.flag) or key: given[key] for key, one in options.items()})
        command = [sys.executable, "-m", "arm_dash", name, *words, *shlex.split(flags)]
        runs[name] = run_process([*command, "-o", folder / "answer.csv"], quiet=True)[:2]
    return runs


def on_page(words, browser):
    """Seconds from the click on a tab until the page is at rest. The front page is there first."""
    page_of = {tab: page for page, tabs in pages().items() for tab in tabs}
    times = {}
    with dashboard(*words) as server:
        visitor = Visitor(browser).open(server.url)
        for name, tab in [*TABS.items()][1:]:
            is_first = tab == next(iter(pages()[page_of[tab]]))
            started = time.perf_counter()
            visitor.go_to(page_of[tab] if is_first else tab)
            times[name] = time.perf_counter() - started
        visitor.leave()
    return times


def main(only=None):
    library, page, command = {}, {}, {}
    with tempfile.TemporaryDirectory() as scratch, chromium(webgl=True) as browser:
        folder = Path(scratch)
        for data, (sales, tables) in write_files(folder).items():
            read = partial(arm_dash.read_export, sales, product_tables=tables)
            arguments = arguments_for(read().baskets, folder)
            library[data] = in_library(read, arguments)
            words = [sales, *(f"--product-table={table}" for table in tables)]
            if not only:
                command[data] = in_command(words, arguments, folder)
                page[data] = {} if data == TENTH else on_page(words, browser)

    def cell(data, name):
        times = [library[data][name], page.get(data, {}).get(name)]
        times.append(command.get(data, {}).get(name, [None])[0])
        return " / ".join("–" if one is None else f"{one:.2f}" for one in times)

    def growth(name):
        peaks = [command.get(data, {}).get(name, [0, 0])[1] for data in (TENTH, LARGE)]
        memory = f"{peaks[1] / peaks[0]:.1f}×" if peaks[0] else "–"
        return f"{library[LARGE][name] / library[TENTH][name]:.1f}× / {memory}"

    shown = [data for data in library if data != TENTH]
    print_table(
        "Seconds in the library / on the page / as a command",
        ["Question", *shown, "Ten times the lines: time / memory"],
        [[name, *(cell(data, name) for data in shown), growth(name)] for name in library[LARGE]],
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
