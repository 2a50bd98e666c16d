"""Writes the scenarios that a headline figure draws from public data, to read or to replay.

python -m benchmarks.accuracy.draw_cases NAME OUT --data DATA [--seed N]
"""

import argparse
from pathlib import Path
from random import Random

from benchmarks.accuracy.cases import WRITERS
from benchmarks.accuracy.cases.drawing import Draw


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("name", choices=WRITERS)
    parser.add_argument("out", type=Path)
    parser.add_argument("--data", type=Path, required=True, help="the folder of public data sets")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--questions", type=int, default=Draw.questions)
    parser.add_argument("--each", type=int, default=Draw.each, help="questions for each bAbI task")
    parser.add_argument("--words", type=int, default=Draw.words, help="of filler in the haystack")
    given = parser.parse_args()
    given.out.mkdir(parents=True, exist_ok=True)
    draw = Draw(given.data, given.out, Random(given.seed), given.questions, given.each, given.words)
    try:
        WRITERS[given.name](draw)
    except FileNotFoundError as error:
        parser.exit(2, f"{error.filename} is missing; `chatbot train data` makes the data folder\n")


if __name__ == "__main__":
    main()
