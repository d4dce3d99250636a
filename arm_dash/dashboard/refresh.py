"""Bring a workspace up to date: read what is waiting, and mine again only if that is needed.

A newer click can stop this at any progress report. Nothing is changed until the work is done,
so the next run simply takes it up again.
"""

from dataclasses import replace

from arm_dash.analysis.exploring import explore, starting_settings
from arm_dash.analysis.rule_table import RuleTable
from arm_dash.analysis.scope import fit_settings
from arm_dash.dashboard.examples import SHOP, example
from arm_dash.dashboard.sources import Request
from arm_dash.dashboard.view import View
from arm_dash.dashboard.workspace import Loading, Setback, Workspace, workspace
from arm_dash.errors import InputError
from arm_dash.reading.report import Reading
from arm_dash.settings import Settings

__all__ = ["refresh"]


def refresh() -> View:
    """The view to show. If what was asked for fails, it is the last one that worked."""
    work = workspace()
    if work.loading:
        _load(work, work.loading)
    if work.view is None:
        _load(work, Loading(example(SHOP), Settings()))
    assert work.view
    if work.settings != work.view.settings:
        try:
            _show(_view(work.view.request, work.view.reading, work.settings, work.view.table))
        except InputError as error:
            work.setback = Setback(error, settings=work.settings)
            work.settings = work.view.settings
    return work.view


def _load(work: Workspace, loading: Loading) -> None:
    request, settings, setback = loading.request, loading.settings, None
    try:
        if loading.reading is None:
            loading = replace(loading, reading=request.read())
            workspace().loading = loading
        assert loading.reading
        try:
            fitted = fit_settings(loading.reading.baskets, settings.changed(evidence=True))
            view = _view(request, loading.reading, fitted)
        except InputError as error:  # the file is sound, but the settings do not suit it
            setback, settings = Setback(error, settings=settings), Settings()
            view = _view(request, loading.reading, settings)
    except InputError as error:
        workspace().setback, work.loading = Setback(error, loading), None
        return

    before = work.view
    _show(view)
    if before and before.request.files != request.files:
        work.pins = {key: pin for key, pin in work.pins.items() if key not in work.example_pins}
        work.example_pins, work.open_rule = set(), None
    if not request.example and not setback:
        work.saved = None
    if before or setback:
        work.setback = setback
    work.own_thresholds, work.loading = _has_support(settings), None


def _view(
    request: Request, reading: Reading, settings: Settings, table: RuleTable | None = None
) -> View:
    if table is None or not table.covers(settings):
        table = explore(reading.baskets, settings)
    if not _has_support(settings):
        settings = starting_settings(table, settings).changed(**settings.differences())
    view = View(request, reading, table, settings)
    view.frame(view.rows[:1])  # a filter or measure that this file cannot give fails here
    return view


def _has_support(settings: Settings) -> bool:
    return settings.min_support is not None or settings.min_count is not None


def _show(view: View) -> None:
    work = workspace()  # reading the session stops a run that a newer one has replaced
    work.view, work.settings, work.box = view, view.settings, None
    work.view_is_new = True
