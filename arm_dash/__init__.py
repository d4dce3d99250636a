"""Market basket analysis: from a raw sales export to rules that beat chance.

>>> import arm_dash
>>> baskets = arm_dash.read_baskets([["tea", "jam"], ["tea", "jam"], ["milk"]])
>>> arm_dash.find_rules(baskets)["lift"].tolist()
[1.5, 1.5]
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from arm_dash.analysis.compare import compare
    from arm_dash.analysis.detail import rule_detail
    from arm_dash.analysis.drill import product_pairs
    from arm_dash.analysis.find import count_rules, find_itemsets, find_rules
    from arm_dash.analysis.holdout import check_holdout
    from arm_dash.analysis.interchange import to_mlxtend
    from arm_dash.analysis.matrix import lift_matrix
    from arm_dash.analysis.overview import basket_sizes, top_products
    from arm_dash.analysis.partners import find_partners
    from arm_dash.analysis.sentences import describe_rule
    from arm_dash.analysis.trend import rule_trend
    from arm_dash.analysis.what_if import what_if
    from arm_dash.baskets import Baskets
    from arm_dash.errors import InputError, QuestionError, TooManyRulesError
    from arm_dash.export.csv import to_csv
    from arm_dash.export.json import to_json
    from arm_dash.export.pinned import pinned_rules
    from arm_dash.export.report import to_report
    from arm_dash.export.saved import Groups, Pin, SavedWork, dump_work, load_work
    from arm_dash.export.workbook import to_workbook
    from arm_dash.progress import on_progress
    from arm_dash.reading.options import ReadOptions
    from arm_dash.reading.read import read_baskets, read_export
    from arm_dash.settings import Rule, Settings

# Each name is imported on first use, so that `arm-dash --help` loads no heavy library.
_MODULES = {
    "analysis.compare": ["compare"],
    "analysis.detail": ["rule_detail"],
    "analysis.drill": ["product_pairs"],
    "analysis.find": ["count_rules", "find_itemsets", "find_rules"],
    "analysis.holdout": ["check_holdout"],
    "analysis.interchange": ["to_mlxtend"],
    "analysis.matrix": ["lift_matrix"],
    "analysis.overview": ["basket_sizes", "top_products"],
    "analysis.partners": ["find_partners"],
    "analysis.sentences": ["describe_rule"],
    "analysis.trend": ["rule_trend"],
    "analysis.what_if": ["what_if"],
    "baskets": ["Baskets"],
    "errors": ["InputError", "QuestionError", "TooManyRulesError"],
    "export.csv": ["to_csv"],
    "export.json": ["to_json"],
    "export.pinned": ["pinned_rules"],
    "export.report": ["to_report"],
    "export.saved": ["Groups", "Pin", "SavedWork", "dump_work", "load_work"],
    "export.workbook": ["to_workbook"],
    "progress": ["on_progress"],
    "reading.options": ["ReadOptions"],
    "reading.read": ["read_baskets", "read_export"],
    "settings": ["Rule", "Settings"],
}

__all__ = [
    "Baskets",
    "Groups",
    "InputError",
    "Pin",
    "QuestionError",
    "ReadOptions",
    "Rule",
    "SavedWork",
    "Settings",
    "TooManyRulesError",
    "basket_sizes",
    "check_holdout",
    "compare",
    "count_rules",
    "describe_rule",
    "dump_work",
    "find_itemsets",
    "find_partners",
    "find_rules",
    "lift_matrix",
    "load_work",
    "on_progress",
    "pinned_rules",
    "product_pairs",
    "read_baskets",
    "read_export",
    "rule_detail",
    "rule_trend",
    "to_csv",
    "to_json",
    "to_mlxtend",
    "to_report",
    "to_workbook",
    "top_products",
    "what_if",
]


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
