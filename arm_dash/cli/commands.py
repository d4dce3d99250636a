"""One run of a subcommand: read the files, get the answer, and give it the chosen format.

Most questions need no code here. Those that have more to say than a table are in `_TOLD_IN_FULL`.
"""

import shutil
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

import arm_dash
from arm_dash.analysis.advice import why_no_rules
from arm_dash.analysis.find import mine_table, prepare
from arm_dash.analysis.findings import rows_tested, summarise
from arm_dash.analysis.fitting import fit_settings
from arm_dash.analysis.scope import apply_scope
from arm_dash.analysis.selection import select_rules
from arm_dash.cli.output import chosen_format
from arm_dash.cli.parser import Job
from arm_dash.cli.terminal import printable, say
from arm_dash.cli.text_table import aligned, to_table
from arm_dash.errors import InputError
from arm_dash.export.command_line import flag_name, flags_for, offered
from arm_dash.export.glossary import measures_of, readable_rows
from arm_dash.export.results import (
    ARRANGING,
    reading_lines,
    remarks_on,
    setting_lines,
    table_of_result,
)
from arm_dash.export.text_formats import csv_pieces, in_a_list, json_pieces
from arm_dash.questions import QUESTIONS
from arm_dash.reading.account import Reading
from arm_dash.reading.read import read_export
from arm_dash.settings import Rule, Settings, describe_settings
from arm_dash.wording import counted, percent

_ROWS_ON_A_SCREEN = 30
_SAMPLES, _TOP_PRODUCTS, _PRODUCTS_IN_A_SAMPLE = 5, 10, 6


@dataclass(frozen=True, eq=False)
class _Answer:
    """`sections`, by title, stand in for the frame where the output is for reading."""

    frame: pd.DataFrame
    remarks: Sequence[str] = ()
    sections: Mapping[str, str | pd.DataFrame] = field(default_factory=dict)


def run(job: Job) -> Iterable[bytes]:
    """The result, in pieces. Whatever else there is to say goes to standard error."""
    reading = read_export(job.files, job.work.reading, product_tables=job.product_tables)
    if job.command != "inspect":
        say(reading.one_line, reading.main_roles, *reading.notes)
    settings = _fitted(job, reading)
    if "rule" in job.arguments:
        job = replace(job, arguments=job.arguments | {"rule": _sold(job, reading, settings)})
    answer = _TOLD_IN_FULL.get(job.command, _answer)(job, reading, settings)
    if "settings" in answer.frame.attrs:
        say(" | ".join(f"{label}: {text}" for label, text in setting_lines(answer.frame, settings)))
    say(*answer.remarks)

    kind = chosen_format(job)
    if kind == "xlsx":
        return [arm_dash.to_workbook(answer.frame, reading, settings, answer.remarks)]
    if kind == "html":
        return [arm_dash.to_report(answer.frame, reading, settings, job.work.pins)]
    if kind == "table":
        return [printable(_text(job, answer, settings)).encode()]
    return csv_pieces(answer.frame) if kind == "csv" else json_pieces(answer.frame)


def _fitted(job: Job, reading: Reading) -> Settings:
    """A saved filter that this data cannot take is left out. A typed one is a slip, and fails."""
    settings = job.work.settings.only(QUESTIONS[job.command].settings)
    if not job.settings_file:
        return settings
    fit = fit_settings(reading.baskets, settings)
    for misfit in fit.misfits:
        if job.typed.isdisjoint(misfit.parts):
            say(f"Not applied: {describe_settings(misfit.parts)}. {misfit.reason}")
            settings = settings.changed(**{name: fit.changes[name] for name in misfit.parts})
    return settings


def _sold(job: Job, reading: Reading, settings: Settings) -> Rule:
    """The rule as the data spells it. A product that was typed and is not sold is a slip."""
    baskets, rule = apply_scope(reading.baskets, settings), job.arguments["rule"]
    try:
        sides = [baskets.codes_of(side) for side in (rule.antecedents, rule.consequents)]
    except InputError as error:
        may_be_category = baskets.categories and not settings.level
        hint = " For a category, name its column with --level." if may_be_category else ""
        raise InputError(f"{error}{hint}") from None
    return Rule(*(tuple(baskets.items[code] for code in side) for side in sides))


def _text(job: Job, answer: _Answer, settings: Settings) -> str:
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() and not job.output else None

    def shown(part: str | pd.DataFrame) -> str:
        wanted = (*settings.measures, settings.sort_by or "")
        return part if isinstance(part, str) else to_table(part, width, wanted)

    if answer.sections and "part" not in job.typed:
        return "\n".join(f"{title}\n{shown(part)}" for title, part in answer.sections.items())
    total = len(answer.frame)
    if job.format or job.output or settings.top or total <= _ROWS_ON_A_SCREEN:
        return shown(answer.frame)
    return (
        f"{shown(answer.frame.head(_ROWS_ON_A_SCREEN))}The first {_ROWS_ON_A_SCREEN} of "
        f"{total:,} rows. For all of them add --format table, or -o FILE.\n"
    )


def _ask(job: Job, reading: Reading, settings: Settings, **more: Any) -> Any:
    arguments = {name: value for name, value in job.arguments.items() if name not in ARRANGING}
    for name, path in job.basket_files.items():
        read = read_export(path)
        say(f"{path.name}: {read.one_line}", *read.notes)
        arguments[name] = read.baskets
    function = getattr(arm_dash, QUESTIONS[job.command].function_name)
    return function(reading.baskets, settings=settings, **arguments, **more)


