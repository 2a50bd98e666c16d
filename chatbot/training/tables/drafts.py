"""A question in the making: the row that it is about, and the conditions that its words have put so far."""

import random
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from chatbot.knowledge.tables.queries import Basis, Operation, Order, Test
from chatbot.knowledge.tables.table import Kind
from chatbot.training.knowledge.phrasing import plural, word_list
from chatbot.training.tables.mentions import Mention, Mentioner, Unfit, Wanted
from chatbot.training.tables.predicates import Predicate
from chatbot.training.tables.schemas import frames
from chatbot.training.tables.sheets import Field, Sheet

_SLOT = re.compile(r"\{([\w.]+)([>!]?)\}")
NO_AMOUNTS = {"id", "sku", "order", "invoice", "ticket", "shirt", "seat", "extension", "released", "rank"}
_ABSENT_ROW = 0.07
_ABSENT_FIELD = 0.1
# How often rows are called by a noun that the sheet does not suggest.
_ODD_NOUN = 0.1

Goal = tuple[Operation, Field | None, Order | None, Field | None]


@dataclass
class Case:
    """Any of `goals` is right, with all that is `wanted`. With no goal, no query is."""

    text: str
    goals: list[Goal] = field(default_factory=list)
    wanted: list[Wanted] = field(default_factory=list)
    is_statement: bool = False
    # In a statement, the words of the cell's new text.
    value: str = ""
    # Sorts of column that it speaks of, and that the sheet does not have.
    sorts: Sequence[str] = ()

    @property
    def fields(self) -> list[Field]:
        in_goals = [each for _, shown, _, key in self.goals for each in (shown, key) if each]
        return [each.field for each in self.wanted] + in_goals


