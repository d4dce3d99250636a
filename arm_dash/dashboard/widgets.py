"""Streamlit's widgets, tied to the session."""

import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, Literal

import plotly.graph_objects as go
import streamlit as st

from arm_dash.dashboard.browser import as_mark
from arm_dash.dashboard.internals import forget_upload, is_on_screen, sent
from arm_dash.dashboard.session import session
from arm_dash.dashboard.text import explaining
from arm_dash.dashboard.uploads import Upload
from arm_dash.export.settings_file import Pin
from arm_dash.progress import on_progress
from arm_dash.questions import QUESTIONS

_QUIET_SECONDS = 0.7  # quick work shows no bar
_SECONDS_BETWEEN_UPDATES = 0.1


def bound(name: str, value: object, on_change: Callable[[Any], object]) -> dict[str, Any]:
    """Arguments for a widget that shows `value` and hands each new value to `on_change`.

    A widget that shows anything else is replaced. If it were only told the new value, a hasty
    next click would carry its old one back, which would look like the analyst's choice.
    """
    versions = session().versions
    if st.session_state.get(f"{name}-{versions[name]}", value) != value:
        versions[name] += 1
    key = f"{name}-{versions[name]}"
    start_with(key, value)

    def hear() -> None:
        nonlocal value
        if sent(key) != value:  # Streamlit takes any word from a replaced widget for a change
            on_change(value := sent(key))

    return {"key": key, "on_change": hear}


def start_with(key: str, value: object) -> None:
    """A widget's first value. Streamlit sends it once, which one that is drawn late would miss."""
    if not is_on_screen(key):
        st.session_state[key] = value


def with_chosen(options: Iterable[str], *chosen: str | None) -> list[str]:
    """A choice stays on offer, and in sight, even where this data has no use for it."""
    return list(dict.fromkeys([*options, *filter(None, chosen)]))


def setting(name: str) -> dict[str, Any]:
    """Arguments for a widget that shows and changes one of the settings."""
    value = getattr(session().work.settings, name)
    shown = list(value) if isinstance(value, tuple) else value
    return bound(name, shown, lambda new: session().change(**{name: new}))


def choice(name: str, default: Any = None, among: Collection[Any] | None = None) -> Any:
    """A page's own choice. While it is not `among` those on offer, the default stands in."""
    value = session().work.choices.get(name, default)
    return value if among is None or value in among else default


def remembered(name: str, value: object, place: str = "") -> dict[str, Any]:
    """Arguments for a widget that shows and changes a `choice`. `place` tells two such apart."""
    return bound(name + place, value, partial(session().work.choices.__setitem__, name))


def pick(question: str, argument: str, default: str | None = None) -> Any:
    """Buttons for the choices of a question's argument. Returns the one that is chosen."""
    option, name = QUESTIONS[question].arguments[argument], f"{question} {argument}"
    labels = {**({} if option.default else {"": "All"}), **option.choices}
    chosen = st.segmented_control(
        option.label,
        list(labels),
        required=True,
        format_func=labels.__getitem__,
        label_visibility="collapsed",
        **remembered(name, choice(name, default or option.default or "")),
    )
    return chosen or None


def conversion_box(place: str) -> float:
    """The share of missed baskets that an offer is assumed to win, the same on every page."""
    option = QUESTIONS["ideas"].arguments["conversion"]
    st.number_input(
        f"{option.label}, in percent",
        1,
        100,
        help=option.help,
        width=220,
        **remembered("conversion", round(100 * conversion()), place),
    )
    return conversion()


def conversion() -> float:
    default = QUESTIONS["ideas"].arguments["conversion"].default
    return float(choice("conversion", 100 * default) / 100)


def pick_products(label: str, name: str, products: list[str], **looks: Any) -> list[str]:
    """A box for a `choice` of products."""
    chosen = choice(name, [])
    products_box(label, with_chosen(products, *chosen), **looks, **remembered(name, chosen))
    return list(chosen)


def products_box(label: str, options: list[str], **looks: Any) -> None:
    st.multiselect(label, options, filter_mode="contains", select_all=False, **looks)


def quiet_button(label: str, on_click: Callable[[], Any], **looks: Any) -> None:
    st.button(label, on_click=on_click, type="tertiary", size="small", **looks)


def side_by_side(align: Literal["center", "bottom"] = "center", **looks: Any) -> Any:
    """A row, for use in a `with` block."""
    return st.container(horizontal=True, vertical_alignment=align, **looks)


@contextmanager
def is_open(label: str, **looks: Any) -> Iterator[bool]:
    """An expander. Its content is drawn only while it is open, to keep the sliders quick."""
    is_expanded = choice(label, False)
    with st.expander(label, is_expanded, **remembered(label, is_expanded), **looks):
        yield is_expanded


def tabs(name: str, parts: Mapping[str, Callable[[], None]]) -> None:
    """Tabs, of which only the open one is worked out. A single one needs no heading."""
    title = choice(name, next(iter(parts)), parts)
    places = st.tabs(list(parts), **remembered(name, title)) if len(parts) > 1 else [st.container()]
    with places[list(parts).index(title)], explaining():
        parts[title]()


def upload_box(
    label: str,
    name: str,
    receive: Callable[[tuple[Upload, ...]], object],
    several: bool = True,
    **options: Any,
) -> None:
    """A box that hands its files over and is empty again, so a later drop never joins them."""
    versions = session().versions
    key = f"{name}-{versions[name]}"

    def hand_over() -> None:
        if key == f"{name}-{versions[name]}" and (given := sent(key)):
            files = given if several else [given]
            receive(tuple(Upload(file.name, file.getvalue()) for file in files))
            versions[name] += 1
            for file in files:
                forget_upload(file.file_id)

    st.file_uploader(label, accept_multiple_files=several, key=key, on_change=hand_over, **options)


def draw(
    figure: go.Figure, name: str, alt: str, rule_at: Callable[[Any], Pin | str] | None = None
) -> None:
    """`alt` describes the chart to a screen reader. A click opens `rule_at(its customdata)`.

    That is a rule, or a product's name.
    """
    for trace in figure.data:
        if trace.customdata is not None:
            trace.customdata = rule_at and [as_mark(rule_at(one)) for one in trace.customdata]
    buttons = ["select2d", "zoom2d", "resetScale2d"] * (figure.layout.dragmode == "select")
    config = {
        "modeBarButtons": [[*buttons, "toImage"]],
        "toImageButtonOptions": {"filename": name, "scale": 2},
    }
    st.container(key=f"{name}-frame").plotly_chart(figure, key=name, config=config, alt=alt)


@contextmanager
def progress_bar() -> Iterator[None]:
    """A bar for as long as work inside the block goes on, which a newer click can stop."""
    place = st.container(key="progress").empty()
    due = time.monotonic() + _QUIET_SECONDS

    def show(stage: str, share_done: float) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _SECONDS_BETWEEN_UPDATES
            place.progress(min(max(share_done, 0.0), 1.0), f"{stage}…")

    with on_progress(show):
        yield
    place.empty()
