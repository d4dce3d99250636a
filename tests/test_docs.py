"""The manual's examples run, and its links lead somewhere.

Blocks fenced as `python` run, as do `arm-dash` lines in any block but `text`. Each page has a
namespace and a folder of its own, in which sales.csv and orders.csv are the synthetic shop.
"""

import doctest
import re
import shlex
import shutil

import pandas as pd
import pytest

import arm_dash
from arm_dash.cli import main
from arm_dash.cli.parser import COMMANDS, parse
from arm_dash.export.command_line import flag_name
from arm_dash.reading.options import OPTIONS
from arm_dash.settings import DECLARED
from tests.sample_files import ROOT, SHOP, VERSION_1_SETTINGS

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


def text_of(page):
    return page.read_text(encoding="utf-8")


def examples_in(page):
    """Python as a string, and commands as lists of words."""
    for language, code in BLOCK.findall(text_of(page)):
        if language == "python":
            yield code
        elif language != "text":
            for line in re.findall(r"^(?:\$ )?arm-dash\b(.*)", code.replace("\\\n", ""), re.M):
                if not re.search(r"\b(FILE|PATH)\b", line):
                    yield shlex.split(re.split(r" [|>] ", line)[0], comments=True)


@pytest.fixture
def workplace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "data", "data")
    shutil.copy(SHOP, "sales.csv")
    shutil.copy(SHOP, "orders.csv")
    shutil.copy(VERSION_1_SETTINGS, "settings.json")
    products = pd.read_csv(SHOP)[["Product", "Category"]].drop_duplicates()
    products.rename(columns={"Category": "Aisle"}).to_csv("products.csv", index=False)


@pytest.mark.parametrize("page", [p for p in PAGES if list(examples_in(p))], ids=lambda p: p.name)
def test_examples_run(page, workplace):
    namespace = {}
    for example in examples_in(page):
        if isinstance(example, list):
            if not {"--help", "--version"} & set(example) and parse(example).command != "serve":
                assert main(example) == 0, example
        elif example.startswith(">>>"):
            session = doctest.DocTestParser().get_doctest(example, namespace, page.name, None, 0)
            assert not doctest.DocTestRunner().run(session, clear_globs=False).failed
            namespace = session.globs
        else:
            exec(example, namespace)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", text_of(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", text_of(page)))
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"


def test_the_references_leave_nothing_out():
    command, library = text_of(ROOT / "docs/command.md"), text_of(ROOT / "docs/library.md")
    names = [*COMMANDS, *map(flag_name, [*DECLARED, *OPTIONS])]
    assert [name for name in names if not re.search(rf"`{name}[` ]", command)] == []
    assert [name for name in arm_dash.__all__ if not re.search(rf"\b{name}\b", library)] == []
