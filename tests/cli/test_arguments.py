import json
import os
import random
import shlex
import shutil
import subprocess
from dataclasses import fields

import pytest

import arm_dash as library
from arm_dash.cli import main
from arm_dash.cli.parser import COMMANDS, parse
from arm_dash.export.command_line import command_for
from arm_dash.export.settings_file import SavedWork, dump_work
from arm_dash.export.text_formats import to_csv
from arm_dash.reading.options import ReadOptions
from arm_dash.settings import Rule, Settings
from tests.sample_files import CASES, INVOICES, SHOP, VERSION_1_SETTINGS

PIECES = [
    "a",
    "é",
    " ",
    "-",
    "--",
    "=",
    "\\",
    "'",
    '"',
    "$(echo no)",
    "`x`",
    ";",
    "*",
    "~",
    "!",
    "#",
]
PIECES += ["\n", "\x1b[2J", "\x9b", "%s", "none"]


def test_every_setting_and_reading_decision_has_a_flag(capsys):
    with pytest.raises(SystemExit):
        parse(["rules", "--help"])
    words = capsys.readouterr().out.replace(",", "").split()
    names = [field.name for field in (*fields(Settings), *fields(ReadOptions))]
    assert [name for name in names if f"--{name.replace('_', '-')}" not in words] == []


@pytest.mark.parametrize("command", COMMANDS)
def test_each_subcommand_has_help(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        parse([command, "--help"])
    assert "--date-order" in capsys.readouterr().out


def test_with_no_subcommand_it_serves_this_machine_only():
    assert (parse([]).command, parse([]).arguments["host"]) == ("serve", "127.0.0.1")
    asked = parse(["--port", "9000", "--no-browser"]).arguments
    assert (asked["port"], asked["browser"]) == (9000, False)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["rule", INVOICES], "Did you mean rules?"),
        (["sales.csv"], "arm-dash serve FILE"),
        (["rules"], "FILE"),
        (["rules", "absent.csv"], "absent.csv"),
        (["rules", INVOICES, "--min-lfit", 2], "Did you mean --min-lift?"),
        (["rules", INVOICES, "--min-support", 5], "--min-support must be a share"),
        (["rules", INVOICES, "--min-support", "0,5"], "0.05 or 5%"),
        (["rules", INVOICES, "--min-lift", "nan"], "--min-lift must be"),
        (["rules", INVOICES, "--min-support", 0.1, "--min-count", 2], "not both"),
        (["rules", INVOICES, "--top", 0], "--top must be"),
        (["rules", INVOICES, "--skip-rows", -1], "--skip-rows must be"),
        (["rules", INVOICES, "--date-from", "May"], "--date-from must be a date"),
        (["rules", INVOICES, "--where", "Leeds"], "Store=Leeds"),
        (["rules", INVOICES, "--exclude", "Bred"], 'Did you mean "Bread"?'),
        (["rules", INVOICES, "--exclude", "-x"], "starts with a dash"),
        (["rules", INVOICES, "--level", "Aisle"], "category column"),
        (["rules", INVOICES, "--settings", INVOICES], "not an arm-dash settings file"),
        (["rules", INVOICES, "--settings", "absent.json"], "cannot be read"),
        (["rules", CASES / "empty.csv"], "empty"),
        (["explain", INVOICES, "--bought", "Mlik", "--also-bought", "Eggs"], 'mean "Milk"'),
        (["trend", INVOICES, "--bought", "Milk", "--also-bought", "Eggs"], "date column"),
        (["drill", SHOP, "--bought", "Fruit", "--also-bought", "Drinks"], "--level"),
        (["compare", SHOP, "--by", "date", "--first", "May", "--second", "June"], "2026-01-01.."),
        (["pinned", INVOICES], "--settings"),
    ],
)
def test_a_mistake_exits_with_2_and_names_the_cause(arm_dash, words, message):
    assert message in arm_dash(*words).refusal


