"""The form in which the transcript stores an answer: one JSON object, which states its version.

Version 1 has no "version", "working" or "doubtful", and its supports end after `pack`.
A support is an array:

    id, text, score, source, pack, superseded, context, told, origin, line

The user's own facts are stored by id alone, with an empty text, and are looked up when the answer is read.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from chatbot.answering.proposal import Hop, Proposal, Support
from chatbot.errors import ChatbotError
from chatbot.memory.rows import stored_date
from chatbot.results import Answer, Fact

VERSION = 2
_DEFAULTS: list[Any] = [False, (), None, None, None]
FindFact = Callable[[int], Fact | None]


def encode(answer: Answer) -> str:
    proposals = [
        {
            "source": proposal.source,
            "answer": proposal.answer,
            "confidence": float(proposal.confidence),
            "hops": _encode_hops(proposal.hops),
            "bridge": proposal.bridge,
            "working": proposal.working,
        }
        for proposal in answer.proposals
    ]
    fields = {
        "version": VERSION,
        "question": answer.question,
        "answer": answer.answer,
        "phrase": answer.phrase,
        "source": answer.source,
        "confidence": float(answer.confidence),
        "hops": _encode_hops(answer.hops),
        "proposals": proposals,
        "reason": answer.reason,
        "doubtful": answer.doubtful,
        "told": answer.told and answer.told.isoformat(),
        "working": answer.working,
    }
    return json.dumps(fields, separators=(",", ":"))


def _encode_hops(hops: Iterable[Hop]) -> list[dict[str, object]]:
    return [
        {"candidates": [*map(_encode_support, hop.candidates)], "chosen": [*map(_encode_support, hop.chosen)]}
        for hop in hops
    ]


def _encode_support(fact: Support) -> list[object]:
    is_own = fact.source == "story"
    row = [
        int(fact.id),
        "" if is_own else fact.text,
        float(fact.score),
        fact.source,
        fact.pack,
        fact.superseded,
    ]
    return (
        row if is_own else [*row, fact.context, fact.told and fact.told.isoformat(), fact.origin, fact.line]
    )


def decode(encoded: str, find: FindFact) -> Answer:
    """A fact that `find` no longer has is left out."""
    fields = json.loads(encoded)
    if fields.get("version", 1) > VERSION:
        raise ChatbotError("the transcript was written by a newer chatbot; upgrade this one to read it")
    proposals = (
        Proposal(
            source=each["source"],
            answer=each["answer"],
            confidence=each["confidence"],
            hops=_decode_hops(each["hops"], find),
            bridge=each["bridge"],
            working=each.get("working"),
        )
        for each in fields["proposals"]
    )
    return Answer(
        question=fields["question"],
        answer=fields["answer"],
        phrase=fields["phrase"],
        source=fields["source"],
        confidence=fields["confidence"],
        hops=_decode_hops(fields["hops"], find),
        proposals=tuple(proposals),
        reason=fields["reason"],
        told=fields["told"] and stored_date(fields["told"]),
        working=fields.get("working"),
        doubtful=fields.get("doubtful", False),
    )


def _decode_hops(hops: list[dict[str, list[Any]]], find: FindFact) -> tuple[Hop, ...]:
    def supports(found: list[Any]) -> Iterator[Support]:
        for number, text, score, source, pack, *later in found:
            superseded, context, told, origin, line = later + _DEFAULTS[len(later) :]
            if source != "story":
                details = tuple(context), told and stored_date(told), origin, line
                yield Support(number, text, score, source, pack, superseded, *details)
            elif fact := find(number):
                yield Support.of(fact, score, superseded)

    return tuple(Hop((*supports(hop["candidates"]),), (*supports(hop["chosen"]),)) for hop in hops)


def words_in(encoded: str) -> str:
    """The words that a stored answer holds of its own, beside its question."""
    fields = json.loads(encoded)
    parts = [fields, *fields["proposals"]]
    return " ".join(
        each.get(key) or "" for each in parts for key in ("answer", "phrase", "bridge", "working")
    )
