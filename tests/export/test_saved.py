import json
import os
import random
from dataclasses import replace
from datetime import date

import pytest

from arm_dash import InputError
from arm_dash.export.settings_file import MAX_BYTES, Change, Pin, SavedWork, dump_work, load_work
from arm_dash.reading.options import ReadOptions
from arm_dash.settings import Rule, Settings
from tests.sample_files import VERSION_1_SETTINGS

# Never edit this file: it stands for those that users have saved.
VERSION_1 = VERSION_1_SETTINGS.read_bytes()
FUZZ_INPUTS = int(os.environ.get("ARM_DASH_FUZZ_INPUTS", 2000))
ODD_VALUES = [
    None, True, False, 0, -1, 1, 2, 0.5, 1e308, 10**400, float("nan"), float("inf"), "", " ", "x",
    "\0", "\ud800", "../../sales.csv", "2025-02-30", "utf-16", "zlib", "x" * 5000, [], [[]], [None],
    [""], [1.5], [True], ["Gin"], [{}], {}, {"": None}, {"self": 1}, {"Store": {"a": 1}},
]  # fmt: skip


def edited(**parts):
    return json.dumps(json.loads(VERSION_1) | parts).encode()


def test_a_version_1_file_loads():
    work = load_work(VERSION_1)
    assert work.reading == ReadOptions(
        basket=("Receipt",),
        item="Product",
        cost="",
        header=True,
        date_order="day-first",
        skip_cleaning=("renames",),
    )
    assert work.settings == Settings(
        where={"Store": ("Harbour", "Station")},
        date_from="2025-02-01",
        min_support=0.005,
        min_confidence=0.1,
        min_lift=1.5,
        max_length=None,
        exclude=("Crème fraîche",),
        within="month",
        measures=("jaccard",),
        min_evidence="weak",
        fold_mirrors=True,
        sort_by="extra_revenue",
        top=20,
    )
    assert work.pins == (
        Pin(Rule(("Gin",), ("Tonic water",)), "Try an end display"),
        Pin(Rule(("Alcohol",), ("Drinks",)), level="Category"),
    )


def test_what_is_saved_loads_again():
    pin = Pin(Rule(('=a"\\',), ("</script>", "牛奶")), "two\nlines", "<b>")
    pin = replace(pin, change=Change(date(2026, 3, 1), "2026-03-31", ["Leeds"]))
    work = SavedWork(ReadOptions(segments=(), separator="tab"), Settings(max_length=None), (pin,))
    assert load_work(dump_work(work)) == work


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_again_by_notepad_loads(encoding):
    assert load_work(VERSION_1.decode().encode(encoding)) == load_work(VERSION_1)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not an arm-dash settings file"),
        (b"Order,Item\n1,Tea", "not an arm-dash settings file"),
        (b"[" * 100_000, "not an arm-dash settings file"),
        (b" " * (MAX_BYTES + 1), "at most 5 MB"),
        (VERSION_1[:-20], "not valid JSON at line"),
        (edited(version=3), "newer arm-dash"),
        (edited(settings={"min_lfit": 2}), "min_lfit"),
        (edited(settings={"min_confidence": 50}), "share from 0 to 1"),
        (edited(pins=[{"antecedents": ["Gin"]}]), "each side"),
        (edited(pins=[{"antecedents": ["a"], "consequents": ["b"], "change": {"end": 1}}]), "date"),
        (edited(files=["sales.csv"]), "files"),
        (edited(reading={"product_tables": ["prices.csv"]}), "product_tables"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_file_is_refused_with_the_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        load_work(content)


def test_work_too_large_to_load_is_not_saved():
    with pytest.raises(InputError, match="shorten their notes"):
        dump_work(SavedWork(pins=(Pin(Rule(("a",), ("b",)), "x" * MAX_BYTES),)))


def slots(value):
    """Every (container, key) in a JSON document."""
    keys = value if isinstance(value, dict) else range(len(value)) if type(value) is list else ()
    for key in keys:
        yield value, key
        yield from slots(value[key])


def mutated(chance):
    if chance.random() < 0.3:
        content = bytearray(VERSION_1)
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(content))
            content[at : at + chance.randint(0, 4)] = chance.randbytes(chance.randint(0, 2))
        return bytes(content)
    document = json.loads(VERSION_1)
    document["reading"] = vars(ReadOptions()) | document["reading"]
    for container, key in chance.sample(list(slots(document)), chance.randint(1, 2)):
        container[key] = chance.choice(ODD_VALUES)
    return json.dumps(document).encode()


def test_a_mutated_file_loads_faithfully_or_is_refused():
    chance, loaded = random.Random(0), 0
    for _ in range(FUZZ_INPUTS):
        try:
            work = load_work(mutated(chance))
        except InputError:
            continue
        assert load_work(dump_work(work)) == work
        loaded += 1
    assert 0.05 < loaded / FUZZ_INPUTS < 0.95