def test_a_question_about_the_file_offers_the_flags_that_settle_it(arm_dash, tmp_path):
    rows = "".join(f"{order};{item};1.250\n" for order in (1, 2) for item in ("Tea", "Jam"))
    (tmp_path / "sales.csv").write_text("Order;Item;Price\n" + rows)
    assert arm_dash("inspect", "sales.csv").refusal.splitlines()[1:] == [
        "  Try --decimal point  (2 baskets, revenue 5.00)",
        "  or  --decimal comma  (2 baskets, revenue 5,000.00)",
        "  or  --decimal unused  (2 baskets, no revenue)",
    ]
    assert "5,000.00" in arm_dash("inspect", "sales.csv", "--decimal", "comma").text


def test_wildcards_are_expanded_unless_a_file_has_that_name(arm_dash, tmp_path):
    for name, first in {"[a] 1.csv": 1, "[a] 2.csv": 3, "a 3.csv": 5}.items():
        (tmp_path / name).write_text(f"Order,Item\n{first},Tea\n{first},Jam\n{first + 1},Tea")
    assert arm_dash("rules", "[a] ?.csv").messages.startswith("4 baskets")
    assert arm_dash("rules", "*.csv").messages.startswith("6 baskets")
    assert 'no file or folder "*.tsv"' in arm_dash("rules", "*.tsv").refusal
    assert "also reads" in arm_dash("rules", "*.csv", "-o", "a 3.csv").refusal
    if os.name == "posix":
        (tmp_path / "*.csv").write_text("Order,Item\n9,Tea\n9,Jam")
        assert arm_dash("rules", "*.csv").messages.startswith("1 basket ")


def test_the_readers_notes_reach_the_terminal_and_the_report(arm_dash, tmp_path):
    rows = "1,Tea,$2.00\n1,Jam,$3.00\n2,Tea,€2.00\n2,Jam,€3.00"
    (tmp_path / "sales.csv").write_text(f"Order,Item,Price\n{rows}", encoding="utf-8")
    messages = arm_dash("rules", "sales.csv", "-o", "report.html").messages
    for told in (messages, (tmp_path / "report.html").read_text(encoding="utf-8")):
        assert "Basket: Order · Product: Item · Revenue: none" in told
        assert "There is no revenue, since the amounts are in" in told


def test_too_much_work_offers_flags_that_work(arm_dash, tmp_path):
    (tmp_path / "twins.dat").write_text((" ".join(map(str, range(40))) + "\n") * 2)
    words = ["rules", "twins.dat", "--min-count", 2, "--max-length", "none"]
    verb, *flags = arm_dash(*words).refusal.splitlines()[-1].split()
    assert verb == "Try"
    assert len(arm_dash(*words, *flags, "--top", 5, "--no-evidence").frame) == 5


def test_flags_override_a_settings_file_and_can_be_saved_with_its_pins(arm_dash, tmp_path):
    flags = ["--min-count", 30, "--no-fold-mirrors", "--save-settings", "new.json"]
    first = arm_dash("rules", SHOP, "--settings", VERSION_1_SETTINGS, *flags)
    saved = json.loads((tmp_path / "new.json").read_bytes())
    changed = {"min_count": 30, "min_support": None, "fold_mirrors": False}
    old = json.loads(VERSION_1_SETTINGS.read_bytes())
    saved["settings"] = {name: saved["settings"][name] for name in old["settings"]}
    assert saved == old | {"version": 2, "settings": old["settings"] | changed}
    assert arm_dash("rules", SHOP, "--settings", "new.json").output == first.output


