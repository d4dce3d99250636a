"""Market basket analysis: from a raw sales export to rules that beat chance.

>>> import arm_dash
>>> baskets = arm_dash.read_baskets([["tea", "jam"], ["tea", "jam"], ["milk"]])
>>> arm_dash.find_rules(baskets)["lift"].tolist()
[1.5, 1.5]
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from arm_dash.questions import QUESTIONS

if TYPE_CHECKING:
    from arm_dash._public import *  # noqa: F403

# Each name is imported on first use, so that `arm-dash --help` loads no heavy library.
_BESIDES_QUESTIONS = {
    "analysis.find": ["count_rules"],
    "analysis.findings": ["describe_rule"],
    "analysis.overview": ["basket_sizes", "top_products"],
    "baskets": ["Baskets"],
    "errors": ["InputError", "QuestionError", "TooManyRulesError"],
    "export.html_report": ["to_report"],
    "export.interchange": ["to_mlxtend"],
    "export.settings_file": ["Change", "Groups", "Pin", "SavedWork", "dump_work", "load_work"],
    "export.text_formats": ["to_csv", "to_json"],
    "export.workbook": ["to_workbook"],
    "progress": ["on_progress"],
    "reading.options": ["ReadOptions"],
    "reading.read": ["read_baskets"],
    "settings": ["Rule", "Settings"],
}
_MODULES = {name: module for module, names in _BESIDES_QUESTIONS.items() for name in names}
_MODULES |= {one.function_name: one.function.rpartition(".")[0] for one in QUESTIONS.values()}

__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__


def _stub() -> str:
    """_public.pyi, which shows the same names to type checkers and editors."""
    lines = (f"from {__name__}.{_MODULES[name]} import {name} as {name}\n" for name in __all__)
    return "# Written by `make stub`.\n" + "".join(lines)
