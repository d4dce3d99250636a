"""The dashboard's frame: the sidebar, the page that is open, and a rule's detail."""

import threading
from functools import cache, partial
from importlib import import_module
from pathlib import Path

import streamlit as st

from arm_dash.analysis.find import find_rules
from arm_dash.charts.graph_layout import warm_up_layout
from arm_dash.dashboard.browser import has_session, update_browser
from arm_dash.dashboard.downloads import offering_downloads
from arm_dash.dashboard.drawer import show_detail
from arm_dash.dashboard.internals import forget_replaced_widgets, keep_house
from arm_dash.dashboard.notices import show_notice
from arm_dash.dashboard.session import HeadStart, Session, session
from arm_dash.dashboard.sidebar import show_file_panel, show_filters, show_level
from arm_dash.dashboard.sliders import show_sliders
from arm_dash.dashboard.uploads import SHOP, example
from arm_dash.dashboard.view import Tab
from arm_dash.dashboard.widgets import choice, progress_bar, tabs
from arm_dash.questions import QUESTIONS, Question
from arm_dash.threads import in_background

_FOLDER = Path(__file__).parent


def show_dashboard(opening: Session | None = None) -> None:
    """One run of the page. A new visitor starts with a copy of `opening`, or with the example."""
    st.set_page_config("arm-dash", _FOLDER / "icon.svg", "wide", initial_sidebar_state=300)
    st.logo(_FOLDER / "logo.svg", icon_image=_FOLDER / "icon.svg")
    st.html(_FOLDER / "page.css")
    keep_house()
    ready = start_compiling()
    links = {page: st.Page(lambda: None, title=page, url_path=page.lower()) for page in pages()}
    page = st.navigation(list(links.values()), position="top").title
    with (browser := st.container(key="browser-frame")):
        if not has_session((opening or Session()).copy):
            return
    head_start = session().head_start = HeadStart()
    wanted, session().wanted_page = session().wanted_page, None
    if wanted and wanted != page:
        st.switch_page(links[wanted])

    with st.sidebar:
        show_file_panel()
    with progress_bar(), offering_downloads():
        if not ready.is_set():
            in_background("Getting ready (slow only the very first time)", ready.wait)
        view = session().refresh()
        offered = pages()[page]
        tab, question = offered[choice(page, next(iter(offered)), offered)]
        narrowed = tab.narrow(view) if tab.narrow else view.using(question.settings)
        with st.sidebar:
            show_sliders(narrowed)
            level = st.container()
            show_filters(narrowed)
        show_notice()
        tabs(page, dict.fromkeys(offered, partial(tab.show, narrowed)))
        if not head_start.is_alone:
            with level:  # late, since it waits for the file's ranges
                show_level(narrowed)
        if opened := session().opened:
            show_detail(view, opened)
    with browser:
        update_browser()
    forget_replaced_widgets()
    head_start.has_ended = True


@cache
def pages() -> dict[str, dict[str, tuple[Tab, Question]]]:
    """Each page's tabs by their titles, in the order in which the questions are declared."""
    found: dict[str, dict[str, tuple[Tab, Question]]] = {}
    for name, question in QUESTIONS.items():
        if question.page:
            module = import_module(f"arm_dash.dashboard.views.{name.replace('-', '_')}")
            for tab in module.TABS:
                found.setdefault(question.page, {})[tab.title] = tab, question
    return found


@cache
def start_compiling() -> threading.Event:
    """Compile, or load from disk, what the first page needs. Set once its rules can be found."""
    ready = threading.Event()

    def compile_all() -> None:
        try:
            find_rules(example(SHOP).read().baskets)
        finally:
            ready.set()
        warm_up_layout()

    threading.Thread(target=compile_all, name="warm-up", daemon=True).start()
    return ready
