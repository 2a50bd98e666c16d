"""The table network: shortlists tables, scores the queries that a question could mean, and runs the best."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from chatbot.knowledge.lexicon import Lexicon
from chatbot.knowledge.tables.changes import new_text
from chatbot.knowledge.tables.features import Candidates
from chatbot.knowledge.tables.linking import word_links
from chatbot.knowledge.tables.profile import Profile
from chatbot.knowledge.tables.queries import Condition, Query, Result, rows_meeting, run
from chatbot.knowledge.tables.question import Question
from chatbot.knowledge.tables.table import Table
from chatbot.knowledge.tables.wording import answer_of
from chatbot.locations import CHECKPOINTS
from chatbot.runtime.graphs import open_graph
from chatbot.runtime.vectors import Floats, shipped_vectors
from chatbot.text.words import informative

LONGEST_QUESTION = 48
MOST_TABLES = 3
_WORTH_RUNNING = 0.03
_LEAST_CHANGE_CHANCE = 0.6
_LEAST_LIKENESS = 0.3
_NO_DIFFERENCE, _WHOLE_WORD = 0.05, 0.5  # in how well a table accounts for a word
# On sheets unlike those that it was trained on, the scorer's odds are too high by about this factor.
_OVERCONFIDENCE = 1.5


class Scored(NamedTuple):
    table: Table
    query: Query
    chance: float


@dataclass(frozen=True)
class Finding:
    """The likeliest answer. With no `answer`, the table lacks the row or the cell that is asked for."""

    table: Table
    query: Query
    result: Result | None
    answer: str | None
    confidence: float
    # The chance that the question is about the tables at all.
    relevance: float


class Change(NamedTuple):
    row: int
    column: int
    text: str
    chance: float


class TableNetwork:
    def __init__(self, checkpoint: Path = CHECKPOINTS / "tables") -> None:
        self._graph = open_graph(checkpoint / "queries.onnx")
        vocabulary = self._graph.get_modelmeta().custom_metadata_map["vocabulary"].split()
        self.lexicon = Lexicon(shipped_vectors(), vocabulary)

    def read(self, text: str, today: date, is_statement: bool = False) -> Question | None:
        if len(text) > 20 * LONGEST_QUESTION:
            return None
        question = Question(self.lexicon, text, today, is_statement)
        return question if 0 < len(question) <= LONGEST_QUESTION else None

    def links(self, question: Question, table: Table) -> list[Condition]:
        return word_links(self.lexicon, question, table)

    def shortlist(self, question: Question, tables: Sequence[Table]) -> list[Table]:
        """The tables whose cells, titles and name account for most of the question's words."""
        if len(tables) <= MOST_TABLES:
            return list(tables)
        words = [self.lexicon.word(token) for token in informative(question.lower)] or question.words
        terms, vectors = [word.term for word in words], np.array([word.vector for word in words])
        merits = np.zeros((len(tables), len(words)), "f4")
        for merit, table in zip(merits, tables, strict=True):
            profile = self._profile(table)
            merit[:] = ((profile.word_vectors @ vectors.T).max(0) - _LEAST_LIKENESS).clip(0) / (
                1 - _LEAST_LIKENESS
            )
            merit[[bool(len(entries)) for entries in table.cells_holding(terms)]] = 1
            for number in question.numbers:
                if table.has_code(number.value):
                    merit[[term == question.terms[number.span[-1]] for term in terms]] = 1
        # A word that every table has tells them apart least.
        weights = np.array([word.weight for word in words]) / np.sqrt(1 + merits.sum(0))
        best = np.argsort(-(merits @ weights), kind="stable")[:MOST_TABLES]
        # Where one of several like tables holds the row that is named, the others need no scoring.
        lacking = merits[best[0]] - merits[best]
        outdone = (lacking.min(1) > -_NO_DIFFERENCE) & (lacking.max(1) > _WHOLE_WORD)
        return [tables[number] for number in best[~outdone]]

    def find(self, question: Question, tables: Sequence[Table]) -> Finding | None:
        """Queries that give one answer add up their chances."""
        scored = self._scored(question, tables)[0]
        findings: dict[str | None, Finding] = {}
        relevance = sum(each.chance for each in scored)
        for table, query, chance in scored:
            if chance < _WORTH_RUNNING:
                break
            result = run(table, query)
            answer = result and answer_of(query, result, question.today)
            key = answer and answer.casefold()
            first = findings.get(key) or Finding(table, query, result, answer, 0, relevance)
            findings[key] = replace(first, confidence=first.confidence + chance)
        if not (best := max(findings.values(), key=lambda each: each.confidence, default=None)):
            return None
        doubt = _OVERCONFIDENCE * max(0, 1 - best.confidence)
        return replace(best, confidence=best.confidence / (best.confidence + doubt))

    def _profile(self, table: Table) -> Profile:
        if not isinstance(profile := table.derived.get(self), Profile):
            profile = table.derived[self] = Profile(self.lexicon, table)
        return profile

    def _scored(self, question: Question, tables: Sequence[Table]) -> tuple[list[Scored], Floats]:
        """The queries, likeliest first; and each token's log odds of being a cell's new text."""
        found: list[tuple[Table, Query]] = []
        odds, is_value = [0.0], np.zeros(0, "f4")
        for table in tables:
            candidates = Candidates(self.lexicon, question, self._profile(table))
            choices, scores, is_value = self._graph.run(None, candidates.inputs)
            real = choices[:, 0] >= 0
            found += [(table, candidates.query(*choice)) for choice in choices[real].tolist()]
            odds += scores[real].tolist()
        chances = np.exp(odds[1:] - np.logaddexp.reduce(odds)).tolist()
        scored = [Scored(*each, chance) for each, chance in zip(found, chances, strict=True)]
        return sorted(scored, key=lambda each: -each.chance), is_value

    def change(self, statement: str, told: date, table: Table) -> Change | None:
        """The cell to which a statement gives a new text, if it names one row and surely does."""
        if not (question := self.read(statement, told, is_statement=True)):
            return None
        scored, is_value = self._scored(question, [table])
        chances: defaultdict[tuple[int, int, str], float] = defaultdict(float)
        for _, ((_, column, _, _), conditions), chance in scored:
            assert column is not None
            naming = [each for each in conditions if each.column is not column]
            if not naming or chance < _WORTH_RUNNING:
                continue
            rows = np.flatnonzero(rows_meeting(table, naming))
            text = new_text(question, is_value, column, int(rows[0]), conditions) if len(rows) == 1 else None
            if text is not None:
                chances[int(rows[0]), table.columns.index(column), text] += chance
        best = max(chances, key=chances.__getitem__, default=None)
        return Change(*best, chances[best]) if best and chances[best] >= _LEAST_CHANGE_CHANCE else None


@cache
def shipped_network() -> TableNetwork:
    return TableNetwork()
