"""Everything that one browser tab has loaded, chosen and pinned.

Widgets hold nothing: they show what is here, and their callbacks write to it. The work that a
change calls for is done by `Session.refresh`, which a newer click can stop at any progress report.
So it changes nothing until that work is done, and the next run simply takes it up again.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import astuple, dataclass, field, replace
from datetime import date
from itertools import count
from typing import Any, cast

from arm_dash.analysis.fitting import fit_settings, share_of
from arm_dash.analysis.scope import apply_scope
from arm_dash.dashboard.internals import sent
from arm_dash.dashboard.uploads import SHOP, Request, example
from arm_dash.dashboard.view import View, make_view
from arm_dash.errors import InputError
from arm_dash.export.command_line import flags_for
from arm_dash.export.settings_file import Pin, SavedWork
from arm_dash.reading.account import Reading
from arm_dash.reading.options import ReadOptions
from arm_dash.settings import Settings
from arm_dash.wording import counted


@dataclass(eq=False)
class Work:
    """One data set, and what the analyst has done with it.

    A `Pin` with no note stands for a rule, pinned or not, so that a note outlasts unpinning.
    """

    view: View | None = None
    settings: Settings = field(default_factory=Settings)  # a threshold left alone is None
    next_options: ReadOptions | None = None  # a settings file's, for the next upload
    pinned: dict[Pin, None] = field(default_factory=dict)  # a set that keeps its order
    notes: dict[Pin, str] = field(default_factory=dict)
    choices: dict[str, Any] = field(default_factory=dict)  # a page's own, such as the cart

    @property
    def pins(self) -> tuple[Pin, ...]:
        return tuple(replace(rule, note=self.notes.get(rule, "")) for rule in self.pinned)

    def pin(self, *rules: Pin) -> None:
        self.pinned |= dict.fromkeys(rules)

    def unpin(self, rule: Pin) -> None:
        self.pinned.pop(rule, None)

    def write_note(self, rule: Pin, note: str) -> None:
        self.notes[rule] = note
        if note:
            self.pin(rule)

    def take_pins(self, pins: tuple[Pin, ...]) -> int:
        """Add saved pins. Returns how many of their notes gave way to one written here."""
        notes = {replace(pin, note=""): pin.note for pin in pins}
        written = {rule: note for rule, note in self.notes.items() if note}
        self.pinned, self.notes = dict.fromkeys(notes) | self.pinned, notes | written
        return sum(note not in ("", self.notes[rule]) for rule, note in notes.items())

    def saved(self) -> SavedWork:
        options = self.view.request.options if self.view else self.next_options
        return SavedWork(options or ReadOptions(), self.settings, self.pins)

    def copy(self) -> "Work":
        return replace(self, pinned={**self.pinned}, notes={**self.notes}, choices={**self.choices})


@dataclass(eq=False)
class Loading:
    """Files that are waiting to be read, and the work that they are for."""

    request: Request
    work: Work
    reading: Reading | None = None  # once they are read


@dataclass(frozen=True, eq=False)
class Notice:
    """What the analyst must be told. After an `error`, the page shows what last worked."""

    text: str
    error: InputError | None = None
    loading: Loading | None = None  # the files that were refused
    settings: Settings | None = None  # the settings that were
    number: int = field(default_factory=count(1).__next__)  # so that the browser knows a new one


@dataclass(eq=False)
class HeadStart:
    """The part of a page that can be drawn ahead of the rest. See `head_start.py`."""

    is_wanted: bool = False  # by a slider, or by a file that has just been read
    exists: bool = False  # whether the page has such a part
    is_alone: bool = False  # whether the run has left out the rest
    has_ended: bool = False  # whether the run came to its end, and was not stopped by a click


@dataclass(eq=False)
class Session:
    own: Work = field(default_factory=Work)
    example: Work | None = None  # while one is on show. Nothing passes from it to `own`
    loading: Loading | None = None
    notice: Notice | None = None
    opened: Pin | None = None  # the rule in the drawer
    wanted_page: str | None = None  # asked for by a click, and not yet opened
    head_start: HeadStart = field(default_factory=HeadStart)  # of the last run of the whole page
    wanted_files: list[str] = field(default_factory=list)  # by name: clicked, and not yet built
    parcels: dict[str, tuple[str, bytes]] = field(default_factory=dict)  # built, by their secret
    heard: dict[str, float] = field(default_factory=dict)  # the browser's last message of each kind
    versions: Counter[str] = field(default_factory=Counter)  # of widgets: see `widgets.bound`

    @property
    def work(self) -> Work:
        return self.example or self.own

    @property
    def is_refusing(self) -> bool:
        """Whether the page shows something other than what was last asked for."""
        return bool(self.notice and self.notice.error)

    def copy(self) -> "Session":
        """The same work for a reloaded or a second tab. The data is shared, and never changes."""
        twin = Session(self.own.copy(), self.example and self.example.copy(), opened=self.opened)

        def carried(loading: Loading | None) -> Loading | None:
            return loading and replace(
                loading, work=twin.own if loading.work is self.own else Work()
            )

        twin.loading = carried(self.loading)
        twin.notice = self.notice and replace(self.notice, loading=carried(self.notice.loading))
        return twin

    def open(self, request: Request) -> None:
        """Turn to other data. The analyst's own settings and pins carry over to their next file."""
        self.notice = None
        if request.example:
            self.loading = Loading(request, Work())
            return
        own = self.own
        self.loading = Loading(replace(request, options=own.next_options or ReadOptions()), own)
        if own.view and not own.next_options and (old := own.view.request.options.differences()):
            self.notice = Notice(
                f"This file was read afresh, without the last one's choices ({flags_for(old)}). "
                "To set them again, see the Data page."
            )

    def reread(self, request: Request) -> None:
        """Read the same data in another way."""
        self.loading, self.notice, self.work.next_options = Loading(request, self.work), None, None

    def leave_example(self) -> None:
        self.example = self.opened = self.notice = None

    def go_to(self, page: str, tab: str, choices: Mapping[str, Any] | None = None) -> None:
        self.work.choices |= {page: tab, **(choices or {})}
        self.wanted_page, self.opened = page, None

    def show_product(self, name: str) -> None:
        level = self.work.view.settings.level if self.work.view else None
        self.go_to("Products", "One product", {cart_name(level): [name]})

    def test_change(self, rule: Pin) -> None:
        sides = map(list, astuple(rule.rule))
        choices: dict[str, Any] = dict(zip(side_names(rule.level), sides, strict=True))
        if change := rule.change:
            days = (day and date.fromisoformat(day) for day in (change.date, change.end))
            choices |= dict(zip(("change date", "change end"), days, strict=True))
            choices["control"] = list(change.control)
        self.go_to("Compare", "Did it work?", choices)

    def show_rule(self, rule: Pin) -> None:
        self.opened = rule

    def close_rule(self, rule: Pin) -> None:
        """A click on another rule may already have arrived."""
        self.opened = None if self.opened is rule else self.opened

    def restore(self, saved: SavedWork) -> None:
        """Take up a settings file, for the data on show and for the next that is uploaded."""
        self.notice, work = None, self.work
        for each in {self.own, work}:
            each.settings = saved.settings
            if kept := each.take_pins(saved.pins):
                self.notice = Notice(
                    f"The settings are loaded. For {counted(kept, 'rule')}, the note on this page "
                    "was kept in place of the file's."
                )
        self.own.next_options = saved.reading
        if self.loading and self.loading.work is self.own:
            self.loading = Loading(replace(self.loading.request, options=saved.reading), self.own)
        elif self.own.view and self.own.view.request.options != saved.reading:
            self.loading = Loading(replace(self.own.view.request, options=saved.reading), self.own)

    def change(self, **changes: Any) -> None:
        """Change settings. A support is kept as a share, which suits any other set of baskets."""
        work = self.work
        if self.notice and not self.notice.loading:
            self.notice = None
        try:
            settings = work.settings.changed(**changes)
        except InputError as error:
            self.notice = Notice(str(error), error)
            return
        if changes.get("min_count") and work.view:
            fit = fit_settings(work.view.baskets, settings)
            total = len(apply_scope(work.view.baskets, settings.changed(**fit.changes)))
            settings = settings.changed(min_support=share_of(changes["min_count"], total))
        work.settings = settings

    def refresh(self) -> View:
        """The view to show. If what was asked for fails, it is the last one that worked."""
        if self.loading:
            self._load(self.loading)
        if self.work.view is None:
            self._load(Loading(example(SHOP), Work()))
        work = self.work
        view = work.view
        assert view
        if work.settings != view.chosen:
            try:
                work.view = view = make_view(view.request, view.reading, work.settings, view)
            except InputError as error:
                self.notice = Notice(str(error), error, settings=work.settings)
                work.settings = view.chosen
        return view

    def _load(self, loading: Loading) -> None:
        request, work = loading.request, loading.work
        try:
            loading.reading = loading.reading or request.read()
            view = self._first_view(request, loading.reading, work.settings)
        except InputError as error:
            self.notice = Notice(str(error), error, Loading(request, work))
        else:
            if work.view is None or not set(work.view.request.files) & set(request.files):
                work.choices, work.next_options, self.opened = {}, None, None
            work.view, work.settings = view, view.chosen
            self.example = None if work is self.own else work
            self.head_start.is_wanted = not request.example
        self.loading = None

    def _first_view(self, request: Request, reading: Reading, settings: Settings) -> View:
        """Where the chosen support asks too much of a file, it is the support that gives way."""
        try:
            return make_view(request, reading, settings)
        except InputError as error:
            milder = {"min_support": None, "min_count": None, "engine": Settings().engine}
            text = f"{error} The support was left to the data instead."
            view = make_view(request, reading, settings.changed(**milder))
            self.notice = Notice(text, error, settings=settings)
            return view


def cart_name(level: str | None) -> str:
    """Each level has its own cart among the choices."""
    return f"cart-{hash(level)}"


def side_names(level: str | None) -> tuple[str, str]:
    """And its own rule to test for a change."""
    return f"bought-{hash(level)}", f"also-{hash(level)}"


def session() -> Session:
    """This tab's session."""
    return cast(Session, sent("session"))
