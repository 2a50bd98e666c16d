import ast
import os
import subprocess
import sys
from pathlib import Path

import pytest

import chatbot

PACKAGE = Path(chatbot.__file__).parent


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize(
    ("module", "allowed"),
    [
        ("torch", {"training", "papers"}),
        ("textual", {"ui"}),
        ("click", {"cli"}),
        ("pickle", set()),
        ("chatbot.ui", {"ui", "cli"}),
        ("chatbot.cli", {"cli", "__main__.py"}),
        ("chatbot.training", {"training", "papers", "cli"}),
        ("mcp", {"mcp"}),
        ("chatbot.mcp", {"mcp", "cli"}),
        ("onnxruntime", {"runtime", "training"}),
        ("chatbot.chat", {"__init__.py", "cli", "mcp", "papers", "scenarios", "ui"}),
        ("chatbot.scenarios", {"cli", "papers", "scenarios", "training", "ui"}),
        ("chatbot.sources", {"chat.py", "cli", "sources", "ui"}),
        ("chatbot.story", {"answering", "chat.py", "models.py", "story", "training"}),
    ],
)
def test_who_may_import(module, allowed):
    offenders = [
        str(path)
        for path in PACKAGE.rglob("*.py")
        if path.relative_to(PACKAGE).parts[0] not in allowed
        and any(f"{name}.".startswith(f"{module}.") for name in imports_of(path))
    ]
    assert offenders == []


@pytest.mark.parametrize(
    ("folder", "needs"),
    [
        ("text", {"errors"}),
        ("runtime", {"errors", "locations"}),
        ("segmenter", {"errors", "locations", "runtime", "text"}),
        ("dates", {"results", "segmenter", "text"}),
    ],
)
def test_the_lower_layers_need_nothing_above_them(folder, needs):
    names = (name for path in (PACKAGE / folder).rglob("*.py") for name in imports_of(path))
    assert {name.split(".")[1] for name in names if name.startswith("chatbot.")} <= {folder, *needs}


@pytest.mark.parametrize(
    ("arguments", "unused"),
    [
        (["--help"], {"chatbot.chat", "numpy", "sqlite3"}),
        (["facts"], {"chatbot.segmenter.network", "numpy"}),
        (["tell", "The shed is green."], {"chatbot.answering.ensemble", "chatbot.story.network"}),
        (["ask", "What is the capital of Peru?"], set()),
    ],
)
def test_commands_load_only_what_they_use_and_open_no_socket(arguments, unused):
    script = (
        "import atexit, sys\n"
        "sys.addaudithook(lambda event, _: event.startswith('socket.') and print(event, file=sys.stderr))\n"
        "atexit.register(lambda: print(*sys.modules, file=sys.stderr))\n"
        "from chatbot.cli import main; main()"
    )
    run = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, encoding="utf-8")
    assert run.returncode == 0, run.stderr
    assert run.stderr.count("\n") == 1
    assert set(run.stderr.split()) & {"torch", "textual", *unused} == set()


def test_no_library_prepares_telemetry(tmp_path):
    """onnxruntime's uploader is native, so the audit hook cannot see it. It starts by saving a device id."""
    (folder := tmp_path / "user").mkdir()
    # Nothing but these: it also stays quiet where it finds the variables of a build server.
    environment = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "LOCALAPPDATA"), str(folder))
    environment |= {name: os.environ[name] for name in ("SYSTEMROOT", "CHATBOT_HOME") if name in os.environ}
    script = (
        "import os, chatbot\n"
        "assert os.environ['ORT_DISABLE_TELEMETRY'] == '1'\n"
        "chatbot.Chat().ask('What is the capital of Peru?')"
    )
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)
    assert list(folder.iterdir()) == []


def test_the_screen_opens_no_socket_but_its_event_loops_own():
    script = (
        "import asyncio, sys\n"
        "async def talk():\n"
        "    sys.addaudithook(lambda name, _: name[:7] == 'socket.' and print(name, file=sys.__stdout__))\n"
        "    from chatbot import Chat\n"
        "    from chatbot.ui.app import ChatApp\n"
        "    async with ChatApp(Chat()).run_test() as pilot:\n"
        "        await pilot.app.perform('ask', 'What is the capital of Peru?')\n"
        "    print(pilot.app.chat.why().answer)\n"
        "asyncio.run(talk())"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, encoding="utf-8")
    assert run.stdout == "Lima\n", run.stderr
