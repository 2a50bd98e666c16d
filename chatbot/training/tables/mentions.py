"""Puts rows and conditions into words, each with the test that tells the right candidate condition."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from string import ascii_lowercase

import numpy as np

from chatbot.knowledge.tables.cells import NO_YEAR, cell_words, day_from, day_number
from chatbot.knowledge.tables.queries import Basis, Condition, Test
from chatbot.knowledge.tables.table import Kind
from chatbot.training.knowledge.phrasing import plural
from chatbot.training.tables.predicates import Predicate
from chatbot.training.tables.schemas import frames
from chatbot.training.tables.sheets import Field, Sheet
from chatbot.training.tables.values import TODAY

_SPELT = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_ROUND: dict[float, str] = {
    20: "twenty",
    50: "fifty",
    100: "a hundred",
    200: "two hundred",
    500: "five hundred",
    1000: "a thousand",
}
_COMPARISONS = (
    (Test.MORE,) * 5 + (Test.LESS,) * 4 + (Test.AT_LEAST, Test.AT_LEAST, Test.AT_MOST, Test.BETWEEN)
)
_OPPOSITES = {
    Test.MORE: Test.LESS,
    Test.LESS: Test.MORE,
    Test.AT_LEAST: Test.AT_MOST,
    Test.AT_MOST: Test.AT_LEAST,
}
_STATES = ("yes", "no", "blank", "filled", "zero", "positive", "negative", "past", "future")


class Unfit(Exception):
    """The sheet has nothing that this sort of question needs."""


@dataclass
class Wanted:
    field: Field
    accepts: Callable[[Condition], bool]
    # The query is right with or without it.
    is_optional: bool = False
    # It is needed only if it is among the candidates.
    may_be_absent: bool = False


@dataclass
class Mention:
    """A condition in the forms that it can take: "work in Sales", "Sales (staff)", "nurses", "on petrol"."""

    wanted: Wanted
    value: str = ""
    predicates: list[str] = field(default_factory=list)
    adjectives: list[str] = field(default_factory=list)
    nouns: list[str] = field(default_factory=list)
    tails: list[str] = field(default_factory=list)
    is_denied: bool = False
    # A period with its preposition, and nothing to say which date it is about.
    bare: list[str] = field(default_factory=list)

    def predicate(self, rng: random.Random) -> Predicate:
        if not self.predicates:
            raise Unfit
        predicate = Predicate.of(rng.choice(self.predicates))
        return predicate.denied(rng.random() < 0.6) if self.is_denied else predicate


def flipped(test: Test) -> Test:
    return _OPPOSITES.get(test, test)


class Mentioner:
    def __init__(self, sheet: Sheet, rng: random.Random) -> None:
        self.sheet, self.rng, self.rows = sheet, rng, len(sheet.table)

    def phrases(self, field: Field, key: str, generic: str = "", **slots: str) -> list[str]:
        """The field's own phrasings or, now and then and where it has none, ones that go by its title."""
        own = field.lines[key]
        if generic and (not own or self.rng.random() < 0.15):
            own = frames("predicates", generic)
        slots |= {"title": field.spoken_title, "N": field.noun(self.rng)}
        filled = []
        for phrase in own:
            for name, text in slots.items():
                phrase = phrase.replace(f"{{{name}}}", text)
            filled.append(phrase)
        return filled

    def of_rows(self, field: Field, rows: Sequence[bool], is_optional: bool = False) -> Wanted:
        mask = np.array(rows[: self.rows])

        def accepts(condition: Condition) -> bool:
            is_worded = condition.basis is Basis.WORDS or condition.basis >= Basis.VALUE
            return is_worded and np.array_equal(condition.rows, mask)

        return Wanted(field, accepts, is_optional)

    def any(self, field: Field, row: int, may_deny: bool = True) -> Mention:
        """A condition on the field that the row meets, or is near to meeting."""
        states = [key for key, own in field.lines.items() if own and (key in _STATES or key[0] in "=!<")]
        states = [key for key in states if key[0] != "<" or key[1:] in self.sheet.fields]
        if self.rng.random() < 0.06 and "" in field.cells and field.kind is not Kind.FLAG:
            states.append(self.rng.choice(["blank", "filled"]))
        if states and (field.kind is Kind.FLAG or self.rng.random() < (0.75 if field.states else 0.4)):
            return self.state(field, self.rng.choice(states), may_deny)
        if field.kind is Kind.FLAG or not field.cells[row]:
            raise Unfit
        if field.kind is Kind.TEXT:
            return self.words(field, row, may_deny and self.rng.random() < 0.1)
        if field.kind is Kind.DATE and field.lines["aged"] and self.rng.random() < 0.3:
            return self._aged(field, row)
        is_equal = self.rng.random() < (
            0.55 if field.kind is Kind.DATE or field.whole.distinct < 10 else 0.25
        )
        is_equal |= field.key in ("seat", "shirt", "extension")
        return self.compared(field, row, Test.IS if is_equal else self.rng.choice(_COMPARISONS))

    def compared(self, field: Field, row: int, test: Test, is_exact: bool = False) -> Mention:
        if np.isnan(field.whole.values[row]):
            raise Unfit
        return (
            self._period(field, row, test, is_exact)
            if field.kind is Kind.DATE
            else self._number(field, row, test)
        )

    def words(self, field: Field, row: int, is_denied: bool = False) -> Mention:
        cell, rng = field.cells[row], self.rng
        words, is_listed = (
            cell.split(),
            field.lines["values"][:1] and field.lines["values"][0].startswith("tags"),
        )
        if not cell or len(words) > 7:
            raise Unfit
        said, is_person = cell, field.lines["values"] in (["people"], ["few"], ["colleague"])
        if is_listed:
            said = rng.choice(cell.split(", "))
        elif len(words) > 1 and rng.random() < (0.45 if is_person else 0.18):
            said = rng.choice(
                [words[0], words[0], words[-1]] if is_person else [words[0], words[-1], " ".join(words[1:])]
            )
            said = said if len(said) > 2 and said.lower() not in ("the", "for", "and") else cell
        wanted = set(cell_words(said))
        is_whole = (
            not is_listed
            and said.lower() in map(str.lower, field.cells[: self.rows])
            or said == cell
            and not is_listed
        )
        rows = [
            each.lower() == said.lower() if is_whole else wanted <= set(cell_words(each))
            for each in field.cells
        ]
        if not any(rows[: self.rows]):
            test = Wanted(field, lambda _: False)
        else:
            test = self.of_rows(field, [each != is_denied for each in rows])
        aliases = [each.partition("=")[2] for each in field.lines["aliases"] if each.startswith(f"{cell}=")]
        if aliases and rng.random() < 0.3:
            said = rng.choice(aliases)
        elif rng.random() < 0.03 and len(said) > 6 and said[-6:].isalpha():
            said = said[:-3] + rng.choice(["", rng.choice(ascii_lowercase)]) + said[-2:]
        if not is_person and len(said) > 3 and rng.random() < 0.55:
            said = said.lower()
        generic_tails = [f"for {said}", f"in {said}"]
        return Mention(
            test,
            said,
            self.phrases(field, "is", "text", V=said),
            [] if is_denied else self.phrases(field, "adjective", V=said),
            [] if is_denied else [plural(noun) for noun in self.phrases(field, "noun", V=said)],
            [f"{word} {said}" for word in ("excluding", "apart from", "other than", "not counting")]
            if is_denied
            else self.phrases(field, "for", V=said) or generic_tails,
            is_denied,
        )

    def state(self, field: Field, key: str, may_deny: bool = False) -> Mention:
        """A condition that is implied, such as "=2" for a column's second state or "<minimum"."""
        phrases = self.phrases(
            field,
            key,
            key if key in ("blank", "filled") else "below" if key[0] == "<" else "",
            **self._other(key),
        )
        has_own_denials = any(phrase[0] == "!" for own in field.lines.values() for phrase in own)
        is_denied = (
            may_deny and (key == "yes" or key[0] == "=" and not has_own_denials) and self.rng.random() < 0.35
        )
        rows = self._rows_in_state(field, key)
        wanted = self.of_rows(field, [each != is_denied for each in rows])
        if key[0] == "<":
            other = self.sheet.fields[key[1:]].column
            wanted = Wanted(field, lambda each: each.basis is Basis.COLUMN and each.other is other)
        elif (field.states or key in ("blank", "filled")) and len(set(rows[: self.rows])) < 2:
            raise Unfit
        return Mention(
            wanted,
            "",
            [each for each in phrases if each[0] not in "~="],
            [each[1:] for each in phrases if each[0] == "~" and not is_denied],
            [each[1:] for each in phrases if each[0] == "=" and not is_denied],
            is_denied=is_denied,
        )

    def _other(self, key: str) -> dict[str, str]:
        return {"M": self.sheet.fields[key[1:]].noun(self.rng)} if key[0] == "<" else {}

    def _rows_in_state(self, field: Field, key: str) -> list[bool]:
        values, today = field.whole.values, day_number(TODAY)
        if key[0] in "=!":
            return [(cell == field.states[int(key[-1]) - 1]) != (key[0] == "!") for cell in field.cells]
        if key in ("blank", "filled") or key[0] == "<":
            return [bool(cell) == (key == "filled") for cell in field.cells]
        if not len(values):
            raise Unfit
        tests = {"yes": values == 1, "no": values != 1, "zero": values == 0, "positive": values > 0}
        tests |= {"negative": values < 0, "past": values < today, "future": values >= today}
        return list(tests[key].tolist())

    def _number(self, field: Field, row: int, test: Test) -> Mention:
        rng, cell, value = self.rng, field.cells[row], float(field.whole.values[row])
        is_year = field.lines["values"][:1] == ["year 1950 2025"] or "year" in field.title.lower()
        sign = -1 if field.is_flipped else 1
        if value * sign < 0 and field.is_flipped:
            raise Unfit
        value *= sign
        if test is not Test.IS and abs(value) > 20 and not is_year and field.kind is Kind.NUMBER:
            value = float(f"{value:.{rng.choice([1, 2])}g}")
        elif test is not Test.IS and field.kind is Kind.NUMBER:
            value = round(value)
        said = cell if field.kind is Kind.TIME else self._written(field, value, is_year)
        upper = (
            "23:30"
            if field.kind is Kind.TIME
            else self._written(field, value + max(5, abs(value) * (not is_year)), is_year)
        )
        if field.kind is Kind.TIME and field.key == "starts" and value % 60 == 0 and rng.random() < 0.6:
            said = f"{(int(value) // 60 - 1) % 12 + 1}{'pm' if value >= 720 else 'am'}"
        phrase = rng.choice(frames("periods" if is_year else "comparisons", test.name) or ["in {V}"])
        phrase = phrase.replace("{V}", said).replace("{W}", upper)
        predicates = self.phrases(field, "is", "date" if is_year else "number", V=phrase)
        worded = field.lines[{Test.MORE: "more", Test.LESS: "less"}.get(test, "")]
        if worded and (rng.random() < 0.3 or field.kind is Kind.TIME):
            predicates = self.phrases(field, "more" if test is Test.MORE else "less", V=said)
        stored = test if sign > 0 else flipped(test)
        wanted = Wanted(
            field,
            lambda each: (
                each.basis is Basis.NUMBER and each.test is stored and abs(each.number - sign * value) < 1e-6
            ),
        )
        return Mention(
            wanted, said if test is Test.IS else phrase, predicates, tails=[phrase] if is_year else []
        )

    def _written(self, field: Field, value: float, is_year: bool) -> str:
        rng, unit = self.rng, field.whole.unit
        digits = f"{abs(value):{',' * (not is_year and rng.random() < 0.5)}.{2 if value % 1 else 0}f}"
        if value >= 1000 and value % 1000 == 0 and not is_year and rng.random() < 0.4:
            digits = f"{value / 1000:.0f}k"
        elif value in _ROUND and rng.random() < 0.25:
            return _ROUND[value] + rng.choice(["", " pounds", " dollars"]) * (unit in ("£", "$", "€"))
        elif value in range(len(_SPELT)) and not unit and rng.random() < 0.35:
            return _SPELT[int(value)]
        is_money = bool(field.lines["values"]) and field.lines["values"][0].startswith(("money", "spending"))
        if is_money and rng.random() < 0.12:
            digits += rng.choice([" pounds", " dollars", " euros", " quid"])
        elif is_money and rng.random() < 0.6:
            digits = (unit or rng.choice("£$")) + digits
        elif unit and not is_money and rng.random() < 0.6:
            digits += unit if unit == "%" else f" {unit}"
        return "-" * (value < 0) + digits

    def _period(self, field: Field, row: int, test: Test, is_exact: bool) -> Mention:
        rng, day = self.rng, day_from(field.whole.values[row])
        span = field.whole.bounds[1] - field.whole.bounds[0]
        days = [
            f"{day.day} {day:%B}",
            f"{day:%B} {day.day}",
            f"the {day.day}th of {day:%B}",
            f"{day.day} {day:%b}",
        ]
        days += [field.cells[row], f"{day.day} {day:%B %Y}", f"{day:%B} {day.day}, {day:%Y}"] * (
            day.year > NO_YEAR
        )
        years = [str(day.year)] * (day.year > NO_YEAR)
        months = [f"{day:%B}", f"{day:%B}", *(f"{day:%B} {year}" for year in years)]
        options = [("on", each) for each in rng.sample(days, 2)]
        if not is_exact:
            options += [("in", each) for each in months + years * (6 if span > 800 else 1)]
            options += [("", each) for each in _relative_words(day)]
        preposition, said = rng.choice(options)
        if preposition == "in" and test is not Test.IS and test is not Test.BETWEEN and rng.random() < 0.2:
            edge = "end" if test in (Test.MORE, Test.AT_MOST) else rng.choice(["start", "beginning"])
            said = f"the {edge} of {said}"
        later = day + timedelta(rng.randint(40, 700 if said.isdigit() else 90) + 365 * said.isdigit())
        upper = (
            str(later.year)
            if said.isdigit()
            else f"{later:%B}"
            if preposition == "in"
            else f"{later.day} {later:%B}"
        )
        phrase = rng.choice(frames("periods", test.name) or [f"{preposition} {{V}}".strip()])
        phrase = phrase.replace("{V}", said).replace("{W}", upper)
        wanted = Wanted(field, lambda each: each.basis is Basis.PERIOD and each.test is test)
        is_main = field.lines["when"] or self.sheet.kind.key == "real"
        return Mention(
            wanted,
            said,
            self.phrases(field, "is", "date", V=phrase),
            tails=[phrase] * bool(is_main),
            adjectives=[said] * bool(is_main and test is Test.IS and bool(preposition)),
            bare=[phrase],
        )

    def _aged(self, field: Field, row: int) -> Mention:
        age, test = TODAY.year - day_from(field.whole.values[row]).year, self.rng.choice(_COMPARISONS[:-1])
        phrase = self.rng.choice(frames("comparisons", test.name)).replace("{V}", str(age))
        worded = {Test.MORE: [f"be older than {age}"], Test.LESS: [f"be younger than {age}"]}.get(test, [])
        wanted = Wanted(field, lambda each: each.basis is Basis.AGE and each.test is test)
        return Mention(wanted, phrase, self.phrases(field, "aged", V=phrase) + worded)

    def row(self, row: int) -> Mention:
        """A row by its name or its code."""
        sheet, rng = self.sheet, self.rng
        if sheet.code and (sheet.name is sheet.code or rng.random() < 0.12):
            said = code = sheet.code.cells[row]
            if sheet.code.kind is Kind.TEXT:
                wanted = self.of_rows(sheet.code, [cell == code for cell in sheet.code.cells])
                said = code.lower() if rng.random() < 0.2 else code
            else:
                wanted = Wanted(
                    sheet.code,
                    lambda each: each.basis is Basis.NUMBER and each.test is Test.IS and each.shown == code,
                )
            if code.isdigit() or rng.random() < 0.5:
                noun = rng.choice([sheet.row_noun(rng)[0]] * 4 + [sheet.code.noun(rng)])
                said = f"{noun} {rng.choice(['', '', '', '#', 'number '])}{said}"
            return Mention(wanted, said)
        if not sheet.name:
            raise Unfit
        mention = self.words(sheet.name, row)
        if sheet.is_of_people and rng.random() < 0.2 and sheet.name.cells[row].endswith(f" {mention.value}"):
            mention.value = f"{rng.choice(frames('honorifics'))} {mention.value}"
        if sheet.name.key in ("product", "food", "plant", "what") and rng.random() < 0.35:
            mention.value = plural(mention.value)
        if (
            not sheet.is_of_people
            and mention.value.islower()
            and not mention.value.startswith(("the ", "a "))
        ):
            mention.value = rng.choice(["the ", "the ", "the ", "", "", "my ", "a "]) + mention.value
        return mention

    def against_row(self, field: Field, row: int, other: str) -> Mention:
        """More than, less than or the same as the row that `other` names."""
        test = self.rng.choice([Test.MORE, Test.LESS]) if field.kind else Test.IS
        key = {Test.MORE: "more", Test.LESS: "less", Test.IS: "same"}[test]
        stored = flipped(test) if field.is_flipped else test
        wanted = Wanted(
            field, lambda each: each.basis is Basis.ROW and each.test is stored and each.through == (row,)
        )
        return Mention(wanted, other, self.phrases(field, key, key, V=other))


def _relative_words(day: date) -> list[str]:
    months = 12 * (day.year - TODAY.year) + day.month - TODAY.month
    weeks = (day - (TODAY - timedelta(TODAY.weekday()))).days // 7
    words = {-1: "last", 0: "this", 1: "next"}
    gaps = ((day.year - TODAY.year, "year"), (months, "month"), (months, "month"), (weeks, "week"))
    return [f"{words[gap]} {unit}" for gap, unit in gaps if gap in words]