def test_a_saved_exclusion_of_a_product_no_longer_sold_is_harmless(arm_dash):
    arm_dash("rules", SHOP, "--exclude", "Gin", "--exclude", "Eggs", "--save-settings", "s.json")
    rules = arm_dash("rules", INVOICES, "--settings", "s.json").frame
    assert set(rules.consequents) == {"Bread", "Cheese", "Milk"}


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_the_shown_command_gives_a_shell_back_the_same_files_and_settings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # where a name such as * matches nothing
    chance = random.Random(0)

    def name():
        return "".join(chance.choices(PIECES, k=chance.randint(1, 3)))

    for _ in range(150):
        file = name()
        options = ReadOptions(
            basket=(name(), name()), item=name(), cost="", segments=(), header=False
        )
        settings = Settings(
            level=name(),
            where={name(): (name(), name())},
            min_support=chance.random() ** 20,
            max_length=None,
            exclude=(name(),),
            evidence=False,
        )
        command = command_for([file], options, settings, shell="posix")
        assert command.isprintable()
        script = 'arm-dash() { printf "%s\\0" "$@"; }; ' + command
        words = subprocess.run(["bash", "-c", script], capture_output=True, check=True).stdout
        arguments = parse(words.decode().split("\0")[:-1])
        work = arguments.work
        assert [str(path) for path in arguments.files] == [file]
        assert (work.reading, work.settings) == (options, settings)


def test_the_shown_command_is_quoted_for_powershell():
    settings = Settings(require=('$(a) "b" `c`', "-1.5\x1b"), min_lift=1.5)
    assert command_for(["my sales.csv"], ReadOptions(), settings, shell="powershell") == (
        'arm-dash rules "my sales.csv" --min-lift "1.5" '
        '--require "`$(a) `"b`" ``c``" "--require=-1.5$([char]27)"'
    )


EVERYTHING = Settings(
    where={"Store": ("Harbour", "Retail Park")}, date_to="2025-11-30", min_support=0.004,
    min_confidence=0.1, min_lift=1.2, min_length=2, max_length=3, exclude=("Bananas",),
    exclude_consequents=("Eggs",), within="month", measures=("jaccard",), min_evidence="weak",
    hide_redundant=True, fold_mirrors=True, different_categories="Category", sort_by="lift", top=40,
)  # fmt: skip
BY_CATEGORY = EVERYTHING.changed(level="Category", exclude=("Fruit",), exclude_consequents=())


@pytest.mark.parametrize(
    ("subcommand", "settings", "options", "answer"),
    [
        ("rules", EVERYTHING, {}, library.find_rules),
        ("itemsets", EVERYTHING, {}, library.find_itemsets),
        ("matrix", EVERYTHING, {}, library.lift_matrix),
        ("holdout", EVERYTHING, {}, lambda b, s: library.check_holdout(b, s).rules),
        (
            "product",
            EVERYTHING,
            {"products": ["Gin"]},
            lambda b, s: library.find_partners(b, "Gin", s),
        ),
        (
            "drill",
            BY_CATEGORY,
            {"rule": Rule("Alcohol", "Drinks")},
            lambda b, s: library.product_pairs(b, Rule(("Alcohol",), ("Drinks",)), s),
        ),
    ],
)
def test_the_shown_command_writes_the_same_bytes_as_the_library(
    arm_dash, subcommand, settings, options, answer
):
    shown = command_for(
        [str(SHOP)], ReadOptions(), settings, subcommand=subcommand, options=options, shell="posix"
    )
    expected = answer(library.read_baskets(SHOP), settings)
    assert len(expected)
    assert arm_dash(*shlex.split(shown)[1:]).output == to_csv(expected)


def test_a_saved_filter_that_does_not_suit_is_left_out_but_a_typed_one_is_an_error(
    tmp_path, capsys
):
    saved = tmp_path / "saved.json"
    stale = Settings(min_lift=5, date_to="2020-01-31", require=("Gone",))
    saved.write_bytes(dump_work(SavedWork(settings=stale)))
    assert main(["rules", str(SHOP), "--min-lift", "5", "-o", str(tmp_path / "plain.csv")]) == 0
    words = ["rules", str(SHOP), "--settings", str(saved), "-o", str(tmp_path / "saved.csv")]
    assert main(words) == 0
    assert (tmp_path / "saved.csv").read_bytes() == (tmp_path / "plain.csv").read_bytes()
    assert capsys.readouterr().err.count("Not applied") == 2
    assert main([*words, "--require", "Gone"]) == 2
