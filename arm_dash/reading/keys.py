"""The roles settled so far, and the two that lines cannot do without: basket and product."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches

import numpy as np

from arm_dash.errors import QuestionError
from arm_dash.reading.columns import Column
from arm_dash.reading.evidence import ENOUGH, FEW, HALF, MOST, NEARLY_ALL, SOME, Groups
from arm_dash.reading.headings import names_a_key, squash
from arm_dash.reading.options import ROLES, ReadOptions
from arm_dash.reading.platforms import Platform
from arm_dash.reading.questions import Doubt, Remarks
from arm_dash.wording import quoted

__all__ = ["BETWEEN_COLUMNS", "CLOCK", "Cast", "determines", "find_columns", "find_item_and_basket"]

BETWEEN_COLUMNS = " + "  # so that one answer to a question can name several
CLOCK = r"[1-9]\d?:\d|:\d?[1-9]|^\d{10}|^\d{5}[.,]\d*[1-9]"  # a time of day other than midnight
_NO_BASKET = (
    "No column identifies a basket. This looks like a summary by product. Export the line items "
    "with their receipt or order numbers instead, or choose the basket column. For a survey or "
    "other table of cases, choose the attributes layout."
)
_NO_ITEM = "No column names the products. Choose the product column, or export the line items."
_NOT_A_PRODUCT = re.compile(
    "note|notiz|comment|message|remark|modifier|variation|cashier|server|staff|employee|addr|phone"
)
_HEAD_ROWS = 10_000


@dataclass(eq=False)
class Cast:
    """A role that is present with no columns is settled as absent."""

    columns: Mapping[str, Column]
    roles: dict[str, list[Column]] = field(default_factory=dict)

    @classmethod
    def given(
        cls, columns: Mapping[str, Column], options: ReadOptions, platform: Platform | None
    ) -> "Cast":
        """The user's choices, then the platform's."""
        cast = cls(columns)
        for role in ROLES:
            if getattr(options, role) is not None:
                names = options.columns(role)
                found = (one for name in names for one in find_columns(name, list(columns), role))
                cast.roles[role] = [columns[name] for name in found]
        taken = cast.all("item", "basket")
        known = {squash(c.name): c for c in reversed(list(columns.values())) if c not in taken}
        for role, listed in platform.roles.items() if platform else ():
            if role != "discount" or options.amount is None or not listed:
                cast.settle(role, map(known.get, listed.split()))
            if not listed:
                cast.roles.setdefault(role, [])
        return cast

    def one(self, role: str) -> Column | None:
        return next(iter(self.roles.get(role, ())), None)

    def all(self, *roles: str) -> list[Column]:
        return [column for role in roles for column in self.roles.get(role, ())]

    def named(self, *roles: str | None) -> list[Column]:
        """The free, filled columns whose headings suggest a role: best first, never by position."""
        taken = set(self.all(*self.roles))
        found = [c for c in self.columns.values() if c.role in roles and c not in taken]
        return sorted((c for c in found if c.distinct), key=lambda c: (c.rank, c.name))

    def unnamed(self) -> list[Column]:
        """The sales' own free columns whose headings suggest nothing."""
        taken = set(self.all(*self.roles))
        found = [c for c in self.columns.values() if not (c.role or c.table or c in taken)]
        return [column for column in found if column.kind not in (None, "email")]

    def settle(self, role: str, found: Iterable[Column | None]) -> None:
        """Give an open role to the first column found, or to all if it takes several."""
        if role not in self.roles and (chosen := [column for column in found if column]):
            self.roles[role] = chosen if ROLES[role].kind == "columns" else chosen[:1]

    def baskets(self, ids: Column | None = None) -> Groups:
        """Some baskets, near enough for judging the other columns."""
        first, *rest = [ids] if ids else self.roles["basket"]
        if first.filled < MOST and not first.repeats:  # it stands on each order's first row
            heads = first.codes[: ENOUGH * len(first.groups.rows)] > 0
            return Groups(np.arange(len(heads)), np.cumsum(heads))
        rest += [column for column in self.all("store", "date") if column.filled == 1]
        parted = first.groups.within(*(column.codes for column in rest))
        # Lines that each have a time of their own must not be parted by it.
        is_shattered = parted.total == len(parted.rows) and len(self.all("basket")) < 2
        return first.groups if is_shattered else parted


def find_columns(wanted: str, names: list[str], option: str) -> list[str]:
    """The columns that a user named, forgiving letter case and stray spaces."""
    if not wanted or wanted in names:
        return [wanted] * bool(wanted)
    folded = {name.casefold(): name for name in reversed(names)}
    key = " ".join(wanted.split()).casefold()
    for parts in ([key], key.split(BETWEEN_COLUMNS) if ROLES[option].kind == "columns" else [key]):
        if all(part in folded for part in parts):
            return [folded[part] for part in parts]
    advice = f"The columns are: {', '.join(names[:40])}."
    if close := [folded[name] for name in get_close_matches(key, folded, 1)]:
        advice = f'Did you mean "{close[0]}"?'
    choices = dict.fromkeys([*close, *names])
    raise QuestionError(f'There is no column "{wanted}". {advice}', option, choices)


