"""Frames, lists, workbooks, archives, several files, and files of many blocks."""

import gzip
import io
import random
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from arm_dash.errors import InputError, QuestionError
from arm_dash.progress import on_progress
from arm_dash.reading import checks, delimited
from arm_dash.reading.options import ReadOptions
from arm_dash.reading.read import read_baskets, read_export
from tests.reading.tills import (
    as_text,
    left_out,
    named_file,
    random_baskets,
    read_text,
    tally,
    till_lines,
)

BASKETS = random_baskets(1, 60)
SALES = pd.DataFrame(till_lines(1, 60)).drop(columns=["row", "line", "total"])
REVENUE = (SALES["price"] * SALES["quantity"]).sum()
PAIRS = SALES[["basket", "item"]].to_numpy().tolist()
ONE_HOT = pd.crosstab(SALES["basket"], SALES["item"])


def csv_file(frame, name="sales.csv"):
    return named_file(frame.to_csv(index=False), name)


def as_parquet(frame):
    return named_file(frame.to_parquet(row_group_size=50), "sales.parquet")


def as_workbook(frame):
    file = named_file(b"", "sales.xlsx")
    frame.to_excel(file, index=False, startrow=2, startcol=1, engine="openpyxl")
    return file


@pytest.mark.parametrize("wrap", [pd.DataFrame, as_parquet])
@pytest.mark.parametrize(
    "retype",
    [
        lambda frame: frame,
        lambda frame: frame.astype({"item": "category", "store": "category", "basket": "category"}),
        lambda frame: frame.astype({"customer": float, "price": "float32", "quantity": "Int8"}),
        lambda frame: frame.astype(object),
        lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
        lambda frame: frame.assign(date=frame["date"].dt.tz_localize("Asia/Tokyo"), void=False),
        lambda frame: frame.assign(date=frame["date"].dt.date, extra=[{"a": 1}] * len(frame)),
        lambda frame: frame.assign(tags=[["new", "sale"]] * len(frame), nothing=None),
        lambda frame: frame.set_index("basket"),
    ],
)
def test_typed_columns(retype, wrap):
    baskets = read_baskets(wrap(retype(SALES)))

    assert tally(baskets) == tally(BASKETS)
    assert baskets.summary()["revenue"] == pytest.approx(REVENUE)
    assert baskets.summary()["first_date"] == "2026-03-10"


def test_whole_floats_are_written_as_whole_numbers():
    frame = pd.DataFrame({"order": [17850.0, 17850.0, np.nan], "sku": [7.0, 1e15, 8.0]})
    baskets = read_baskets(frame)

    assert (baskets.ids.to_pylist(), baskets.items) == (["17850"], ("1000000000000000", "7"))


@pytest.mark.parametrize(
    "source",
    [
        BASKETS,
        [set(basket) for basket in BASKETS],
        tuple(np.array(basket) for basket in BASKETS),
        [[*basket, None, np.nan] for basket in BASKETS] + [[]],
        pd.Series(BASKETS),
        pd.DataFrame(map(pd.Series, BASKETS)),
        pd.DataFrame({"items": list(map(frozenset, BASKETS))}),
        SALES.groupby("basket")["item"].agg(list),
        as_parquet(pd.DataFrame({"id": range(60), "things": BASKETS})),
        ONE_HOT,
        ONE_HOT.astype(bool).reset_index(drop=True),
        ONE_HOT.where(ONE_HOT > 0),
        ONE_HOT.astype(pd.SparseDtype(bool, False)),
        pd.get_dummies(SALES.set_index("basket")["item"]),
        as_workbook(SALES),
        as_workbook(pd.DataFrame(map(pd.Series, BASKETS))),
        dict(enumerate(BASKETS)),
        io.StringIO(
            "| Order | Item |\n|---|:---|\n" + "".join(f"| {a} | {b} |\n" for a, b in PAIRS)
        ),
        io.StringIO(as_text(BASKETS, "\t")),
        io.StringIO(f"```\n{as_text(BASKETS)}```"),
        named_file(gzip.compress(SALES.to_csv().encode("utf-16")), "wrong.xlsx"),
    ],
)
def test_any_source(source):
    assert tally(read_baskets(source)) == tally(BASKETS)


@pytest.mark.parametrize(
    "baskets", [[["a"]], [["1", "2"]], [["Order", "Item"], ["1", "Tea"]], [["a, b"], ["c"]]]
)
def test_a_list_of_lists_is_never_reinterpreted(baskets):
    assert tally(read_baskets(baskets)) == tally(baskets)


@pytest.mark.parametrize(
    "source", [None, 5, b"a,b", [], [[]], [1, 2], {"a": 1}, pd.DataFrame(), "\0"]
)
def test_what_is_no_source_is_refused(source):
    with pytest.raises(InputError):
        read_baskets(source)


