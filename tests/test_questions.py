"""What follows from a question's declaration agrees with the code behind it."""

import inspect

import pytest

import arm_dash
from arm_dash.export.results import ARRANGING
from arm_dash.questions import QUESTIONS
from arm_dash.reading.options import OPTIONS
from tests.sample_files import ROOT


@pytest.mark.parametrize("name", QUESTIONS)
def test_the_function_takes_the_declared_arguments_with_the_declared_defaults(name):
    question = QUESTIONS[name]
    parameters = inspect.signature(getattr(arm_dash, question.function_name)).parameters
    for argument, option in question.arguments.items():
        assert (option.flag or argument) not in {*OPTIONS, *question.settings}
        if argument not in ARRANGING:
            default = inspect.Parameter.empty if option.is_required else option.default
            assert parameters[argument].default == default


def test_type_checkers_see_every_public_name():
    stub = (ROOT / "arm_dash" / "_public.pyi").read_text(encoding="utf-8")
    names = [line.rpartition(" as ")[2] for line in stub.splitlines()[1:]]
    assert names == arm_dash.__all__, "run `make stub`"
    assert all(getattr(arm_dash, name).__name__ == name for name in names)
