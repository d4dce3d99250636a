"""The sidebar's ways to load data, and its filters. A page shows only those that bear on it."""

from datetime import date
from functools import partial
from typing import Any

import streamlit as st

from arm_dash.analysis.scope import levels_of
from arm_dash.dashboard.internals import sent
from arm_dash.dashboard.session import Notice, session
from arm_dash.dashboard.text import say
from arm_dash.dashboard.uploads import EXAMPLES, Request, Upload, example
from arm_dash.dashboard.view import View
from arm_dash.dashboard.widgets import (
    bound,
    choice,
    is_open,
    products_box,
    remembered,
    setting,
    upload_box,
    with_chosen,
)
from arm_dash.errors import InputError
from arm_dash.export.settings_file import is_settings_file, load_work
from arm_dash.settings import (
    DECLARED,
    MINING,
    PRODUCT_LISTS,
    PRODUCTS,
    SCOPE,
    SHORTLISTING,
    Settings,
)

_SIDES = {"": "Either side", "_antecedents": "Bought", "_consequents": "Also bought"}
_BOUNDS: dict[str, tuple[Any, Any]] = {  # whole bounds make a box for whole numbers
    "whole": (0, None), "count": (1, None), "limit": (1, None),
    "share": (0.0, 1.0), "number": (0.0, None),
}  # fmt: skip


def show_file_panel() -> None:
    current = session()
    upload_box(
        "Drop your sales export here",
        "sales",
        _receive,
        help="CSV, TSV, Excel, Parquet, JSON, gz or zip, just as your till or shop exports it. "
        "Files dropped together are read as one, and related tables are joined. "
        "Drop a saved settings file here too.",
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


def show_level(view: View) -> None:
    if "level" in view.used and (levels := levels_of(view.baskets)):
        chosen = view.chosen.level or ""
        st.selectbox(
            DECLARED["level"].label,
            with_chosen(["", *levels], chosen),
            format_func=lambda column: column or "Single products",
            help=DECLARED["level"].help,
            **bound("level", chosen, lambda new: session().change(level=new or None)),
        )


def show_filters(view: View) -> None:
    with st.container(gap="xsmall"):
        for group in (SCOPE, PRODUCTS, SHORTLISTING, MINING):
            names = [one for one in Settings.declared(group) if one in view.used and one != "level"]
            if names:
                with is_open(group, type="compact") as is_expanded:
                    for name in _one_side(names) if is_expanded else ():
                        _control(view, name)


def _one_side(names: list[str]) -> list[str]:
    """Six lists of products would fill the sidebar, so it shows the two for one side of a rule."""
    if "exclude_antecedents" not in names:
        return names
    side = st.selectbox(
        "Side of the rule",
        list(_SIDES),
        format_func=_SIDES.__getitem__,
        **remembered("side", choice("side", "")),
    )
    shown = (f"require{side}", f"exclude{side}")
    return [name for name in names if name in shown or name not in PRODUCT_LISTS]


def _control(view: View, name: str) -> None:
    """The widget for a setting's kind, unless the file gives it nothing to do."""
    declared, baskets, chosen = DECLARED[name], view.baskets, getattr(view.chosen, name)
    kind, label = declared.kind, declared.label
    needed = getattr(baskets, declared.needs) if declared.needs else [True]
    if needed is None or not len(needed):
        return
    if kind in ("segments", "day"):
        (_segments if kind == "segments" else _day)(view, name)
        return
    looks: dict[str, Any] = {"help": declared.help, **setting(name)}
    if kind == "switch":
        st.toggle(label, **looks)
    elif kind == "choice":
        st.selectbox(label, list(declared.choices), **looks)
    elif kind in _BOUNDS:
        least, most = _BOUNDS[kind]
        can_be_empty = kind == "limit" or declared.default is None
        st.number_input(
            label, least, most, None if can_be_empty else "min", placeholder="Any", **looks
        )
    elif kind == "products":
        products_box(
            label, with_chosen(view.products, *chosen), placeholder="Choose products", **looks
        )
    elif columns := _columns(view, name):
        st.selectbox(label, with_chosen(columns, chosen), index=None, placeholder="Off", **looks)


def _columns(view: View, name: str) -> list[str]:
    if DECLARED[name].kind == "stratum":
        return list(view.baskets.segments)
    return [one for one in levels_of(view.baskets) if one != view.settings.level]


def _segments(view: View, name: str) -> None:
    current = session()

    def keep(column: str, values: list[str]) -> None:
        where = {**current.work.settings.where, column: values}
        current.change(where={name: kept for name, kept in where.items() if kept})

    for number, (column, labels) in enumerate(view.baskets.segments.items(), 1):
        if column == view.compared:
            continue
        kept = list(view.chosen.where.get(column, ()))
        with st.container(gap="xxsmall"):
            say(column, "label")
            st.multiselect(
                f"Segment {number}",
                with_chosen(labels.categories, *kept),
                placeholder="All",
                label_visibility="collapsed",
                **bound(f"{name}-{number}", kept, partial(keep, column)),
            )
    if not view.baskets.own_segments:
        st.caption("To keep some stores or regions, the file needs a store or segment column.")
    if not view.days:
        st.caption("To keep a period, the file needs a date column.")


def _day(view: View, name: str) -> None:
    if not view.days:
        return
    chosen = getattr(view.chosen, name)
    day = date.fromisoformat(chosen) if chosen else view.days[name == "date_to"]
    st.date_input(
        DECLARED[name].label,
        min_value=min(*view.days, day),
        max_value=max(*view.days, day),
        format="YYYY-MM-DD",
        **bound(name, day, lambda new: session().change(**{name: new})),
    )
