"""The subcommands whose answer is one table."""

from collections.abc import Callable

import pandas as pd

from arm_dash.analysis.advice import why_no_rules
from arm_dash.analysis.compare import compare
from arm_dash.analysis.drill import product_pairs
from arm_dash.analysis.find import find_itemsets, mine_table, prepare
from arm_dash.analysis.findings import rows_tested, summarise
from arm_dash.analysis.holdout import check_holdout
from arm_dash.analysis.matrix import lift_matrix
from arm_dash.analysis.partners import find_partners
from arm_dash.analysis.selection import select_rules
from arm_dash.analysis.trend import rule_trend
from arm_dash.analysis.what_if import what_if
from arm_dash.cli.messages import suggest
from arm_dash.cli.question import Answer, Question
from arm_dash.errors import InputError
from arm_dash.export.arranging import arranged
from arm_dash.export.flags import flag_name
from arm_dash.export.pinned import pinned_rules
from arm_dash.settings import Settings
from arm_dash.wording import counted, listed

__all__ = ["ANSWERS"]


def _rules(question: Question) -> Answer:
    baskets, settings = prepare(question.baskets, question.settings, {})
    table = mine_table(baskets, settings)
    rows = select_rules(table, settings)
    frame = table.frame(rows, settings)
    if not len(rows):
        advice = why_no_rules(table, settings)
        return Answer(frame, [advice.message + _as_flags(advice.changes)])
    summary = summarise(table, rows_tested(table, settings), limit=0)
    remarks = [summary.headline]
    if summary.suggested_level:
        remarks.append("Categories may show more." + suggest([{"level": summary.suggested_level}]))
    return Answer(frame, remarks)


def _as_flags(changes: dict[str, object]) -> str:
    """A remedy as flags to change, and as flags to leave out where it restores a default."""
    default = vars(Settings())
    dropped = [name for name, value in changes.items() if value == default[name]]
    advice = suggest([{name: changes[name] for name in changes if name not in dropped}])
    return advice + "".join(f"\n  Leave out {flag_name(name)}" for name in dropped)


def _or_hint(frame: pd.DataFrame, hint: str) -> Answer:
    return Answer(frame, [] if len(frame) else [hint])


def _itemsets(question: Question) -> Answer:
    return _or_hint(
        find_itemsets(question.baskets, question.settings),
        "No itemset passes. Lower --min-support, --min-count or --min-length, or leave them out.",
    )


def _product(question: Question) -> Answer:
    arguments = question.arguments
    return _or_hint(
        find_partners(question.baskets, arguments.product, question.settings, arguments.direction),
        "No other product shares a basket with that and passes the filters.",
    )


def _drill(question: Question) -> Answer:
    if question.settings.level is None:
        raise InputError("Drilling down starts from a category rule. Name its column with --level.")
    return _or_hint(
        product_pairs(question.baskets, question.sold_rule, question.settings),
        "No products of those categories share a basket and pass the filters.",
    )


def _trend(question: Question) -> Answer:
    trend = rule_trend(question.baskets, question.sold_rule, question.settings)
    return Answer(trend, [f"{question.sold_rule}, by {trend.attrs['period']}."])


def _what_if(question: Question) -> Answer:
    conversion = question.arguments.conversion
    figures = dict(
        vars(what_if(question.baskets, question.sold_rule, conversion, question.settings))
    )
    sentence = figures.pop("sentence")
    names = {"revenue": "revenue_gain", "profit": "profit_gain"}
    return Answer(pd.DataFrame([figures]).dropna(axis=1).rename(columns=names), [sentence])


def _compare(question: Question) -> Answer:
    arguments = question.arguments
    groups = [arguments.first, arguments.second]
    if arguments.by.casefold() == "date" and arguments.by not in question.baskets.segments:
        groups = [_period(values) for values in groups]
    result = compare(question.baskets, arguments.by, groups[0], groups[1], question.settings)
    sides = zip(("First", "Second"), result.labels, result.basket_totals, strict=True)
    legend = " ".join(f"{side}: {name}, {counted(total, 'basket')}." for side, name, total in sides)
    remarks = [legend, result.sentence]
    if arguments.part == "products":
        return Answer(arranged(result.products, arguments.order_by), remarks)
    if len(result.products):
        names = listed(result.products["item"].tolist())
        remarks.append(f"For {names}, add --part products.")
    return Answer(arranged(result.rules, arguments.order_by), remarks)


def _period(values: list[str]) -> tuple[str | None, str | None]:
    first, dots, last = values[0].partition("..")
    try:
        period = Settings(date_from=first or None, date_to=last or None)
    except InputError:
        dots = ""
    if not dots or len(values) > 1:
        raise InputError(
            f'"{" ".join(values)}" is not a period. Give --first and --second one each, '
            "from its first day to its last, such as 2026-01-01..2026-03-31."
        )
    return period.date_from, period.date_to


def _matrix(question: Question) -> Answer:
    arguments = question.arguments
    return _or_hint(
        lift_matrix(question.baskets, question.settings, arguments.size, arguments.measure),
        "Every product is excluded or is a charge.",
    )


def _holdout(question: Question) -> Answer:
    holdout, arguments = check_holdout(question.baskets, question.settings), question.arguments
    return Answer(
        arranged(holdout.rules, arguments.order_by, arguments.verdict), [holdout.sentence]
    )


def _pinned(question: Question) -> Answer:
    if not question.arguments.settings:
        raise InputError("Pins are kept in a settings file. Name it with --settings FILE.")
    return _or_hint(
        pinned_rules(question.baskets, question.pins, question.settings),
        "The settings file has no pins. Pin rules on the page, and save it again.",
    )


ANSWERS: dict[str, Callable[[Question], Answer]] = {
    "rules": _rules,
    "itemsets": _itemsets,
    "product": _product,
    "drill": _drill,
    "trend": _trend,
    "what-if": _what_if,
    "compare": _compare,
    "matrix": _matrix,
    "holdout": _holdout,
    "pinned": _pinned,
}
