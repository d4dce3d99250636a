"""Counts to figures: the `catalogue` of measures, `money`, and the tests against chance.

`verdicts.weigh_evidence` joins the test by basket size (`evidence`) with the checks for customers,
stores and seasons.
"""
