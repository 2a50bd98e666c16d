"""The chat in a process of its own, on a real terminal."""

import os
import signal
import subprocess
import sys

import pytest

pty = pytest.importorskip("pty")
SLOW_MODELS = (
    "import time, chatbot.chat, chatbot.cli\n"
    "chatbot.chat.Chat.load_models = lambda self: time.sleep(30)\n"
    "chatbot.cli.main()"
)
LEAVES_THE_SCREEN = b"\x1b[?1049l"


def read_until(terminal, wanted):
    shown = b""
    while wanted not in shown:
        try:
            part = os.read(terminal, 65536)
        except OSError:
            part = b""
        if not part:
            break
        shown += part
    return shown


def test_ctrl_c_while_the_models_load_prints_no_traceback():
    terminal, its_end = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), its_end)
    with subprocess.Popen([sys.executable, "-c", SLOW_MODELS], **streams) as process:
        os.close(its_end)
        assert b"Loading" in read_until(terminal, b"0 facts")
        os.write(terminal, b"\x03")
        assert LEAVES_THE_SCREEN in read_until(terminal, LEAVES_THE_SCREEN)
        for _ in range(20):
            try:
                process.wait(0.3)
            except subprocess.TimeoutExpired:
                process.send_signal(signal.SIGINT)
        assert b"Traceback" not in read_until(terminal, b"Traceback")
    os.close(terminal)
