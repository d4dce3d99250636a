"""The dashboard's frame: the sidebar, the page that is open, and a rule's detail."""

import threading
from functools import cache
from pathlib import Path
from types import ModuleType

import streamlit as st

from arm_dash.analysis.warm_up import warm_up
from arm_dash.charts.graph_layout import warm_up_layout
from arm_dash.dashboard.browser import has_session, update_browser
from arm_dash.dashboard.detail import show_detail
from arm_dash.dashboard.downloads import offering_downloads
from arm_dash.dashboard.internals import forget_replaced_widgets, keep_house
from arm_dash.dashboard.notices import show_notice
from arm_dash.dashboard.session import Session, session
from arm_dash.dashboard.sidebar import show_file_panel, show_filters
from arm_dash.dashboard.sliders import show_sliders
from arm_dash.dashboard.sources import SHOP, example
from arm_dash.dashboard.text import explaining
from arm_dash.dashboard.views import compare, data, holdout, matrix, product, rules, shortlist
from arm_dash.dashboard.widgets import progress_bar
from arm_dash.threads import in_background

__all__ = ["show_dashboard", "start_compiling"]

_FOLDER = Path(__file__).parent
# Each has `narrow(view)`, which keeps the settings that bear on it, and `show(narrowed view)`.
_PAGES: dict[str, ModuleType] = {
    "Rules": rules,
    "Product": product,
    "Compare": compare,
    "Matrix": matrix,
    "Does it hold up?": holdout,
    "Shortlist": shortlist,
    "Data": data,
}


def show_dashboard(opening: Session | None = None) -> None:
    """One run of the page. A new visitor starts with a copy of `opening`, or with the example."""
    st.set_page_config("arm-dash", _FOLDER / "icon.svg", "wide", initial_sidebar_state=300)
    st.logo(_FOLDER / "logo.svg", icon_image=_FOLDER / "icon.svg")
    st.html(_FOLDER / "page.css")
    keep_house()
    compiling = start_compiling()
    links = [
        st.Page(lambda: None, title=title, url_path=page.__name__.rpartition(".")[2])
        for title, page in _PAGES.items()
    ]
    page = _PAGES[st.navigation(links, position="top").title]
    with (browser := st.container(key="browser-frame")):
        if not has_session((opening or Session()).copy):
            return

    with st.sidebar:
        show_file_panel()
    with progress_bar(), offering_downloads():
        if compiling.is_alive():
            in_background("Getting ready (slow only the very first time)", compiling.join)
        view = session().refresh()
        narrowed = page.narrow(view)
        with st.sidebar:
            show_sliders(narrowed)
            show_filters(narrowed)
        show_notice()
        with explaining():
            page.show(narrowed)
        if opened := session().opened:
            show_detail(view, opened)
    with browser:
        update_browser()
    forget_replaced_widgets()


@cache
def start_compiling() -> threading.Thread:
    """Compile, or load from disk, what the first answer needs."""

    def compile_all() -> None:
        example(SHOP).read()
        warm_up()
        warm_up_layout()

    compiling = threading.Thread(target=compile_all, name="warm-up", daemon=True)
    compiling.start()
    return compiling
