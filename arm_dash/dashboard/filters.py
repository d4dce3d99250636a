"""The rest of the sidebar. Each part is drawn only while it is open, to keep the sliders quick."""

from collections.abc import Callable
from datetime import date
from functools import partial

import streamlit as st

from arm_dash.dashboard.bound import bound, setting
from arm_dash.dashboard.literal import say
from arm_dash.dashboard.view import View
from arm_dash.dashboard.workspace import workspace
from arm_dash.settings import ENGINES, EVIDENCE_LEVELS

__all__ = ["show_filters"]

_SIDES = {"": "Either side", "_antecedents": "Bought", "_consequents": "Also bought"}
_EVIDENCE = {"none": "All", "weak": "Weak or strong", "strong": "Strong"}


def show_filters(view: View) -> None:
    if view.baskets.categories:
        st.selectbox(
            "Level",
            ["", *view.baskets.categories],
            format_func=lambda column: column or "Single products",
            help="Find rules between single products, or between their categories.",
            **bound(
                "level",
                view.settings.level or "",
                lambda column: workspace().change(level=column or None),
            ),
        )
    parts: dict[str, Callable[[View], None]] = {
        "Stores and dates": _slice,
        "Products in a rule": _products,
        "Evidence and repeats": _shortlisting,
        "Rule length and engine": _mining,
    }
    with st.container(gap="xsmall"):
        for label, show in parts.items():
            with (part := st.expander(label, key=label, on_change="rerun", type="compact")):
                if part.open:
                    show(view)


def _slice(view: View) -> None:
    work, settings = workspace(), view.settings

    def keep(column: str, values: list[str]) -> None:
        where = {**work.settings.where, column: values}
        work.change(where={name: kept for name, kept in where.items() if kept})

    def bound_by(name: str, day: date | None) -> None:
        work.change(**{name: day and day.isoformat()})

    for number, (column, labels) in enumerate(view.baskets.segments.items(), 1):
        kept = list(settings.where.get(column, ()))
        with st.container(gap="xxsmall"):
            say(column, "label")
            st.multiselect(
                f"Segment {number}",
                list(dict.fromkeys([*labels.categories, *kept])),
                placeholder="All",
                label_visibility="collapsed",
                **bound(f"where-{number}", kept, partial(keep, column)),
            )
    if not view.baskets.segments:
        st.caption("To keep some stores or regions, the file needs a store or segment column.")
    if not (days := view.days):
        st.caption("To keep a period, the file needs a date column.")
        return
    for name, label, end in (("date_from", "From", days[0]), ("date_to", "To", days[1])):
        chosen = getattr(settings, name)
        day = date.fromisoformat(chosen) if chosen else end
        st.date_input(
            label,
            min_value=min(days[0], day),
            max_value=max(days[1], day),
            format="YYYY-MM-DD",
            **bound(name, day, partial(bound_by, name)),
        )


def _products(view: View) -> None:
    side = st.selectbox(
        "Side of the rule", list(_SIDES), format_func=_SIDES.__getitem__, key="side"
    )
    for verb, label in (("require", "Must hold one of"), ("exclude", "Must hold none of")):
        st.multiselect(
            label,
            list(dict.fromkeys([*view.products, *getattr(view.settings, verb + side)])),
            placeholder="Choose products",
            filter_mode="contains",
            select_all=False,
            **setting(verb + side),
        )
    if view.baskets.charges:
        st.toggle("Include postage and other charges", **setting("include_charges"))
    columns = [name for name in view.baskets.categories if name != view.settings.level]
    if columns:
        st.selectbox(
            "Different categories only",
            columns,
            index=None,
            placeholder="Off",
            help="Keep cross-sells: rules whose two sides share no category of this column.",
            **setting("different_categories"),
        )


def _shortlisting(view: View) -> None:
    st.selectbox(
        "Minimum evidence",
        EVIDENCE_LEVELS,
        format_func=_EVIDENCE.__getitem__,
        help="Strong rules beat chance among baskets of like size, even allowing for how many "
        "rules were tried. Some weak rules are chance.",
        **setting("min_evidence"),
    )
    groups = [*view.baskets.segments, *["month"] * (view.baskets.dates is not None)]
    if groups:
        st.selectbox(
            "Hold evidence within",
            groups,
            index=None,
            placeholder="Basket size only",
            help="Compare baskets of one store or month only, so that a regional or seasonal "
            "range does not pass for an association.",
            **setting("within"),
        )
    st.toggle(
        "Hide redundant rules",
        help="Hide a rule when a shorter one predicts the same product at least as well.",
        **setting("hide_redundant"),
    )
    st.toggle(
        "Fold mirror rules",
        help="Of A → B and B → A, keep the one with the higher confidence.",
        **setting("fold_mirrors"),
    )
    st.number_input(
        "Keep only the top",
        min_value=1,
        value=None,
        placeholder="All rules",
        help="By the measure that the table is sorted by.",
        **setting("top"),
    )


def _mining(view: View) -> None:
    st.number_input("Fewest products in a rule", min_value=1, **setting("min_length"))
    for name, label in (
        ("max_length", "Most products in a rule"),
        ("max_consequent", "Most products on the also-bought side"),
    ):
        st.number_input(label, min_value=1, value=None, placeholder="No limit", **setting(name))
    st.selectbox(
        "Engine",
        ENGINES,
        help="Both find the same rules. mlxtend's Apriori is far slower.",
        **setting("engine"),
    )
