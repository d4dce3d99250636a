"""Baskets by item and by group, against plain counting."""

from collections import defaultdict

import numpy as np
import pytest

from arm_dash.mining.holders import by_group, entry_matrix
from tests import oracle


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("marked", [False, True])
def test_groups_count_their_baskets_or_name_the_only_one(seed, marked):
    random = np.random.default_rng(seed)
    table = random.random((200, 12)) < 0.2
    lists = [[f"p{item:02}" for item in np.flatnonzero(row)] for row in table]
    baskets = oracle.baskets_of(lists)
    groups = random.integers(-1, 1 + 20 * seed, len(baskets), np.int32)
    held = defaultdict(list)
    for basket in np.flatnonzero(groups >= 0):
        for name in baskets.names_in(basket):
            held[groups[basket], baskets.code_of[name]].append(basket)
    expected = {
        key: -1 - rows[0] if marked and len(rows) == 1 else len(rows) for key, rows in held.items()
    }
    assert dict(by_group(entry_matrix(baskets), groups, marked).todok()) == expected
