"""The `arm-dash` command. Nothing heavy is imported until the arguments have been understood."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterable, Sequence

from arm_dash.cli.messages import explain_error
from arm_dash.cli.output import check_destinations, save, write_result
from arm_dash.cli.parser import parse
from arm_dash.cli.running import run_interruptibly
from arm_dash.cli.terminal import clear_progress, say
from arm_dash.cli.work import requested_work
from arm_dash.errors import InputError
from arm_dash.export.saved import SavedWork, dump_work

__all__ = ["main"]

USER_ERROR, INTERRUPTED, PIPE_CLOSED = 2, 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command and return its exit code."""
    try:
        arguments = parse(sys.argv[1:] if argv is None else argv)
        work = requested_work(arguments)
        return (_serve if arguments.command == "serve" else _analyse)(arguments, work)
    except InputError as error:
        say(f"arm-dash: {explain_error(error)}")
    except MemoryError:
        say("arm-dash: Out of memory. Raise --min-count, lower --max-length or use fewer lines.")
    # A normal exit would wait for worker threads, or complain again about the pipe.
    except KeyboardInterrupt:
        clear_progress()
        os._exit(INTERRUPTED)
    except BrokenPipeError:
        os._exit(PIPE_CLOSED)
    return USER_ERROR


def _serve(arguments: Namespace, work: SavedWork) -> int:
    from arm_dash.dashboard.server import serve

    return serve(
        arguments.files,
        arguments.port,
        not arguments.no_browser,
        arguments.host,
        work,
        arguments.product_table,
    )


def _analyse(arguments: Namespace, work: SavedWork) -> int:
    def compute() -> Iterable[bytes]:
        from arm_dash.cli.job import run_job

        return run_job(arguments, work)

    check_destinations(arguments)
    pieces = run_interruptibly(compute)
    if arguments.save_settings:
        save(arguments.save_settings, [dump_work(work)])
    write_result(arguments.output, pieces)
    return 0
