"""Sales exports to baskets: `read.read_export`, steered by `options.ReadOptions`.

`read` lists the steps in order. Each step is right, or it asks.
"""
