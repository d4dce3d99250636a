"""What it would be worth if more of a rule's near misses took the second product."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from arm_dash.analysis.detail import holders
from arm_dash.analysis.find import prepare
from arm_dash.baskets import Baskets
from arm_dash.errors import InputError
from arm_dash.measures.money import money_of, spend_by_basket
from arm_dash.questions import QUESTIONS
from arm_dash.settings import Rule, Settings
from arm_dash.wording import counted, listed, money, percent


@dataclass(frozen=True)
class WhatIf:
    missed_baskets: int  # with the antecedent but not the consequent
    conversion: float
    median_spend: float
    revenue: float
    profit: float | None
    sentence: str
    figures: pd.DataFrame = field(compare=False, repr=False)  # the same as one row


def what_if(
    baskets: Baskets,
    rule: Rule,
    conversion: float,
    settings: Settings | None = None,
    **changes: Any,
) -> WhatIf:
    """Missed baskets × conversion × the median spend on the consequent.

    The median, because a few wholesale orders can put the mean at many times a usual purchase.
    """
    baskets, settings = prepare(baskets, settings, changes)
    [conversion] = QUESTIONS["what-if"].checked(conversion=conversion)
    if baskets.amounts is None:
        raise InputError(
            "The what-if needs a price or amount column, and the data has none. "
            "Add a product table with prices."
        )
    has_a = holders(baskets, rule.antecedents)
    has_both = has_a & holders(baskets, rule.consequents)
    if not has_both.any():
        raise InputError("No basket holds this rule, so there is no spend to go by. Pick another.")
    codes = baskets.codes_of(rule.consequents)
    medians = {
        kind: float(np.median(spend_by_basket(baskets, codes, values)[has_both]))
        for kind, values in money_of(baskets).items()
    }
    missed = int(has_a.sum() - has_both.sum())
    gains = {kind: missed * conversion * median for kind, median in medians.items()}
    sentence = (
        f"If {percent(conversion)} of the {counted(missed, 'basket')} with "
        f"{listed(rule.antecedents)} but not {listed(rule.consequents)} added it, at the median "
        f"spend of {money(medians['revenue'])}, that would be "
        f"{' and '.join(f'{money(gain)} in {kind}' for kind, gain in gains.items())}. "
        "The share is an assumption, not a forecast."
    )
    given = {"missed_baskets": missed, "conversion": conversion, "median_spend": medians["revenue"]}
    figures = pd.DataFrame([given | {f"{kind}_gain": gain for kind, gain in gains.items()}])
    spend, revenue, profit = medians["revenue"], gains["revenue"], gains.get("profit")
    return WhatIf(missed, conversion, spend, revenue, profit, sentence, figures)
