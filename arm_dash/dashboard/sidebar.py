"""The sidebar's ways to load data, and its filters. A page shows only those that bear on it."""

from collections.abc import Callable
from datetime import date
from functools import partial
from typing import Any

import streamlit as st

from arm_dash.dashboard.internals import sent
from arm_dash.dashboard.session import Notice, session
from arm_dash.dashboard.sources import EXAMPLES, Request, Upload, example
from arm_dash.dashboard.text import say
from arm_dash.dashboard.view import View
from arm_dash.dashboard.widgets import bound, choice, is_open, remembered, setting, upload_box
from arm_dash.errors import InputError
from arm_dash.export.saved import is_settings_file, load_work
from arm_dash.settings import ENGINES, EVIDENCE_LEVELS

__all__ = ["receive_settings", "show_file_panel", "show_filters"]

_SIDES = {"": "Either side", "_antecedents": "Bought", "_consequents": "Also bought"}
_EVIDENCE = {"none": "All", "weak": "Weak or strong", "strong": "Strong"}


def show_file_panel() -> None:
    current = session()
    upload_box(
        "Drop your sales export here",
        "sales",
        _receive,
        help="CSV, TSV, Excel, Parquet, JSON, gz or zip, just as your till or shop exports it. "
        "Files dropped together are read as one. Drop a saved settings file here too.",
    )
    with st.container(horizontal=True):
        st.menu_button(
            "Try an example",
            list(EXAMPLES),
            key="example",
            on_click=lambda: current.open(example(sent("example"))),
            type="tertiary",
            size="small",
        )
        with (
            st.popover("Paste text", type="tertiary", size="small"),
            st.form("paste", border=False),
        ):
            st.text_area(
                "Cells copied from a spreadsheet, or one basket on each line",
                key="pasted",
                placeholder="milk, bread, eggs\nbread, butter",
                height=180,
                width=380,
            )
            st.form_submit_button("Read this text", on_click=_receive_text, type="primary")


def receive_settings(files: tuple[Upload, ...]) -> bool:
    """Take up settings files, and say whether they were sound."""
    for file in files:
        try:
            session().restore(load_work(file.content))
        except InputError as error:
            session().notice = Notice(f"{file.name} could not be loaded. {error}", error)
            return False
    return True


def _receive(files: tuple[Upload, ...]) -> None:
    settings = tuple(file for file in files if is_settings_file(file.content))
    if sales := tuple(file for file in files if file not in settings):
        session().open(Request(sales))
    if not receive_settings(settings) and sales:
        session().loading = None


def _receive_text() -> None:
    session().open(Request((Upload("pasted.txt", sent("pasted").encode()),)))


def show_filters(view: View) -> None:
    parts: dict[str, tuple[Callable[[View], None], set[str]]] = {
        "Stores and dates": (_slice, {"where", "date_from"}),
        "Products in a rule": (_products, {"exclude"}),
        "Evidence and repeats": (_shortlisting, {"within", "top"}),
        "Rule length and engine": (_mining, {"max_length"}),
    }
    with st.container(gap="xsmall"):
        if view.baskets.categories and "level" in view.used:
            st.selectbox(
                "Level",
                _with_chosen(["", *view.baskets.categories], view.chosen.level),
                format_func=lambda column: column or "Single products",
                help="Find rules between single products, or between their categories.",
                **bound(
                    "level",
                    view.chosen.level or "",
                    lambda new: session().change(level=new or None),
                ),
            )
        for label, (show, names) in parts.items():
            if names & {*view.used}:
                with is_open(label, type="compact") as is_expanded:
                    if is_expanded:
                        show(view)


def _with_chosen(options: Any, *chosen: str | None) -> list[str]:
    """A choice stays on offer, and in sight, even where this data has no use for it."""
    return list(dict.fromkeys([*options, *filter(None, chosen)]))


