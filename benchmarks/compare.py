"""Reruns every comparison, one after another, and draws accuracy against time for this chatbot and its peers.

python -m benchmarks.compare [--data DATA] [--only NAME...] [--quick] [--out FOLDER]

Each one's output is saved as NAME.txt, and the picture is drawn from all that the folder holds.
"""

import argparse
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.trade_off import Points, draw

HERE = Path(__file__).parent
PAPERS = ("table1", "table2", "table3", "table4", "table5", "table6", "unseen", "memn2n", "hops", "shipped")


@dataclass(frozen=True)
class Panel:
    """Which rows of a comparison's tables to draw, and the titles of their columns, as patterns."""

    title: str
    ours: str
    rows: str = ""
    right: str = "Right"
    time: str = "time"


@dataclass(frozen=True)
class Comparison:
    command: str
    quick: str = ""
    panel: Panel | None = None


COMPARISONS = {
    "headline": Comparison("benchmarks.accuracy.headline --data DATA", "--questions 5"),
    "peers": Comparison(
        "benchmarks.speed.story_peers --peers minilm flan",
        "--questions 20",
        Panel("Conversations", "chatbot"),
    ),
    "peers-lives": Comparison(
        "benchmarks.speed.story_peers --peers roberta", "--questions 20", Panel("Months of notes", "chatbot")
    ),
    "story-scale": Comparison("benchmarks.speed.story_scale DATA"),
    "small-models": Comparison("benchmarks.accuracy.small_models"),
    "segmenter": Comparison("benchmarks.accuracy.segmenter DATA", "--split dev"),
    "knowledge": Comparison(
        "benchmarks.accuracy.knowledge DATA",
        "--only general",
        Panel("Relations never trained on", "relations$", rows="Unseen"),
    ),
    "knowledge-candidates": Comparison(
        "benchmarks.accuracy.knowledge_candidates DATA",
        panel=Panel("Ways to find a pack's candidates", "default"),
    ),
    "knowledge-scale": Comparison(
        "benchmarks.speed.knowledge_scale DATA",
        "--facts 1000000",
        Panel("A large pack", "network", right="First", time="CPU median"),
    ),
    "tables": Comparison("benchmarks.speed.tables", "--rows 1000 --runs 1"),
    "actions": Comparison("benchmarks.speed.actions", "--sizes 100 --runs 1"),
    "interfaces": Comparison("benchmarks.speed.interfaces", "--sizes 100 --runs 1"),
    "search": Comparison("benchmarks.speed.search sets/lives DATA/locomo", "--sizes 1000"),
    "notes": Comparison("benchmarks.speed.notes", "--notes 100 --runs 1"),
    "screen": Comparison("benchmarks.speed.screen", "--messages 5 --facts 100 --runs 1"),
    **{f"paper-{name}": Comparison(f"chatbot paper {name} --data DATA") for name in PAPERS},
}


def table_rows(output: str) -> Iterator[dict[str, str]]:
    """The rows of every Markdown table, by the titles of its columns."""
    for table in re.findall(r"(?:^\|.*\n)+", output, re.MULTILINE):
        titles, *rows = ([cell.strip() for cell in line[1:-1].split("|")] for line in table.splitlines())
        yield from (dict(zip(titles, row, strict=False)) for row in rows[1:])


def points_of(output: str, panel: Panel) -> Points:
    points = {}
    for row in table_rows(output):
        name = ", ".join(cell for cell in row.values() if re.search("[A-Za-z]{3}", cell))
        right, time = (
            next((re.match(r"[\d,.]+", row[title]) for title in row if re.search(wanted, title)), None)
            for wanted in (panel.right, panel.time)
        )
        if right and time and re.search(panel.rows, name):
            points[name] = float(right[0]), float(time[0].replace(",", ""))
    return dict(sorted(points.items(), key=lambda point: not re.search(panel.ours, point[0])))


def run(name: str, data: Path | None, quick: bool, out: Path) -> bool:
    """Whether it ran to its end. It runs in `out`, where the papers leave their plots."""
    comparison = COMPARISONS[name]
    words = f"{comparison.command} {comparison.quick * quick}".split()
    print(f"\n## {name}\n\n    python -m {' '.join(words)}\n", flush=True)
    arguments = [
        str(HERE / word) if word.startswith("sets/") else word.replace("DATA", str(data)) for word in words
    ]
    environment = os.environ | {"OMP_NUM_THREADS": "1", "PYTHONUTF8": "1", "PYTHONPATH": str(HERE.parent)}
    command = [sys.executable, "-m", *arguments]
    done = subprocess.run(command, cwd=out, env=environment, stdout=subprocess.PIPE)
    print(done.stdout.decode(), flush=True)
    (saved := out / f"{name}.txt").unlink(missing_ok=True)
    if done.returncode == 0:
        saved.write_bytes(done.stdout)
    return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--data", type=lambda text: Path(text).resolve(), help="the folder of public data sets"
    )
    parser.add_argument("--only", nargs="*", choices=COMPARISONS, metavar="NAME", help="\n".join(COMPARISONS))
    parser.add_argument("--quick", action="store_true", help="small sizes, to see that it all runs")
    parser.add_argument("--out", type=Path, default=Path("build/comparisons"), metavar="FOLDER")
    arguments = parser.parse_args()
    names = list(COMPARISONS) if arguments.only is None else arguments.only
    if not arguments.data and (needy := [name for name in names if "DATA" in COMPARISONS[name].command]):
        parser.error(f"give --data for {', '.join(needy)}")
    arguments.out.mkdir(parents=True, exist_ok=True)
    failed = [name for name in names if not run(name, arguments.data, arguments.quick, arguments.out)]
    panels = {
        each.panel.title: points
        for name, each in COMPARISONS.items()
        if each.panel and (saved := arguments.out / f"{name}.txt").exists()
        if (points := points_of(saved.read_text(encoding="utf-8"), each.panel))
    }
    if panels:
        draw(panels, picture := arguments.out / "accuracy-against-time.png")
        print(f"Saved {picture}", file=sys.stderr)
    if failed:
        print(f"Failed: {', '.join(failed)}", file=sys.stderr)
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
