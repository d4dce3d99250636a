import io
from dataclasses import dataclass

import pandas as pd
import pytest

from arm_dash.cli import main


@dataclass
class Run:
    code: int
    output: bytes
    messages: str

    @property
    def text(self):
        return self.output.decode("utf-8-sig")

    @property
    def frame(self):
        assert self.code == 0, self.messages
        return pd.read_csv(io.BytesIO(self.output))

    @property
    def refusal(self):
        """The message of a run that ended as a user's mistake must."""
        assert (self.code, self.output) == (2, b"")
        return self.messages[self.messages.index("arm-dash: ") :]


@pytest.fixture
def arm_dash(capsysbinary, tmp_path, monkeypatch):
    """Run the command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        code = main([str(word) for word in words])
        output, messages = capsysbinary.readouterr()
        return Run(code, output, messages.decode())

    return run
