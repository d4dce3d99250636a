"""Start the dashboard and work it in Chromium, for the browser tests and the benchmarks."""

import io
import os
import shlex
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, nullcontext
from pathlib import Path
from urllib.parse import urlsplit

import pandas as pd
from playwright.sync_api import expect, sync_playwright
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from arm_dash.dashboard.app import pages

ROOT = Path(__file__).parents[2]
SHOP = ROOT / "data" / "synthetic_shop.csv"
PATIENCE = 120  # seconds; the very first run compiles the kernels

expect.set_options(timeout=30_000)

_IS_IDLE = """() => document.querySelector("[data-test-script-state=notRunning]")
  && document.querySelector(".heading")
  && !document.querySelector("[data-testid=stSkeleton], [data-stale=true], .st-key-painting")"""
_PLACE_OF_MARK = """([key, rule]) => {
  const ruleOf = (mark) => {
    const marks = mark.closest(".trace").__data__;
    const text = marks[0].trace.customdata?.[marks.indexOf(mark.__data__)];
    const sides = text && JSON.parse(decodeURIComponent(text));
    if (!sides?.antecedents) return sides; // a product's name
    return `${sides.antecedents.join(" + ")} → ${sides.consequents.join(" + ")}`;
  };
  const box = [...document.querySelectorAll(`.st-key-${key}-frame .cartesianlayer .point`)]
    .find((mark) => (rule ? ruleOf(mark) === rule : ruleOf(mark)))
    ?.getBoundingClientRect();
  return box?.width && [box.x + box.width / 2, box.y + box.height / 2];
}"""
_HAS_UNFOLDED = """() => [...document.querySelectorAll("details")]
  .every((expander) => !expander.getAnimations().length && !expander.style.height)"""
_FAULTS = "[data-testid=stException], .notice.problem, .notice.lack"
_NO_EMULATED_GPU = ["--disable-gpu-compositing", "--disable-gpu-rasterization"]  # far quicker
_FOR_TESTS = [  # quicker still, as a test's page lives too briefly to repay optimising or tidying
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--in-process-gpu",
    "--enable-features=NetworkServiceInProcess2",
    "--disable-features=BackForwardCache,RenderDocument",
    "--js-flags=--no-turbofan --no-maglev --no-flush-bytecode"
    " --min-semi-space-size=64 --initial-old-space-size=1024",
]
_BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
_RUN_ENDINGS = (ForwardMsg.FINISHED_SUCCESSFULLY, ForwardMsg.FINISHED_FRAGMENT_RUN_SUCCESSFULLY)


def rules_in(content):
    """A downloaded CSV file."""
    return pd.read_csv(io.BytesIO(content), encoding="utf-8-sig")


def names_of(rules):
    return (rules["antecedents"] + " → " + rules["consequents"]).tolist()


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
def chromium(webgl=False):
    """The lightest Chromium on PATH, or else Playwright's own."""
    found = filter(None, map(shutil.which, _BROWSERS))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=next(found, None), args=_NO_EMULATED_GPU if webgl else _FOR_TESTS
        )
        yield browser
        browser.close()


