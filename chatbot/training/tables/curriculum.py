"""Gathers the examples: on invented sheets, on Wikipedia's tables, and ones that no table may answer."""

import json
import random
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from tqdm import tqdm

from chatbot.knowledge.lexicon import Lexicon
from chatbot.knowledge.tables.builder import table_of
from chatbot.knowledge.tables.cells import cell_words
from chatbot.knowledge.tables.profile import Profile
from chatbot.locations import TRAINING_TEXT
from chatbot.runtime.vectors import shipped_vectors
from chatbot.text.words import informative, terms_of
from chatbot.training.data_files import lines_of
from chatbot.training.knowledge.phrasing import word_list
from chatbot.training.tables.asking import cases_about
from chatbot.training.tables.drafts import Case
from chatbot.training.tables.examples import Example, answered_example, labelled_example
from chatbot.training.tables.schemas import sheet_kinds
from chatbot.training.tables.sheets import Sheet, invented_sheet, real_sheet

_MOST_REAL_ROWS, _MOST_REAL_COLUMNS = 120, 12
_QUESTION = re.compile(r"^\? (?:\w+ \| )?(.+?) = ", re.MULTILINE)
_FACT = re.compile(r"^\d+ (.+?)(?: ~[\d ~]+)?$", re.MULTILINE)
_MARKS = re.compile(r"[\[\]}]|\{[<>*~=]?")


@dataclass
class Curriculum:
    vocabulary: list[str]
    examples: list[Example]
    held_out: list[Example]


def curriculum(data: Path, recipe: Mapping[str, Any], vocabulary: Sequence[str] = ()) -> Curriculum:
    rng, kinds = random.Random(recipe["seed"]), sheet_kinds()
    weights = [len(kind.lines["columns"][0].split()) + 2 * len(kind.lines) - 4 for kind in kinds]
    sheets = [invented_sheet(kind, rng) for kind in rng.choices(kinds, weights, k=recipe["sheets"])]
    cases = [cases_about(sheet, recipe["questions_per_sheet"], rng) for sheet in sheets]
    real = [json.loads(line) for line in lines_of(data / "wikitablequestions/train.jsonl.gz")]
    real = [
        each
        for each in real
        if len(each["rows"]) <= _MOST_REAL_ROWS and len(each["rows"][0]) <= _MOST_REAL_COLUMNS
    ]
    real = rng.sample(real, min(len(real), recipe["real_tables"]))
    general = [json.loads(line)["question"] for line in lines_of(data / "webquestions/train.jsonl.gz")]
    texts = [case.text for own in cases for case in own] + [
        qa["question"] for each in real for qa in each["qas"]
    ]
    vocabulary = list(vocabulary) or _frequent_words(texts, recipe["vocabulary"])
    lexicon = Lexicon(shipped_vectors(), vocabulary, cached=200_000)
    groups: list[list[Example | None]] = []
    for sheet, own in zip(tqdm(sheets, desc="sheets", mininterval=10), cases, strict=True):
        profile = Profile(lexicon, sheet.table)
        others = rng.sample(
            range(len(sheets)), 3 * recipe["strays_per_sheet"] // 2 if len(sheets) > 20 else 0
        )
        strays = [case for n in others if _is_foreign(case := rng.choice(cases[n]), sheets[n], sheet)]
        strays = [Case(case.text, is_statement=case.is_statement) for case in strays][
            : recipe["strays_per_sheet"] // 2
        ]
        strays += _strays(sheet, general, recipe["strays_per_sheet"] - len(strays), rng)
        groups.append([labelled_example(lexicon, profile, sheet, case, "invented") for case in own])
        groups[-1] += [labelled_example(lexicon, profile, sheet, case, "unrelated") for case in strays]
    for each in tqdm(real, desc="real tables", mininterval=10):
        profile = Profile(
            lexicon, table_of(rng.choice(["table", "data", "sheet"]), each["rows"][0], each["rows"][1:])
        )
        sheet = real_sheet(profile.table, profile.name_column)
        written = cases_about(sheet, recipe["questions_per_real_table"], rng)
        written.append(Case(rng.choice(rng.choice([general, _personal(_QUESTION)]))))
        groups.append([labelled_example(lexicon, profile, sheet, case, "written") for case in written])
        groups[-1] += [
            answered_example(lexicon, profile, qa["question"], qa["answers"], "people's")
            for qa in each["qas"]
        ]
    rng.shuffle(groups)
    cut = int(len(groups) * recipe["held_out"])
    held_out, examples = (
        [each for group in part for each in group if each] for part in (groups[:cut], groups[cut:])
    )
    return Curriculum(vocabulary, examples, held_out)


