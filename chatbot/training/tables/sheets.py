"""A sheet to ask about: a table, and beside it rows and columns that the table lacks."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from chatbot.knowledge.tables.builder import table_of
from chatbot.knowledge.tables.queries import Operation
from chatbot.knowledge.tables.table import Column, Kind, Table
from chatbot.text.words import terms_of
from chatbot.training.knowledge.phrasing import plural
from chatbot.training.tables.schemas import Block, column_kinds, frames, sort_of, terms_of_kind
from chatbot.training.tables.values import texts

_ABSENT_ROWS = 2
_TITLE_STYLES: list[Callable[[str], str]] = [str] * 4
_TITLE_STYLES += [str.lower, str.upper, lambda title: title.lower().replace(" ", "_")]
_CODES = {"id", "sku", "order", "invoice", "ticket", "plate", "shirt"}
_NAMELESS = {"date", "rank", "placed", *_CODES}
_NAME_TITLES = (
    ("First name", "Last name"),
    ("First", "Last"),
    ("Forename", "Surname"),
    ("Given name", "Family name"),
)


@dataclass(eq=False)
class Field:
    """`cells` goes on past the table's rows. `column` is None where the table lacks the field."""

    key: str
    title: str
    lines: defaultdict[str, list[str]]
    cells: list[str]
    states: list[str] = field(default_factory=list)
    column: Column | None = None
    # The same, in a table that has every field and row.
    whole: Column = field(init=False)

    @property
    def kind(self) -> Kind:
        return self.whole.kind

    @property
    def is_flipped(self) -> bool:
        """Spending shown as negative: the biggest is the lowest."""
        return self.key == "spent" and self.whole.bounds[0] < 0

    def noun(self, rng: random.Random) -> str:
        nouns = self.lines["nouns"]
        noun = rng.choice(nouns) if nouns and rng.random() < 0.7 else "{title}"
        return noun.replace("{title}", self.spoken_title)

    @property
    def spoken_title(self) -> str:
        return self.title.lower().replace("_", " ").partition(" (")[0].strip("?.# ") or "number"


@dataclass(eq=False)
class Sheet:
    kind: Block
    table: Table
    fields: dict[str, Field]
    # What a row is called by, and its code; a log has neither.
    name: Field | None
    code: Field | None

    @property
    def is_of_people(self) -> bool:
        return bool(self.kind.lines["who"])

    @cached_property
    def own_questions(self) -> list[str]:
        """The keys of the lines that give a query, such as "TOTAL spent"."""
        return [key for key in self.kind.lines if key.split()[0] in Operation.__members__]

    @cached_property
    def column_sorts(self) -> list[int]:
        sorts = {
            each.column: sort_of(each.key) for each in self.fields.values() if each.key in column_kinds()
        }
        return [sorts[column] for column in self.table.columns] if sorts else []

    def is_beside(self, text: str) -> bool:
        """Whether no word of the text is ever used of the table's columns."""
        terms = terms_of(text) - terms_of("many much get go")
        return all(terms.isdisjoint(terms_of_kind(each.key)) for each in self.fields.values() if each.column)

    def has_stand_in(self, absent: Field) -> bool:
        """Whether a column of the table might well answer for a field that it lacks."""
        held = {each.key for each in self.fields.values() if each.column}
        return any(
            absent.key in (keys := group.split()) and not held.isdisjoint(keys) for group in frames("alike")
        )

    def row_noun(self, rng: random.Random) -> tuple[str, str]:
        nouns = self.kind.lines["rows"]
        one, _, many = rng.choice([nouns[0], *nouns]).partition("=")
        return one, many or plural(one)


