"""The dashboard against bare Streamlit pages, timed inside Chromium from the action to the paint.

Run with `python -m benchmarks.page`.
"""

import re
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.timing import DATA, print_table
from tests.browser.driver import Visitor, chromium, dashboard, free_port, running

ROUNDS = 3  # the pages take turns, so that a slow spell of the machine falls on them all
UPLOADS = 3
MILLION_RULES = [
    DATA / "online_retail.csv",
    "--min-count",
    50,
    "--min-lift",
    7,
    "--sort-by",
    "consequent_count",  # rules of low lift come first, so every step changes the table
]

BARE = """
import numpy as np, pandas as pd, plotly.graph_objects as go, streamlit as st

kind = st.query_params["kind"]
if kind == "upload":
    file = st.sidebar.file_uploader("File")
    st.html(f'<div class="heading">{len(pd.read_csv(file)) if file else 0} rows</div>')
else:
    lift = st.sidebar.select_slider("Minimum lift", range(9))
    numbers = np.random.default_rng(lift).random((2000, 10))
    st.html(f'<div class="heading">{lift}</div>')
    if kind == "table":
        st.dataframe(pd.DataFrame(numbers[:1000]))
    else:
        x, y, colour = numbers.T[:3]
        points = {"type": kind, "x": x, "y": y, "mode": "markers", "marker": {"color": colour}}
        st.plotly_chart(go.Figure(points))
"""

# After each painted frame, note what the heading, the table's canvas and the first chart show.
WATCH = """() => {
  window.seen = [];
  let cells = [], table = "";
  const fillText = CanvasRenderingContext2D.prototype.fillText;
  CanvasRenderingContext2D.prototype.fillText = function (text, ...place) {
    cells.push(text);
    return fillText.call(this, text, ...place);
  };
  for (const action of ["keydown", "change"])
    addEventListener(action, () => { window.began ??= performance.now(); }, true);
  const look = () => {
    if (cells.length > 50) table = [...new Set(cells)].sort().join();
    cells = [];
    const chart = document.querySelector(".js-plotly-plot");
    const drawn = chart?.querySelector(".point, .gl-canvas") && chart.calcdata;
    const now = {
      heading: document.querySelector(".heading")?.textContent,
      table,
      scatter: drawn ? drawn.map((trace) => [trace.length, trace[0].trace.x?.[9]]).join() : "",
    };
    setTimeout(() => window.seen.push({ ...now, time: performance.now() }));
    requestAnimationFrame(look);
  };
  look();
}"""


def timed(visitor, action, parts):
    """Seconds from an action until each group of parts shows what it shows in the end."""
    page = visitor.page
    page.wait_for_timeout(400)
    before = page.evaluate("window.began = null, window.seen = window.seen.slice(-1)")[0]
    action()
    page.wait_for_timeout(900)
    began, frames = page.evaluate("[window.began, window.seen]")

    def shown(part):
        assert frames[-1][part] != before[part], f"the {part} did not change"
        return next(frame["time"] for frame in frames if frame[part] == frames[-1][part])

    return [(max(map(shown, group)) - began) / 1000 for group in parts]


def slide(browser, url, parts):
    """For each step of the lift slider, the seconds for each group of parts."""
    visitor = Visitor(browser).open(url)
    visitor.page.evaluate(WATCH)
    slider = visitor.slider("Minimum lift")
    keys = ["ArrowRight"] * 4 + ["ArrowLeft"] * 4
    times = [timed(visitor, lambda key=key: visitor.press(slider, key), parts) for key in keys]
    visitor.leave()
    return times


def upload(browser, url):
    """The seconds from choosing the retail file to the new heading, and the rows read."""
    visitor = Visitor(browser).open(url)
    visitor.page.evaluate(WATCH)

    def choose_file():
        before = visitor.heading.text_content()
        visitor.sidebar.locator("input[type=file]").set_input_files(DATA / "online_retail.csv")
        visitor.heading.filter(has_not_text=before).wait_for()

    [seconds] = timed(visitor, choose_file, [["heading"]])
    if "kind=" not in url:
        visitor.go_to("Data")
    rows = re.search(r"(\d+) rows$|Read\s+([\d,]+)", visitor.main.inner_text())
    visitor.leave()
    return seconds, int((rows[1] or rows[2]).replace(",", ""))


def rules_mined():
    from arm_dash import read_baskets
    from arm_dash.analysis.exploring import explore
    from arm_dash.settings import Settings

    return len(explore(read_baskets(MILLION_RULES[0]), Settings(min_count=MILLION_RULES[2])))


def main():
    with tempfile.TemporaryDirectory() as folder, chromium(webgl=True) as browser:
        script, port = Path(folder) / "bare.py", free_port()
        script.write_text(BARE)
        command = ["-m", "streamlit", "run", script, "--server.port", port]
        # Started in the project's folder, the bare pages have the same settings as the dashboard.
        with (
            running([*command, "--server.address", "127.0.0.1"], port) as bare,
            dashboard(*MILLION_RULES) as mined,
            dashboard() as empty,
        ):
            times = defaultdict(list)
            for _ in range(ROUNDS):
                times["ours"] += slide(browser, mined.url, [["heading", "table"], ["scatter"]])
                times["table"] += slide(browser, f"{bare.url}/?kind=table", [["heading", "table"]])
                for kind in ("scatter", "scattergl"):
                    times[kind] += slide(browser, f"{bare.url}/?kind={kind}", [["scatter"]])
                for _ in range(UPLOADS):
                    ours, our_rows = upload(browser, empty.url)
                    theirs, bare_rows = upload(browser, f"{bare.url}/?kind=upload")
                    assert our_rows == bare_rows
                    times["upload"].append([ours, theirs])
    usual = {name: np.median(seconds, axis=0) for name, seconds in times.items()}
    (table, scatter), [bare_table], (our_upload, bare_upload) = map(
        usual.get, ("ours", "table", "upload")
    )
    bare_scatter = min(*usual["scatter"], *usual["scattergl"])

    jobs = [
        ("Slider to figures and table", table, "a 1,000-row table", bare_table, 1.5),
        (
            "Slider to scatter",
            scatter,
            "2,000 points, the faster of SVG and WebGL",
            bare_scatter,
            1.25,
        ),
        ("Upload to first rules", our_upload, "upload and pandas.read_csv", bare_upload, 2),
    ]
    print_table(
        f"The page on online_retail.csv, with {rules_mined():,} rules mined for the slider",
        ["What", "arm-dash", "Bare page", "Its time", "Ratio", "Target"],
        [
            [what, f"{ours:.3f} s", peer, f"{theirs:.3f} s", f"{ours / theirs:.2f}×", f"≤ {most}×"]
            for what, ours, peer, theirs, most in jobs
        ],
    )


if __name__ == "__main__":
    main()
