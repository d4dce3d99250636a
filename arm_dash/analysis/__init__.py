"""Baskets and settings to answers. `questions.py`, at the top level, lists them all.

Every answer starts with `find.prepare`, which applies the `scope`. Rules are mined by `search`,
held in a `rule_table`, and filtered by `selection`.
"""
