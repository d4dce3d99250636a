"""The account of a reading: the columns, the baskets that came of them, and every row left out."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from arm_dash.dashboard.downloads import download_button
from arm_dash.dashboard.reading_form import show_reading_form
from arm_dash.dashboard.session import session
from arm_dash.dashboard.text import say, say_basket, say_table
from arm_dash.dashboard.uploads import Request, Upload
from arm_dash.dashboard.view import View
from arm_dash.dashboard.widgets import choice, is_open, quiet_button, side_by_side, upload_box
from arm_dash.reading.account import Reading
from arm_dash.wording import counted, listed

_SAMPLE_BASKETS = 5


def show_roles(view: View) -> None:
    """For the front page: the columns that matter most, the way to change them, and the notes."""
    reading, choices = view.reading, session().work.choices
    with side_by_side(gap="xsmall", key="roles"):
        say(reading.main_roles, "muted")
        is_changing = choice("changing roles", False)
        toggle = partial(choices.__setitem__, "changing roles", not is_changing)
        quiet_button(":primary[Close]" if is_changing else ":primary[Change]", toggle)
        if reading.notes:
            with st.popover(
                f"{counted(len(reading.notes), 'note')} on the reading",
                type="tertiary",
                size="small",
            ):
                for note in reading.notes:
                    say(note)
    if is_changing:
        show_reading_form("roles", view.request, session().reread, reading)


def show_reading(view: View) -> None:
    reading = view.reading
    with st.container(gap="xsmall"):
        say(reading.sentence)
        for note in reading.notes:
            say(note, "muted")
    _preview(reading)
    with is_open("Change how it is read") as is_expanded:
        if is_expanded:
            show_reading_form("reading", view.request, session().reread, reading)
    _account(reading)
    left, right = st.columns([3, 2], gap="large")
    with left:
        _samples(reading)
    with right:
        _kept_out(view)


def show_additions(view: View) -> None:
    request = view.request
    if request.example and isinstance(file := request.files[0], Upload):
        say("Nothing can be added to an example. Upload your own export in the sidebar.", "notice")
        download_button("Download this example", file.name, lambda: file.content)
        return
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Categories and prices", anchor=False)
        st.caption(
            "A table with a row for each product and its category, price or cost. Categories add "
            "the Level choice to the sidebar, and prices add the money columns."
        )
        _files(request, "product_tables", "Product table", fewest=0)
    with right:
        st.subheader("More sales", anchor=False)
        st.caption(
            "Further exports, such as another month or store, or related tables of orders or "
            "customers. They are read together with what is loaded."
        )
        _files(request, "files", "More sales files", fewest=1)


def _files(request: Request, part: str, label: str, fewest: int) -> None:
    """One of the request's lists of files, with ways to add to it and take from it."""

    def read_with(files: tuple[Upload | Path, ...]) -> None:
        changes: dict[str, Any] = {part: files}
        session().reread(replace(request, **changes))

    files = getattr(request, part)
    upload_box(label, part, lambda added: read_with(files + added))
    for place, file in enumerate(files):
        with side_by_side(wrap=False):
            say(file.name)
            if len(files) > fewest:
                rest = files[:place] + files[place + 1 :]
                key = f"remove-{part}-{place}-of-{len(files)}"  # a second click removes no other
                st.button("Remove", key=key, on_click=read_with, args=[rest], size="small")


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
    if reading.unused_columns:
        say(f"Columns not used: {listed(reading.unused_columns, most=20)}.", "muted")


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
    change, settings = session().change, view.chosen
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
