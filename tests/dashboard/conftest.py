import html
import re
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest
from streamlit.util import calc_hash

from arm_dash.dashboard.app import pages
from arm_dash.dashboard.session import Session

ROOT = Path(__file__).parents[2]


class Page:
    """The dashboard without a browser. Every run is checked for an exception."""

    def __init__(self):
        self.app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=300)
        self.session = self.app.session_state["session"] = Session()  # as the browser would ask for
        self.run()

    def run(self):
        self.app.run()
        if not self.app.sidebar.children or self.session.head_start.is_alone:  # as the browser does
            self.app.run()
        assert not self.app.exception

    @property
    def work(self):
        return self.session.work

    @property
    def rules(self):
        return self.work.view.frame()

    @property
    def text(self):
        """What the page says in its own text, without tags."""
        parts = [element.proto.body for element in self.app.get("html")]
        parts = [html.unescape(re.sub("<[^>]*>", "", part)) for part in parts]
        return "\n".join([*parts, *(caption.value for caption in self.app.caption)])

    @property
    def faults(self):
        """The error notices on the page."""
        parts = (element.proto.body for element in self.app.get("html"))
        return [part for part in parts if re.search('class="notice (problem|lack)', part)]

    def go_to(self, title, **choices):
        """A page, or a tab on whichever page has it."""
        page = next(page for page, tabs in pages().items() if title in (page, *tabs))
        self.app._page_hash = calc_hash(page.lower())
        self.work.choices |= {page: title, **choices}
        self.run()

    def upload(self, *files, label="Drop your sales export here"):
        """Each file is a path, or a name and its text."""
        named = [
            (file.name, file.read_bytes())
            if isinstance(file, Path)
            else (file[0], file[1].encode())
            for file in files
        ]
        self.widget("file_uploader", label).set_value([(*file, "text/plain") for file in named])
        self.run()

    def widget(self, kind, label):
        return next(widget for widget in self.app.get(kind) if label in widget.label)

    def set(self, kind, label, value):
        self.widget(kind, label).set_value(value)
        self.run()

    def click(self, label):
        self.widget("button", label).click()
        self.run()

    def change(self, **changes):
        self.session.change(**changes)
        self.run()


@pytest.fixture
def page():
    return Page()