@pytest.mark.parametrize(
    "changes",
    [
        {"colour": 1},
        {"layout": "wide"},
        {"encoding": "zlib"},
        {"skip_rows": -1},
        {"separator": ";;"},
        {"item": 1.5},
    ],
)
def test_a_bad_option_is_refused(changes):
    with pytest.raises(InputError):
        ReadOptions().changed(**changes)


def test_only_a_path_is_a_path_and_never_a_pattern(tmp_path):
    (tmp_path / "[a].csv").write_text("Tea,Jam\nJam,Tea")
    (tmp_path / "a.csv").write_text("Soap,Rice\nRice,Soap")

    assert read_baskets(tmp_path / "[a].csv").items == ("Jam", "Tea")
    assert "Soap" not in read_baskets(io.StringIO(str(tmp_path / "a.csv"))).items
    assert read_baskets(named_file("Tea,Jam", str(tmp_path / "a.csv"))).items == ("Jam", "Tea")
    with pytest.raises(InputError, match="no file or folder"):
        read_baskets(tmp_path / "*.csv")


def test_a_folder_or_a_zip_of_files_with_columns_in_any_order(tmp_path):
    parts = {
        "a.csv": SALES[:50].to_csv(index=False),
        "b.tsv": SALES[50:].iloc[:, ::-1].rename(columns=str.upper).to_csv(index=False, sep="\t"),
        "c.csv": SALES[:0].to_csv(index=False),
        "._a.csv": "\0\5",
        "README.txt": "Exported for you",
    }
    (folder := tmp_path / "exports").mkdir()
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for name, text in parts.items():
            (folder / name).write_text(text)
            archive.writestr(name, text)

    for source in (folder, tmp_path / "all.zip"):
        baskets = read_baskets(source)
        assert tally(baskets) == tally(BASKETS)
        assert baskets.summary()["revenue"] == pytest.approx(REVENUE)


@pytest.mark.parametrize("dropped", [[], ["date", "store"]])
def test_overlapping_exports_count_once(dropped):
    sales = SALES.drop(columns=dropped)
    reading = read_export([csv_file(sales[:120]), as_parquet(sales[70:])])

    assert tally(reading.baskets) == tally(BASKETS)
    assert reading.baskets.summary()["revenue"] == pytest.approx(REVENUE)
    assert left_out(reading) == {"also in another file": 50}


def test_ids_shared_by_undated_files_are_a_question():
    files = [
        named_file("Order,Item\n1,Tea\n1,Jam\n2,Tea\n3,Rice"),
        named_file("Order,Item\n1,Rice\n2,Jam\n2,Soap"),
    ]
    with pytest.raises(QuestionError, match="several files"):
        read_baskets(files)

    assert len(read_baskets(files, shared_ids="separate")) == 5
    assert len(read_baskets(files, shared_ids="same")) == 3


def test_a_file_of_lists_among_lines_is_refused():
    with pytest.raises(InputError, match=r"lists\.csv.*laid out differently"):
        read_baskets([csv_file(SALES), named_file(as_text(BASKETS), "lists.csv")])


def test_prices_in_pounds_survive_a_wrong_guess_at_the_encoding():
    reading = read_text("Order,Item,Price\n1,Tea,£2.50\n1,Jam,£3.10".encode("cp1252"))
    assert reading.baskets.amounts.tolist() == [3.1, 2.5]
    assert "choose the encoding" in reading.notes[0]