def invented_sheet(kind: Block, rng: random.Random) -> Sheet:
    keys = kind.lines["columns"][0].split()
    rows = 12 - _ABSENT_ROWS if kind.key == "monthly" else rng.choice([2, 3, 4, 6, 9, 14, 18, 22, 26, 30, 36])
    currency = rng.choice(["£", "$", "€", "", ""])
    fields = {key: _field(key, rows + _ABSENT_ROWS, currency, rng) for key in keys}
    is_log = bool(kind.lines["log"])
    by_code = keys[0] in ("order", "invoice") or kind.key == "tickets"
    name = None if is_log else fields[keys[0] if by_code else next(k for k in keys if k not in _NAMELESS)]
    _relate(fields, name, rng)
    others = [each for each in fields.values() if each is not name]
    chance = min(0.85, rng.uniform(3, 8) / len(others))
    kept = [each for each in fields.values() if each is name or rng.random() < chance + 0.3 * is_log]
    kept = [each for each in kept if each.key != "age" or fields.get("born") not in kept]
    kept = kept if len(kept) > 1 else list(fields.values())[:3]
    kept = list({each.title.lower(): each for each in reversed(kept)}.values())[::-1]
    if name and name not in kept:
        kept.insert(0, name)
    if rng.random() < 0.5:
        start = rng.choice([0, 2, 2, 2])
        kept[start:] = rng.sample(kept[start:], len(kept[start:]))
    style = rng.choice(_TITLE_STYLES)
    titles, cells = [style(each.title) for each in kept], [each.cells[:rows] for each in kept]
    places = list(range(len(kept)))
    if name and name.key == "person" and " " in name.cells[0] and rng.random() < 0.35:
        at = kept.index(name)
        titles[at : at + 1] = map(style, rng.choice(_NAME_TITLES))
        cells[at : at + 1] = map(list, zip(*(cell.split(" ", 1) for cell in cells[at]), strict=True))
        places = [len(titles) if place == at else place + (place > at) for place in places]
    file = (
        rng.choice(kind.names)
        if rng.random() < 0.8
        else rng.choice(["data", "sheet1", "export", "book1", "list"])
    )
    table = table_of(file, titles, list(zip(*cells, strict=True)))
    everything = list(zip(*(each.cells for each in fields.values()), strict=True))
    whole = table_of(file, [f"c{n}" for n in range(len(fields))], everything)
    for each, column in zip(fields.values(), whole.columns, strict=True):
        each.whole = column
    for each, place in zip(kept, places, strict=True):
        each.column = table.columns[place]
    parts = [column for column in table.columns if column.is_name_part]
    for at, (key, column) in enumerate(zip(("forename", "surname"), parts, strict=False)):
        assert name
        part = fields[key] = Field(
            key,
            column.title,
            column_kinds()[key].lines,
            [cell.split(" ", 1)[at] for cell in name.cells],
            [],
            column,
        )
        part.whole = column
    code = next((each for each in kept if each.key in _CODES), None)
    return Sheet(kind, table, fields, name, code)


def _field(key: str, count: int, currency: str, rng: random.Random) -> Field:
    kind = column_kinds()[key]
    recipe, states = " / ".join(kind.lines["values"]), []
    if recipe.startswith("states "):
        style = rng.randrange(60)
        spellings = [state.split("|") for state in recipe.removeprefix("states ").split(", ")]
        states = [each[style % len(each)] for each in spellings]
        used = states[: rng.choice([2, len(states), len(states)])]
        cells = rng.choices(used, [2, *[1] * (len(used) - 1)], k=count)
    else:
        cells = [""] * count if recipe == "colleague" else texts(recipe, count, currency, rng)
    blanks = float(kind.lines["blanks"][0]) if kind.lines["blanks"] else 0.08 * (rng.random() < 0.15)
    if not states and recipe not in ("people", "code", "titles") or kind.lines["blanks"]:
        cells = [cell if not row or rng.random() >= blanks else "" for row, cell in enumerate(cells)]
    return Field(key, rng.choice(kind.names), kind.lines, cells, states)


def _relate(fields: dict[str, Field], name: Field | None, rng: random.Random) -> None:
    """Makes managers colleagues, and money that comes in look like it."""
    if name and (manager := fields.get("manager")):
        bosses = name.cells[:4]
        manager.cells = [rng.choice(bosses[:row]) if row else "" for row in range(len(name.cells))]
    spent = fields.get("spent")
    if spent and any(cell.startswith("-") for cell in spent.cells):
        label = rng.choice(["Income", "Salary", "Wages", "Refund"])
        for row, cell in enumerate(spent.cells):
            if cell and not cell.startswith("-"):
                for key, text in (("purpose", label), ("payee", "Employer"), ("what", label)):
                    if key in fields:
                        fields[key].cells[row] = text


def real_sheet(table: Table, name: Column | None) -> Sheet:
    """A table from a public set, whose columns are asked about by their titles alone."""
    fields = {}
    for number, column in enumerate(table.columns):
        each = fields[f"c{number}"] = Field(
            f"c{number}", column.title, defaultdict(list), _cells(column), [], column
        )
        each.whole = column
    named = next((each for each in fields.values() if each.column is name), None)
    kind = Block("real", [table.name])
    kind.lines["rows"] = [named.spoken_title if named else "row"]
    return Sheet(kind, table, fields, named, None)


def _cells(column: Column) -> list[str]:
    texts: Sequence[str] = [
        "" if code in column.blanks else column.text(code) for code in range(column.distinct)
    ]
    return [texts[code] for code in column.codes.tolist()]
