"""Sales exports to baskets: `read.read_export`, steered by `options.ReadOptions`.

`steps` lists what happens, in order. Each step is right, or it asks.
"""
