import errno
import json
import re
import subprocess
import sys
from importlib.util import find_spec

import pytest

from chatbot import Chat, __version__
from chatbot.cli import COMMANDS, _is_closed_pipe, chatbot
from chatbot.cli.options import expand_wildcards


def objects(run):
    return [json.loads(line) for line in run.stdout.splitlines()]


def test_tell_and_ask_keep_the_contract(command):
    (told,) = objects(command("tell", "--json", "-", stdin="Mary went to the kitchen.\n"))
    assert [(fact["id"], fact["text"]) for fact in told["stored"]] == [(1, "Mary went to the kitchen.")]
    run = command("ask", "--json", "Where is Mary?")
    (answer,) = objects(run)[0]["answers"]
    assert (run.returncode, answer["answer"].split()[-1], answer["source"]) == (0, "kitchen", "story")
    assert [(fact["id"], 0 < fact["score"] <= 1) for fact in answer["supports"]] == [(1, True)]
    assert answer["explanation"]["proposals"][0]["hops"][0][0]["chosen"]
    why = command("why").stdout.splitlines()
    assert why[:2] == ["Where is Mary?", "The kitchen"]
    assert any(line.startswith("  > █") and "#1  Mary went" in line for line in why)
    run = command("ask", "Where is Mary's scarf?")
    assert (run.returncode, run.stdout.splitlines()[:2]) == (1, ["I don't know", "Nearest facts"])
    (unknown,) = objects(command("why", "--json"))
    assert (unknown["supports"], unknown["nearest"][0]["id"]) == ([], 1)


def test_corrections(command):
    with Chat("work") as chat:
        chat.store("Åsa left Bo came")
    for arguments, printed in [
        (["split", "1", "Bo"], "Now #1  Åsa left\nNow #2  Bo came\n"),
        (["edit", "#2", "-5", "outside"], "Now #2  -5 outside\n"),
        (["join", "1"], "Now #1  Åsa left -5 outside\n"),
        (["undo"], "Undid the join\nNow #1  Åsa left\nNow #2  -5 outside\n"),
        (["keep", "hello"], "Stored #3  hello\n"),
        (["forget", "2", "--yes"], "Forgot 1 fact\n"),
        (["memories"], "work\n"),
    ]:
        assert command("--memory", "work", *arguments, PYTHONIOENCODING="ascii").stdout == printed
    assert [fact["text"] for fact in objects(command("facts", "asa", "--json", "--memory", "work"))] == [
        "Åsa left"
    ]


def test_export_and_import(command, tmp_path):
    with Chat() as chat:
        chat.store("The oars are in the loft.")
    (path := tmp_path / "all.txt").write_text(exported := command("export").stdout)
    assert command("import", path, CHATBOT_MEMORY="copy").stdout == "Imported 1 fact from 1 file\n"
    assert command("export", "--memory", "copy").stdout == exported


def test_import_says_what_it_did_and_sources_lists_syncs_and_removes(command, tmp_path):
    (notes := tmp_path.resolve() / "notes").mkdir()
    (note := notes / "Boat.md").write_text("- The oars are in the loft.\n- The sail is red.\n")
    (notes / "bad.txt").write_bytes(b"\x89PNG\0\0\1")
    run = command("import", notes)
    assert (run.returncode, "bad.txt" in run.stderr) == (0, True)
    assert command("import", note, notes / "bad.txt").returncode == 2
    assert re.search(
        r"#1  Boat › The oars .*\d-\d\d, Boat.md:1\)", command("ask", "Where are the oars?").stdout
    )
    note.write_text("- The oars are in the loft.\n- The sail is blue.\n")
    assert command("sources", "sync").stdout.splitlines()[1:] == [
        "Added #3  Boat › The sail is blue.",
        "Removed #2  Boat › The sail is red.",
    ]
    assert command("sources").stdout.split() == ["folder", "2", "facts", str(notes)]
    assert command("sources", "remove", notes).stdout == f"Removed {notes} and 2 facts\n"


def run_interrupted(patch, *arguments):
    script = f"import signal, sys\nstop = lambda *_: signal.raise_signal(signal.SIGINT)\n{patch}\n"
    script += "signal.signal(signal.SIGINT, signal.default_int_handler)\n"  # a background job ignores it
    script += "from chatbot.cli import main; main()"
    return subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True)


def test_an_interrupt_while_a_library_loads_prints_nothing():
    patch = (
        "def hook(event, arguments):\n"
        "    if event == 'import' and arguments[0] == 'onnxruntime':\n"
        "        try: stop()\n"
        "        except KeyboardInterrupt: raise ImportError('initialization failed') from None\n"
        "sys.addaudithook(hook)"
    )
    run = run_interrupted(patch, "ask", "Where is Mary?")
    assert (run.returncode, run.stdout, run.stderr) == (130, "", "")


