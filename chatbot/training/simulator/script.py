"""Collects clauses into facts, and turns supports given as clauses into supports given as facts."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from random import Random

from chatbot.training.simulator.lexicon import phrasings
from chatbot.training.simulator.names import shows_gender
from chatbot.training.simulator.wording import SPEAKER, Entity, Unfit, fill, find_span, require
from chatbot.training.story.stories import Kind, Question, Story

Hops = Sequence[Sequence[int]]

MOST_SUPPORTS = 8
_OPEN_QUESTION = re.compile(r"(what|where|when|who|whose|which|why|how)\b")
_CLOSED_QUESTION = re.compile(r"(is|are|am|do|does|did|has|have|was|can|will) (?!you)")
_REQUEST = re.compile(r"(tell|remind|list|give|name) (?!of)")


@dataclass(frozen=True)
class Clause:
    fact: int
    text: str
    subject: Entity | None
    named_in: dict[Entity, int]  # for everything it mentions, the fact that gives the name


def _sentence(text: str, mark: str) -> str:
    first_word = text.split(" ", 1)[0]
    if first_word.replace("'", "").rstrip(",:").isalpha() and first_word.islower():  # not a code
        text = text[0].upper() + text[1:]
    return text if text.endswith((".", "?", "!")) else text + mark


def _repeats(question: Question, earlier: Question) -> bool:
    if question.hops:
        return (question.hops, question.answer) == (earlier.hops, earlier.answer)
    return not earlier.hops and (question.told, question.tag) == (earlier.told, earlier.tag)


class Script:
    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.facts: list[str] = []
        self.clauses: list[Clause] = []
        self.questions: list[Question] = []
        self._chattiness = rng.choice((0.0, 0.08, 0.15, 0.35))
        self._joinable = False

    @property
    def just_told(self) -> bool:
        """Whether the last thing said was a fact."""
        return bool(self.facts) and not (self.questions and self.questions[-1].told == len(self.facts))

    def allows_pronoun(self, entity: Entity) -> bool:
        """Whether a pronoun in the next clause could mean nothing but this entity."""
        if not self.just_told or entity.pronoun in ("", "I") or entity not in self.clauses[-1].named_in:
            return False
        last_fact = [clause for clause in self.clauses[-2:] if clause.fact == len(self.facts) - 1]
        others = {other for clause in last_fact for other in clause.named_in} - {entity, SPEAKER}
        if any(other.pronoun == entity.pronoun for other in others):
            return False
        # A coined name shows no gender, so beside other people only the sentence's subject will do.
        people = [other for other in others if other.pronoun in ("he", "she")]
        return (
            entity.pronoun == "it"
            or not people
            or self.clauses[-1].text.startswith((f"{entity.name} ", f"{entity.pronoun} "))
            or all(shows_gender(person.name) for person in (entity, *people))
        )

    def tell(
        self,
        text: str,
        subject: Entity | None,
        others: Sequence[Entity] = (),
        pronouns: Sequence[Entity] = (),
        join: Sequence[str] = (),
        plain: bool = False,
    ) -> int:
        """Adds a clause and returns its number.

        `pronouns` are the entities it does not name. Given conjunctions to `join` with, it extends the last
        fact if it can. A `plain` clause gets no conversational opener or tail.
        """
        joined = bool(join) and self._joinable and self.just_told and ":" not in text
        fact = len(self.facts) - joined
        named_in = {entity: fact for entity in (subject, *others) if entity}
        named_in |= {entity: self.clauses[-1].named_in[entity] for entity in pronouns}
        if joined:
            self.facts[-1] += self._continuation(text, subject, self.rng.choice(join))
            self._joinable = False
        else:
            framed = text
            if not plain and self.rng.random() < self._chattiness:
                framed = fill(self.rng.choice(phrasings("talk")["fact"]), X=text)
            self.facts.append(framed)
            self._joinable = subject is not None and framed.endswith(text) and ":" not in text
        self.clauses.append(Clause(fact, text, subject, named_in))
        return len(self.clauses) - 1

    def _continuation(self, text: str, subject: Entity | None, conjunction: str) -> str:
        last = self.clauses[-1]
        if subject and subject == last.subject and conjunction.endswith("and ") and self.rng.random() < 0.6:
            openings = (f"{subject.name} ", f"{subject.pronoun} ")
            for opening in openings:
                if text.startswith(opening) and last.text.startswith(openings):
                    return conjunction + text.removeprefix(opening)
        return conjunction + text

    def _fact_hops(self, hops: Hops) -> tuple[tuple[int, ...], ...]:
        supports = {self.clauses[number].fact for hop in hops for number in hop}
        seen: set[int] = set()
        result = []
        for hop in hops:
            facts = {self.clauses[number].fact for number in hop}
            for number in hop:
                for entity, naming in self.clauses[number].named_in.items():
                    if naming not in supports and not self._named_by(entity, supports):
                        facts.add(naming)
                        supports.add(naming)
            if facts - seen:
                result.append(tuple(sorted(facts - seen)))
            seen |= facts
        require(len(seen) <= MOST_SUPPORTS)
        return tuple(result)

    def _named_by(self, entity: Entity, facts: set[int]) -> bool:
        return any(c.fact in facts and c.named_in.get(entity) == c.fact for c in self.clauses)

    def _copy(self, entity: Entity, hops: Hops) -> str:
        require(entity != SPEAKER)
        for fact in sorted((fact for hop in hops for fact in hop), reverse=True):
            if span := find_span(entity.span, _sentence(self.facts[fact], ".")):
                return span
        raise Unfit

    def ask(
        self, text: str, tag: str, hops: Hops = (), answer: str | Sequence[Entity] = (), bridge: bool = False
    ) -> None:
        """Adds a question. The answer is a word, the entities to copy, or empty if it is not known."""
        fact_hops = self._fact_hops(hops)
        kind: Kind
        if isinstance(answer, str):
            kind, spans = "word", [answer]
        else:
            spans = [self._copy(entity, fact_hops) for entity in answer]
            kind = "bridge" if bridge else "list" if len(spans) > 1 else "span" if spans else "unknown"
        question = Question(self._frame(text, tag), len(self.facts), kind, tuple(spans), fact_hops, tag)
        require(not any(_repeats(question, earlier) for earlier in self.questions))
        self.questions.append(question)

    def _frame(self, question: str, tag: str) -> str:
        talk, frames = phrasings("talk"), []
        if _OPEN_QUESTION.match(question):
            frames = talk["question"] + talk["open question"]
        elif _CLOSED_QUESTION.match(question) and tag == "yes/no":
            frames = talk["question"] + talk["closed question"]
        mark = "." if _REQUEST.match(question) else "?"
        if frames and self.rng.random() < self._chattiness:
            question = fill(self.rng.choice(frames), X=question)
        return _sentence(question, mark)

    def attempt(self, moves: Mapping[Callable[[], None], float], tries: int = 50) -> None:
        """Makes one of the moves, drawn by weight from those that the story so far allows."""
        for move in self.rng.choices(list(moves), list(moves.values()), k=tries):
            try:
                return move()
            except Unfit:
                continue
        return None

    def play(
        self,
        length: int,
        facts: Mapping[Callable[[], None], float],
        questions: Mapping[Callable[[], None], float],
    ) -> Story:
        """Interleaves facts and questions. Raises Unfit if too few of either could be made."""
        rng = self.rng
        wanted = rng.randint(4, 7)  # a follow-up may add one
        stops = sorted(
            min(length, rng.randint(max(3, length // 3), length + length // 3)) for _ in range(wanted)
        )
        for stop in [*stops[:-1], length]:
            for _ in range(2 * length):
                if len(self.facts) < stop:
                    self.attempt(facts)
            if len(self.questions) < 7:
                self.attempt(questions)
        require(len(self.facts) >= 6 and len(self.questions) >= 4)
        return Story(tuple(_sentence(fact, ".") for fact in self.facts), tuple(self.questions))
