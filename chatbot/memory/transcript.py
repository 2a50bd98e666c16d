"""The conversation so far. It refers to facts and holds no copy of them, so it follows every correction."""

import json
from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import datetime
from sqlite3 import Connection
from typing import NamedTuple

from chatbot.answering import phrasing
from chatbot.answering.proposal import Exchange
from chatbot.errors import ChatbotError
from chatbot.memory import facts, rows, stored_answers, texts
from chatbot.memory.index import NEWEST
from chatbot.memory.rows import Position, stored_date
from chatbot.results import Answer, Fact, Line, Reply

_LINES = """SELECT place, said.text, answer.text FROM lines
    JOIN texts AS said ON said.id = text_id LEFT JOIN texts AS answer ON answer.id = answer_id"""
_IS_EMPTY = """NOT EXISTS (SELECT 1 FROM entries WHERE place >= start AND place < stop)
    AND NOT EXISTS (SELECT 1 FROM lines WHERE place >= start AND place < stop)"""


class Turn(NamedTuple):
    row: tuple[int, int, str]
    lines: Sequence[tuple[Position, str, Answer | None]]


def add_turn(db: Connection, positions: Sequence[Position], at: datetime) -> None:
    """Makes one message of the facts and lines at these positions."""
    row = (positions[0], positions[-1] + facts.SPACING, at.isoformat())
    db.execute("INSERT OR IGNORE INTO turns VALUES (?, ?, ?)", row)
    db.execute(f"DELETE FROM turns WHERE start = ? AND {_IS_EMPTY}", (positions[0],))


def add_line(db: Connection, position: Position, text: str, answer: Answer | None) -> Line:
    """An answer is not kept if one of its facts was changed or forgotten while the networks ran."""
    line = Line(position, text, "question" if answer else "small talk")
    cited = _chosen(answer) if answer else {}
    if any(not (fact := _fact(db, number)) or fact.text != words for number, words in cited.items()):
        return line
    answer_id = texts.add(db, stored_answers.encode(answer)) if answer else None
    db.execute("INSERT INTO lines VALUES (?, ?, ?)", (position, texts.add(db, text), answer_id))
    db.executemany("INSERT INTO citations VALUES (?, ?)", ((fact, position) for fact in cited))
    return line


def _fact(db: Connection, number: int) -> Fact | None:
    return next(iter(rows.select(db, "number = ?", number).values()), None)


def exchanges(db: Connection, limit: int) -> list[Exchange]:
    """The latest questions since the last fact, oldest first. A doubtful line counts as a question."""
    last_fact = f"""SELECT place FROM entries WHERE NOT EXISTS (
        SELECT 1 FROM lines JOIN texts ON texts.id = answer_id
        WHERE lines.place = entries.place - {facts.SPACING} AND json_extract(text, '$.doubtful')
    ) ORDER BY place DESC LIMIT 1"""
    query = f"{_LINES} WHERE place > coalesce(({last_fact}), 0) AND answer_id NOT NULL ORDER BY place DESC"
    found = db.execute(f"{query} LIMIT ?", (limit,)).fetchall()
    return [Exchange(said, json.loads(answer)["answer"]) for _, said, answer in reversed(found)]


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
    said = db.execute(f"{_LINES} WHERE place >= ? AND place < ? ORDER BY place", (start, stop)).fetchall()
    answered = {place: _decode(db, answer) for place, _, answer in said if answer}
    answers = tuple(answered.values())
    lines = tuple(
        Line(place, text, "question" if answer else "small talk")
        for place, text, answer in said
        if not (answer and answered[place].doubtful)
    )
    parts = sorted(
        [*((place, fact.text) for place, fact in stored.items()), *((each.id, each.text) for each in lines)]
    )
    message = " ".join(text for _, text in parts)
    when = stored_date(at)
    return Reply(start, when, message, tuple(stored.values()), answers, lines, phrasing.remark(lines))


def take_line(db: Connection, position: int | None) -> tuple[Position, str, datetime]:
    """Removes a line and returns its position, words and date. By default: the latest, small talk first."""
    turn = "FROM turns WHERE start <= {} ORDER BY start DESC LIMIT 1"
    if position is None:
        latest = f"SELECT start {turn.format('(SELECT max(place) FROM lines)')}"
        query = f"{_LINES} WHERE place >= ({latest}) ORDER BY answer_id NOT NULL, place DESC"
        row = db.execute(query).fetchone()
    else:
        row = db.execute(f"{_LINES} WHERE place = ?", (position,)).fetchone()
    if not row:
        raise ChatbotError("there is no small talk or question to keep as a fact")
    (at,) = db.execute(f"SELECT at {turn.format('?')}", (row[0],)).fetchone()
    erase_lines(db, [row[0]])
    return row[0], row[1], stored_date(at)


def citing(db: Connection, cited: Collection[int]) -> set[Position]:
    """The exchanges that rest on these facts."""
    return {line for fact, line in db.execute("SELECT number, line FROM citations") if fact in cited}


def lines_where(db: Connection, betrays: Callable[[str], bool], *, in_answers: bool = False) -> set[Position]:
    query = _LINES if in_answers else "SELECT place, text, NULL FROM lines JOIN texts ON texts.id = text_id"
    return {
        position
        for position, said, answer in db.execute(query)
        if betrays(said) or (answer and betrays(stored_answers.words_in(answer)))
    }


def drop_empty_turns(db: Connection) -> None:
    db.execute(f"DELETE FROM turns WHERE {_IS_EMPTY}")


def turn_at(db: Connection, position: int) -> Turn | None:
    """The message that holds the position, with its lines."""
    query = (
        "SELECT * FROM (SELECT * FROM turns WHERE start <= ?1 ORDER BY start DESC LIMIT 1) WHERE stop > ?1"
    )
    if not (row := db.execute(query, (position,)).fetchone()):
        return None
    said = db.execute(f"{_LINES} WHERE place >= ? AND place < ? ORDER BY place", row[:2]).fetchall()
    return Turn(row, [(at, text, _decode(db, answer) if answer else None) for at, text, answer in said])


def restore(db: Connection, turn: Turn) -> None:
    db.execute("INSERT OR IGNORE INTO turns VALUES (?, ?, ?)", turn.row)
    for line in turn.lines:
        add_line(db, *line)
    drop_empty_turns(db)


def erase_lines(db: Connection, positions: Iterable[int]) -> None:
    for position in positions:
        ids = db.execute("SELECT text_id, answer_id FROM lines WHERE place = ?", (position,)).fetchone()
        texts.erase(db, filter(None, ids or ()))
        db.execute("DELETE FROM lines WHERE place = ?", (position,))
        db.execute("DELETE FROM citations WHERE line = ?", (position,))


def _chosen(answer: Answer) -> dict[int, str]:
    """The words of the user's facts that any proposal chose, by id."""
    every = [*answer.supports, *(fact for proposal in answer.proposals for fact in proposal.supports)]
    return {fact.id: fact.text for fact in every if fact.source == "story"}


def _decode(db: Connection, encoded: str) -> Answer:
    return stored_answers.decode(encoded, lambda number: _fact(db, number))
