import errno
import os
import shutil
from pathlib import Path

import pytest

from tests.sample_files import INVOICES


@pytest.fixture
def sales(tmp_path):
    return Path(shutil.copy(INVOICES, tmp_path / "sales.csv"))


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("r.csv", b"\xef\xbb\xbfantecedents,"),
        ("r.JSON", b'[\n{"antecedents"'),
        ("r.xlsx", b"PK"),
        ("r.html", b"<!doctype html>"),
        ("r.txt", b"Bought"),
    ],
)
def test_the_files_name_chooses_its_format(arm_dash, tmp_path, name, start):
    run = arm_dash("rules", INVOICES, "-o", name)
    assert (run.code, run.output) == (0, b"")
    assert (tmp_path / name).read_bytes().startswith(start)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_file_holds_what_standard_output_would(arm_dash, tmp_path):
    arm_dash("rules", INVOICES, "-o", "rules.csv")
    assert (tmp_path / "rules.csv").read_bytes() == arm_dash("rules", INVOICES).output


@pytest.mark.parametrize("flag", ["-o", "--save-settings"])
@pytest.mark.parametrize("alias", ["sales.csv", "./sales.csv", "hard.csv", "soft.csv"])
def test_an_input_is_never_overwritten(arm_dash, sales, flag, alias):
    sales.with_name("hard.csv").hardlink_to(sales)
    sales.with_name("soft.csv").symlink_to(sales)
    assert alias.removeprefix("./") in arm_dash("rules", sales, flag, alias).refusal
    assert sales.read_bytes() == INVOICES.read_bytes()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["rules", ".", "-o", "sales.csv"], "read as sales"),
        (["rules", ".", "-o", "new.csv"], "read as sales"),
        (["rules", INVOICES, "--product-table", "sales.csv", "-o", "sales.csv"], "also reads"),
        (["rules", INVOICES, "-o", "a.json", "--save-settings", "a.json"], "also reads or writes"),
        (["rules", INVOICES, "-o", "absent/r.csv"], "no folder"),
        (["rules", INVOICES, "-o", "."], "is a folder"),
        (["rules", INVOICES, "-o", "r.pdf"], "does not write .pdf"),
        (["rules", INVOICES, "-o", "r" * 300], "could not be written"),
        (["itemsets", INVOICES, "-o", "r.html"], "HTML report"),
    ],
)
def test_a_bad_destination_is_refused_and_nothing_is_written(arm_dash, sales, words, message):
    assert message in arm_dash(*words).refusal
    assert list(sales.parent.iterdir()) == [sales]
    assert sales.read_bytes() == INVOICES.read_bytes()


def test_a_failed_write_leaves_the_old_file_whole(arm_dash, sales, monkeypatch):
    def fail_halfway(_):
        yield b"antecedents,"
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr("arm_dash.cli.commands.csv_pieces", fail_halfway)
    assert "could not be written" in arm_dash("rules", INVOICES, "-o", sales).refusal
    assert list(sales.parent.iterdir()) == [sales]
    assert sales.read_bytes() == INVOICES.read_bytes()


def test_a_replaced_file_keeps_its_permissions_and_its_link(arm_dash, sales):
    sales.chmod(0o600)
    mode, link = sales.stat().st_mode, sales.with_name("latest.csv")
    link.symlink_to(sales)
    assert arm_dash("rules", INVOICES, "-o", link).code == 0
    assert (link.is_symlink(), sales.stat().st_mode) == (True, mode)
    assert b"antecedents" in sales.read_bytes()


def test_a_report_and_settings_may_stand_beside_the_sales(arm_dash, sales):
    before = arm_dash("rules", ".").output
    assert arm_dash("rules", ".", "-o", "report.html", "--save-settings", "saved.json").code == 0
    assert arm_dash("rules", ".").output == before
