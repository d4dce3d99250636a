import os

import pytest

from arm_dash import Settings
from arm_dash.threads import thread_count


def test_equal_settings_are_one_key():
    one = Settings(where={"Store": ["Leeds"], "Till": ["1"]}, exclude=["Bag"])
    other = Settings(where={"Till": "1", "Store": ("Leeds",)}, exclude="Bag")
    assert len({one, other, Settings()}) == 2


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="no CPU affinity here")
def test_threads_are_as_many_as_the_cores_allowed(monkeypatch):
    monkeypatch.delenv("ARM_DASH_THREADS", raising=False)
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(allowed)})
    try:
        assert thread_count() == 1
    finally:
        os.sched_setaffinity(0, allowed)
