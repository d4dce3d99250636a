"""The project's own sample files, for tests of the command and the exports."""

from pathlib import Path

ROOT = Path(__file__).parents[1]
SHOP = ROOT / "data" / "synthetic_shop.csv"
INVOICES = ROOT / "data" / "five_invoices.csv"
CASES = ROOT / "tests" / "cases"
VERSION_1_SETTINGS = ROOT / "tests" / "export" / "settings_version_1.json"
