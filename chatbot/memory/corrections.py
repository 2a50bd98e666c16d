"""Changes to facts after they were told. Each runs inside one write transaction."""

import re
from collections.abc import Sequence
from sqlite3 import Connection

from chatbot.errors import ChatbotError
from chatbot.memory import changes, facts, forgetting, texts, transcript, wordings
from chatbot.memory.changes import Change
from chatbot.memory.facts import Entry, NewFact
from chatbot.memory.fingerprints import Fingerprints
from chatbot.memory.index import WordIndex
from chatbot.memory.origins import Journal
from chatbot.memory.traces import erase_traces
from chatbot.results import Action, Fact
from chatbot.text.cleaning import as_fact


def store(db: Connection, new: NewFact) -> Fact:
    positions = facts.take_positions(db, 1)
    (fact,) = facts.insert(db, positions, [new])
    transcript.add_turn(db, positions, new.told)
    changes.push(db, Change("tell", [(fact.id, fact.id)]))
    return fact


def keep(db: Connection, line: int | None) -> Fact:
    position, text, told = transcript.take_line(db, line)
    (fact,) = facts.insert(db, [position], [NewFact(text, told)])
    changes.push(db, Change("tell", [(fact.id, fact.id)]))
    return fact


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
    first, *others = sorted({facts.entry(db, each) for each in (fact, fact if other is None else other)})
    following = WordIndex(db).following(first.position, 1)
    if other is None and not following:
        raise ChatbotError(f"fact {fact} is the last one, so there is nothing to join to it")
    if other is not None and (not following or following != [each.position for each in others]):
        raise ChatbotError(f"facts {fact} and {other} are not neighbours")
    both = [first, *facts.entries(db, "place = ?", following[0])]
    text = as_fact(" ".join(each.text for each in facts.of_entries(db, both)))
    return _reword(db, "join", both, {first.number: text})[0]


def _reword(db: Connection, action: Action, old: Sequence[Entry], new_texts: dict[int, str]) -> list[Fact]:
    """The old wording stays in `texts`, for undo, until its change leaves the stack."""
    gone, fingerprint, journal = facts.of_entries(db, old), Fingerprints(db).of_text, Journal(db)
    past = []
    for entry, fact in zip(old, gone, strict=True):
        if entry.file_id == old[0].file_id:
            past.append(wordings.load(db, fact.id, fingerprint(fact.text), entry.wordings_id))
        else:  # The joined fact leaves its own file, which must not bring it in again.
            forgetting.keep_out(db, journal, [entry], [fact])
    new = [
        old[0]._replace(
            number=number,
            text_id=texts.add(db, text),
            context_id=facts.add_context(db, gone[0].context),
            wordings_id=wordings.add(db, past),
        )
        for number, text in new_texts.items()
    ]
    changes.apply(db, action, old, new, [(each.number, each.number) for each in new[1:]], journal)
    erase_traces(db, gone, for_good=False)
    return facts.of_entries(db, new)
