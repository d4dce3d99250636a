"""Data flows one way: a package imports only from those before it."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "arm_dash"
LAYERS = [
    "synthetic",
    "reading",
    "mining",
    "measures",
    "analysis",
    "charts",
    "export",
    "dashboard",
    "cli",
]
HEAVY = {"duckdb", "numba", "numpy", "pandas", "plotly", "pyarrow", "scipy", "streamlit"}
ENTRY_POINTS = {PACKAGE / "__init__.py", PACKAGE / "__main__.py"}


def imports_of(path):
    """Every module that the file imports, inside functions too."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import, which this test cannot follow"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def layer_of(name):
    return LAYERS.index(name) if name in LAYERS else -1


def sources():
    for path in sorted(set(PACKAGE.rglob("*.py")) - ENTRY_POINTS):
        yield path, path.relative_to(PACKAGE).parts[0]


def loaded_by(code):
    script = f"import sys\ntry:\n    {code}\nfinally:\n    print(*sys.modules, file=sys.stderr)"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    return {name.partition(".")[0] for name in run.stderr.split()}


def test_every_package_has_a_place_in_the_order():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(LAYERS)


def test_no_package_imports_from_a_later_one():
    backwards = [
        f"{path.relative_to(PACKAGE)} imports {name}"
        for path, package in sources()
        for name in imports_of(path)
        if name.startswith("arm_dash.") and layer_of(name.split(".")[1]) > layer_of(package)
    ]
    assert backwards == []


def test_only_the_dashboard_imports_streamlit():
    importers = {
        package
        for path, package in sources()
        if any(name.partition(".")[0] == "streamlit" for name in imports_of(path))
    }
    assert importers == {"dashboard"}


@pytest.mark.parametrize("argv", [["--help"], ["rules", "--help"], ["serve", "--help"]])
def test_help_imports_nothing_heavy(argv):
    assert not HEAVY & loaded_by(f"from arm_dash.cli import main; main({argv})")


def test_finding_rules_imports_nothing_that_only_charts_or_other_engines_need():
    argv = ["rules", str(PACKAGE.parent / "data" / "five_invoices.csv")]
    loaded = loaded_by(f"from arm_dash.cli import main; assert main({argv}) == 0")
    assert not loaded & {"streamlit", "plotly", "networkx", "mlxtend", "xlsxwriter", "rich"}
