"""The conversation so far. It refers to facts and holds no copy of them, so it follows every correction."""

import json
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from datetime import datetime
from sqlite3 import Connection
from typing import Any

from chatbot.answering import phrasing
from chatbot.answering.proposal import Exchange, Hop, Proposal, Support
from chatbot.errors import ChatbotError
from chatbot.memory import facts, texts
from chatbot.memory.index import NEWEST
from chatbot.results import Answer, Line, Reply

_LINES = """SELECT place, said.text, answer.text FROM lines
    JOIN texts AS said ON said.id = text_id LEFT JOIN texts AS answer ON answer.id = answer_id"""


def add_turn(db: Connection, start: int, at: datetime) -> None:
    """Makes one message of the facts and lines since place `start`."""
    db.execute("INSERT INTO turns VALUES (?, ?, ?)", (start, facts.next_place(db), at.isoformat()))


def add_line(db: Connection, text: str, answer: Answer | None) -> Line:
    (place,) = facts.take_places(db, 1)
    answer_id = texts.add(db, _encode(answer)) if answer else None
    db.execute("INSERT INTO lines VALUES (?, ?, ?)", (place, texts.add(db, text), answer_id))
    cited = story_ids(answer.hops, answer.proposals, chosen=True) if answer else ()
    db.executemany("INSERT INTO citations VALUES (?, ?)", ((fact, place) for fact in cited))
    return Line(place, text, "question" if answer else "small talk")


def exchanges(db: Connection, limit: int) -> list[Exchange]:
    """The latest questions since the last fact, oldest first."""
    query = f"""{_LINES} WHERE place > (SELECT coalesce(max(place), 0) FROM entries) AND answer_id NOT NULL
        ORDER BY place DESC LIMIT ?"""
    return [Exchange(said, json.loads(answer)["answer"]) for _, said, answer in db.execute(query, (limit,))][
        ::-1
    ]


def latest_answer(db: Connection) -> Answer:
    if not (row := db.execute(f"{_LINES} WHERE answer_id NOT NULL ORDER BY place DESC LIMIT 1").fetchone()):
        raise ChatbotError("there is no answer to explain; ask a question first")
    return _decode(db, row[2])


def replies(db: Connection, limit: int | None, before: int | None, after: int | None) -> list[Reply]:
    order = "DESC" if after is None else "ASC"
    query = f"SELECT * FROM turns WHERE start > ? AND start < ? ORDER BY start {order} LIMIT ?"
    turns = db.execute(query, (after or 0, before or NEWEST, -1 if limit is None else min(limit, NEWEST)))
    return [_reply(db, *turn) for turn in sorted(turns)]


def _reply(db: Connection, start: int, stop: int, at: str) -> Reply:
    stored = facts.between(db, start, stop - 1)
    rows = db.execute(f"{_LINES} WHERE place >= ? AND place < ? ORDER BY place", (start, stop)).fetchall()
    lines = tuple(Line(place, said, "question" if answer else "small talk") for place, said, answer in rows)
    answers = tuple(_decode(db, answer) for _, _, answer in rows if answer)
    parts = sorted([*((place, fact.text) for place, fact in stored.items()), *(row[:2] for row in rows)])
    message = " ".join(text for _, text in parts)
    when = facts.stored_date(at)
    return Reply(start, when, message, tuple(stored.values()), answers, lines, phrasing.remark(lines))


def take_line(db: Connection, place: int | None) -> tuple[int, str, str]:
    """Removes a line and returns its place, words and date. By default: the latest, small talk first."""
    turn = "FROM turns WHERE start <= {} ORDER BY start DESC LIMIT 1"
    if place is None:
        latest = f"SELECT start {turn.format('(SELECT max(place) FROM lines)')}"
        query = f"{_LINES} WHERE place >= ({latest}) ORDER BY answer_id NOT NULL, place DESC"
        row = db.execute(query).fetchone()
    else:
        row = db.execute(f"{_LINES} WHERE place = ?", (place,)).fetchone()
    if not row:
        raise ChatbotError("there is no small talk or question to keep as a fact")
    (at,) = db.execute(f"SELECT at {turn.format('?')}", (row[0],)).fetchone()
    _erase_lines(db, [row[0]])
    return row[0], row[1], at


