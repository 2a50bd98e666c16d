"""Answers from tables together with the story memory: a told fact may overrule a cell, or lead to a row."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from chatbot.answering.proposal import Hop, Proposal, Support
from chatbot.knowledge.tables.cells import cell_words
from chatbot.knowledge.tables.network import Change, Finding, TableNetwork
from chatbot.knowledge.tables.queries import Operation, rows_meeting
from chatbot.knowledge.tables.question import Question
from chatbot.knowledge.tables.table import Table
from chatbot.knowledge.tables.wording import MOST_LISTED, working_of
from chatbot.memory.index import NEWEST, WordIndex
from chatbot.results import STRUCK_OUT, TO_DO, Fact
from chatbot.text.words import informative, stem_hashes, term_of, terms_of, words_of

# So many of the newest facts are looked through for changes, and so many for each word of the question.
NEWEST_FACTS, FACTS_PER_WORD = 500, 20
MOST_CHANGES_READ = 100
_MOST_BRIDGES = 2
_DETERMINERS = frozenset({"my", "our", "the"})

Changes = dict[tuple[int, int], tuple[Change, Fact]]


@dataclass(frozen=True)
class TableAnswer:
    proposal: Proposal
    # The chance that the question is about a table, even one that cannot answer it.
    relevance: float = 0.0
    # Whether a told fact went into it.
    uses_story: bool = False
    # What the user must say before the table can answer.
    date_question: str | None = None


class TableAnswerer:
    """For one question. `ask_story` gives the story memory's proposal if it is a sure one."""

    def __init__(
        self,
        network: TableNetwork,
        tables: Sequence[Table],
        memory: WordIndex,
        ask_story: Callable[[str], Proposal | None],
    ) -> None:
        self._network, self._tables, self._memory, self._ask_story = network, tables, memory, ask_story
        self._today = memory.now.date()

    def answer(self, text: str, story: Proposal | None, least_confidence: float) -> TableAnswer:
        """`story` is the story memory's own answer, if it is sure."""
        if not (question := self._network.read(text, self._today)):
            return TableAnswer(Proposal("knowledge"))
        direct = self._answer(question, story)
        if direct.proposal.answer is None or direct.proposal.confidence < least_confidence:
            for bridge, rewritten in self._bridges(question):
                onward = self._answer(rewritten, None).proposal
                if (
                    onward.answer
                    and (confidence := onward.confidence * bridge.confidence) >= least_confidence
                ):
                    return TableAnswer(
                        replace(onward, confidence=confidence, hops=bridge.hops + onward.hops), 1, True
                    )
        return direct

    def _answer(self, question: Question, story: Proposal | None) -> TableAnswer:
        edited = {}
        facts = self._facts(question, NEWEST_FACTS)
        for table in self._network.shortlist(question, self._tables):
            changes = self._changes(table, facts)
            edited[_with_changes(table, changes)] = table, changes
        if not (finding := self._network.find(question, list(edited))):
            return TableAnswer(Proposal("knowledge"))
        if finding.result is None or finding.answer is None:
            head, conditions = finding.query
            unsure = [
                each
                for each in (head.column, head.key, *(each.column for each in conditions))
                if each and each.unsure
            ]
            return TableAnswer(
                Proposal("knowledge"), finding.relevance, False, unsure[0].date_question() if unsure else None
            )
        table, changes = edited[finding.table]
        rows, chance = finding.result.rows, finding.confidence
        told = {fact.id: fact for _, fact in changes.values()}
        if (
            story
            and told.keys().isdisjoint(each.id for each in story.supports)
            and self._overrules(story, finding)
        ):
            row = _support(table, int(rows[0]), chance, superseded=True)
            return TableAnswer(
                replace(story, hops=(Hop((row,), (row,)), *story.hops)), finding.relevance, True
            )
        bearing = [(change, fact) for change, fact in changes.values() if _bears_on(change, finding)][
            -MOST_LISTED:
        ]
        overruled = {change.row for change, _ in bearing}
        through = [row for each in finding.query.conditions for row in each.through]
        steps = [[row] for row in through] + [[*dict.fromkeys([*rows[:MOST_LISTED].tolist(), *overruled])]]
        hops = [tuple(_support(table, row, chance, row in overruled) for row in step) for step in steps]
        hops.append(tuple(Support.of(fact, change.chance) for change, fact in bearing))
        proposal = Proposal(
            "knowledge",
            finding.answer,
            chance,
            tuple(Hop(each, each) for each in hops if each),
            working=working_of(finding.query, finding.result),
        )
        return TableAnswer(proposal, finding.relevance, bool(bearing))

    def _facts(self, question: Question, newest: int) -> list[Fact]:
        """The newest facts and those that share a word with the question, oldest first."""
        places = set(self._memory.preceding(NEWEST, newest))
        for term in terms_of(question.text):
            places.update(self._memory.holding(term, FACTS_PER_WORD))
        found = self._memory.facts(places)
        return [found[place] for place in sorted(found, key=lambda place: (found[place].told, place))]

    def _changes(self, table: Table, facts: Sequence[Fact]) -> Changes:
        """The last change to each cell since the table was added. An open task changes nothing."""
        if self._network not in (kept := table.derived.setdefault("readers", {})):
            cached = lru_cache(4 * NEWEST_FACTS)
            kept[self._network] = (
                cached(partial(_may_name_a_row, table=table)),
                cached(partial(self._network.change, table=table)),
            )
        may_name_a_row, read = kept[self._network]
        later = [
            fact
            for fact in facts
            if fact.told >= table.added and {TO_DO, STRUCK_OUT}.isdisjoint(fact.context[-1:])
        ]
        naming = [fact for fact in later if may_name_a_row(fact.text)][-MOST_CHANGES_READ:]
        found = ((read(fact.text, fact.told.date()), fact) for fact in naming)
        return {(change.row, change.column): (change, fact) for change, fact in found if change}

    def _overrules(self, story: Proposal, finding: Finding) -> bool:
        """Whether a later fact about the same row gives another answer to a look-up."""
        assert finding.result and finding.answer and story.answer
        table, rows = finding.table, finding.result.rows
        is_look_up = finding.query.head.operation is Operation.LIST and len(rows) == 1
        naming = [
            each for each in finding.query.conditions if each.is_equality and each.span and each.count == 1
        ]
        if not (is_look_up and naming) or terms_of(story.answer) == terms_of(finding.answer):
            return False
        name = terms_of(naming[0].shown)
        later = [each for each in story.supports if each.told and each.told >= table.added]
        return name.isdisjoint(terms_of(story.answer)) and any(name & terms_of(each.text) for each in later)

    def _bridges(self, question: Question) -> Iterator[tuple[Proposal, Question]]:
        """Replaces words that a fact ties to a row, such as "my landlord", by the row's name."""
        spans: dict[range, bool] = {}
        for fact in reversed(self._facts(question, 0)):
            statement = self._network.read(fact.text, self._today, is_statement=True)
            for table in self._network.shortlist(statement, self._tables) if statement else ():
                assert statement
                for name in self._names(statement, table)[:1]:
                    if span := _shared_words(question, terms_of(fact.text) - terms_of(name)):
                        spans.setdefault(
                            span, name.istitle() and not terms_of(name) & terms_of(question.text)
                        )
            if len(spans) >= _MOST_BRIDGES:
                break
        for span, is_person in list(spans.items())[:_MOST_BRIDGES]:
            words = question.text_of(span)
            bridge = self._ask_story(f"{'Who' if is_person else 'What'} is {words}?")
            if bridge and bridge.answer and bridge.supports:
                start, end = question.offsets[span[0]][0], question.offsets[span[-1]][1]
                if rewritten := self._network.read(
                    question.text[:start] + bridge.answer + question.text[end:], self._today
                ):
                    yield bridge, rewritten

    def _names(self, statement: Question, table: Table) -> list[str]:
        """The words and numbers of a statement that could name rows."""
        links = [
            statement.text_of(each.span)
            for each in self._network.links(statement, table)
            if each.features["share"] >= 0.3
        ]
        return links + [each.text for each in statement.numbers if table.has_code(each.value)]


