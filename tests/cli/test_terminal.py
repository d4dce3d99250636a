"""The command as a process of its own: on a terminal, in a pipe and under Ctrl-C."""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress

import pandas as pd
import pytest

from arm_dash.cli.text_table import to_table
from tests.sample_files import SHOP

pty = pytest.importorskip("pty", reason="needs a POSIX terminal")
COMMAND = [sys.executable, "-m", "arm_dash"]

# Reading is replaced by work that never ends and never reports, with a worker thread besides.
STUCK = """
import sys, threading
import arm_dash.cli.commands
from arm_dash.cli import main

def stuck(*_):
    threading.Thread(target=threading.Event().wait).start()
    print("working", flush=True)
    threading.Event().wait()

arm_dash.cli.commands.run = stuck
sys.exit(main(["rules", "sales.csv", "-o", "rules.csv"]))
"""


def on_a_terminal(*words):
    ours, theirs = pty.openpty()
    environment = os.environ | {"COLUMNS": "80"}
    with subprocess.Popen([*COMMAND, *words], stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        shown = b""
        with open(ours, "rb", buffering=0) as screen, suppress(OSError):  # noqa: PTH123
            while chunk := screen.read(65536):
                shown += chunk
    return shown.decode()


def test_a_terminal_gets_progress_and_then_a_table_that_fits():
    shown = on_a_terminal("rules", SHOP)
    assert "Starting" in shown
    table = shown[shown.index("Bought") :].splitlines()
    assert max(map(len, table)) <= 80
    assert "Evidence" in table[0]
    assert table[-1].startswith("The first 30 of ")


@pytest.mark.parametrize(
    "words", [["rules"], ["rules", "--format", "csv"], ["inspect"], ["rules", "--item", "\x1b[2J"]]
)
def test_names_cannot_drive_the_terminal(tmp_path, words):
    file = tmp_path / "\x1b[31m.csv"
    rows = "".join(
        f"{n},{name}\n" for n in range(5) for name in ("\x1b]0;Tea\x07", "\x9b2J\u202eJam")
    )
    file.write_text("Order,Item\x1b[8m\n" + rows, encoding="utf-8")
    shown = on_a_terminal(*words, file)
    assert "\\u00" in shown
    ours = re.compile(r"\x1b\[(?:\?25[hl]|2K|1A|0m|32m|3?8;[\d;]+m|9\dm)")  # the progress bar's
    assert not set(ours.sub("", shown)) & set("\x1b\x07\x9b\u202e")


def test_a_table_wraps_long_and_wide_names_without_losing_any():
    names = ["x" * 300, "全脂牛奶" * 20]
    lines = to_table(pd.DataFrame({"items": [[name] for name in names], "count": [1, 2]}), 41)
    assert (lines.count("x"), lines.count("奶")) == (300, 20)
    assert max(len(line.encode("gbk")) for line in lines.splitlines() if "─" not in line) == 41


def test_a_closed_pipe_ends_quietly():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "rules", SHOP], **pipes) as process:
        process.stdout.readline()
        process.stdout.close()
        assert b"Error" not in process.stderr.read()
    assert process.returncode == 141


def test_ctrl_c_ends_quietly_whatever_is_running(tmp_path):
    process = subprocess.Popen(
        [sys.executable, "-c", STUCK],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        cwd=tmp_path,
        preexec_fn=lambda: signal.signal(
            signal.SIGINT, signal.SIG_DFL
        ),  # background jobs ignore it
    )
    try:
        assert process.stdout.readline() == b"working\n"
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=30) == (b"", b"")
    finally:
        process.kill()
    assert (process.returncode, list(tmp_path.iterdir())) == (130, [])
