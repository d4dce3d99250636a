"""Reading with all its cleaning, against pandas reading the same file into bare lists."""

import tempfile
from functools import partial
from pathlib import Path

import pandas as pd

from arm_dash import read_baskets
from arm_dash.synthetic import shop_lines
from benchmarks.jobs import PLAIN_READING
from benchmarks.timing import DATA, best_of, print_table


def grouped(read, path, basket, item):
    return read(path).groupby(basket)[item].apply(list).tolist()


def split(path, separator):
    return [line.strip().split(separator) for line in path.read_text().splitlines()]


def check_plain_reading(path):
    """pandas does no cleaning, so the two are compared with ours switched off."""
    sold = pd.read_csv(path).query("Quantity > 0").dropna(subset="Description")
    names = sold["Description"].str.split().str.join(" ").str.casefold()
    expected = sorted(sorted(set(basket)) for _, basket in names.groupby(sold["InvoiceNo"]))
    found = read_baskets(path, **PLAIN_READING).to_lists()
    assert sorted(sorted(map(str.casefold, basket)) for basket in found) == expected


def compare(label, path, peer, is_checked=False):
    seconds, baskets = best_of(partial(read_baskets, path), 3)
    peer_seconds, lists = best_of(partial(peer, path), 3)
    if not is_checked:
        assert sorted(baskets.sizes) == sorted(len(set(basket)) for basket in lists)
    return [label, f"{seconds:.3f} s", f"{peer_seconds:.3f} s", f"{peer_seconds / seconds:.2f}×"]


def main():
    retail = DATA / "online_retail.csv"
    check_plain_reading(retail)
    by_invoice = partial(grouped, pd.read_csv, basket="InvoiceNo", item="Description")
    excel = partial(pd.read_excel, engine="calamine")
    by_order = partial(grouped, excel, basket="Order ID", item="Product Name")
    rows = [
        compare("online_retail.csv", retail, by_invoice, is_checked=True),
        compare("superstore.xls", DATA / "superstore.xls", by_order),
        compare(
            "retail.dat (against str.split)", DATA / "retail.dat", partial(split, separator=" ")
        ),
    ]
    with tempfile.TemporaryDirectory() as name:
        folder, shop = Path(name), shop_lines(100_000, products=5_000)
        shop.to_parquet(folder / "shop.parquet")
        shop.sample(frac=1, random_state=0).to_csv(folder / "shuffled.csv", index=False)
        shop[:30_000].to_excel(folder / "shop.xlsx", index=False)
        shop[:200].to_csv(folder / "tiny.csv", index=False)
        for path in sorted(folder.iterdir()):
            read = {".csv": pd.read_csv, ".parquet": pd.read_parquet, ".xlsx": excel}[path.suffix]
            peer = partial(grouped, read, basket="Receipt", item="Product")
            rows.append(compare(f"synthetic {path.name}", path, peer))
    header = ["File", "read_baskets", "pandas and groupby", "Ratio"]
    print_table("Reading (target: 1.5× on online_retail.csv)", header, rows)


if __name__ == "__main__":
    main()