def _may_name_a_row(text: str, table: Table) -> bool:
    words = informative(cell_words(text[:1000]))
    has_code = any(word.isdecimal() and table.has_code(float(word)) for word in words)
    return has_code or any(map(len, table.cells_holding(stem_hashes(words))))


def _with_changes(table: Table, changes: Changes) -> Table:
    texts = {cell: change.text for cell, (change, _) in changes.items()}
    if not texts:
        return table
    if table.derived.get("changes") != texts:
        table.derived.update(changes=texts, edited=table.edited(texts))
    edited: Table = table.derived["edited"]
    return edited


def _bears_on(change: Change, finding: Finding) -> bool:
    """Whether the query reads the changed column, in a row that meets its other conditions."""
    (head, conditions), column = finding.query, finding.table.columns[change.column]
    others = [each for each in conditions if column not in (each.column, each.other)]
    if any(each.column is column and change.row in each.through for each in conditions):
        return True
    is_read = column in (head.column, head.key) or len(others) < len(conditions)
    return is_read and bool(rows_meeting(finding.table, others)[change.row])


def _shared_words(question: Question, terms: set[int]) -> range:
    """The first run of the question's words that are among the terms, with the "my" before it."""
    shared = [bool(informative(words_of(token))) and term_of(token) in terms for token in question.lower]
    if True not in shared:
        return range(0)
    start = shared.index(True)
    stop = next((at for at in range(start, len(shared)) if not shared[at]), len(shared))
    return range(start - (start > 0 and question.lower[start - 1] in _DETERMINERS), stop)


def _support(table: Table, row: int, score: float, superseded: bool) -> Support:
    return Support(row + 1, table.row_text(row), score, "knowledge", table.name, superseded)