def _frequent_words(texts: Sequence[str], count: int) -> list[str]:
    """Names would be learned by heart, so a word counts only where it is typed without a capital."""
    words = Counter(word for text in texts for word in re.findall(r"\b[a-z]+\b|[,%<>£$]", text))
    return [word for word, _ in words.most_common(count)]


def _is_foreign(case: Case, home: Sheet, sheet: Sheet) -> bool:
    """Whether a question about one sheet is surely not about another."""
    titles = {each.title.lower() for each in sheet.fields.values() if each.column} | set(sheet.fields)
    cells = {word for each in sheet.fields.values() for cell in each.cells for word in cell_words(cell)}
    said = set(cell_words(case.text))
    names_absent_row = any(
        not each.field.kind
        and (own := said & {word for cell in each.field.cells for word in cell_words(cell)})
        and own.isdisjoint(cells)
        for each in case.wanted
        if not each.field.states
    )
    is_alike = (
        home.is_of_people
        and sheet.is_of_people
        or not set(home.kind.lines["rows"]).isdisjoint(sheet.kind.lines["rows"])
    )
    names_other_rows = not is_alike and not terms_of(case.text).isdisjoint(
        terms_of(home.kind.lines["rows"][0])
    )
    shares_a_field = any(
        each.key in titles or each.title.lower() in titles for each in case.fields if each is not home.name
    )
    names_a_cell = not (said - set(cell_words(" ".join(home.kind.lines["rows"])))).isdisjoint(
        informative(cells)
    )
    return (
        names_absent_row
        or (names_other_rows and not names_a_cell)
        or (not shares_a_field and sheet.is_beside(case.text))
    )


@cache
def _personal(pattern: re.Pattern[str]) -> list[str]:
    """Questions or facts of the story memory's training text, but for the files kept for measuring."""
    paths = [
        path for name in ("lives", "conversations") for path in sorted((TRAINING_TEXT / name).glob("*.txt"))
    ]
    texts = (path.read_text(encoding="utf-8") for path in paths if not path.stem.endswith("5"))
    return [_MARKS.sub("", found) for text in texts for found in pattern.findall(text)]


@cache
def _first_names() -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(word_list('female') + word_list('male'))})\b")


@cache
def _naming(pattern: re.Pattern[str]) -> list[str]:
    return list(filter(_first_names().search, _personal(pattern)))


def _strays(sheet: Sheet, general: Sequence[str], count: int, rng: random.Random) -> Iterator[Case]:
    """General and personal questions and notes, some of them about one of the sheet's own people."""
    for _ in range(count):
        chance = rng.random()
        pattern = _FACT if chance < 0.2 else _QUESTION
        if chance < 0.5 and sheet.name and sheet.is_of_people:
            name = rng.choice(sheet.name.cells)
            text = _first_names().sub(rng.choice([name, name.split()[0]]), rng.choice(_naming(pattern)), 1)
        else:
            text = rng.choice(general if chance > 0.75 else _personal(pattern))
        could_be_about_it = chance < 0.5 or (chance <= 0.75 and sheet.kind.lines["log"])
        if not could_be_about_it or sheet.is_beside(text):
            yield Case(text, is_statement=pattern is _FACT)
