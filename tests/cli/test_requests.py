import json
import os
import shlex
import subprocess
import sys

import pytest


def test_a_script_gets_the_exact_command(chat, command):
    chat.switch("work")
    chat.remember("passport number 533401928\nThe sofa is red.")
    lines = command("--memory", "work", "tell", "forget my passport number").stdout.splitlines()
    assert (lines[1], chat.count()) == ("  #1  passport number 533401928", 2)
    assert command(*shlex.split(lines[2].partition(": chatbot ")[2])).stdout == "Forgot 1 fact\n"
    reply = json.loads(command("--memory", "work", "tell", "--json", "scratch that").stdout)
    assert (reply["stored"], [each["action"] for each in reply["requests"]]) == ([], ["undo"])


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("typed", "left"), [(b"y\n", 0), (b"\n", 1)])
def test_a_terminal_is_asked(chat, typed, left):
    chat.tell("passport number 533401928")
    keyboard, terminal = os.openpty()
    os.write(keyboard, typed)
    arguments = [sys.executable, "-m", "chatbot", "tell", "forget my passport number"]
    run = subprocess.run(arguments, stdin=terminal, capture_output=True, text=True)
    os.close(keyboard), os.close(terminal)
    assert "533401928" in run.stderr and (run.returncode, chat.count()) == (0, left)


def test_search_lists_the_nearest_first(chat, command):
    chat.remember("Dana lives in Hull. The sofa is red. The rent is due.")
    found = command("search", "couch", "--limit", 2, "--json").stdout.splitlines()
    assert (len(found), json.loads(found[0])["text"]) == (2, "The sofa is red.")
    assert command("search", "couch", "--until", "2001-01-01").stdout == ""
