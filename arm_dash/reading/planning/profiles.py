"""Measurements of a sample of rows, from which the columns' roles are judged."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from arm_dash.arrays import Bools, Floats, Ints
from arm_dash.reading.cells.columns import Column
from arm_dash.reading.cells.kinds import Kinds, commonest_kind
from arm_dash.reading.cells.numbers import decimal_evidence, parse_numbers
from arm_dash.reading.planning.headers import Hint, hint_for

__all__ = ["Profile", "agreement", "combined", "determines", "distinct_count"]

_MOST_LABELS = 300


@dataclass(frozen=True, eq=False)
class Profile:
    """One column of the sample. Its values are distinct and tidied."""

    name: str
    column: Column
    kinds: Kinds
    is_named: bool  # by the file

    @property
    def hint(self) -> Hint | None:
        return hint_for(self.name) if self.is_named else None

    @property
    def role(self) -> str | None:
        return self.hint.role if self.hint else None

    @property
    def rank(self) -> float:
        return self.hint.rank if self.hint else np.inf

    @property
    def is_surely_named(self) -> bool:
        """Not so for a bare "ID"."""
        return self.rank < 2

    @cached_property
    def filled(self) -> Bools:
        return self.column.filled()

    @cached_property
    def codes(self) -> Ints:
        """A code per row, -1 where it is empty."""
        return np.where(self.filled, self.column.codes.astype(np.int64), -1)

    @cached_property
    def carried(self) -> Ints:
        """`codes`, with each empty cell taking the value above it."""
        return self.codes[
            np.maximum.accumulate(np.where(self.filled, np.arange(len(self.codes)), 0))
        ]

    @cached_property
    def examples(self) -> list[str]:
        rows = np.flatnonzero(self.filled)
        return self.column.cells(rows[:: len(rows) // 100 + 1])

    @cached_property
    def kind(self) -> str | None:
        kinds = Counter(self.kinds[cell] for cell in self.examples)
        if (
            kinds["code"] > kinds["number"] / 9
            and kinds["code"] + kinds["number"] > kinds.total() / 2
        ):
            return "code"
        return commonest_kind(self.examples, self.kinds) or ("word" if kinds else None)

    @cached_property
    def distinct(self) -> int:
        return distinct_count(self.codes[self.filled])

    @cached_property
    def repeats(self) -> float:
        """The share of rows whose value came before, counting empty cells as repeats."""
        return 1 - self.distinct / len(self.codes)

    @cached_property
    def runs(self) -> int:
        return 1 + int(np.count_nonzero(np.diff(self.carried)))

    @cached_property
    def clumping(self) -> float:
        """How much more often than by chance a row has the value above it, from 0 to 1."""
        chance = float(((np.bincount(self.carried + 1) / len(self.codes)) ** 2).sum())
        stays = 1 - (self.runs - 1) / max(len(self.codes) - 1, 1)
        return (stays - chance) / (1 - chance) if chance < 1 else 0.0

    @cached_property
    def numbers(self) -> Floats:
        values = self.column.values
        return parse_numbers(values, decimal_evidence(values) or "point")[self.column.codes]

    @cached_property
    def is_fractional(self) -> bool:
        """Whether these are numbers written like money or weights rather than like ids."""
        if self.kind != "number":
            return False
        numbers = [cell for cell in self.examples if self.kinds[cell] == "number"]
        return sum(not cell.lstrip("-").isdecimal() for cell in numbers) > len(numbers) / 5

    @cached_property
    def has_fractions(self) -> bool:
        return self.is_fractional and bool(np.mean(self.numbers % 1 > 0) > 0.05)

    @cached_property
    def is_measure(self) -> bool:
        """Whether these are prices or weights. Ids that went through a float end in a bare .0."""
        return self.has_fractions or (self.is_fractional and self.examples[0][-2:] != ".0")

    @cached_property
    def is_code(self) -> bool:
        return self.kind == "code" or (self.kind == "number" and not self.is_measure)

    @cached_property
    def is_count(self) -> bool:
        """Mostly small, positive and whole, with 1 among the commoner values."""
        if self.kind != "number":
            return False
        numbers = self.numbers[self.filled]
        usual = np.mean((numbers > 0) & (numbers <= 50) & (numbers % 1 == 0))
        ones, zeros = np.mean(np.abs(numbers) == 1), np.mean(numbers == 0)
        return bool(usual > 0.55 and zeros < 0.2 and ones > max(0.1, 1.2 / (self.distinct + 3)))

    @cached_property
    def is_sequence(self) -> bool:
        """Whether the values move like receipt numbers: in stretches, each new or one higher."""
        if self.clumping < 0.1 or self.distinct < 2:
            return False
        if self.distinct > 2 and self.distinct >= 0.9 * self.runs:
            return True
        steps = np.diff(self.numbers[self.filled]) if self.kind == "number" else np.empty(0)
        return bool((steps == 1).sum() > 0.6 * np.count_nonzero(steps))

    @property
    def is_few_labels(self) -> bool:
        return self.distinct <= _MOST_LABELS and not self.is_measure

    @property
    def has_times(self) -> bool:
        return self.share(r"[1-9]\d?:\d|:\d?[1-9]") > 0.5

    def share(self, pattern: str) -> float:
        """The share of the examples that hold a pattern."""
        found = [cell for cell in self.examples if re.search(pattern, cell)]
        return len(found) / max(len(self.examples), 1)

    def numbers_lines(self, baskets: Ints) -> bool:
        """Whether the values run 1, 2, 3 or 10, 20, 30 within each basket."""
        steps = np.diff(self.numbers)[np.diff(baskets) == 0] if self.kind == "number" else ()
        return len(steps) > 2 and any(np.mean(np.equal(steps, step)) > 0.9 for step in (1, 10))


def distinct_count(codes: Ints) -> int:
    return len(pd.unique(codes))


def combined(parts: Sequence[Ints]) -> Ints:
    """One code for each combination of codes."""
    codes = parts[0]
    for part in parts[1:]:
        codes = pd.factorize(codes * (int(part.max(initial=0)) + 2) + part)[0]
    return codes


def agreement(groups: Ints, values: Ints) -> tuple[int, int]:
    """Among pairs of rows from one group: how many share a value, and how many were compared."""
    # Mixed, since in a sorted file neighbours agree on almost anything.
    mixed = _mixed_order(len(groups))
    known = mixed[((groups >= 0) & (values >= 0))[mixed]]
    groups, values = groups[known], values[known]
    order = np.argsort(
        groups.astype(np.uint16) if groups.max(initial=0) < 2**16 else groups, kind="stable"
    )
    follows = np.diff(groups[order]) == 0
    return int((follows & (np.diff(values[order]) == 0)).sum()), int(follows.sum())


@lru_cache(maxsize=8)
def _mixed_order(rows: int) -> Ints:
    return np.random.default_rng(0).permutation(rows)


def determines(groups: Ints, values: Ints, share: float = 0.95) -> bool:
    """Whether rows of one group share one value. False if no group has two rows."""
    same, pairs = agreement(groups, values)
    return pairs > 0 and same >= share * pairs
