"""What the fault runs share: `chatbot` in a process of its own, under caps. Linux only."""

import os
import resource
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

MOST_BYTES, MOST_SECONDS = 2 << 30, 60


@dataclass(frozen=True)
class Run:
    status: int
    output: str
    errors: str
    seconds: float
    megabytes: float

    @property
    def is_one_line_refusal(self) -> bool:
        return self.status == 2 and self.errors.count("\n") == 1


def _cap() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS))


def chatbot(home: Path, *arguments: str | Path, given: Path = Path(os.devnull)) -> Run:
    """`given` is its standard input. The time is processor time, and the size the peak."""
    with given.open("rb") as stdin, tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        process = subprocess.Popen(
            [sys.executable, "-m", "chatbot", *arguments],
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            env=os.environ | {"CHATBOT_HOME": str(home)},
            preexec_fn=_cap,
        )
        _, status, used = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        stdout.seek(0)
        stderr.seek(0)
        output, errors = stdout.read().decode(), stderr.read().decode()
    return Run(process.returncode, output, errors, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
