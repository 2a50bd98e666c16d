"""The way of one message through the memory and the networks."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from sqlite3 import Connection
from typing import TYPE_CHECKING

from chatbot.answering import phrasing
from chatbot.answering.proposal import Hop, Support
from chatbot.memory import changes, facts, transcript
from chatbot.memory.database import Database
from chatbot.memory.index import WordIndex
from chatbot.models import Models
from chatbot.results import Answer, Fact, Line, Reply
from chatbot.text.cleaning import as_fact, printable

if TYPE_CHECKING:
    from chatbot.segmenter.network import Segment

_FOLLOW_UP_REACH = 3


def receive(database: Database, models: Models, message: str, segments: Sequence[Segment]) -> Reply:
    """Takes in the segments in order, in one transaction."""
    if any(segment.kind == "question" for segment in segments):
        models.answerer()  # Other writers should not wait while it loads.
    stored: list[Fact] = []
    answers: list[Answer] = []
    unstored: list[Line] = []
    with database.write() as db:
        at, start = facts.now(), facts.next_place(db)
        for kind, run in groupby(segments, lambda segment: segment.kind):
            texts = [as_fact(segment.text) for segment in run]
            if kind == "statement":
                ids = facts.append(db, [(text, at) for text in texts])
                stored += [Fact(fact, text, at) for fact, text in zip(ids, texts, strict=True)]
                continue
            for text in texts:
                answer = _answer(db, models, text) if kind == "question" else None
                unstored.append(transcript.add_line(db, text, answer))
                answers += [answer] if answer else []
        transcript.add_turn(db, start, at)
        if stored:
            changes.push(db, changes.Change("tell", stored[0].id, stored[-1].id))
    said = printable(message).strip()
    return Reply(start, at, said, tuple(stored), tuple(answers), tuple(unstored), phrasing.remark(unstored))


def _answer(db: Connection, models: Models, question: str) -> Answer:
    verdict = models.answer(question, WordIndex(db), transcript.exchanges(db, _FOLLOW_UP_REACH))
    winner = verdict.winner
    hops: tuple[Hop, ...] = winner.hops if winner else ()
    found = {
        place: facts.at_place(db, place)
        for place in transcript.story_ids(hops, verdict.proposals, chosen=False)
    }

    def with_fact_id(support: Support) -> Support:
        return Support(found[support.id].id, support.text, float(support.score))

    used = [found[fact.id] for hop in hops for fact in hop.chosen if fact.source == "story"]
    short = winner.answer if winner else None
    told = phrasing.date_that_matters(question, short, used)
    answer = Answer(
        question=question,
        answer=short,
        phrase=phrasing.phrase(question, short, used, told),
        source=winner.source if winner else None,
        confidence=float(winner.confidence) if winner else 0.0,
        hops=hops,
        proposals=verdict.proposals,
        reason=verdict.reason,
        told=told,
        working=winner.working if winner else None,
    )
    return transcript.map_story_supports(answer, with_fact_id)
