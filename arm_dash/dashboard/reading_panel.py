"""The account of a reading: the columns, the baskets that came of them, and every row left out."""

from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from arm_dash.analysis.sentences import counted, listed
from arm_dash.dashboard.downloads import download_button
from arm_dash.dashboard.literal import say, say_basket, say_table
from arm_dash.dashboard.reading_form import show_reading_form
from arm_dash.dashboard.sources import Upload
from arm_dash.dashboard.uploads import upload_box
from arm_dash.dashboard.view import View
from arm_dash.dashboard.workspace import workspace
from arm_dash.reading.report import Reading

__all__ = ["show_additions", "show_reading"]

_SAMPLE_BASKETS = 5


def show_reading(view: View) -> None:
    reading = view.reading
    with st.container(gap="xsmall"):
        say(reading.sentence)
        for note in reading.notes:
            say(note, "muted")
    _preview(reading)
    with st.expander("Change how it is read", key="change-reading", on_change="rerun") as form:
        if form.open:
            show_reading_form("reading", view.request, reading, workspace().reread)
    _account(reading)
    left, right = st.columns([3, 2], gap="large")
    with left:
        _samples(reading)
    with right:
        _kept_out(view)


def show_additions(view: View) -> None:
    request, reread = view.request, workspace().reread
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Categories and prices", anchor=False)
        st.caption(
            "A table with a row for each product and its category, price or cost. Categories add "
            "the Level choice to the sidebar, and prices add the money columns."
        )
        upload_box(
            "Product table",
            "product-table",
            lambda files: reread(replace(request, product_tables=request.product_tables + files)),
        )
        if request.product_tables:
            say(f"In use: {listed([file.name for file in request.product_tables])}")
            st.button("Remove", on_click=reread, args=[replace(request, product_tables=())])
    with right:
        st.subheader("More sales", anchor=False)
        st.caption(
            "Further exports with the same columns, such as another month or store, read "
            "together with what is loaded."
        )
        upload_box(
            "More sales files",
            "more-sales",
            lambda files: reread(replace(request, files=request.files + files)),
        )
        say(f"Loaded: {listed(view.reading.files, most=12)}")
        if request.example and isinstance(file := request.files[0], Upload):
            download_button("Download this example", file.name, lambda: file.content)


def _preview(reading: Reading) -> None:
    """The first rows, each column headed by its role and its own name."""
    roles = reading.roles
    _plain_table(
        reading.preview,
        [
            f"{roles[name]}: {name}" if roles.get(name, name) != name else name
            for name in map(str, reading.preview)
        ],
    )
    if unused := [name for name in reading.columns if name not in roles]:
        say(f"No role, so dropped on reading: {listed(unused, most=20)}.", "muted")


def _plain_table(frame: pd.DataFrame, headings: list[str]) -> None:
    """Columns go by number, since Streamlit gives some names, such as _index, a meaning."""
    numbers = [f"column {number}" for number in range(len(headings))]
    st.dataframe(
        frame.set_axis(numbers, axis="columns"),
        hide_index=True,
        placeholder="",
        height="content" if len(frame) <= 6 else 232,
        column_config=dict(zip(numbers, headings, strict=True)),
    )


def _account(reading: Reading) -> None:
    st.subheader("Every row accounted for", anchor=False)
    left, right = st.columns([2, 3], gap="large")
    account = reading.account.to_frame()
    with left:
        say_table(account.columns, [(name, f"{count:,}") for name, count in account.to_numpy()])
    if left_out := {part.reason: part.examples for part in reading.account.left_out}:
        with right:
            reason = st.selectbox("Examples of rows left out", list(left_out), key="left-out")
            _plain_table(left_out[reason], list(left_out[reason].columns))


def _kept_out(view: View) -> None:
    change, settings = workspace().change, view.settings
    if charges := sorted(view.baskets.charges):
        st.subheader("Charges", anchor=False)
        state = "Included in" if settings.include_charges else "Kept out of"
        say(f"{state} the rules: {listed(charges, most=30)}.")
        st.button(
            "Keep them out" if settings.include_charges else "Restore them to the rules",
            on_click=partial(change, include_charges=not settings.include_charges),
        )
    bags = [name for name in view.reading.carrier_bags if name not in settings.exclude]
    if bags and settings.level is None:
        st.subheader("Carrier bags", anchor=False)
        say(f"Counted as products, though they go with everything: {listed(bags, most=12)}.")
        st.button("Exclude them", on_click=partial(change, exclude=[*settings.exclude, *bags]))


def _samples(reading: Reading) -> None:
    baskets = reading.baskets
    st.subheader("The first baskets", anchor=False)
    for basket in range(min(_SAMPLE_BASKETS, len(baskets))):
        names = baskets.names_in(basket)
        name = basket + 1 if baskets.ids is None else baskets.ids[basket].as_py()
        say_basket(str(name), names)
    if reading.joined_names:
        with st.expander(
            f"{counted(len(reading.joined_names), 'product')} sold under several names"
        ):
            joined = [(name, "; ".join(others)) for name, others in reading.joined_names.items()]
            _plain_table(pd.DataFrame(joined), ["Shown as", "Also written"])
