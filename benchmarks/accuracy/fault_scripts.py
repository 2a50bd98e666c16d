"""Runs each fault script against the `chatbot` on the PATH, and names those that fail. Needs bash.

python -m benchmarks.accuracy.fault_scripts [FOLDER]
"""

import argparse
import subprocess
import sys
from pathlib import Path

from benchmarks.accuracy.scoring import SETS

_MOST_SECONDS = 120


def passes(script: Path) -> bool:
    quiet = subprocess.DEVNULL
    try:
        run = subprocess.run(["bash", script], stdin=quiet, stdout=quiet, stderr=quiet, timeout=_MOST_SECONDS)
    except subprocess.TimeoutExpired:
        return False
    return run.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path, default=SETS / "faults/scripts")
    if not (scripts := sorted(parser.parse_args().folder.rglob("*.sh"))):
        parser.error("the folder holds no script")
    failed = [script for script in scripts if not passes(script)]
    for script in failed:
        print(f"fails: {script.name}  {script.read_text(encoding='utf-8').splitlines()[1].lstrip('# ')}")
    print(f"{len(scripts) - len(failed)} of {len(scripts)} fault scripts pass")
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