class Visitor:
    """One person at the dashboard. Each action returns when the page has caught up with it.

    It then fails if the page shows a crash or an error notice, unless `expects_refusal` is set.
    """

    def __init__(self, browser, size=(1366, 768), tab_of=None, **context):
        self._viewport = viewport = {"width": size[0], "height": size[1]}
        context = (
            tab_of.page.context if tab_of else browser.new_context(viewport=viewport, **context)
        )
        self.page = context.new_page()
        self.page.set_default_timeout(PATIENCE * 1000)
        self.hosts = set()
        self.expects_refusal = False
        # Runs are counted on the wire, since the page shows no sign of a very quick one.
        self._asked = self._started = self._answered = 0
        self.page.context.on("request", lambda request: self._note(request.url))
        self.page.on("websocket", self._connect)
        self.main = self.page.get_by_test_id("stMain")
        self.sidebar = self.page.get_by_test_id("stSidebar")
        self.drawer = self.page.get_by_role("dialog", name="Rule")
        self.heading = self.main.locator(".heading")
        self.table = self.main.get_by_test_id("stDataFrame").first
        self.command = self.main.locator(".command")

    def _note(self, url):
        if not url.startswith(("data:", "blob:", "file:")):
            self.hosts.add(urlsplit(url).netloc)

    def _connect(self, connection):
        self._note(connection.url)
        connection.on("framesent", self._sent)
        connection.on("framereceived", self._received)

    def _sent(self, frame):
        self._asked += BackMsg.FromString(frame).HasField("rerun_script")

    def _received(self, frame):
        message = ForwardMsg.FromString(frame)
        if message.HasField("new_session"):
            self._started = self._asked
        elif message.HasField("script_finished") and message.script_finished in _RUN_ENDINGS:
            self._answered = self._started

    def wait_until(self, condition, complaint):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, complaint
            self.page.wait_for_timeout(20)

    def _is_idle(self):
        asked = self._asked
        self.page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        self.page.wait_for_function(_IS_IDLE)
        self.page.evaluate("new Promise((done) => requestIdleCallback(done, { timeout: 2000 }))")
        return self._answered == self._asked == asked

    def settle(self):
        self.wait_until(self._is_idle, "the page never came to rest")
        assert self.expects_refusal or not self.faults()

    def faults(self):
        return self.page.locator(_FAULTS).all_text_contents()

    def open(self, url):
        self.page.goto(url)
        self.settle()
        return self

    def start_afresh(self, url):
        """As a new visitor would, but a browser that has seen the page loads it twice as fast."""
        for other in set(self.page.context.pages) - {self.page}:
            other.close()
        self.page.goto(f"{url}/_stcore/health")
        self.page.evaluate("localStorage.clear(), sessionStorage.clear()")
        self.page.set_viewport_size(self._viewport)
        self.expects_refusal = False
        return self.open(url)

    def reload(self):
        self.page.reload()
        self.settle()

    def leave(self):
        self.page.context.close()

    @contextmanager
    def rerun(self):
        before = self._asked
        yield
        self.wait_until(lambda: self._asked > before, "the action reached nothing")
        self.settle()

    def button(self, label):
        return self.page.get_by_role("button", name=label)

    def click(self, target, **where):
        """Click a locator, or the button with this label."""
        with self.rerun():
            (self.button(target) if isinstance(target, str) else target).click(**where)

    def go_to(self, title):
        """A page, or a tab on whichever page has it."""
        page = next(page for page, tabs in pages().items() if title in (page, *tabs))
        link = self.page.get_by_test_id("stTopNavLink").filter(has_text=page).first
        if title == page or link.get_attribute("aria-current") != "page":
            self.click(link)
        tab = self.main.get_by_role("tab", name=title, exact=True)
        if title != page and tab.get_attribute("aria-selected") != "true":
            self.click(tab)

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

    def box(self, label):
        return self.page.get_by_label(label, exact=True).first

    def press(self, target, key):
        with self.rerun():
            target.press(key)

    def type(self, label, text):
        with self.rerun():
            self.box(label).fill(str(text))
            self.box(label).press("Enter")

    def open_list(self, label):
        """A scroll closes a select box's list, and so does an expander that is still opening."""
        box = self.page.get_by_role("combobox", name=label).first
        box.wait_for()
        self.page.wait_for_function(_HAS_UNFOLDED)
        box.evaluate("(box) => box.scrollIntoView({ block: 'center' })")
        self.settle()
        box.click()
        return box

    def choose(self, label, option, reruns=True):
        box = self.open_list(label)
        box.fill(option)
        with self.rerun() if reruns else nullcontext():
            self.page.get_by_role("option", name=option, exact=True).click()
        self.page.evaluate("document.activeElement.blur()")

    def download(self, label):
        with self.page.expect_download() as download:
            self.button(label).click()
        content = Path(download.value.path()).read_bytes()
        self.settle()
        return content

    def rules(self, label="Download CSV"):
        return rules_in(self.download(label))

    def run_command(self, folder):
        """Run the command that the page shows, and return the file that it writes."""
        words = shlex.split(self.command.text_content())
        subprocess.run([sys.executable, "-m", "arm_dash", *words[1:]], cwd=folder, check=True)
        return (folder / words[-1]).read_bytes()

    def chart(self, key):
        return self.page.locator(f".st-key-{key}-frame .js-plotly-plot")

    def place_of(self, key, rule=None):
        """Where a chart has the mark of a rule, or its first mark."""
        self.page.locator(f".st-key-{key}-frame").evaluate(
            "(chart) => chart.scrollIntoView({ block: 'center' })"
        )
        self.settle()
        return self.page.wait_for_function(_PLACE_OF_MARK, arg=[key, rule]).json_value()

    def click_mark(self, key, rule=None):
        place = self.place_of(key, rule)
        with self.rerun():
            self.page.mouse.click(*place)

    def close_drawer(self):
        self.press(self.drawer, "Escape")
        expect(self.drawer).to_have_count(0)

    def click_cell(self, x, row):
        """Click in the first table, which is a canvas. Row -1 is its header."""
        self.table.locator("[role=gridcell]").first.wait_for(state="attached")
        rows = int(self.table.locator("[role=grid]").get_attribute("aria-rowcount")) - 1
        height = self.table.locator(".dvn-scroller").evaluate("(rows) => rows.scrollHeight")
        place = {"x": x, "y": 50 + round((height - 33) / rows) * row if row >= 0 else 16}
        self.table.hover(position=place)  # a button in a cell works only once the pointer is on it
        self.settle()
        self.click(self.table, position=place)

    def expect_table(self, rules):
        """The first table has these rules, and starts as they do."""
        self.table.scroll_into_view_if_needed()
        grid = self.table.locator("[role=grid]")
        expect(grid).to_have_attribute("aria-rowcount", str(min(len(rules), 1000) + 1))
        for row, rule in enumerate(rules.head(5).itertuples()):
            cells = grid.locator("tbody [role=row]").nth(row).locator("[role=gridcell]")
            expect(cells.nth(1)).to_have_text(rule.antecedents)
            expect(cells.nth(2)).to_have_text(rule.consequents)

    def read_report(self, folder):
        """Download the report and open it in a new tab."""
        path = folder / "report.html"
        path.write_bytes(self.download("Report for a manager"))
        report = self.page.context.new_page()
        report.goto(path.as_uri())
        self.page.bring_to_front()  # a tab behind another is slow to draw
        return report
