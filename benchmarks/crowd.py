"""Eight browsers at once, each uploading its own files, dragging sliders and reloading.

Run with `python -m benchmarks.crowd [SECONDS]`. It fails on any error, on any sight of another
visitor's products, and on any temporary file left behind.
"""

import random
import re
import sys
import tempfile
import time
from pathlib import Path

import psutil

from arm_dash.synthetic import shop_lines
from benchmarks.timing import print_table
from tests.browser.driver import Visitor, chromium, free_port, running

VISITORS = 8
SESSION_TTL = 10  # seconds, in place of the usual ten minutes
SLIDERS = ("Minimum support", "Minimum confidence", "Minimum lift")
SERVE = f"""
from arm_dash import cli
from arm_dash.dashboard import server

usual, shorter = server.streamlit_settings, {{"server.disconnectedSessionTTL": {SESSION_TTL}}}
server.streamlit_settings = lambda *address: usual(*address) | shorter
cli.main()
"""


def files_of(visitor, folder):
    """Synthetic exports in three formats, in which every product name says whose it is."""
    paths = [folder / f"visitor{visitor}.{kind}" for kind in ("csv", "csv.gz", "parquet")]
    for size, path in enumerate(paths, 1):
        lines = shop_lines(15_000 * size, seed=visitor, products=300)
        lines["Product"] = f"V{visitor}V " + lines["Product"].astype(str)
        (lines.to_parquet if path.suffix == ".parquet" else lines.to_csv)(path, index=False)
    return paths


def drag(visitor, chance):
    """Let go of a slider somewhere, without waiting for the page."""
    track = visitor.page.get_by_role("group", name=chance.choice(SLIDERS)).bounding_box()
    mouse, y = visitor.page.mouse, track["y"] + track["height"] / 2
    mouse.move(track["x"] + track["width"] * chance.random(), y)
    mouse.down()
    mouse.move(track["x"] + track["width"] * chance.uniform(0.05, 0.6), y, steps=2)
    mouse.up()


def owners(text):
    return set(re.findall(r"V(\d)V ", text))


def soak(visitors, files, seconds, server):
    """Work every page until the time is up. Returns the actions taken and the peak memory."""
    chance, uploads, drags, reloads, peak = random.Random(0), 0, 0, 0, 0
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        for visitor, paths in zip(visitors, files, strict=True):
            if uploads < VISITORS or chance.random() < 0.25:
                visitor.sidebar.locator("input[type=file]").set_input_files(chance.choice(paths))
                uploads += 1
            elif chance.random() < 0.15:
                visitor.reload()
                reloads += 1
            else:
                drag(visitor, chance)
                drags += 1
        for number, visitor in enumerate(visitors):
            visitor.main.get_by_text(f"visitor{number}.").first.wait_for()
            visitor.settle()
            assert owners(visitor.main.text_content()) <= {str(number)}
            peak = max(peak, server.memory_info().rss)
    for number, (visitor, paths) in enumerate(zip(visitors, files, strict=True)):
        visitor.upload(paths[0])
        assert owners(visitor.download("Download CSV").decode()) == {str(number)}
    return uploads, drags, reloads, peak


def main(seconds=300):
    with tempfile.TemporaryDirectory() as name, chromium() as browser:
        folder, port = Path(name), free_port()
        files = [files_of(visitor, folder) for visitor in range(VISITORS)]
        scratch = folder / "scratch"
        scratch.mkdir()
        command = ["-c", SERVE, "serve", "--no-browser", "--port", port]
        with (
            (folder / "log").open("w") as log,
            running(command, port, scratch, {"TMPDIR": str(scratch)}, log) as process,
        ):
            server = psutil.Process(process.pid)
            first = Visitor(browser).open(process.url)
            first.upload(files[0][0])
            first.leave()
            before = server.memory_info().rss

            rounds = []
            for number in (1, 2):
                visitors = [Visitor(browser).open(process.url) for _ in range(VISITORS)]
                *actions, peak = soak(visitors, files, seconds, server)
                for visitor in visitors:
                    visitor.leave()
                time.sleep(2 * SESSION_TTL)  # by when the server has swept
                sizes = (peak, server.memory_info().rss)
                rounds.append([number, *actions, *(f"{size / 1e6:,.0f} MB" for size in sizes)])
            left = list(scratch.iterdir())
        assert "Traceback" not in (folder / "log").read_text(), (folder / "log").read_text()
        assert not left, left

    print_table(
        f"{VISITORS} browsers for {seconds} s a round, on one server that began at "
        f"{before / 1e6:,.0f} MB: no error, no mixing of data, no file left behind",
        ["Round", "Uploads", "Drags", "Reloads", "Server at its peak", "After all have left"],
        rounds,
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
