"""The `arm-dash` command: `main`. Nothing heavy is imported until the arguments are understood.

`parser` reads the arguments, `commands` answers them, and `output` says where the answer goes.
"""

import os
import sys
from collections.abc import Iterable, Sequence

from arm_dash.cli.output import check_destinations, save, write_result
from arm_dash.cli.parser import Job, parse
from arm_dash.cli.terminal import clear_progress, run_interruptibly, say
from arm_dash.errors import InputError, OptionError, QuestionError, TooManyRulesError
from arm_dash.export.command_line import flag_name, flags_for, offered
from arm_dash.export.settings_file import dump_work

USER_ERROR, INTERRUPTED, PIPE_CLOSED = 2, 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command and return its exit code."""
    try:
        job = parse(sys.argv[1:] if argv is None else argv)
        return _serve(job) if job.command == "serve" else _analyse(job)
    except InputError as error:
        say(f"arm-dash: {_with_flags(error)}")
    except MemoryError:
        say("arm-dash: Out of memory. Raise --min-count, lower --max-length or use fewer lines.")
    # A normal exit would wait for worker threads, or complain again about the pipe.
    except KeyboardInterrupt:
        clear_progress()
        os._exit(INTERRUPTED)
    except BrokenPipeError:
        os._exit(PIPE_CLOSED)
    return USER_ERROR


def _serve(job: Job) -> int:
    from arm_dash.dashboard.server import serve

    return serve(job.files, job.work, job.product_tables, **job.arguments)


def _analyse(job: Job) -> int:
    def compute() -> Iterable[bytes]:
        from arm_dash.cli.commands import run

        return run(job)

    check_destinations(job)
    pieces = run_interruptibly(compute)
    if job.save_settings:
        save(job.save_settings, [dump_work(job.work)])
    write_result(job.output, pieces)
    return 0


def _with_flags(error: InputError) -> str:
    """An error's message, with the flags that would mend it."""
    if isinstance(error, OptionError):
        return f"{flag_name(error.option)} {error.problem}"
    if isinstance(error, QuestionError):
        outcomes = error.outcomes.items()
        return str(error) + offered(f"{flags_for({error.option: a})}  ({b})" for a, b in outcomes)
    remedies = error.remedies if isinstance(error, TooManyRulesError) else []
    return str(error) + offered(map(flags_for, remedies))
