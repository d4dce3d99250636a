"""The subcommands whose answer has several parts: a file's reading, and one rule in full."""

from collections.abc import Callable

import pandas as pd

from arm_dash.analysis.detail import rule_detail
from arm_dash.analysis.overview import basket_sizes, top_products
from arm_dash.cli.question import Answer, Question
from arm_dash.cli.table import aligned
from arm_dash.export.cells import listed
from arm_dash.export.columns import measures_of, readable_rows
from arm_dash.export.command_line import flags_for, given_options
from arm_dash.export.described import reading_lines
from arm_dash.wording import counted, percent

__all__ = ["DETAILS"]

_SAMPLES = 5
_TOP_PRODUCTS = 10
_PRODUCTS_IN_A_SAMPLE = 6


def _inspect(question: Question) -> Answer:
    reading, baskets = question.reading, question.baskets
    products, sizes = top_products(baskets, len(baskets.items)), basket_sizes(baskets)
    parts = {
        "account": reading.account.to_frame(),
        "rows": reading.preview,
        "products": products,
        "sizes": sizes,
    }
    samples = [_sample(baskets.names_in(basket)) for basket in range(min(_SAMPLES, len(baskets)))]
    spread = pd.Series(baskets.sizes)
    decided = given_options(reading.decided)
    unused = reading.unused_columns
    sections: dict[str, str | pd.DataFrame] = {
        "How it was read": _lines(reading.sentence, *reading.notes),
        "What it holds": aligned(reading_lines(reading)),
        "Columns": aligned([*reading.roles.items(), *((name, "not used") for name in unused)])
        or _lines(reading.main_roles),
        "First rows": reading.preview.head(_SAMPLES),
    }
    for part in reading.account.left_out:
        switch = f" (to keep them: --skip-cleaning {part.step})" if part.step else ""
        sections[f"Left out: {part.reason}{switch}"] = part.examples.head(3)
    sections |= {
        "First baskets": _lines(*samples),
        "Top products": products.head(_TOP_PRODUCTS),
        "Basket sizes": f"From {spread.min():,} to {spread.max():,} products. "
        f"The median is {spread.median():g} and the mean {spread.mean():.1f}.\n",
        "The decisions as options, to copy and change": _lines(
            flags_for({name: value for name, value in decided.items() if value not in ("", ())})
        ),
    }
    return Answer(parts[question.arguments.part or "account"], sections=sections)


def _sample(names: list[str]) -> str:
    more = len(names) - _PRODUCTS_IN_A_SAMPLE
    shown = " + ".join(map(listed, names[:_PRODUCTS_IN_A_SAMPLE])) or "(empty)"
    return f"- {shown}{f' and {more:,} more' if more > 0 else ''}"


def _explain(question: Question) -> Answer:
    detail = rule_detail(question.baskets, question.sold_rule, question.settings)
    parts = {
        "measures": pd.DataFrame([detail.row]),
        "counts": detail.two_by_two.rename_axis("baskets"),
        "sizes": detail.by_size,
        "baskets": detail.examples,
    }
    buyers = None
    if detail.customers and detail.top_customer_share:
        buyers = (
            f"Its baskets come from {counted(detail.customers, 'known customer')}. "
            f"The keenest has {percent(detail.top_customer_share)} of them."
        )
    labels = [measure.label for measure in measures_of(parts["measures"])]
    figures = list(zip(labels, readable_rows(parts["measures"])[0], strict=True))
    sections: dict[str, str | pd.DataFrame] = {
        str(detail.rule): _lines(detail.sentence, detail.lift_working, buyers, detail.simpler_note),
        "Measures": aligned(figures[2:]),
        "Counts": parts["counts"],
        "By the number of other products in the basket": detail.by_size,
        "Baskets that hold it": detail.examples.head(_SAMPLES),
    }
    return Answer(parts[question.arguments.part or "measures"], sections=sections)


def _lines(*sentences: str | None) -> str:
    return "".join(f"{sentence}\n" for sentence in sentences if sentence)


DETAILS: dict[str, Callable[[Question], Answer]] = {"inspect": _inspect, "explain": _explain}
