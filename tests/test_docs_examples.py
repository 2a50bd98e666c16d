import re
import shlex
from pathlib import Path

import click
import pytest

from chatbot.cli import chatbot

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```(?:{language})\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, language)], ids=lambda page: page.name
    )


@pages_with("python")
def test_the_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for example in blocks(page, "python"):
        if "chatbot.papers" in example:
            pytest.importorskip("torch")
        exec(example, {})


@pages_with("sh|console")
def test_the_commands_and_options_shown_exist(page):
    for line in re.findall(r"^(?:\$ )?chatbot (.*)", "".join(blocks(page, "sh|console")), re.MULTILINE):
        command, words = chatbot, shlex.split(line, comments=True)
        while isinstance(command, click.Group) and words and not words[0].startswith("-"):
            command = command.get_command(None, words.pop(0))
            assert command, line
        known = {"--help", *(name for each in command.params for name in (*each.opts, *each.secondary_opts))}
        assert {word.split("=")[0] for word in words if word.startswith("--")} <= known, line


def test_the_session_on_the_command_line_page_prints_what_it_shows(command):
    def without_scores(text):
        return re.sub(r"[01]\.\d\d", "", text)

    (session,) = blocks(ROOT / "docs" / "chat-commands.md", "console")
    for exchange in session.split("$ chatbot ")[1:]:
        typed, shown = exchange.split("\n", 1)
        assert without_scores(command(*shlex.split(typed)).stdout) == without_scores(shown)
