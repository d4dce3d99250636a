"""Baskets to counted itemsets, and itemsets to counted rules."""
