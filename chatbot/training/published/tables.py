"""Wikipedia's tables, with people's questions."""

import csv
import io
import re
from collections import defaultdict

from chatbot.training.published.forms import DataSet, Files, Made, as_json_lines, one_line, split_rows, zipped

_ARCHIVE = "WikiTableQuestions-1.0.2-compact.zip"
_SPLITS = {"train": "data/training.tsv", "test": "data/pristine-unseen-tables.tsv"}
_ESCAPES = {"n": " ", "p": "|", "\\": "\\"}


def _unescaped(text: str) -> str:
    return one_line(re.sub(r"\\([np\\])", lambda found: _ESCAPES[found[1]], text))


def _cells(table: bytes) -> list[list[str]]:
    rows = csv.reader(io.StringIO(table.decode()), escapechar="\\", doublequote=False)
    return [[*map(one_line, row)] for row in rows]


def _wikitablequestions(files: Files) -> Made:
    members = zipped(files[_ARCHIVE], r"data/[\w-]+\.tsv|csv/\d+-csv/\d+\.csv")
    for split, name in _SPLITS.items():
        asked = defaultdict(list)
        for _, question, table, answers in split_rows(members[name].decode())[1:]:
            asked[table].append(
                {"question": _unescaped(question), "answers": [*map(_unescaped, answers.split("|"))]}
            )
        records = ({"rows": _cells(members[table]), "qas": own} for table, own in asked.items())
        yield f"{split}.jsonl.gz", as_json_lines(records)


WIKITABLEQUESTIONS = DataSet(
    _wikitablequestions,
    [f"https://github.com/ppasupat/WikiTableQuestions/releases/download/v1.0.2/{_ARCHIVE}"],
)