def erase_where(db: Connection, cited: Collection[int], betrays: Callable[[str], bool]) -> None:
    """Erases the exchanges that rest on the cited facts, lines that betray them, and emptied messages."""
    said = db.execute("SELECT place, text FROM lines JOIN texts ON texts.id = text_id").fetchall()
    citing = {line for fact, line in db.execute("SELECT number, line FROM citations") if fact in cited}
    _erase_lines(db, [place for place, text in said if place in citing or betrays(text)])
    db.execute(
        """DELETE FROM turns WHERE NOT EXISTS (SELECT 1 FROM entries WHERE place >= start AND place < stop)
            AND NOT EXISTS (SELECT 1 FROM lines WHERE place >= start AND place < stop)"""
    )


def _erase_lines(db: Connection, places: Iterable[int]) -> None:
    for place in places:
        ids = db.execute("SELECT text_id, answer_id FROM lines WHERE place = ?", (place,)).fetchone()
        texts.erase(db, filter(None, ids))
        db.execute("DELETE FROM lines WHERE place = ?", (place,))
        db.execute("DELETE FROM citations WHERE line = ?", (place,))


def story_ids(hops: Iterable[Hop], proposals: Iterable[Proposal], *, chosen: bool) -> set[int]:
    """The ids of the user's facts that were chosen or, without `chosen`, so much as weighed."""
    every = [*hops, *(hop for proposal in proposals for hop in proposal.hops)]
    seen = (fact for hop in every for fact in (hop.chosen if chosen else (*hop.chosen, *hop.candidates)))
    return {fact.id for fact in seen if fact.source == "story"}


def map_story_supports(answer: Answer, change: Callable[[Support], Support | None]) -> Answer:
    """Changes each of the user's facts in the answer's hops; None drops it."""

    def supports(found: Iterable[Support]) -> tuple[Support, ...]:
        return tuple(filter(None, (change(fact) if fact.source == "story" else fact for fact in found)))

    def hops(found: Iterable[Hop]) -> tuple[Hop, ...]:
        return tuple(Hop(supports(hop.candidates), supports(hop.chosen)) for hop in found)

    proposals = tuple(replace(proposal, hops=hops(proposal.hops)) for proposal in answer.proposals)
    return replace(answer, hops=hops(answer.hops), proposals=proposals)


def _encode(answer: Answer) -> str:
    def plain(value: Any) -> object:
        if isinstance(value, Support):
            text = "" if value.source == "story" else value.text
            return [int(value.id), text, float(value.score), value.source, value.pack]
        if isinstance(value, datetime):
            return value.isoformat()
        return vars(value) if isinstance(value, Answer | Proposal | Hop) else float(value)

    return json.dumps(answer, default=plain, separators=(",", ":"))


def _decode(db: Connection, encoded: str) -> Answer:
    def hops(found: list[dict[str, list[Any]]]) -> tuple[Hop, ...]:
        return tuple(Hop(**{key: tuple(Support(*row) for row in hop[key]) for key in hop}) for hop in found)

    def with_text(support: Support) -> Support | None:
        row = db.execute("SELECT text FROM facts WHERE number = ?", (support.id,)).fetchone()
        return Support(support.id, row[0], support.score) if row else None

    fields = json.loads(encoded)
    fields["hops"] = hops(fields["hops"])
    fields["proposals"] = tuple(
        Proposal(**each | {"hops": hops(each["hops"])}) for each in fields["proposals"]
    )
    fields["told"] = fields["told"] and facts.stored_date(fields["told"])
    return map_story_supports(Answer(**fields), with_text)
