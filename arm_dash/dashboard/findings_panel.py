"""The front page's findings or, when nothing beats chance, the first rules as leads."""

from functools import partial
from itertools import accumulate

import streamlit as st

from arm_dash.analysis.findings import Finding, Summary
from arm_dash.analysis.sentences import counted, describe_rule
from arm_dash.dashboard.literal import say
from arm_dash.dashboard.pinning import rule_line
from arm_dash.dashboard.view import View
from arm_dash.dashboard.workspace import workspace
from arm_dash.settings import Rule

__all__ = ["show_findings"]

_LETTERS_BESIDE_THE_SCATTER = 900
_LEADS = 3


def show_findings(view: View, summary: Summary) -> None:
    st.subheader("Top findings" if summary.findings else "No findings, only leads", anchor=False)
    if level := summary.suggested_level:
        say(f'These sell too rarely to show much. Try the category column "{level}".', "notice")
        st.button(
            "Use that category", on_click=partial(workspace().change, level=level), type="primary"
        )
        return
    if not summary.findings:
        st.caption(
            "These rules are true of this file, but may be luck. Treat them as ideas to test."
        )

    findings = summary.findings or _leads(view)
    # Long names would push the graph far down the page, so the later findings fold away.
    letters = accumulate(len(finding.sentence) for finding in findings)
    in_view = max(3, sum(total <= _LETTERS_BESIDE_THE_SCATTER for total in letters))
    _lines(findings[:in_view], view.settings.level)
    if folded := findings[in_view:]:
        with st.expander(counted(len(folded), "more finding"), type="compact"):
            _lines(folded, view.settings.level)


def _leads(view: View) -> list[Finding]:
    """The first few rules that are about different sets of products."""
    leads: dict[frozenset[str], Finding] = {}
    for row in view.first_rules.head(10 * _LEADS).to_dict("records"):
        names = (*row["antecedents"], *row["consequents"])
        rule = Rule(row["antecedents"], row["consequents"])
        leads.setdefault(frozenset(names), Finding(describe_rule(row), rule, 0, names))
    return list(leads.values())[:_LEADS]


def _lines(findings: list[Finding], level: str | None) -> None:
    for finding in findings:
        with rule_line(finding.rule, level):
            say(finding.sentence, "finding", finding.products)
