import re
import shlex
from pathlib import Path

import click
import pytest

from chatbot.cli import chatbot
from chatbot.scenarios import Playback, read_scenario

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
        return re.sub(r"[01]\.\d\d|\d{4}-\d\d-\d\d", "", text)

    (session,) = blocks(ROOT / "docs" / "command-line.md", "console")
    for exchange in session.split("$ chatbot ")[1:]:
        typed, shown = exchange.split("\n", 1)
        assert without_scores(command(*shlex.split(typed)).stdout) == without_scores(shown)


def test_the_readmes_script_answers_as_its_comments_say(command):
    (script,) = (block for block in blocks(ROOT / "README.md", "sh") if block.startswith("chatbot tell"))
    for line in script.splitlines():
        run = command(*shlex.split(line, comments=True)[1:])
        assert run.returncode == ("I don't know" in line), line
        if line.startswith("chatbot ask"):
            assert line.split("# ")[1].split(",")[0].lower() in run.stdout.splitlines()[0].lower()


def test_the_scenario_shown_plays_without_a_miss(chat, tmp_path):
    (shown,) = blocks(ROOT / "docs" / "scenarios.md", "text")
    (path := tmp_path / "shown.txt").write_text(shown, encoding="utf-8")
    with Playback(chat, read_scenario(path)) as playback:
        assert [(each.right, each.missed) for each in playback] == [(None, False), (True, False)]


@pytest.mark.parametrize(("language", "name"), [("text", "all.txt"), ("json", "all.jsonl")])
def test_the_exports_shown_are_read_and_written_so(chat, tmp_path, language, name):
    (shown,) = blocks(ROOT / "docs" / "memory.md", language)
    (path := tmp_path / name).write_text(shown, encoding="utf-8")
    chat.import_files(path)
    chat.export(path)
    assert path.read_text(encoding="utf-8").split('"origin"')[0] == shown.split('"origin"')[0]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_and_script_named_exists(page):
    text = page.read_text(encoding="utf-8")
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        assert (path := page.parent / target if target else page).exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings], anchor
    assert [
        name for name in re.findall(r"(?:benchmarks|chatbot)/[\w/]+\.py", text) if not (ROOT / name).is_file()
    ] == []
