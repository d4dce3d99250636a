"""Start the dashboard and work it in Chromium, for the browser tests and the benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, nullcontext
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect, sync_playwright
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

ROOT = Path(__file__).parents[2]
PATIENCE = 180  # seconds; the very first run compiles the kernels

expect.set_options(timeout=60_000)

_IS_IDLE = """() => document.querySelector("[data-test-script-state=notRunning]")
  && document.querySelector(".heading")
  && !document.querySelector("[data-testid=stSkeleton], [data-stale=true]")"""
_PLACE_OF_POINT = """([key, row]) => {
  const points = document.querySelectorAll(`.st-key-${key}-frame .scatterlayer .point`);
  const box = [...points].find((point) => point.__data__.data === row)?.getBoundingClientRect();
  return box && [box.x + box.width / 2, box.y + box.height / 2];
}"""
_NO_EMULATED_GPU = ["--disable-gpu-compositing", "--disable-gpu-rasterization"]  # far quicker
_RUN_ENDINGS = (ForwardMsg.FINISHED_SUCCESSFULLY, ForwardMsg.FINISHED_FRAGMENT_RUN_SUCCESSFULLY)


def _ends_a_run(frame):
    """The page shows no sign of a very quick run, so it is the server's word that counts."""
    message = ForwardMsg.FromString(frame)
    return message.HasField("script_finished") and message.script_finished in _RUN_ENDINGS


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
        browser = playwright.chromium.launch(
            executable_path=next(found, None), args=_NO_EMULATED_GPU
        )
        yield browser
        browser.close()


class Visitor:
    """One person at the dashboard. Each action returns when the page has caught up with it."""

    def __init__(self, browser, size=(1280, 800), **context):
        viewport = {"width": size[0], "height": size[1]}
        self.page = browser.new_context(viewport=viewport, **context).new_page()
        self.page.set_default_timeout(PATIENCE * 1000)
        self.hosts = set()
        self.page.context.on("request", lambda request: self._note(request.url))
        self.page.on("websocket", self._connect)
        self.main = self.page.get_by_test_id("stMain")
        self.sidebar = self.page.get_by_test_id("stSidebar")
        self.drawer = self.page.get_by_role("dialog", name="Rule")
        self.heading = self.main.locator(".heading")

    def _note(self, url):
        if not url.startswith(("data:", "blob:", "file:")):
            self.hosts.add(urlsplit(url).netloc)

    def _connect(self, connection):
        self._note(connection.url)
        self.connection = connection

    def settle(self):
        self.page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        self.page.wait_for_function(_IS_IDLE)
        self.page.evaluate("new Promise((done) => requestIdleCallback(done, { timeout: 5000 }))")

    def open(self, url):
        self.page.goto(url)
        self.settle()
        return self

    def leave(self):
        self.page.context.close()

    @contextmanager
    def rerun(self):
        with self.connection.expect_event("framereceived", _ends_a_run, timeout=PATIENCE * 1000):
            yield
        self.settle()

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
        self.settle()

    def slider(self, label):
        return self.page.get_by_role("slider", name=label)

    def press(self, target, key):
        with self.rerun():
            target.press(key)

    def type(self, label, text, within=None):
        box = (within or self.page).get_by_label(label, exact=True).first
        box.fill(str(text))
        self.press(box, "Enter")

    def choose(self, label, option, reruns=True):
        box = self.page.get_by_role("combobox", name=label)
        box.evaluate("(box) => box.scrollIntoView({ block: 'center' })")  # a scroll closes it
        self.settle()
        box.click()
        box.fill(option)
        with self.rerun() if reruns else nullcontext():
            self.page.get_by_role("option", name=option, exact=True).click()
        self.page.keyboard.press("Tab")

    def download(self, label):
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=label).click()
        return Path(download.value.path()).read_bytes()

    def chart(self, key):
        return self.page.locator(f".st-key-{key}-frame .js-plotly-plot")

    def click_point(self, key, row):
        """Click the marker of a rule, by its row."""
        self.page.locator(f".st-key-{key}-frame").scroll_into_view_if_needed()
        self.settle()
        place = self.page.wait_for_function(_PLACE_OF_POINT, arg=[key, row]).json_value()
        with self.rerun():
            self.page.mouse.click(*place)

    def click_cell(self, x, row, reruns=True):
        """Click in the first table, which is a canvas. Row -1 is its header."""
        table = self.main.get_by_test_id("stDataFrame").first
        table.locator("[role=gridcell]").first.wait_for(state="attached")
        place = {"x": x, "y": 50 + 32 * row}
        table.hover(position=place)  # a button in a cell works only once the pointer is on it
        self.settle()
        with self.rerun() if reruns else nullcontext():
            table.click(position=place)

    def read_report(self, folder):
        """Download the report and open it in a new tab."""
        path = folder / "report.html"
        path.write_bytes(self.download("Report for a manager"))
        report = self.page.context.new_page()
        report.goto(path.as_uri())
        return report

    def errors(self):
        return self.page.get_by_test_id("stException").count()
