"""Other people's basket data, read in place from beside the checkout."""

import os
from pathlib import Path

import pytest

FOLDER = Path(os.environ.get("ARM_DASH_DATA", Path(__file__).parents[2] / "shared" / "data"))


def public_file(name):
    """The path of a public data set. Skips the test where the data is absent."""
    path = FOLDER / name
    if not path.exists():
        pytest.skip(f"public data set {name} is absent; set ARM_DASH_DATA to its folder")
    return path
