"""What every benchmark needs: the public data, a clock, a memory gauge and a table."""

import os
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

DATA = Path(os.environ.get("ARM_DASH_DATA", Path(__file__).parents[2] / "shared" / "data"))


def best_of(work, repeats=5):
    """The shortest time that `work()` takes, and its result."""
    times = []
    for _ in range(repeats):
        result = None  # freeing the last result is not part of the work
        started = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - started)
    return min(times), result


def run_process(argv, quiet=False):
    """A whole process's seconds, peak resident bytes (sampled) and standard output."""
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        process = psutil.Popen(
            [str(word) for word in argv],
            stdout=output,
            stderr=subprocess.DEVNULL if quiet else None,
        )
        peak = 0
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.005)
        seconds = time.perf_counter() - started
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, argv)
        output.seek(0)
        return seconds, peak, output.read().decode()


def print_table(title, header, rows):
    """Print results as Markdown, ready for docs/performance.md."""
    print(f"\n### {title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
