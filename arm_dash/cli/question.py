"""What every subcommand is given, and what it gives back."""

from argparse import Namespace
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from arm_dash.analysis.scope import apply_scope
from arm_dash.baskets import Baskets
from arm_dash.export.saved import Pin
from arm_dash.reading.report import Reading
from arm_dash.settings import Rule, Settings

__all__ = ["Answer", "Question"]


@dataclass(frozen=True, eq=False)
class Question:
    """The parsed arguments, with the files that they name already read."""

    arguments: Namespace
    reading: Reading
    settings: Settings
    pins: Sequence[Pin]

    @property
    def baskets(self) -> Baskets:
        return self.reading.baskets

    @cached_property
    def sold_rule(self) -> Rule:
        """The rule that --bought and --also-bought name. A misspelt product is an error."""
        baskets = apply_scope(self.baskets, self.settings)
        sides = (self.arguments.bought, self.arguments.also_bought)
        return Rule(*(tuple(baskets.items[c] for c in baskets.codes_of(side)) for side in sides))


@dataclass(frozen=True, eq=False)
class Answer:
    """A result. `sections`, by title, stand in for the frame where the output is for reading."""

    frame: pd.DataFrame
    remarks: Sequence[str] = ()
    sections: Mapping[str, str | pd.DataFrame] = field(default_factory=dict)
