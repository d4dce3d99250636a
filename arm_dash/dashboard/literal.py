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

from arm_dash.errors import InputError

__all__ = ["explaining", "say", "say_basket", "say_table"]

Style = Literal[
    "text", "finding", "muted", "label", "strong", "heading", "notice", "notice problem"
]

_TAGS = 12
_ROLES = {"heading": 'role="heading" aria-level="2"', "notice problem": 'role="alert"'}


def say(text: str, style: Style = "text", bold: Iterable[str] = ()) -> None:
    """Show text letter for letter, with the names in `bold` standing out."""
    names = "|".join(map(re.escape, sorted(bold, key=len, reverse=True)))
    parts = re.split(rf"(?<!\S)({names})(?=[,.:]?(?: |$))", text) if names else [text]
    body = "".join(
        f"<b>{escape(part)}</b>" if at % 2 else escape(part) for at, part in enumerate(parts)
    )
    st.html(f'<div class="{style}" {_ROLES.get(style, "")}>{body}</div>')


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
        say(str(error), "notice")
