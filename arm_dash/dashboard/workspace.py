"""Everything that one visitor has loaded, chosen and pinned.

It lives in the session, not in widgets or caches, so it outlasts a change of page and a lost
connection. Callbacks only record wishes here; `refresh.py` does the work that they call for.
"""

from dataclasses import dataclass, field, replace
from typing import Any, cast

import streamlit as st

from arm_dash.charts.scatter import Box
from arm_dash.dashboard.sources import Request
from arm_dash.dashboard.view import View
from arm_dash.errors import InputError
from arm_dash.export.saved import Pin, SavedWork
from arm_dash.reading.report import Reading
from arm_dash.settings import Rule, Settings

__all__ = ["Loading", "Setback", "Workspace", "workspace"]

_PRODUCT_FILTERS = tuple(
    verb + side for verb in ("require", "exclude") for side in ("", "_antecedents", "_consequents")
)
_NO_THRESHOLDS = dict.fromkeys(("min_support", "min_count", "min_confidence", "min_lift"))

PinKey = tuple[Rule, str | None]  # a rule and its level


@dataclass(frozen=True, eq=False)
class Loading:
    """Files that are waiting to be read, and the settings to open them with."""

    request: Request
    settings: Settings
    reading: Reading | None = None  # if they have been read already


@dataclass(frozen=True)
class Setback:
    """Something asked for that could not be done. What was on the page before is still there."""

    error: InputError
    loading: Loading | None = None
    settings: Settings | None = None


@dataclass(eq=False)
class Workspace:
    loading: Loading | None = None
    view: View | None = None
    view_is_new: bool = False  # the front page has not drawn it yet
    settings: Settings = field(default_factory=Settings)
    own_thresholds: bool = False  # if not, they follow the data
    pins: dict[PinKey, Pin] = field(default_factory=dict)
    example_pins: set[PinKey] = field(default_factory=set)
    saved: SavedWork | None = None  # a settings file that has not yet met data which suits it
    setback: Setback | None = None
    box: Box | None = None
    open_rule: PinKey | None = None
    # Counts in the charts' keys: only a chart with a new key is sure to have no selection.
    rules_closed: int = 0
    boxes_cleared: int = 0

    def open(self, request: Request) -> None:
        """Turn to other data, afresh or as a settings file says."""
        saved = SavedWork() if request.example or not self.saved else self.saved
        self.loading = Loading(replace(request, options=saved.reading), saved.settings)

    def reread(self, request: Request) -> None:
        """Read the same data in another way."""
        waiting = None if request.example else self.saved  # for a product table, say
        settings = waiting.settings if waiting else self.settings_without_guesses()
        self.loading = Loading(request, settings)

    def restore(self, work: SavedWork) -> None:
        """Take up a settings file. Pins made since are kept beside its own."""
        restored = {(pin.rule, pin.level): pin for pin in work.pins}
        self.pins = restored | {key: pin for key, pin in self.pins.items() if key not in restored}
        self.example_pins -= restored.keys()
        self.saved = work
        if self.view:
            self.loading = Loading(replace(self.view.request, options=work.reading), work.settings)

    def settings_without_guesses(self) -> Settings:
        return self.settings if self.own_thresholds else self.settings.changed(**_NO_THRESHOLDS)

    def change(self, **changes: Any) -> None:
        """Change settings. Other baskets get new starting thresholds, unless some were chosen."""
        settings = self.settings
        if "level" in changes:  # product names and thresholds mean nothing at another level
            cleared = dict.fromkeys(_PRODUCT_FILTERS, ())
            settings = settings.changed(**_NO_THRESHOLDS, **cleared, different_categories=None)
            self.own_thresholds = False
        elif changes.keys() & {"where", "date_from", "date_to"}:
            settings = self.settings_without_guesses()
        self.own_thresholds |= bool(changes.keys() & _NO_THRESHOLDS)
        self.setback = None
        try:
            self.settings = settings.changed(**changes)
        except InputError as error:
            self.setback = Setback(error)

    def pin(self, rule: Rule, level: str | None) -> None:
        if (rule, level) not in self.pins:
            self.pins[rule, level] = Pin(rule, level=level)
            if self.view and self.view.request.example:
                self.example_pins.add((rule, level))

    def toggle_pin(self, rule: Rule, level: str | None) -> None:
        if not self.pins.pop((rule, level), None):
            self.pin(rule, level)

    def write_note(self, rule: Rule, level: str | None, note: str) -> None:
        self.pin(rule, level)
        self.pins[rule, level] = Pin(rule, note, level)

    def show_rule(self, rule: Rule, level: str | None) -> None:
        self.open_rule = (rule, level)

    def close_rule(self) -> None:
        self.open_rule = None
        self.rules_closed += 1
        self.boxes_cleared += self.box is None

    def clear_box(self) -> None:
        self.box = None
        self.boxes_cleared += 1


def workspace() -> Workspace:
    """This visitor's workspace."""
    if "workspace" not in st.session_state:
        st.session_state["workspace"] = Workspace()
    return cast(Workspace, st.session_state["workspace"])
