"""Erasing for good: facts by number, and everything that has certain words."""

import re
from collections.abc import Callable, Iterable, Sequence
from sqlite3 import Connection

from chatbot.errors import ChatbotError
from chatbot.memory import changes, facts, history, origins, texts, transcript, wordings
from chatbot.memory.facts import Entry
from chatbot.memory.fingerprints import Fingerprints
from chatbot.memory.origins import ForgottenRow, Journal
from chatbot.memory.traces import erase_traces
from chatbot.results import Fact, Mentions


def forget(db: Connection, ids: Iterable[int]) -> list[Fact]:
    entries = [facts.entry(db, fact) for fact in dict.fromkeys(ids)]
    if not entries:
        return []
    keep_out(db, Journal(db), entries, facts.of_entries(db, entries))
    return erase(db, entries)


def erase(db: Connection, entries: Sequence[Entry]) -> list[Fact]:
    """With their traces and the undo stack."""
    gone = facts.of_entries(db, entries)
    facts.replace(db, entries, ())
    texts.erase(db, facts.text_ids(entries))
    held_paths = db.execute("SELECT 1 FROM changes WHERE images != '[]' LIMIT 1").fetchone()
    changes.trim(db, 0)
    erase_traces(db, gone, for_good=True)
    # Paths lie in ordinary tables, where SQLite may have left a copy of a row.
    if origins.drop_unneeded_paths(db) or held_paths:
        texts.wipe_after_commit(db, True)
    return gone


def keep_out(db: Connection, journal: Journal, entries: Sequence[Entry], gone: Sequence[Fact]) -> None:
    """Leaves the fingerprints that stop imported facts from coming back."""
    fingerprints = Fingerprints(db)
    for entry, fact in zip(entries, gone, strict=True):
        for file in origins.files(db, "id = ?", entry.file_id) if entry.file_id else ():
            past = wordings.load(db, fact.id, fingerprints.of_text(fact.text), entry.wordings_id)
            for words in past.first.values():
                journal.save(
                    ForgottenRow(0, file.source_id, file.id, words, fingerprints.dated(words, fact.told))
                )
            for words in past.later:
                journal.save(
                    ForgottenRow(0, file.source_id, None, None, fingerprints.dated(words, fact.told))
                )


def mentions(db: Connection, words: str) -> Mentions:
    has_words = _has_words(words)
    found = facts.find(db, words, None, None, None)
    return Mentions(
        tuple(fact for fact in found if has_words(" ".join((*fact.context, fact.text)))),
        len(transcript.lines_where(db, has_words, in_answers=True)),
        history.count_where(db, has_words),
    )


def forget_words(db: Connection, words: str) -> Mentions:
    found, has_words = mentions(db, words), _has_words(words)
    transcript.erase_lines(db, transcript.lines_where(db, has_words, in_answers=True))
    history.erase_where(db, has_words)
    if found.facts:
        forget(db, [fact.id for fact in found.facts])
    elif any(map(has_words, _undoable_texts(db))):
        erase(db, ())
    transcript.drop_empty_turns(db)
    texts.wipe_after_commit(db, True)
    return found


def _undoable_texts(db: Connection) -> Iterable[str]:
    for _, change in changes.since(db, 0):
        for entry in change.replaced:
            yield " ".join(texts.get(db, row) for row in (entry.text_id, entry.context_id) if row)


def _has_words(words: str) -> Callable[[str], bool]:
    """Whole words only, so that forgetting "sam" spares "same". Scripts without spaces match anywhere."""
    if not (wanted := texts.fold(words).split()):
        raise ChatbotError("name the words to forget")
    letter = r"[^\W_\u0e00-\u0eff\u3040-\u9fff]"
    patterns = [
        re.compile(
            (f"(?<!{letter})" if re.match(letter, word[0]) else "")
            + re.escape(word)
            + (f"(?!{letter})" if re.match(letter, word[-1]) else "")
        )
        for word in wanted
    ]

    def has_words(text: str) -> bool:
        folded = text.lower() if text.isascii() else texts.fold(text)
        return all(pattern.search(folded) for pattern in patterns)

    return has_words