def test_the_sheet_with_sales_is_chosen_over_a_larger_one():
    book = openpyxl.Workbook()
    for row in [["Product", "Price"], *([f"Thing {n}", n / 4] for n in range(500))]:
        book.active.append(row)
    sheet = book.create_sheet("March")
    for row in [["Order", "Item"], *PAIRS]:
        sheet.append(row)
    book.save(file := named_file(b"", "shop.xlsx"))

    reading = read_export(file)

    assert tally(reading.baskets) == tally(BASKETS)
    assert (reading.decided.sheet, reading.unused_sheets) == ("March", ("Sheet",))


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ["Crème brûlée", "Café au lait", "Pâté"]),
        ("cp1252", ["Jamón serrano", "Piña", "Azúcar"]),
        ("cp1252", ["Nestlé Bar", "Jam", "Bread"]),
        ("cp1252", ["Rødgrød", "Æbler", "Blåbær"]),
        ("cp1250", ["Żółty ser", "Masło", "Śmietana"]),
        ("cp1251", ["Молоко", "Хлеб белый", "Сметана"]),
        ("cp932", ["おにぎり", "緑茶", "サンドイッチ"]),
        ("gbk", ["全脂牛奶", "面包", "酸奶"]),
        ("cp949", ["우유", "김치", "라면"]),
        ("utf-16", ["Tea", "Jam", "Bread"]),
    ],
)
def test_an_encoding_is_found_even_if_it_shows_late(encoding, names):
    rows = [["Order", "Item"], *([n // 2, ["Soap", "Rice"][n % 2]] for n in range(40_000))]
    text = as_text(rows + [["last", name] for name in names])

    assert read_text(text.encode(encoding)).baskets.to_lists()[-1] == sorted(names)


@pytest.mark.parametrize("rest", ["2,Jam\n2,Tea\n", '2,Jam\n2,Tea\n3,"Soap"\n3,Tea\n'])
def test_a_stray_opening_quote_does_not_swallow_rows(rest):
    with pytest.raises(InputError, match="quotation mark"):
        read_text(f'Order,Item\n0,Tea\n0,Jam\n1,"Big tea\n{rest}')


def test_sheets_with_one_header_are_one_data_set():
    with pd.ExcelWriter(file := named_file(b"", "shop.xlsx"), engine="openpyxl") as book:
        for name, part in {"Jan": SALES[:40], "Feb": SALES[40:], "Returns": SALES[:9]}.items():
            part.to_excel(book, sheet_name=name, index=False)

    reading = read_export(file)

    assert tally(reading.baskets) == tally(BASKETS)
    assert (reading.files, reading.unused_sheets) == (("shop.xlsx",), ("Returns",))
    assert read_export(file, sheet="jan").account.rows_read == 40


def test_an_unquoted_separator_does_not_shift_cells_silently():
    with pytest.raises(InputError, match="row 3 has more cells than the header"):
        read_text("Order,Item,Qty\n1,Tea,1\n1,Salt, coarse,1\n2,Tea,1\n2,Jam,1\n3,Jam,2")


def test_ids_rounded_by_a_spreadsheet_are_refused():
    with pytest.raises(InputError, match="rounded"):
        read_text("Order,Item\n1.30E+18,Tea\n1.30E+18,Jam\n1.31E+18,Tea")


@pytest.mark.parametrize("seed", range(10))
def test_the_result_does_not_depend_on_where_blocks_end(seed, monkeypatch):
    draw = random.Random(seed)
    sales = SALES.assign(
        notes=draw.choices(["", 'a "b"', "two\nlines,", '"\n"', ",\r\n"], k=len(SALES))
    )
    sales = sales.sample(frac=1, random_state=seed) if seed % 2 else sales
    text = sales.to_csv(index=False).replace("Soap", '12" pizza')
    whole = read_text(text).baskets
    monkeypatch.setattr(delimited, "_CHUNK_BYTES", (4000, draw.randint(20, 300)))
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", (0, 200))
    monkeypatch.setattr(checks, "SPAN_LINES", 7)

    baskets = read_text(text).baskets

    assert tally(baskets) == tally(
        [[name.replace("Soap", '12" pizza') for name in b] for b in BASKETS]
    )
    assert baskets.amounts.tolist() == whole.amounts.tolist()
    assert baskets.ids.to_pylist() == sales["basket"].unique().tolist()
    assert len(set(baskets.customers)) == SALES["customer"].nunique()


def test_a_listener_can_cancel_reading():
    def cancel(stage, share):
        raise KeyboardInterrupt(stage)

    with pytest.raises(KeyboardInterrupt, match="Reading"), on_progress(cancel):
        read_baskets(csv_file(SALES))


def test_the_same_list_file_twice_counts_once_and_another_is_added():
    lists, others = as_text(BASKETS), random_baskets(2, 60)
    assert tally(read_baskets([named_file(lists), named_file(lists)])) == tally(BASKETS)
    assert tally(read_baskets([named_file(lists), named_file(as_text(others))])) == tally(
        BASKETS + others
    )


def test_separate_ids_are_separate_whatever_the_dates():
    assert len(read_baskets([csv_file(SALES), csv_file(SALES)], shared_ids="separate")) == 120


@pytest.mark.parametrize("heading", ["Sale date", "Paiva"])
def test_a_month_whose_date_column_is_renamed(heading):
    march = SALES[["date", "item"]].assign(receipt=SALES.groupby("basket", sort=False).ngroup())
    april = march.assign(date=march["date"] + pd.Timedelta(days=31)).rename(
        columns={"date": heading}
    )
    baskets = read_baskets([csv_file(march), csv_file(april)])
    assert tally(baskets) == tally(BASKETS * 2)
    assert baskets.summary()["last_date"] == "2026-04-23"


def test_sheets_with_an_extra_or_moved_column_are_read():
    with pd.ExcelWriter(file := named_file(b"", "shop.xlsx"), engine="openpyxl") as book:
        SALES[:90].to_excel(book, sheet_name="Jan", index=False)
        SALES[90:].iloc[:, ::-1].assign(Note="x").to_excel(book, sheet_name="Feb", index=False)
    assert tally(read_baskets(file)) == tally(BASKETS)
