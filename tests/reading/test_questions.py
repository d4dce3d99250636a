"""A question can be answered, and is asked only where the answer matters."""

import pickle

import pytest

from arm_dash import InputError, QuestionError, read_baskets, read_export
from tests.reading.shops import as_file, per_line, per_order, shop, true_baskets, true_revenue
from tests.reading.tills import named_file, read_text, tally
from tests.sample_files import CASES

LINES = shop(3, 80)[["Order", "Date", "Product", "Qty", "Price"]]


def test_a_question_survives_pickling_with_its_outcomes_and_columns():
    with pytest.raises(QuestionError) as asked:
        read_text("Order;Item;Amount\n1;Tea;1.250\n1;Jam;3")
    copy = pickle.loads(pickle.dumps(asked.value))
    assert (str(copy), copy.option) == (str(asked.value), "decimal")
    assert copy.columns == ("Order", "Item", "Amount")
    assert copy.outcomes == {
        "point": "1 basket, revenue 4.25",
        "comma": "1 basket, revenue 1,253.00",
        "unused": "1 basket, no revenue",
    }
    assert copy.labels["unused"] == "Do without the money"


def test_an_error_has_the_columns_only_once_they_are_known():
    with pytest.raises(InputError) as early:
        read_text("%PDF-1.4")
    with pytest.raises(InputError) as late:
        read_text("Order,Item,Status\n1,Tea,Void\n1,Jam,Void")
    assert (early.value.columns, late.value.columns) == ((), ("Order", "Item", "Status"))


def test_a_guess_is_a_note_if_it_changes_little_and_a_question_if_much():
    def with_voids(count):
        return as_file(
            LINES.assign(Tila=["VOID" if n < 5000 + count else "OK" for n in LINES["Order"]])
        )

    assert '"Tila" was not taken for the status of the sale.' in read_export(with_voids(1)).notes
    with pytest.raises(QuestionError) as asked:
        read_export(with_voids(20))
    assert [text[:10] for text in asked.value.outcomes.values()] == ["80 baskets", "60 baskets"]
    assert asked.value.labels[""] == "Do without this column"


def test_two_unrelated_amounts_are_a_question():
    sales = LINES[["Order", "Product"]].assign(
        Sales=LINES["Price"], Revenue=LINES["Price"][::-1].to_numpy() * 2
    )
    with pytest.raises(QuestionError) as asked:
        read_export(as_file(sales))
    assert set(asked.value.choices) == {"Sales", "Revenue", ""}


def test_several_currencies_give_no_revenue_unless_asked_for():
    file = as_file(LINES.assign(Currency=per_order(LINES, ["EUR", "SEK"])))
    reading = read_export(file)
    assert reading.baskets.amounts is None
    assert '"EUR" and "SEK"' in reading.notes[0]
    assert read_baskets(file, skip_cleaning="currencies").amounts is not None


def test_a_mistyped_sheet_offers_those_that_work():
    with pytest.raises(QuestionError) as asked:
        read_baskets(CASES / "report.xlsx", sheet="Sale")
    assert asked.value.outcomes["Sales"].startswith("14 baskets")


def test_the_columns_of_lists_are_not_called_unused():
    reading = read_export(
        named_file("Id,Cashier,Item1,Item2\n1,Al,Tea,Jam\n2,Bo,Jam,\n3,Al,Jam,Tea")
    )
    assert reading.unused_columns == ("Cashier",)
    assert reading.main_roles == "A row per basket, a product per cell"


def answers(file):
    """The option that is asked for, and the baskets under each choice."""
    with pytest.raises(QuestionError) as asked:
        read_baskets(file)
    option = asked.value.option
    return option, {one: read_baskets(file, **{option: one}) for one in asked.value.choices}


def test_many_empty_products_are_a_question():
    pivot = LINES.sort_values("Product", kind="stable")
    option, found = answers(as_file(pivot.assign(Product=pivot["Product"].drop_duplicates())))
    assert (option, tally(found["above"])) == ("empty_cells", true_baskets(LINES))
    assert tally(found["nothing"]) == true_baskets(pivot.drop_duplicates("Product"))


def test_missing_ids_in_a_shuffled_file_are_not_silently_taken_from_above():
    mixed = LINES[["Order", "Product"]].sample(frac=1, random_state=0)
    is_known = per_line(mixed, [True] * 5 + [False])
    file = as_file(mixed.assign(Order=mixed["Order"].where(is_known)))
    with pytest.raises(QuestionError, match="many empty cells"):
        read_baskets(file)
    assert tally(read_baskets(file, empty_cells="nothing")) == true_baskets(mixed[is_known])


def test_a_column_that_is_mostly_negative_is_a_question():
    is_minus = per_order(LINES, [True, True, True, False])
    option, found = answers(as_file(LINES.assign(Qty=LINES["Qty"].mask(is_minus, -LINES["Qty"]))))
    assert (option, tally(found["sales"])) == ("negatives", true_baskets(LINES[is_minus]))
    assert tally(found["returns"]) == true_baskets(LINES[~is_minus])


def test_a_bare_discount_is_a_share_without_asking_only_if_money_makes_no_sense():
    off = per_line(LINES, [0, 0.2, 0.5])
    _, found = answers(as_file(LINES.assign(Discount=off)))
    assert found["line"].amounts.sum() == pytest.approx(true_revenue(LINES) - off.sum())

    dear = LINES.assign(Price=LINES["Price"] * 100)
    paid = read_baskets(as_file(dear.assign(Discount=off))).amounts.sum()
    assert paid == pytest.approx(true_revenue(dear.assign(Price=dear["Price"] * (1 - off))))


def test_many_renamings_that_rest_on_one_sale_each_are_a_question():
    rows = [
        f"{order},K{n},Plain Mug {n}{size}"
        for order, size in ((1, ""), (2, " XL"))
        for n in range(6)
    ]
    _, found = answers(named_file("\n".join(["Order,SKU,Item", *rows])))
    assert {one: len(found[one].items) for one in found} == {"renamed": 6, "separate": 12}


@pytest.mark.parametrize("kept", [["Order", "Code"], ["Order", "Code", "Date"]])
def test_unnamed_codes_sorted_by_product_are_not_silently_swapped(kept):
    lines = shop(3, 400)
    lines = lines.assign(Product=(lines["Product"].factorize()[0] + 700).astype(str))
    export = lines.rename(columns={"Product": "Code"}).sort_values("Code", kind="stable")[kept]
    _, found = answers(as_file(export.set_axis(list("abc"[: len(kept)]), axis=1)))
    assert tally(found["a"]) == true_baskets(lines)
