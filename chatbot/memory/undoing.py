"""Undo and redo. Undoing erases words from the disk, so what a redo needs is held in the process alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from sqlite3 import Connection
from typing import NamedTuple

from chatbot.errors import ChatbotError
from chatbot.memory import changes, facts, history, origins, texts, transcript
from chatbot.memory.changes import Change
from chatbot.memory.facts import Entry
from chatbot.memory.origins import Image, Journal
from chatbot.memory.rows import Position
from chatbot.memory.traces import erase_traces
from chatbot.memory.transcript import Turn
from chatbot.results import Action, Fact, Undone
from chatbot.text.cleaning import one_line

NOTHING_TO_UNDO = "there is nothing to undo; forgetting is final, as is what came before it"


class Act(NamedTuple):
    """One thing that a chat did: a change on the stack, a message in the transcript, or both."""

    change_id: int | None
    turn: int | None = None


@dataclass(frozen=True)
class Reversal:
    """What an undo took away."""

    undone: Undone
    act: Act
    change: Change
    removed: Sequence[Entry]
    erased_texts: dict[int, str]
    restored: Sequence[Fact]
    images: Sequence[Image]
    turn: Turn | None


def undo(db: Connection, act: Act) -> Reversal:
    change = _take(db, act.change_id) if act.change_id is not None else Change("tell")
    removed = _made_by(db, change)
    turn = _take_turn(db, act, change, removed)
    if act.change_id is None and not turn:
        raise ChatbotError(NOTHING_TO_UNDO)
    gone = facts.of_entries(db, removed)
    erased = {row: texts.get(db, row) for row in facts.text_ids(removed) - facts.text_ids(change.replaced)}
    facts.replace(db, removed, _in_order(change.replaced, removed))
    texts.erase(db, erased)
    journal = Journal(db)
    journal.restore(change.images)
    _drop_stray_rows(db, journal, removed)
    lost = [fact for fact, entry in zip(gone, removed, strict=True) if entry.text_id in erased]
    erase_traces(db, lost, for_good=change.action not in ("edit", "split", "join"))

    every = restored = facts.of_entries(db, change.replaced)
    if change.images and change.action in ("import", "sync"):  # Lines that only moved are not worth showing.
        kept = {entry.text_id for entry in removed}
        restored = [
            fact for fact, each in zip(restored, change.replaced, strict=True) if each.text_id not in kept
        ]
    lines = tuple(text for _, text, _ in turn.lines) if turn else ()
    undone = Undone(change.action, tuple(lost), tuple(restored), lines)
    return Reversal(undone, act, change, removed, erased, every, journal.images, turn)


def preview(db: Connection, act: Act, limit: int) -> tuple[Action, list[Fact]] | None:
    """The kind of the change, and the first of the facts that undoing it would remove or reword."""
    for change_id, change in changes.since(db, act.change_id) if act.change_id else ():
        if change_id == act.change_id:
            return change.action, facts.of_entries(db, _made_by(db, change)[:limit])
    return None


def redo(db: Connection, reversal: Reversal) -> tuple[Act, Undone]:
    change, journal = reversal.change, Journal(db)
    old = [found for each in change.replaced for found in facts.entries(db, "number = ?", each.number)]
    is_as_left = facts.of_entries(db, old) == reversal.restored
    if not is_as_left or any(journal.present(table, row_id) != row for table, row_id, row in change.images):
        raise ChatbotError("that cannot be redone: its facts or files have changed since")
    rows = sorted(reversal.erased_texts)
    ids = dict(zip(rows, texts.add_all(db, [reversal.erased_texts[row] for row in rows]), strict=True))
    for was, now in zip(change.replaced, old, strict=True):  # An earlier redo has stored their words anew.
        ids |= {was.text_id: now.text_id, was.context_id or 0: now.context_id or 0}
        ids[was.wordings_id or 0] = now.wordings_id or 0
    new = [
        each._replace(
            text_id=ids.get(each.text_id, each.text_id),
            context_id=each.context_id and ids.get(each.context_id, each.context_id),
            wordings_id=each.wordings_id and ids.get(each.wordings_id, each.wordings_id),
        )
        for each in reversal.removed
    ]
    journal.restore(reversal.images)
    change_id = None
    if reversal.act.change_id is not None:
        change_id = changes.apply(db, change.action, old, _in_order(new, old), change.added, journal)
    if reversal.turn:
        transcript.restore(db, reversal.turn)
    undone = reversal.undone
    if undone.restored:
        erase_traces(db, undone.restored, for_good=False)
    return Act(change_id, reversal.act.turn), Undone(
        undone.action, undone.restored, undone.removed, undone.lines
    )


def _take(db: Connection, change_id: int) -> Change:
    """Takes a change off the stack, even from under others, unless they build on it."""
    stack = changes.since(db, change_id)
    found_id, change = next(stack, (0, None))
    if not change or found_id != change_id:
        raise ChatbotError(NOTHING_TO_UNDO)
    numbers = {each.number for each in change.replaced}
    for _, later in stack:
        shares_facts = any(each.number in numbers or change.has_added(each.number) for each in later.replaced)
        if shares_facts or set(later.source_ids) & set(change.source_ids):
            raise ChatbotError(
                f"a later {later.action} builds on this {change.action}; `chatbot undo` takes that back"
            )
    changes.drop(db, change_id)
    return change


def _made_by(db: Connection, change: Change) -> list[Entry]:
    runs = [*change.added, *((each.number, each.number) for each in change.replaced)]
    return sorted(each for run in runs for each in facts.entries(db, "number BETWEEN ? AND ?", *run))


def _take_turn(db: Connection, act: Act, change: Change, removed: Sequence[Entry]) -> Turn | None:
    """A chat's own message goes with its questions and small talk."""
    if act.turn is None:
        turn = transcript.turn_at(db, removed[0].position) if change.action == "tell" and removed else None
        return turn and turn._replace(lines=())
    if turn := transcript.turn_at(db, act.turn):
        transcript.erase_lines(db, [position for position, _, _ in turn.lines])
        said = [text for _, text, _ in turn.lines]
        history.erase_where(db, lambda typed: bool(said) and all(text in one_line(typed) for text in said))
    return turn


def _in_order(entries: Sequence[Entry], present: Sequence[Entry]) -> list[Entry]:
    """Facts may have moved up since these entries were current."""
    positions = {each.number: each.position for each in present}
    placed: list[Entry] = []
    for each in sorted(entries):
        least = placed[-1].position + 1 if placed else 0
        position = positions.get(each.number) or Position(max(each.position, least))
        placed.append(each._replace(position=position))
    return placed


def _drop_stray_rows(db: Connection, journal: Journal, removed: Sequence[Entry]) -> None:
    """What is left of an undone import: files that gave no facts later on, and rows of the first release."""
    if journal.images:
        for file in origins.files(db, "source_id NOT IN (SELECT id FROM sources)"):
            journal.delete(file)
    db.executemany(
        "DELETE FROM imports WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM entries WHERE import_id = ?1)",
        ((file_id,) for file_id in {each.file_id for each in removed if each.file_id}),
    )
