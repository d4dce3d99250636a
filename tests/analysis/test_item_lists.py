"""The name columns behave as columns of tuples would."""

import json
import pickle
import subprocess
import sys

import pandas as pd
import pyarrow as pa
import pytest

from arm_dash import find_rules
from tests import oracle

SIDES = ["antecedents", "consequents"]
RULES = find_rules(oracle.baskets_of(oracle.random_lists(2)), min_count=2)[[*SIDES, "count"]].head(
    40
)
TUPLES = pd.DataFrame({column: list(RULES[column]) for column in RULES})

USES = {
    "compare": lambda rules: rules[rules["consequents"] == ("item 1",)],
    "isin": lambda rules: rules[rules["antecedents"].isin([("item 0",), ("item 0", "item 1")])],
    "map": lambda rules: rules.assign(size=rules["antecedents"].map(len)),
    "apply": lambda rules: rules.assign(text=rules["antecedents"].apply(", ".join)),
    "sort": lambda rules: rules.sort_values(SIDES),
    "group": lambda rules: rules.groupby("consequents", as_index=False)["count"].sum(),
    "merge": lambda rules: rules.head(9).merge(rules.tail(35), on=SIDES, how="outer"),
    "concat": lambda rules: pd.concat([rules.tail(3), rules.head(2)]),
    "explode": lambda rules: rules.explode("antecedents"),
    "duplicates": lambda rules: rules.drop_duplicates("consequents"),
    "reindex": lambda rules: rules.reindex([2, 99]),
    "where": lambda rules: rules.where(rules["count"] > rules["count"].median()),
    "pickle": lambda rules: pickle.loads(pickle.dumps(rules)),
}


@pytest.mark.parametrize("use", USES.values(), ids=USES)
def test_pandas_gives_what_it_gives_for_tuples(use):
    assert use(RULES).to_csv() == use(TUPLES).to_csv()


def test_elements_are_tuples_of_names():
    assert RULES["antecedents"].iloc[0] == TUPLES["antecedents"].iloc[0]
    assert {type(name) for names in RULES["antecedents"] for name in names} == {str}
    assert RULES.to_json() == TUPLES.to_json()


def test_arrow_gets_lists_of_text():
    assert pa.array(RULES["antecedents"]).to_pylist() == [
        list(names) for names in TUPLES["antecedents"]
    ]
    assert RULES["antecedents"].array.joined("+").to_pylist() == [
        "+".join(n) for n in TUPLES["antecedents"]
    ]


def test_parquet_and_feather_files_open_without_arm_dash(tmp_path):
    RULES.to_parquet(tmp_path / "rules.parquet")
    RULES.to_feather(tmp_path / "rules.feather")
    script = (
        "import pandas as pd\n"
        "print(pd.read_parquet('rules.parquet').to_json())\n"
        "print(pd.read_feather('rules.feather').to_json())\n"
        "import polars as pl\n"
        "print(pl.read_parquet('rules.parquet').to_pandas().to_json())\n"
        "print(pl.read_ipc('rules.feather').to_pandas().to_json())"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert list(map(json.loads, printed.splitlines())) == [json.loads(TUPLES.to_json())] * 4
