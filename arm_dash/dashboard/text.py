"""Text that may hold a user's words.

Streamlit reads labels, captions and alerts as Markdown, where a product called `![x](url)` makes
the browser fetch that address. Such text goes through here, or into a table or a select box.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from html import escape
from typing import Literal

import streamlit as st

from arm_dash.analysis.findings import Finding
from arm_dash.errors import InputError
from arm_dash.wording import listed

Style = Literal[
    "text",
    "muted",
    "label",
    "strong",
    "heading",
    "notice",
    "notice lack",
    "notice problem",
    "code",
    "code command",
]

_TAGS = 12
_ROLES = {"heading": 'role="heading" aria-level="2"', "notice problem": 'role="alert"'}


def say(text: str, style: Style = "text") -> None:
    """Show text letter for letter."""
    st.html(f'<div class="{style}" {_ROLES.get(style, "")}>{escape(text)}</div>')


def say_notes(notes: Iterable[str]) -> None:
    """What an answer left out or could not give, in one quiet paragraph."""
    if text := " ".join(notes):
        say(text, "muted")


def say_naming(sentence: str, names: Iterable[str]) -> None:
    """A sentence in which these names stand out."""
    pattern = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    parts = enumerate(re.split(rf"(?<= )({pattern})(?=[ :])", sentence))
    html = "".join(_bold(part) if place % 2 else escape(part) for place, part in parts)
    st.html(f'<div class="text">{html}</div>')


def _bold(text: str) -> str:
    # A till's capitals are hard to read and a third wider. The text itself stays as it is.
    return f'<b class="{"quieter" * (text.isupper() and " " in text)}">{escape(text)}</b>'


def say_finding(finding: Finding) -> None:
    """Two short lines: the rule, and its figures. Pointing at it shows any name that is cut."""
    rule, others = finding.rule, finding.others
    bought, also = (_bold(" + ".join(side)) for side in (rule.antecedents, rule.consequents))
    family = f" {finding.kinship}." if finding.kinship else ""
    whole = f"{rule}, in a family with {listed(others, most=20)}" if others else str(rule)
    st.html(
        f'<div class="finding" title="{escape(whole)}">'
        f"<div>{bought} → {also}</div>"
        f'<div class="muted">{finding.figures}{family}</div></div>'
    )


def as_label(text: str) -> str:
    """Text for a button's label. Markdown leaves only a code span alone."""
    if re.fullmatch(r"""(?:[^\W_]|[ ,"'()/%+]|(?<=\w)-(?=\w)|(?<=\d)\.(?=\d))+""", text):
        return text
    fence = "`" * (1 + max(map(len, re.findall("`*", text))))
    return f"{fence} {' '.join(text.split())} {fence}"


def say_basket(title: str, names: Sequence[str]) -> None:
    """A basket's products as tags, since a name may itself hold a comma."""
    more = [f"and {len(names) - _TAGS:,} more"] if len(names) > _TAGS else []
    tags = "".join(f"<span>{escape(name)}</span>" for name in [*names[:_TAGS], *more])
    st.html(f'<div class="muted">Basket {escape(title)}</div><div class="tags">{tags}</div>')


def say_table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
    """A small table that wraps long names: a column of text, then columns of figures."""

    def line(cells: Iterable[str], tag: str) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

    body = "".join(line(row, "td") for row in rows)
    st.html(f'<table class="figures">{line(header, "th")}{body}</table>')


@contextmanager
def explaining() -> Iterator[None]:
    """If the block needs something that the file or the settings lack, say what, in its place."""
    try:
        yield
    except InputError as error:
        say(str(error), "notice lack")
