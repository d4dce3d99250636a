"""Counts to measures and evidence."""
