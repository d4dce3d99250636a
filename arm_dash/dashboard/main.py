"""The dashboard's frame: the sidebar, the page that is open, and a rule's detail."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import streamlit as st

from arm_dash.dashboard.detail import show_detail
from arm_dash.dashboard.file_panel import show_file_panel
from arm_dash.dashboard.filters import show_filters
from arm_dash.dashboard.housekeeping import start_housekeeping
from arm_dash.dashboard.literal import explaining
from arm_dash.dashboard.progress_bar import progress_bar
from arm_dash.dashboard.refresh import refresh
from arm_dash.dashboard.setbacks import show_setback
from arm_dash.dashboard.sliders import show_sliders
from arm_dash.dashboard.view import View
from arm_dash.dashboard.views import compare, data, holdout, matrix, product, rules, shortlist
from arm_dash.dashboard.workspace import Loading, workspace
from arm_dash.export.saved import SavedWork
from arm_dash.threads import in_background

__all__ = ["show_dashboard"]

_FOLDER = Path(__file__).parent
_PAGES: dict[str, tuple[str, Callable[[View], None]]] = {
    "rules": ("Rules", rules.show),
    "product": ("Product", product.show),
    "compare": ("Compare", compare.show),
    "matrix": ("Matrix", matrix.show),
    "holdout": ("Does it hold up?", holdout.show),
    "shortlist": ("Shortlist", shortlist.show),
    "data": ("Data", data.show),
}


def show_dashboard(opening: Loading | None = None, saved: SavedWork | None = None) -> None:
    """One run of the page. A new visitor starts with `opening`, or else with the example."""
    st.set_page_config("arm-dash", _FOLDER / "icon.svg", "wide", initial_sidebar_state=300)
    st.logo(_FOLDER / "logo.svg", icon_image=_FOLDER / "icon.svg")
    st.html(_FOLDER / "page.css")
    page = st.navigation(
        [
            st.Page(partial(_show_page, show), title=title, url_path=path, default=path == "rules")
            for path, (title, show) in _PAGES.items()
        ],
        position="top",
    )

    work = workspace()
    if work.view is None and work.loading is None:
        if saved:
            work.restore(saved)
        work.loading = opening
    with st.sidebar:
        show_file_panel()
    with progress_bar():
        if (compiling := start_housekeeping()).is_alive():
            in_background("Getting ready (slow only the very first time)", compiling.join)
        view = refresh()
    with st.sidebar:
        show_sliders(view)
        show_filters(view)
    show_setback()
    page.run()
    if work.open_rule:
        show_detail(view)


def _show_page(show: Callable[[View], None]) -> None:
    view = workspace().view
    assert view
    with progress_bar(), explaining():
        show(view)