def _answer(job: Job, reading: Reading, settings: Settings, **more: Any) -> _Answer:
    question, result = QUESTIONS[job.command], _ask(job, reading, settings, **more)
    frame = table_of_result(result, *map(job.arguments.get, ARRANGING))
    remarks = [*remarks_on(result), "" if len(frame) else question.if_empty]
    if (parts := question.arguments.get("part")) and "part" not in job.typed:
        others = (name for name in list(parts.choices)[1:] if len(getattr(result, name)))
        remarks += [f"{parts.choices[name]}: add --part {name}." for name in others]
    return _Answer(frame, list(filter(None, remarks)))


def _rules(job: Job, reading: Reading, settings: Settings) -> _Answer:
    table = mine_table(*prepare(reading.baskets, settings, {}))
    frame = table.frame(select_rules(table, settings), settings)
    if frame.empty:
        advice, default = why_no_rules(table, settings), vars(Settings())
        added = {name: new for name, new in advice.changes.items() if new != default[name]}
        dropped = [flag_name(name) for name in advice.changes if name not in added]
        remedy = offered([flags_for(added)]) + "".join(f"\n  Leave out {one}" for one in dropped)
        return _Answer(frame, [advice.message + remedy])
    summary = summarise(table, rows_tested(table, settings), limit=0)
    remarks = [summary.headline]
    if level := summary.suggested_level:
        remarks.append("Categories may show more." + offered([flags_for({"level": level})]))
    return _Answer(frame, remarks)


def _pinned(job: Job, reading: Reading, settings: Settings) -> _Answer:
    if not job.settings_file:
        raise InputError("Pins are kept in a settings file. Name it with --settings FILE.")
    return _answer(job, reading, settings, pins=job.work.pins)


def _inspect(job: Job, reading: Reading, settings: Settings) -> _Answer:
    baskets, spread = reading.baskets, pd.Series(reading.baskets.sizes)
    parts = {
        "account": reading.account.to_frame(),
        "rows": reading.preview,
        "products": arm_dash.top_products(baskets, len(baskets.items)),
        "sizes": arm_dash.basket_sizes(baskets),
    }
    roles = [*reading.roles.items(), *((name, "not used") for name in reading.unused_columns)]
    sections: dict[str, str | pd.DataFrame] = {
        "How it was read": _lines(reading.sentence, *reading.notes),
        "What it holds": aligned(reading_lines(reading)),
        "Columns": aligned(roles) or _lines(reading.main_roles),
        "First rows": reading.preview.head(_SAMPLES),
    }
    for part in reading.account.left_out:
        switch = f" (to keep them: --skip-cleaning {part.step})" if part.step else ""
        sections[f"Left out: {part.reason}{switch}"] = part.examples.head(3)
    samples = [_sample(baskets.names_in(basket)) for basket in range(min(_SAMPLES, len(baskets)))]
    decided = reading.decided.differences()
    sections |= {
        "First baskets": _lines(*samples),
        "Top products": parts["products"].head(_TOP_PRODUCTS),
        "Basket sizes": f"From {spread.min():,} to {spread.max():,} products. "
        f"The median is {spread.median():g} and the mean {spread.mean():.1f}.\n",
        "The decisions as options, to copy and change": _lines(
            flags_for({name: value for name, value in decided.items() if value not in ("", ())})
        ),
    }
    return _Answer(parts[job.arguments["part"]], sections=sections)


def _sample(names: list[str]) -> str:
    more = len(names) - _PRODUCTS_IN_A_SAMPLE
    shown = " + ".join(map(in_a_list, names[:_PRODUCTS_IN_A_SAMPLE])) or "(empty)"
    return f"- {shown}{f' and {more:,} more' if more > 0 else ''}"


def _explain(job: Job, reading: Reading, settings: Settings) -> _Answer:
    detail = _ask(job, reading, settings)
    parts = {
        "measures": pd.DataFrame([detail.row]),
        "counts": detail.two_by_two.rename_axis("baskets"),
        "sizes": detail.by_size,
        "baskets": detail.examples,
    }
    buyers = detail.top_customer_share and (
        f"Its baskets come from {counted(detail.customers, 'known customer')}. "
        f"The keenest has {percent(detail.top_customer_share)} of them."
    )
    labels = [measure.label for measure in measures_of(parts["measures"])]
    figures = list(zip(labels, readable_rows(parts["measures"])[0], strict=True))
    told = _lines(detail.sentence, detail.lift_working, buyers, detail.simpler_note)
    shown = parts | {"measures": aligned(figures[2:]), "baskets": detail.examples.head(_SAMPLES)}
    titles = QUESTIONS[job.command].arguments["part"].choices
    sections = {str(detail.rule): told} | {titles[name]: part for name, part in shown.items()}
    return _Answer(parts[job.arguments["part"]], sections=sections)


def _lines(*sentences: str | None) -> str:
    return "".join(f"{sentence}\n" for sentence in sentences if sentence)


_TOLD_IN_FULL: dict[str, Callable[[Job, Reading, Settings], _Answer]] = {
    "rules": _rules,
    "pinned": _pinned,
    "inspect": _inspect,
    "explain": _explain,
}
