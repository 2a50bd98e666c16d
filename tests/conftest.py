import os
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

from chatbot import Chat

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test has a user's folder of its own, which does not exist yet."""
    monkeypatch.setenv("CHATBOT_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("CHATBOT_MEMORY", raising=False)
    return tmp_path / "home"


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    """The shipped models, loaded once: `Chat(**models)`. They see the starter pack only."""
    from chatbot.models import Models

    loaded = Models(tmp_path_factory.mktemp("packs"), None, None)
    return {"segmenter": loaded.segmenter(), "answerer": loaded.answerer()}


@pytest.fixture
def chat(home, models):
    with Chat(**models) as opened:
        yield opened


@pytest.fixture
def command(home):
    """Runs `chatbot` in a process of its own."""

    def run(*arguments, stdin="", **environment):
        return subprocess.run(
            [sys.executable, "-m", "chatbot", *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env=os.environ | environment,
        )

    return run
