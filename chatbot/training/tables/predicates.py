"""Conjugates the predicates of data/tables, such as "work in Sales" and "@bought~buy _ at Tesco"."""

import re
from dataclasses import dataclass, replace

from chatbot.training.knowledge.phrasing import plural

# For one, and for many.
_AUXILIARIES = {
    "be": ("is", "are"),
    "was": ("was", "were"),
    "has": ("has", "have"),
    "can": ("can", "can"),
    "will": ("will", "will"),
}
_SHORT_DENIALS = {"can": "can't", "will": "won't"}
_SAME_IN_THE_PAST = {"read", "put", "cost", "beat"}
_PARTICIPLE = re.compile(r"(\w+ed|seen|read|had)\b")


@dataclass(frozen=True)
class Predicate:
    """`is_mine` marks one whose subject is the user, and whose object, at `_`, is the row."""

    verb: str
    past: str
    rest: str
    is_mine: bool = False
    is_denied: bool = False
    is_contracted: bool = True

    @classmethod
    def of(cls, text: str) -> "Predicate":
        word, _, rest = text.lstrip("!@").removeprefix("still ").partition(" ")
        past, _, verb = word.rpartition("~")
        is_mine = "@" in text[:2]
        if is_mine and verb == "have" and _PARTICIPLE.match(rest):
            verb = "has"
        past = "" if past in (verb, "have") and verb not in _SAME_IN_THE_PAST else past
        return cls(verb, past, rest + " still" * text.startswith("still "), is_mine, text.startswith("!"))

    def denied(self, is_contracted: bool) -> "Predicate":
        return replace(self, is_denied=not self.is_denied, is_contracted=is_contracted)

    def _auxiliary(self, many: bool) -> str:
        if self.verb in _AUXILIARIES:
            return _AUXILIARIES[self.verb][many]
        return "did" if self.past else "do" if many else "does"

    def _main(self) -> str:
        return self.rest if self.verb in _AUXILIARIES else f"{self.verb} {self.rest}"

    def finite(self, many: bool = False) -> str:
        """ "works in Sales", or "don't work in Sales"."""
        auxiliary = self._auxiliary(many)
        if self.is_denied:
            short = _SHORT_DENIALS.get(auxiliary, f"{auxiliary}n't")
            return f"{short if self.is_contracted else auxiliary + ' not'} {self._main()}"
        if self.verb in _AUXILIARIES:
            return f"{auxiliary} {self.rest}"
        third = {"have": "has", "go": "goes", "do": "does"}.get(self.verb) or plural(self.verb)
        verb = self.past or (self.verb if many else third)
        return f"still {verb} {self.rest[:-6]}" if self.rest.endswith(" still") else f"{verb} {self.rest}"

    def statement(self, row: str, user: str = "I", many: bool = False) -> str:
        return (
            f"{user} {self.finite(True)}".replace("_", row) if self.is_mine else f"{row} {self.finite(many)}"
        )

    def question(self, row: str, user: str = "I", many: bool = False) -> str:
        """ "does Ana work in Sales"; with no row, "did I buy at Tesco"."""
        main = "not " * self.is_denied + self._main()
        if self.is_mine:
            return f"{self._auxiliary(True)} {user} {main}".replace("_", row)
        return f"{self._auxiliary(many)} {row} {main}"

    def relative(self, pronoun: str, many: bool, is_short: bool) -> str:
        """ "who work in Sales", "in Sales", "with a balance of 5" or "I bought at Tesco"."""
        if self.is_mine:
            return self.statement("")
        if (
            is_short
            and self.verb in ("be", "was")
            and " " in self.rest
            and not self.rest.startswith(("a ", "the "))
        ):
            return "not " * self.is_denied + self.rest
        if is_short and self.verb == "have":
            return f"{'without' if self.is_denied else 'with'} {self.rest}"
        return f"{pronoun} {self.finite(many)}"
