import json
from importlib.util import find_spec

import pytest
from click.testing import CliRunner

from chatbot.cli import chatbot

collect_ignore_glob = [] if find_spec("torch") else ["test_*.py"]


@pytest.fixture(autouse=True)
def one_thread():
    import torch

    torch.set_num_threads(1)


@pytest.fixture
def run():
    """Runs a command with --json in this process, which has torch loaded already, and returns its objects."""

    def invoke(*arguments):
        result = CliRunner().invoke(chatbot, [*map(str, arguments), "--json"], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return [json.loads(line) for line in result.stdout.splitlines()]

    return invoke
