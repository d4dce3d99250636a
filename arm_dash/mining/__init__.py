"""Baskets to counted itemsets and rules, knowing nothing of settings or names.

`eclat` searches, `itemsets` links what it finds, and `rules` splits that into rules. `tally` counts
known itemsets again, and `neighbours` finds each product's best partners.
"""
