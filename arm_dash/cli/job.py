"""One run of a subcommand: read the files, get the answer, and give it the chosen format."""

import shutil
import sys
from argparse import Namespace
from collections.abc import Iterable

import pandas as pd

from arm_dash.analysis.fitting import fit_settings
from arm_dash.baskets import Baskets
from arm_dash.cli.answers import ANSWERS
from arm_dash.cli.details import DETAILS
from arm_dash.cli.output import chosen_format
from arm_dash.cli.question import Answer, Question
from arm_dash.cli.table import to_table
from arm_dash.cli.terminal import printable, say
from arm_dash.export.csv import csv_pieces
from arm_dash.export.described import setting_lines
from arm_dash.export.flags import settings_for
from arm_dash.export.json import json_pieces
from arm_dash.export.saved import SavedWork
from arm_dash.reading.read import read_export
from arm_dash.settings import Settings, describe_settings

__all__ = ["run_job"]

_ROWS_ON_A_SCREEN = 30
_WIDTH_IN_A_FILE = 400


def run_job(arguments: Namespace, work: SavedWork) -> Iterable[bytes]:
    """The result, in pieces. Whatever else there is to say goes to standard error."""
    reading = read_export(arguments.files, work.reading, product_tables=arguments.product_table)
    if arguments.command != "inspect":
        for line in (reading.one_line, reading.main_roles, *reading.notes):
            say(line)
    settings = settings_for(arguments.command, work.settings)
    if arguments.settings:
        settings = _fitted(reading.baskets, settings, arguments)
    question = Question(arguments, reading, settings, work.pins)
    answer = (ANSWERS | DETAILS)[arguments.command](question)
    if "settings" in answer.frame.attrs:
        lines = setting_lines(answer.frame, settings)
        say(" | ".join(f"{label}: {text}" for label, text in lines))
    for remark in answer.remarks:
        say(remark)
    return _formatted(question, answer)


def _fitted(baskets: Baskets, settings: Settings, arguments: Namespace) -> Settings:
    """A saved filter that this data cannot take is left out. A typed one is a slip, and fails."""
    fit = fit_settings(baskets, settings)
    for misfit in fit.misfits:
        if not any(name in arguments for name in misfit.parts):
            say(f"Not applied: {describe_settings(misfit.parts)}. {misfit.reason}")
            settings = settings.changed(**{name: fit.changes[name] for name in misfit.parts})
    return settings


def _formatted(question: Question, answer: Answer) -> Iterable[bytes]:
    frame, reading, settings = answer.frame, question.reading, question.settings
    kind = chosen_format(question.arguments)
    if kind == "xlsx":
        from arm_dash.export.workbook import to_workbook

        return [to_workbook(frame, reading, settings, answer.remarks)]
    if kind == "html":
        from arm_dash.export.report import to_report

        return [to_report(frame, reading, settings, question.pins)]
    if kind == "table":
        return [printable(_text(question, answer)).encode()]
    return csv_pieces(frame) if kind == "csv" else json_pieces(frame)


def _text(question: Question, answer: Answer) -> str:
    arguments, settings = question.arguments, question.settings
    on_screen = sys.stdout.isatty() and not arguments.output
    width = shutil.get_terminal_size().columns if on_screen else _WIDTH_IN_A_FILE
    wanted = (*settings.measures, settings.sort_by or "")

    def shown(part: str | pd.DataFrame) -> str:
        return part if isinstance(part, str) else to_table(part, width, wanted)

    if answer.sections and not arguments.part:
        return "\n".join(f"{title}\n{shown(part)}" for title, part in answer.sections.items())
    total = len(answer.frame)
    if arguments.format or arguments.output or settings.top or total <= _ROWS_ON_A_SCREEN:
        return shown(answer.frame)
    return (
        f"{shown(answer.frame.head(_ROWS_ON_A_SCREEN))}The first {_ROWS_ON_A_SCREEN} of "
        f"{total:,} rows. For all of them add --format table, or -o FILE.\n"
    )
