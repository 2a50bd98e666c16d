"""Changes to facts after they were told. Each runs inside one write transaction."""

import re
from collections.abc import Iterable, Sequence
from sqlite3 import Connection

from chatbot.errors import ChatbotError
from chatbot.memory import changes, facts, texts, transcript
from chatbot.memory.changes import Change
from chatbot.memory.facts import Entry, NewFact
from chatbot.memory.index import WordIndex
from chatbot.memory.rows import Position
from chatbot.memory.traces import erase_traces
from chatbot.results import Action, Fact, Undone
from chatbot.text.cleaning import as_fact


def store(db: Connection, new: NewFact) -> Fact:
    positions = facts.take_positions(db, 1)
    (fact,) = facts.insert(db, {positions[0]: new})
    transcript.add_turn(db, positions, new.told)
    changes.push(db, Change("tell", fact.id, fact.id))
    return fact


def keep(db: Connection, line: int | None) -> Fact:
    position, text, told = transcript.take_line(db, line)
    (fact,) = facts.insert(db, {position: NewFact(text, told)})
    changes.push(db, Change("tell", fact.id, fact.id))
    return fact


def drop_turn(db: Connection, positions: Sequence[Position], change: int | None) -> None:
    """Takes back a message that failed part way."""
    db.execute("DELETE FROM changes WHERE id = ?", (change,))
    transcript.erase_lines(db, positions)
    erase_traces(db, _remove(db, positions[0], positions[-1], ()), for_good=True)


def edit(db: Connection, fact: int, text: str) -> Fact:
    return _reword(db, "edit", [facts.entry(db, fact)], {fact: text})[0]


def split(db: Connection, fact: int, at: str | int) -> list[Fact]:
    text = facts.get(db, fact).text
    if isinstance(at, str):
        words = r"\s+".join(map(re.escape, at.split()))
        matches = (
            re.compile(rf"(?<!\w){words}{end}", re.IGNORECASE).search(text, 1) for end in (r"(?!\w)", "")
        )
        if not words or not (found := next(filter(None, matches), None)):
            raise ChatbotError(f"fact {fact} has no {at!r} after its first word")
        at = found.start()
    if not 0 < at < len(text):
        raise ChatbotError(f"that would leave a part of fact {fact} empty")
    (second,) = facts.take_numbers(db, 1)
    return _reword(db, "split", [facts.entry(db, fact)], {fact: text[:at].strip(), second: text[at:].strip()})


def join(db: Connection, fact: int, other: int | None) -> Fact:
    places = sorted({facts.entry(db, each).place for each in (fact, fact if other is None else other)})
    following = WordIndex(db).following(places[0], 1)
    if other is None and not following:
        raise ChatbotError(f"fact {fact} is the last one, so there is nothing to join to it")
    if other is not None and (not following or following != places[1:]):
        raise ChatbotError(f"facts {fact} and {other} are not neighbours")
    both = facts.entries(db, places[0], following[0])
    text = as_fact(" ".join(facts.at_position(db, entry.place).text for entry in both))
    return _reword(db, "join", both, {both[0].number: text})[0]


def _reword(db: Connection, action: Action, old: Sequence[Entry], wordings: dict[int, str]) -> list[Fact]:
    """The old wording stays in `texts`, for undo, until its change leaves the stack."""
    gone = [facts.at_position(db, entry.place) for entry in old]
    new = [
        old[0]._replace(
            number=fact, text_id=texts.add(db, text), context_id=facts.add_context(db, gone[0].context)
        )
        for fact, text in wordings.items()
    ]
    facts.replace(db, old[0].place, old[-1].place, new)
    changes.push(db, Change(action, new[0].number, new[-1].number, tuple(old)))
    erase_traces(db, gone, for_good=False)
    return [facts.get(db, fact) for fact in wordings]


def forget(db: Connection, ids: Iterable[int]) -> list[Fact]:
    entries = [facts.entry(db, fact) for fact in dict.fromkeys(ids)]
    gone = [fact for entry in entries for fact in _remove(db, entry.place, entry.place, ())]
    if gone:
        changes.trim(db, 0)
        erase_traces(db, gone, for_good=True)
    # A file's fingerprints keep its forgotten facts from coming back, until none of its facts is left.
    db.executemany(
        """DELETE FROM imports WHERE path = :path AND NOT EXISTS (
            SELECT 1 FROM imports JOIN entries ON place >= start AND place < stop WHERE path = :path)""",
        ({"path": path} for path in {fact.origin for fact in gone if fact.origin}),
    )
    return gone


def undo(db: Connection) -> Undone:
    change = changes.pop(db)
    first, last = facts.entry(db, change.first).place, facts.entry(db, change.last).place
    gone = _remove(db, first, last, change.replaced)
    erase_traces(db, gone, for_good=not change.replaced)
    if change.action == "import":
        db.execute("DELETE FROM imports WHERE stop > ?", (first,))
    return Undone(change.action, tuple(gone), tuple(facts.get(db, entry.number) for entry in change.replaced))


def _remove(db: Connection, first: int, last: int, instead: Sequence[Entry]) -> list[Fact]:
    gone = list(facts.between(db, first, last).values())
    text_ids = [text_id for entry in facts.entries(db, first, last) for text_id in entry.text_ids]
    facts.replace(db, first, last, instead)
    texts.erase(db, text_ids)
    return gone