@pytest.mark.parametrize(
    ("where", "status", "facts"),
    [("chatbot.memory.changes.push", 130, 0), ("chatbot.memory.open_memory.OpenMemory.derive", 0, 1)],
)
def test_an_interrupted_import_exits_with_130_only_if_nothing_was_saved(tmp_path, where, status, facts):
    (export := tmp_path / "all.jsonl").write_text('{"text": "Bo left."}')
    run = run_interrupted(f"import chatbot.chat; {where} = stop", "import", export)
    with Chat() as chat:
        assert (run.returncode, run.stderr, chat.count()) == (status, "", facts)


def test_windows_gets_its_wildcards_expanded_and_its_closed_pipes_known(tmp_path, monkeypatch):
    for name in ("a[1].md", "b.md", "c.txt"):
        (tmp_path / name).touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "platform", "win32")
    assert expand_wildcards(["*.md", "a[1].md", "*.pdf"]) == ["a[1].md", "b.md", "a[1].md", "*.pdf"]
    assert _is_closed_pipe(OSError(errno.EINVAL, "Invalid argument"))


def test_replay_reports_misses_and_leaves_the_memory_alone(command, tmp_path, home):
    plain, wrong = tmp_path / "plain.txt", tmp_path / "wrong.txt"
    plain.write_text("> Mary went to the kitchen.\n> Where is Mary?\n")
    wrong.write_text(plain.read_text() + "= garden\n@ place\n")
    run = command("replay", "--json", plain, plain)
    assert (run.returncode, [[f["id"] for f in each["stored"]] for each in objects(run)]) == (
        0,
        [[1], []] * 2,
    )
    run = command("replay", "--quiet", wrong)
    assert run.returncode == 1
    assert all(part in run.stdout for part in ("line 2", "expected garden", "#1  Mary went", "place     0/1"))
    assert not (home / "memories").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "needs a terminal"),
        (["tell", " "], "empty"),
        (["tell", "--jsno", "hi"], "--jsno"),
        (["forget", "one"], "not a fact's number"),
        (["forget", "1"], "--yes"),
        (["forget", "--words", "kept"], "--yes"),
        (["forget", "--words", " ", "--yes"], "name the words"),
        (["sources", "remove", "nowhere"], "was not imported"),
        (["facts", "--memory", "wrok"], "no memory named wrok"),
        (["replay", "no\nwhere"], "no where is neither"),
        (["replay", "~nobody-at-all"], "is neither"),
        (["export", "."], "not a plain file"),
    ],
)
def test_an_error_is_one_line(command, arguments, cause):
    with Chat() as chat:
        chat.store("kept")
        run = command(*arguments)
        assert (run.returncode, run.stdout, run.stderr.count("\n"), chat.count()) == (2, "", 1, 1)
    assert cause in run.stderr


def test_training_names_the_sets_that_the_data_folder_lacks(command, tmp_path):
    if not find_spec("torch"):
        pytest.skip("needs the train extra")
    (tmp_path / "squad").mkdir()
    (tmp_path / "squad" / "train-v1.1.jsonl.gz").touch()
    for name in ("story", "knowledge", "segmenter", "vectors", "ensemble"):
        run = command("train", name, "--data", tmp_path, "--out", tmp_path / "out")
        assert (run.returncode, run.stderr.count("\n")) == (2, 1)
        assert " lacks " in run.stderr and "squad/" not in run.stderr
    assert " fairytaleqa/fairytaleqa.tar.gz, " in run.stderr
    assert not (tmp_path / "out").exists()


def test_a_pipe_that_closes_early_is_no_error():
    with Chat() as chat:
        for _ in range(3):
            chat.store("word " * 19_000)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-m", "chatbot", "facts"], **pipes) as process:
        process.stdout.read(5)
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.skipif(sys.platform == "win32", reason="needs sh")
def test_closed_streams_are_empty_ones():
    def run(line):
        done = subprocess.run(["sh", "-c", f'"$0" -m chatbot {line}', sys.executable], capture_output=True)
        return done.returncode, done.stderr

    assert run("keep hello >&-") == (0, b"")
    assert run("tell - <&-") == (2, b"chatbot: the message is empty\n")


def test_version_and_completion(command):
    assert command("--version").stdout == f"chatbot {__version__}\n"
    assert "_CHATBOT_COMPLETE" in command("completion", "bash").stdout
    run = command(_CHATBOT_COMPLETE="bash_complete", COMP_WORDS="chatbot replay ch", COMP_CWORD="2")
    assert run.stdout == "plain,chain\n"


@pytest.mark.parametrize("name", COMMANDS)
def test_every_listed_command_exists(name):
    assert chatbot.get_command(None, name).help
