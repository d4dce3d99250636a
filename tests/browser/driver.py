"""Start the dashboard and work it in Chromium, for the browser tests and the benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).parents[2]
PATIENCE = 180  # seconds; the very first run compiles the kernels

expect.set_options(timeout=60_000)

# Streamlit marks its root element while a run is under way. Counting the runs that have ended
# lets us wait for the one that an action starts, however quick it is.
_COUNT_RUNS = """
window.finishedRuns = 0;
new MutationObserver((changes) => {
  if (changes.at(-1).target.dataset.testScriptState === "notRunning") window.finishedRuns += 1;
}).observe(document, { subtree: true, attributeFilter: ["data-test-script-state"] });
"""
_IS_IDLE = """(runs) => window.finishedRuns > runs
  && document.querySelector("[data-test-script-state=notRunning]")
  && !document.querySelector("[data-testid=stSkeleton]")"""


def free_port():
    with socket.socket() as trial:
        trial.bind(("127.0.0.1", 0))
        return trial.getsockname()[1]


@contextmanager
def running(arguments, port, cwd=ROOT, env=None, log=None):
    """A Python process that serves on `port`, from when it listens until the block ends."""
    process = subprocess.Popen(
        [sys.executable, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | (env or {}),
        stdout=log,
        stderr=log,
    )
    try:
        deadline = time.monotonic() + PATIENCE
        while not _listens(port):
            assert process.poll() is None and time.monotonic() < deadline, "no server started"
            time.sleep(0.1)
        process.url = f"http://127.0.0.1:{port}"
        yield process
    finally:
        process.kill()
        process.wait()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def dashboard(*arguments, **options):
    """`arm-dash serve` on a port of its own."""
    port = free_port()
    command = ["-m", "arm_dash", "serve", "--no-browser", "--port", port, *arguments]
    return running(command, port, **options)


@contextmanager
def chromium():
    """The Chromium on PATH, or else Playwright's own."""
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=next(found, None))
        yield browser
        browser.close()


class Visitor:
    """One person at the dashboard. Each action returns when the page has caught up with it."""

    def __init__(self, browser, size=(1280, 800), **context):
        viewport = {"width": size[0], "height": size[1]}
        self.page = browser.new_context(viewport=viewport, **context).new_page()
        self.page.set_default_timeout(PATIENCE * 1000)
        self.page.add_init_script(_COUNT_RUNS)
        self.hosts = set()
        self.page.context.on("request", lambda request: self._note(request.url))
        self.page.on("websocket", lambda connection: self._note(connection.url))
        self.main = self.page.get_by_test_id("stMain")
        self.sidebar = self.page.get_by_test_id("stSidebar")
        self.drawer = self.page.get_by_role("dialog", name="Rule")
        self.heading = self.main.locator(".heading")

    def _note(self, url):
        if not url.startswith(("data:", "blob:", "file:")):
            self.hosts.add(urlsplit(url).netloc)

    def open(self, url):
        self.page.goto(url)
        self.page.wait_for_function(_IS_IDLE, arg=0)
        return self

    def leave(self):
        self.page.context.close()

    @contextmanager
    def rerun(self):
        runs = self.page.evaluate("window.finishedRuns")
        yield
        self.page.wait_for_function(_IS_IDLE, arg=runs)

    def click(self, target, **where):
        """Click a locator, or the button with this label."""
        if isinstance(target, str):
            target = self.page.get_by_role("button", name=target)
        with self.rerun():
            target.click(**where)

    def go_to(self, title):
        self.click(self.page.get_by_test_id("stTopNavLink").filter(has_text=title).first)

    def tab(self, title):
        self.click(self.page.get_by_role("tab", name=title))

    def expand(self, title):
        self.click(self.page.locator("summary").filter(has_text=title))

    def upload(self, *files, within=None):
        box = (within or self.sidebar).locator("input[type=file]").first
        used = box.element_handle()
        box.set_input_files(files)
        # The page swaps in an empty box once it has taken the files.
        self.page.wait_for_function("(box) => !box.isConnected", arg=used)
        self.page.wait_for_function(_IS_IDLE, arg=0)

    def slider(self, label):
        return self.page.get_by_role("slider", name=label)

    def press(self, target, key):
        with self.rerun():
            target.press(key)

    def type(self, label, text, within=None):
        box = (within or self.page).get_by_label(label, exact=True).first
        box.fill(str(text))
        self.press(box, "Enter")

    def choose(self, label, option):
        box = self.page.get_by_role("combobox", name=label)
        box.click()
        box.fill(option)
        self.click(self.page.get_by_role("option", name=option, exact=True))
        box.blur()

    def download(self, label):
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=label).click()
        return Path(download.value.path()).read_bytes()

    def chart(self, key):
        return self.page.locator(f".st-key-{key}-frame .js-plotly-plot")

    def errors(self):
        return self.page.get_by_test_id("stException").count()