def _slice(view: View) -> None:
    current = session()

    def keep(column: str, values: list[str]) -> None:
        where = {**current.work.settings.where, column: values}
        current.change(where={name: kept for name, kept in where.items() if kept})

    def bound_by(name: str, day: date | None) -> None:
        current.change(**{name: day and day.isoformat()})

    for number, (column, labels) in enumerate(view.baskets.segments.items(), 1):
        if column == view.compared:
            continue
        kept = list(view.chosen.where.get(column, ()))
        with st.container(gap="xxsmall"):
            say(column, "label")
            st.multiselect(
                f"Segment {number}",
                _with_chosen(labels.categories, *kept),
                placeholder="All",
                label_visibility="collapsed",
                **bound(f"where-{number}", kept, partial(keep, column)),
            )
    if not view.baskets.segments:
        st.caption("To keep some stores or regions, the file needs a store or segment column.")
    if not (days := view.days):
        st.caption("To keep a period, the file needs a date column.")
    elif "date_from" in view.used:
        for name, label, end in (("date_from", "From", days[0]), ("date_to", "To", days[1])):
            chosen = getattr(view.chosen, name)
            day = date.fromisoformat(chosen) if chosen else end
            st.date_input(
                label,
                min_value=min(days[0], day),
                max_value=max(days[1], day),
                format="YYYY-MM-DD",
                **bound(name, day, partial(bound_by, name)),
            )


def _control(view: View, name: str, widget: Callable[..., Any], *given: Any, **looks: Any) -> None:
    if name in view.used:
        widget(*given, **looks, **setting(name))


def _products(view: View) -> None:
    control, side = partial(_control, view), ""
    if "exclude_antecedents" in view.used:
        side = st.selectbox(
            "Side of the rule",
            list(_SIDES),
            format_func=_SIDES.__getitem__,
            **remembered("side", choice("side", "")),
        )
    for verb, label in (("require", "Must hold one of"), ("exclude", "Must hold none of")):
        control(
            verb + side,
            st.multiselect,
            label,
            _with_chosen(view.products, *getattr(view.chosen, verb + side)),
            placeholder="Choose products",
            filter_mode="contains",
            select_all=False,
        )
    if view.baskets.charges:
        control("include_charges", st.toggle, "Include postage and other charges")
    if columns := [name for name in view.baskets.categories if name != view.settings.level]:
        control(
            "different_categories",
            st.selectbox,
            "Different categories only",
            _with_chosen(columns, view.chosen.different_categories),
            index=None,
            placeholder="Off",
            help="Keep cross-sells: rules whose two sides share no category of this column.",
        )


def _shortlisting(view: View) -> None:
    control = partial(_control, view)
    control(
        "min_evidence",
        st.selectbox,
        "Minimum evidence",
        EVIDENCE_LEVELS,
        format_func=_EVIDENCE.__getitem__,
        help="Strong rules beat chance among baskets of like size, even allowing for how many "
        "rules were tried. Some weak rules are chance.",
    )
    if view.baskets.customers is not None:
        control(
            "min_customers",
            st.number_input,
            "Minimum customers",
            min_value=1,
            value=None,
            placeholder="Any",
            help="Keep rules that at least this many different customers bought.",
        )
    if groups := [*view.baskets.segments, *["month"] * bool(view.days)]:
        control(
            "within",
            st.selectbox,
            "Hold evidence within",
            _with_chosen(groups, view.chosen.within),
            index=None,
            placeholder="Off",
            help="A strong or weak rule is always checked within store and month. This gives every "
            "rule's figures among the baskets of one segment or month.",
        )
    control(
        "hide_redundant",
        st.toggle,
        "Hide redundant rules",
        help="Hide a rule when a shorter one predicts the same product at least as well.",
    )
    control(
        "fold_mirrors",
        st.toggle,
        "Fold mirror rules",
        help="Of A → B and B → A, keep the one with the higher confidence.",
    )
    control(
        "top",
        st.number_input,
        "Keep only the top",
        min_value=1,
        value=None,
        placeholder="All",
        help="By the measure that the table is sorted by.",
    )


def _mining(view: View) -> None:
    control = partial(_control, view)
    control("min_length", st.number_input, "Fewest products in a rule", min_value=1)
    for name, label in (
        ("max_length", "Most products in a rule"),
        ("max_consequent", "Most products on the also-bought side"),
    ):
        control(name, st.number_input, label, min_value=1, value=None, placeholder="No limit")
    control(
        "engine",
        st.selectbox,
        "Engine",
        ENGINES,
        help="Both find the same rules. mlxtend's Apriori is far slower.",
    )
