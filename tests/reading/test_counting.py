"""The counts over columns of codes, against plain Python, with many short spans."""

import numpy as np
import pytest

from arm_dash.reading import checks, entries


@pytest.mark.parametrize("seed", range(6))
def test_counts_do_not_depend_on_where_spans_end(seed, monkeypatch):
    monkeypatch.setattr(checks, "SPAN_LINES", 7)
    draw = np.random.default_rng(seed)
    groups = np.repeat(draw.integers(0, 12, 30), draw.integers(1, 5, 30)).astype(np.uint8)
    values = draw.integers(0, 3, len(groups)).astype(np.uint16)
    pairs = list(zip(groups.tolist(), values.tolist(), strict=True))

    assert checks.changes(groups, values).tolist() == [
        row for row, pair in enumerate(pairs) if row == 0 or pair != pairs[row - 1]
    ]
    assert checks.first_known(groups, values, 13).tolist() == [
        next((value for group, value in pairs if group == one and value), 0) for one in range(13)
    ]
    assert checks.first_rows(groups, 13).tolist() == [
        groups.tolist().index(one) + 1 if one in groups else 0 for one in range(13)
    ]


@pytest.mark.parametrize("scale", [1, 2**58], ids=["with room for their places", "without"])
def test_equal_keys_keep_their_order(scale):
    keys = np.random.default_rng(0).integers(-1, 9, 200) * scale

    found, places = entries._sorted(keys.copy())

    assert found.tolist() == sorted(keys)
    assert places.tolist() == sorted(range(len(keys)), key=keys.__getitem__)
