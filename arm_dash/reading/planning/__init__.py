"""Deciding from a table's start where it begins, its layout and its columns' roles."""