def determines(one: Column, other: Column, share: float = NEARLY_ALL) -> bool:
    """Whether rows that agree in one column agree in the other."""
    return one.groups.agreement(other.codes) >= share


def find_item_and_basket(cast: Cast, remarks: Remarks) -> None:
    names = [c for c in cast.named("item") if c.kind == "word" and (c.is_surely_named or c.table)]
    # Of a title and a description, the more detailed names the product.
    names.sort(key=lambda c: (c.distinct < 2, c.filled < FEW, max(round(c.rank), 0), -c.distinct))
    is_open = "item" not in cast.roles
    cast.settle("item", names)
    # Failing a name, a code stands for the product while the basket is looked for.
    codes = [c for c in cast.named("item", "code") if c.is_surely_named and not c.table]
    product = cast.one("item") or max(
        codes, key=lambda c: (c.repeats > 0, c.distinct), default=None
    )
    if "basket" not in cast.roles:
        cast.settle("basket", _basket(cast, product, remarks))
    if not cast.roles.get("basket"):
        ids = [c.name for c in cast.columns.values() if c is not product and _may_be_ids(c)]
        raise QuestionError(_NO_BASKET, "basket", ids)
    if is_open and (item := cast.one("item")) and item.rank >= 1 and not item.table:
        name = _item_by_values(_bare_names(cast), cast.baskets())  # beside a mere description
        cast.roles["item"] = [name if name and name.distinct > item.distinct else item]
    if "item" not in cast.roles:
        baskets = cast.baskets()
        name = _item_by_values([*cast.unnamed(), *_bare_names(cast)], baskets)
        if name and product and _numbers_lines(product, baskets):
            product = None
        # Among known headings, numbers under an unknown one are as likely a weight or a price.
        is_bare = name and name.kind == "number" and not names_a_key(name.name)
        if is_bare and cast.roles["basket"][0].is_surely_named:
            name = None
        cast.settle("item", [name if not product or _is_name_for(name, product) else product])
        cast.settle("item", sorted(cast.named("categories"), key=lambda column: -column.distinct))
    if not (item := cast.one("item")) or item in cast.roles["basket"]:
        free = [c for c in cast.columns.values() if c not in cast.all("basket", "date", "customer")]
        raise QuestionError(_NO_ITEM, "item", [c.name for c in free if not c.is_measure])


def _bare_names(cast: Cast) -> list[Column]:
    return [column for column in cast.named("item") if not column.is_surely_named]


def _basket(cast: Cast, product: Column | None, remarks: Remarks) -> Sequence[Column | None]:
    ids = [c for c in cast.named("basket") if not (c.table or c.share(r"^\d+[.,]\d\d$") > HALF)]
    ids = [column for column in ids if column.kind != "date"]
    grouping = [c for c in ids if (c.distinct > 1 or len(ids) == 1) and _groups_lines(c, product)]
    customer, date, time = cast.one("customer"), cast.one("date"), cast.one("time")
    if customer and len(ids) > 1:  # a customer's third order is no id of an order
        grouping = [c for c in grouping if not cast.baskets(c).agreement(customer.codes) < HALF]
    if grouping:
        return [
            max(grouping, key=lambda c: (c.filled > MOST, c.kind != "word", c.distinct, -c.rank))
        ]
    found = _basket_by_values(cast, product)
    if found and (_is_sequence(found) or not (customer and date)):
        return [found]
    # A named id that never repeats may only number the lines.
    ids = [column for column in ids if column.is_surely_named]
    if date and (customer or time or date.share(CLOCK) > HALF):
        key = _customers_day(cast, remarks) if customer else [cast.one("store"), date, time]
        groups = _grouped(key)
        if not ids or groups.total < (1 - 2 * FEW) * len(groups.rows):
            if ids:
                remarks.note(f'"{ids[0].name}" differs on every line, so it is not the basket.')
            return key
    return ids[:1] or [customer if customer and customer.repeats else None]


def _grouped(key: Sequence[Column | None]) -> Groups:
    first, *rest = sorted(filter(None, key), key=lambda column: -column.distinct)
    return first.groups.within(*(column.codes for column in rest))


def _customers_day(cast: Cast, remarks: Remarks) -> list[Column]:
    """Someone with sale after sale each day may well be the cashier."""
    day, clock = cast.all("customer", "date"), cast.all("store", "date", "time")
    if cast.one("time") or day[1].share(CLOCK) > HALF:
        names = [column.name for column in day], [column.name for column in clock]
        moments = _grouped([*day, *clock])
        if moments.total < MOST * len(moments.rows):
            remarks.doubts.append(
                Doubt(
                    f'No column numbers the receipts, and one "{day[0].name}" has several sales on '
                    "one day. Choose whether a basket is such a day, or each moment of sale.",
                    "basket",
                    [BETWEEN_COLUMNS.join(one) for one in names],
                    f"No column numbers the receipts, so a basket is one {quoted(names[0])}.",
                )
            )
    return day


