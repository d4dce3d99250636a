"""What a file lacks, and what an answer then has to do without."""

import numpy as np

from arm_dash.baskets import Baskets


def lacking(baskets: Baskets, **consequences: str) -> tuple[str, ...]:
    """A sentence for each of the named parts that the file does not have."""
    has = {
        "dates": baskets.dates is not None and not np.isnat(baskets.dates).all(),
        "codes": any(baskets.product_codes or ()),
        "categories": bool(baskets.categories),
        "prices": baskets.amounts is not None,
        "customers": baskets.customers is not None,
    }
    return tuple(
        f"The file has no {'product codes' if part == 'codes' else part}, so {consequence}."
        for part, consequence in consequences.items()
        if not has[part]
    )
