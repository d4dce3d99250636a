"""The package works once installed, away from the checkout, with no network."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from playwright.sync_api import expect

from tests.browser import driver
from tests.sample_files import INVOICES, ROOT
from tests.test_imports import imports_of

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
LEFTOVERS = shutil.ignore_patterns("__pycache__")


def run(*words, **options):
    done = subprocess.run(list(map(str, words)), capture_output=True, **options)
    assert done.returncode == 0, done.stdout.decode() + done.stderr.decode()
    return done.stdout


def files_in(package):
    paths = [path for path in package.rglob("*") if path.is_file()]
    return {path.relative_to(package) for path in paths if "__pycache__" not in path.parts}


class Install:
    """A new environment that holds arm-dash and borrows this one's dependencies."""

    def __init__(self, folder, what):
        venv.create(folder)
        paths = sysconfig.get_paths("venv", vars={"base": folder, "platbase": folder})
        Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"))
        self.package = Path(paths["purelib"], "arm_dash")
        python = shutil.which("python", path=paths["scripts"])
        offline = ["--no-deps", "--no-index", "--no-build-isolation", "--no-compile"]
        run(python, "-m", "pip", "install", "--ignore-installed", *offline, what, cwd=folder)
        self.command = shutil.which("arm-dash", path=paths["scripts"])


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy to build from, since a build leaves files behind."""
    folder = tmp_path_factory.mktemp("source")
    shutil.copytree(ROOT / "arm_dash", folder / "arm_dash", ignore=LEFTOVERS)
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    return folder


@pytest.fixture(scope="module")
def read_only(source, tmp_path_factory):
    """The wheel, installed where no cache can be written, even by root."""
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, source)
    install = Install(folder / "environment", next(folder.glob("*.whl")))
    for package in list(install.package.rglob("__init__.py")):
        package.with_name("__pycache__").touch()
    install.variables = {"XDG_CACHE_HOME": str(folder / "cache")}
    return install


def test_the_wheel_holds_every_file_of_the_package(source, read_only):
    assert files_in(read_only.package) == files_in(source / "arm_dash")


def test_the_installed_command_finds_rules_and_writes_a_report(read_only, tmp_path):
    options = {"cwd": tmp_path, "env": os.environ | read_only.variables}
    assert b'"Eggs + Milk","Bread",2,' in run(read_only.command, "rules", INVOICES, **options)
    assert b"Eggs + Milk" in run(read_only.command, "rules", INVOICES, "--format=html", **options)


def test_the_installed_command_serves_the_themed_example(browser, read_only, tmp_path):
    theme = tomllib.loads((ROOT / "arm_dash/dashboard/streamlit.toml").read_text("utf-8"))["theme"]
    background = tuple(bytes.fromhex(theme["dark"]["backgroundColor"][1:]))
    port = driver.free_port()
    launch = "import os, sys; os.execv(sys.argv[1], sys.argv[1:])"  # the script, not this Python
    words = ["-c", launch, read_only.command, "--no-browser", "--port", port]
    with driver.running(words, port, cwd=tmp_path, env=read_only.variables) as server:
        visitor = driver.Visitor(browser, color_scheme="dark").open(server.url)
        expect(visitor.main).to_contain_text("Pasta sauce")
        app = visitor.page.get_by_test_id("stApp")
        expect(app).to_have_css("background-color", f"rgb{background}")
        visitor.leave()
    assert list(tmp_path.iterdir()) == []


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_git_url_installs_the_same_package(source, tmp_path):
    git = ["git", "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    for words in (["init"], ["add", "."], ["commit", "--message", "Test"]):
        run(*git, *words, cwd=source)
    install = Install(tmp_path / "environment", f"git+{source.as_uri()}")
    assert files_in(install.package) == files_in(source / "arm_dash")
    assert b"Cheese" in run(install.command, "inspect", INVOICES, cwd=tmp_path)


def test_every_imported_library_is_a_dependency():
    paths = (ROOT / "arm_dash").rglob("*.py")
    imported = {name.partition(".")[0] for path in paths for name in imports_of(path)}
    imported -= {*sys.stdlib_module_names, "arm_dash"}
    provider = packages_distributions()
    declared = {Requirement(line).name for line in PROJECT["dependencies"]}
    assert {canonicalize_name(provider[name][0]) for name in imported} <= declared


@pytest.mark.parametrize(
    ("file", "extra"),
    [("requirements.txt", []), ("requirements-test.txt", PROJECT["optional-dependencies"]["test"])],
)
def test_the_pins_satisfy_the_project(file, extra):
    lines = (ROOT / file).read_text().splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    for wanted in map(Requirement, PROJECT["dependencies"] + extra):
        versions = [pin.version for p in pins if p.name == wanted.name for pin in p.specifier]
        assert versions, f"{wanted} is not pinned: run make requirements"
        assert all(version in wanted.specifier for version in versions)