def _groups_lines(ids: Column, product: Column | None) -> bool:
    """Whether values hold several products. A line's own id repeats only where the line does."""
    if ids.filled < MOST and not ids.repeats:
        return bool(ids.codes[0])  # it stands on each order's first row
    return ids.repeats > 0 and not (product and determines(ids, product))


def _stays(column: Column) -> tuple[int, int, float]:
    """The stretches of equal cells, their distinct values, and how far they exceed chance."""
    codes = column.codes[:_HEAD_ROWS]
    codes = codes[np.maximum.accumulate(np.where(codes > 0, np.arange(len(codes)), 0))]
    runs, counts = 1 + int(np.count_nonzero(codes[1:] != codes[:-1])), np.bincount(codes)
    chance, stays = ((counts / len(codes)) ** 2).sum(), 1 - (runs - 1) / max(len(codes) - 1, 1)
    clumping = float((stays - chance) / (1 - chance)) if chance < 1 else 0.0
    return runs, int(np.count_nonzero(counts)), clumping


def _is_sequence(column: Column) -> bool:
    """Whether the values move like receipt numbers: in stretches, each new or one higher."""
    runs, distinct, clumping = _stays(column)
    if clumping < 2 * FEW:
        return False
    if distinct > 2 and distinct >= NEARLY_ALL * runs:
        return True
    steps = (
        np.diff(column.numbers.at(slice(_HEAD_ROWS))) if column.kind == "number" else np.empty(0)
    )
    return bool((steps == 1).sum() > HALF * np.count_nonzero(np.nan_to_num(steps)))


def _basket_by_values(cast: Cast, product: Column | None) -> Column | None:
    """The finest grouping of rows in which products seldom repeat."""
    others = [*cast.unnamed(), *_bare_names(cast)]

    def fits(ids: Column) -> bool:
        baskets = cast.baskets(ids)
        items = product or _item_by_values([c for c in others if c is not ids], baskets)
        if not items or _are_twins(ids, items):
            return False
        if _is_sequence(ids):
            return True
        if ids.kind == "word" or ids.is_count or determines(items, ids):
            return False
        lines = baskets.within(items.codes)
        return items.repeats > 0 and lines.total > (HALF + 2 * FEW) * len(lines.rows)

    def merit(ids: Column) -> tuple[bool, bool, int, int]:
        # A code that goes with a name belongs to a product or a person.
        has_name = any(c.kind == "word" and c.distinct > 2 and _are_twins(ids, c) for c in others)
        runs, _, clumping = _stays(ids)
        is_code = ids.kind != "word" and not has_name
        return is_code, _is_sequence(ids), runs * (clumping > 2 * FEW), ids.distinct

    return max(filter(fits, filter(_may_be_ids, cast.unnamed())), key=merit, default=None)


def _may_be_ids(column: Column) -> bool:
    if column.is_measure or column.kind in ("date", "time") or column.distinct < 2:
        return False
    if column.filled < MOST:
        return bool(column.codes[0]) and column.repeats < FEW
    return column.repeats > 0


def _item_by_values(candidates: Sequence[Column], baskets: Groups) -> Column | None:
    """The most detailed column that varies within baskets, names before codes."""

    def fits(column: Column) -> bool:
        if column.kind not in ("word", "code", "number") or _NOT_A_PRODUCT.search(
            squash(column.name)
        ):
            return False
        if column.kind == "number" and not column.repeats and len(column.codes) > 2 * ENOUGH:
            return False
        varies = baskets.agreement(column.codes) < MOST and column.filled > HALF
        return varies and not column.is_measure and not _numbers_lines(column, baskets)

    fitting = list(filter(fits, candidates))
    fitting = [column for column in fitting if column.repeats] or fitting
    codes = [c for c in fitting if c.is_code and c.repeats > SOME and not c.is_count]

    def is_category(words: Column) -> bool:
        return any(c.distinct > 2 * words.distinct and determines(c, words) for c in codes)

    names = [column for column in fitting if column.kind == "word" and not is_category(column)]
    return max(names or fitting, key=lambda c: (c.distinct, len("".join(c.examples))), default=None)


def _numbers_lines(column: Column, baskets: Groups) -> bool:
    """Whether the values run 1, 2, 3 or 10, 20, 30 within each basket."""
    if column.kind != "number":
        return False
    numbers = column.numbers.at(baskets.rows)
    order = np.lexsort((numbers, baskets.codes))
    steps = np.diff(numbers[order])[np.diff(baskets.codes[order].astype(np.int64)) == 0]
    return len(steps) > 2 and any(np.mean(steps == step) > NEARLY_ALL for step in (1, 10))


def _is_name_for(name: Column | None, code: Column) -> bool:
    if not name or name.kind != "word":
        return False
    return not code.repeats or code.is_count or determines(name, code, MOST)


def _are_twins(first: Column, second: Column) -> bool:
    return determines(first, second) and determines(second, first)