class Draft:
    """`one` and `many` are what the rows are called. A piece that the sheet cannot supply raises `Unfit`."""

    def __init__(self, sheet: Sheet, rng: random.Random) -> None:
        self.sheet, self.rng, self.mention = sheet, rng, Mentioner(sheet, rng)
        self.wanted: list[Wanted] = []
        rows, cells = len(sheet.table), next(iter(sheet.fields.values())).cells
        is_absent = len(cells) > rows and rng.random() < _ABSENT_ROW
        self.row = rng.randrange(rows, len(cells)) if is_absent else rng.randrange(rows)
        self.one, self.many = sheet.row_noun(rng)
        self.has_odd_noun = rng.random() < _ODD_NOUN
        if self.has_odd_noun:
            nouns = frames("rows") + word_list("event")[:40] + word_list("container")[:10]
            self.one = rng.choice(nouns).split()[-1]
            self.many = plural(self.one)

    def case(self, text: str, *goals: Sequence[object]) -> Case:
        return Case(text, [(*goal, None, None, None)[:4] for goal in goals], self.wanted)  # type: ignore[misc]

    def field(
        self, *kinds: Kind, may_be_name_part: bool = False, besides: Sequence[Field | None] = ()
    ) -> Field:
        is_absent = self.rng.random() < _ABSENT_FIELD
        taken = [self.sheet.name, *besides, *(each.field for each in self.wanted)]
        fitting = [
            each
            for each in self.sheet.fields.values()
            if (each.column is None) == is_absent and each not in taken and (not kinds or each.kind in kinds)
            if may_be_name_part or not each.whole.is_name_part
        ]
        if not fitting:
            raise Unfit
        return self.rng.choice(fitting)

    def amount(self, *kinds: Kind) -> Field:
        if (found := self.field(*kinds)).key in NO_AMOUNTS and (
            found.key not in ("released", "rank") or len(kinds) == 1
        ):
            raise Unfit
        return found

    def use(self, mention: Mention) -> Mention:
        self.wanted.append(mention.wanted)
        return mention

    def conditions(self, weights: Sequence[float], *besides: Field | None) -> list[Mention]:
        """`weights` are those of no condition, of one, and so on."""
        count = self.rng.choices(range(len(weights)), weights)[0]
        taken = [self.sheet.code, *besides]
        return [self.use(self.mention.any(self.field(besides=taken), self.row)) for _ in range(count)]

    def subject(self, is_other: bool = False) -> str:
        row = self.rng.randrange(len(self.sheet.table)) if is_other else self.row
        if is_other and row == self.row:
            raise Unfit
        return self.use(self.mention.row(row)).value

    def noun_phrase(self, conditions: Sequence[Mention], many: bool = True) -> str:
        rng, noun = self.rng, self.many if many else self.one
        before: list[str] = []
        after: list[str] = []
        for each in conditions:
            if each.nouns and many and noun == self.many and (rng.random() < 0.7 or not each.predicates):
                noun = rng.choice(each.nouns)
            elif each.adjectives and rng.random() < 0.5:
                before.append(rng.choice(each.adjectives))
            elif each.tails and rng.random() < 0.3:
                after.insert(0, rng.choice(each.tails))
            else:
                pronoun = "who" if self.sheet.is_of_people and rng.random() < 0.8 else "that"
                after.append(each.predicate(rng).relative(pronoun, many, rng.random() < 0.6))
        return " ".join([*before, noun, *after])

    def tail(self, conditions: Sequence[Mention], word: str = "for") -> str:
        if all(each.tails for each in conditions) and self.rng.random() < 0.85:
            dated_last = sorted(conditions, key=lambda each: each.wanted.field.kind is Kind.DATE)
            return " ".join(self.rng.choice(each.tails) for each in dated_last)
        return (
            f"{word} {self.rng.choice(['', 'the ', 'all '])}{self.noun_phrase(conditions)}"
            if conditions
            else ""
        )

    def say(
        self,
        phrasings: Sequence[str],
        conditions: Sequence[Mention] = (),
        of: Field | None = None,
        /,
        **slots: str,
    ) -> str:
        if conditions:
            phrasings = [each for each in phrasings if re.search(r"\{(np|NP|for|among)\}", each)]
        if not phrasings:
            raise Unfit
        rng = self.rng
        lazy: dict[str, Callable[[], str]] = {
            "S": self.subject,
            "T": lambda: self.subject(True),
            "R": lambda: self.one,
            "Rs": lambda: self.many,
            "np": lambda: self.noun_phrase(conditions),
            "NP": lambda: (
                rng.choice(["the ", "the ", "", "all the ", "my ", "our "]) + self.noun_phrase(conditions)
            ),
            "for": lambda: self.tail(conditions),
            "among": lambda: self.tail(conditions, rng.choice(["among", "of"])),
            "thing": lambda: rng.choice(
                word_list(rng.choice(["thing", "hobby", "instrument", "pet", "material"]))
            ),
            "place": lambda: rng.choice(
                word_list(rng.choice(["place", "vehicle", "sport", "drink", "event", "instrument"]))
            ).lower(),
            "town": lambda: rng.choice(word_list("country")),
        }
        if of:
            lazy |= {
                "N": lambda: of.noun(rng),
                "Ns": lambda: plural(of.noun(rng)),
                "title": lambda: of.spoken_title,
            }

        def filled(slot: re.Match[str]) -> str:
            name = slot[1]
            return (
                slots[name]
                if name in slots
                else lazy[name]()
                if name in lazy
                else self.field_slot(name, slot[2])
            )

        return _SLOT.sub(filled, rng.choice(phrasings))

    def field_slot(self, name: str, mark: str) -> str:
        if not (named := self.sheet.fields.get(name.removesuffix(".title"))):
            raise Unfit
        if name.endswith(".title"):
            return named.spoken_title
        is_second = any(each.field is named for each in self.wanted)
        row = self.rng.randrange(len(self.sheet.table)) if is_second else self.row
        if is_second and named.cells[row] == named.cells[self.row]:
            raise Unfit
        if named.kind is Kind.TEXT:
            return self.use(self.mention.words(named, row)).value
        mention = self.use(self.mention.compared(named, row, Test.MORE if mark else Test.IS))
        if named.kind is not Kind.DATE:
            return mention.value
        is_relative = mention.value.startswith(("this ", "last ", "next "))
        is_day = re.search(r"(?<!\d)\d\d?(?!\d)", mention.value)
        return ("" if is_relative else "on " if is_day else "in ") + mention.value

    def predicates(self, conditions: Sequence[Mention]) -> tuple[str, dict[str, str]]:
        """Which frames they fit, and the slots for those. Later conditions may join the noun."""
        first, *others = conditions
        predicate, slots = first.predicate(self.rng), {}
        joined = [predicate]
        if others and self.rng.random() < 0.5:
            slots = {"Rs": self.noun_phrase(others), "R": self.noun_phrase(others, False)}
        else:
            joined += [each.predicate(self.rng) for each in others]
        if any(each.is_mine for each in joined):
            if len(joined) > 1:
                raise Unfit
            return "mine", slots | {"I": predicate.question("", self.rng.choice(["I", "I", "we"]))}
        conjunction = " but " if joined[-1].is_denied else " and "
        return "any", slots | {
            key: conjunction.join(each.finite(many) for each in joined)
            for key, many in (("P", False), ("Pp", True))
        }

    def names(self) -> list[Field]:
        """The fields that may stand for a row in an answer."""
        sheet = self.sheet
        if sheet.name:
            return [sheet.name]
        fixed = [each.field for each in self.wanted if each.field.kind is Kind.TEXT]
        keys = (
            ("date",)
            if self.one == "day"
            else ("payee", "destination", "opponent", "client", "goods", "date")
        )
        found = [
            sheet.fields[key]
            for key in keys
            if key in sheet.fields and sheet.fields[key].column and sheet.fields[key] not in fixed
        ]
        if not found:
            raise Unfit
        return found[:1]

    def asking_which(self, form: str, slots: dict[str, str]) -> str:
        phrasings = list(frames("which", form))
        if "Rs" in slots:
            phrasings = [each for each in phrasings if "{R" in each]
        elif form == "any":
            phrasings += frames("which", "who") * 2 if self.sheet.is_of_people else frames("which", "what")
            phrasings += frames("which", "who")[:2] * (self.sheet.kind.key == "real")
        return self.say(phrasings, **slots)

    def ordering(self, key: Field) -> tuple[Order, str, str]:
        """An order with a predicate for its first row, and an adjective if the field has one."""
        is_high = self.rng.random() < 0.6
        generic = frames(
            "extreme",
            ("late" if is_high else "early") if key.kind is Kind.DATE else "high" if is_high else "low",
        )
        adjectives = self.mention.phrases(key, "high" if is_high else "low")
        predicates = self.mention.phrases(key, "most" if is_high else "least") + [
            f"be the {each}" for each in adjectives
        ]
        if not predicates or self.rng.random() < 0.25:
            verb = self.rng.choice(["have", "have", "had~have"])
            predicates = [f"{verb} the {self.rng.choice(generic)} {key.noun(self.rng)}"]
        order = Order.HIGHEST if is_high != key.is_flipped else Order.LOWEST
        return order, self.rng.choice(predicates), self.rng.choice(adjectives or [""])

    def dated_noun(self, key: Field) -> str:
        """ "book I finished", as in "the last book I finished"."""
        events = [
            each.removesuffix(" {V}")
            for each in key.lines["is"]
            if ("~" in each or each.startswith("was ")) and each.count(" ") > 1 or "~" in each
        ]
        if key.kind is not Kind.DATE or key.key == "born" or not events or self.rng.random() < 0.5:
            return self.one
        return f"{self.one} {Predicate.of(self.rng.choice(events)).relative('that', False, False)}"

    def place(self, basis: Basis, words: dict[int, tuple[str, str]]) -> str:
        number = self.rng.choice(list(words))
        any_field = next(each for each in self.sheet.fields.values() if each.column)
        self.wanted.append(Wanted(any_field, lambda each: each.basis is basis and each.number == number))
        return self.rng.choice(words[number])

    def leave_out_income(self, case: Case) -> None:
        """Beside money that came in, "spent" means the negative amounts."""
        spent = self.sheet.fields.get("spent")
        if (
            spent
            and spent.is_flipped
            and spent.whole.values[: len(self.sheet.table)].max() > 0
            and case.goals
        ):
            operation, column, order, key = case.goals[0]
            is_implied = any(each.field is spent for each in case.wanted)
            if (
                key is spent or (column is spent and operation in (Operation.TOTAL, Operation.AVERAGE))
            ) and not is_implied:
                is_narrowed = order is Order.LOWEST or any(
                    each.field.key in ("purpose", "payee", "what") for each in case.wanted
                )
                case.wanted.append(
                    self.mention.of_rows(spent, (spent.whole.values < 0).tolist(), is_narrowed)
                )

    def roughened(self, text: str, is_statement: bool) -> str:
        rng = self.rng
        if not is_statement and rng.random() < 0.1:
            text = rng.choice(frames("openers")).replace("{Q}", text).replace("{file}", self.sheet.table.name)
        if rng.random() < 0.3:
            text = re.sub(r"^(what|where|who|when) is\b", rng.choice([r"\1's", r"\1's", r"\1s"]), text)
        if rng.random() < 0.07 and len(words := text.split()) > 3:
            words.insert(
                rng.choice([len(words), len(words), rng.randint(2, len(words))]),
                rng.choice(frames("fillers")),
            )
            text = " ".join(words)
        if rng.random() < 0.08:
            text = text.replace("which", "what")
        if rng.random() < 0.15:
            one, other = rng.choice([("I", "we"), ("we", "I"), ("my", "our"), ("our", "my"), ("is", "was")])
            text = re.sub(rf"\b{one}\b", other, text) if not is_statement else text
        return (
            text.lower()
            if rng.random() < 0.25 or self.sheet.kind.key == "real"
            else text[:1].upper() + text[1:]
        )
