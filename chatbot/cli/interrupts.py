"""Ctrl+C, without a traceback wherever it falls."""

import signal
import sys
import threading


def watch() -> None:
    if (
        threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGINT) != signal.SIG_IGN
    ):
        signal.signal(signal.SIGINT, _interrupt)


def happened() -> bool:
    return sys.excepthook is _stay_quiet


def ignore() -> None:
    if (
        signal.getsignal(signal.SIGINT) is _interrupt
        and threading.current_thread() is threading.main_thread()
    ):
        signal.signal(signal.SIGINT, signal.SIG_IGN)


def _interrupt(*_: object) -> None:
    # Native modules print through these hooks when their loading is interrupted.
    sys.excepthook = sys.unraisablehook = _stay_quiet
    raise KeyboardInterrupt


def _stay_quiet(*_: object) -> None:
    pass
