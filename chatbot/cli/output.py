"""Replies, facts and explanations as plain lines and as JSON."""

import json
import sys
from collections.abc import Iterable, Iterator

from chatbot.answering.phrasing import counted
from chatbot.answering.proposal import Support
from chatbot.results import Answer, Fact, Reply
from chatbot.sources.exporting import fact_as_json
from chatbot.text.cleaning import one_line

_MOST_FACTS_SHOWN = 20
_BAR_CELLS = 10


def show(lines: Iterable[str]) -> None:
    sys.stdout.writelines(f"{line}\n" for line in lines)


def show_json(objects: Iterable[object]) -> None:
    show(json.dumps(each, ensure_ascii=False) for each in objects)


def fact_lines(label: str, facts: Iterable[Fact]) -> Iterator[str]:
    every = list(facts)
    yield from (f"{label} #{fact.id}  {fact.text}" for fact in every[:_MOST_FACTS_SHOWN])
    if rest := len(every[_MOST_FACTS_SHOWN:]):
        yield f"{label} {counted(rest, 'more fact')}"


def support_line(support: Support) -> str:
    return f"{_labelled(support)}  ({support.source}, {support.score:.2f})"


def _labelled(support: Support) -> str:
    label = f"#{support.id}" if support.source == "story" else f"[{support.pack or support.source}]"
    return f"{label}  {one_line(support.text)}"


def answer_lines(answer: Answer, explain: bool = False) -> Iterator[str]:
    yield one_line(answer.phrase)
    yield from (f"  {support_line(support)}" for support in answer.supports)
    if explain:
        yield from _explanation_lines(answer)


def _explanation_lines(answer: Answer) -> Iterator[str]:
    yield ""
    yield one_line(answer.reason)
    for proposal in answer.proposals:
        said = "nothing" if proposal.answer is None else f'"{one_line(proposal.answer)}"'
        yield ""
        yield f"The {proposal.source} memory proposed {said} (confidence {proposal.confidence:.2f})"
        for number, hop in enumerate(proposal.hops, 1):
            yield f"  Hop {number}" + ("" if hop.chosen else ": none chosen")
            for fact in hop.candidates:
                bar = "█" * round(_BAR_CELLS * min(max(fact.score, 0), 1))
                mark = ">" if hop.chose(fact) else " "
                yield f"  {mark} {bar:·<{_BAR_CELLS}} {fact.score:.2f}  {_labelled(fact)}"
    if answer.answer is None and answer.nearest:
        yield from ("", "Nearest facts", *(f"  {support_line(fact)}" for fact in answer.nearest))


def reply_lines(reply: Reply, explain: bool = False) -> Iterator[str]:
    yield from fact_lines("Stored", reply.stored)
    for answer in reply.answers:
        if len(reply.answers) > 1:
            yield answer.question
        yield from answer_lines(answer, explain)
    if reply.remark and (reply.stored or reply.answers):
        yield from (f"Not stored: {line.text}" for line in reply.unstored if line.kind == "small talk")
    elif reply.remark:
        yield reply.remark


def reply_json(reply: Reply, explain: bool = True) -> dict[str, object]:
    return {
        "stored": [fact_as_json(fact) for fact in reply.stored],
        "answers": [answer_json(answer, explain) for answer in reply.answers],
        "small_talk": [line.text for line in reply.unstored if line.kind == "small talk"],
        "remark": reply.remark,
    }


def answer_json(answer: Answer, explain: bool = True) -> dict[str, object]:
    fields: dict[str, object] = {
        "question": answer.question,
        "answer": answer.answer,
        "phrase": answer.phrase,
        "source": answer.source,
        "confidence": round(answer.confidence, 4),
        "told": answer.told.isoformat() if answer.told else None,
        "supports": [_support_json(support) for support in answer.supports],
    }
    return fields | {"explanation": _explanation_json(answer)} if explain else fields


def _explanation_json(answer: Answer) -> dict[str, object]:
    proposals = [
        {
            "source": proposal.source,
            "answer": proposal.answer,
            "confidence": round(float(proposal.confidence), 4),
            "hops": [
                [_support_json(fact) | {"chosen": hop.chose(fact)} for fact in hop.candidates]
                for hop in proposal.hops
            ],
        }
        for proposal in answer.proposals
    ]
    nearest = [_support_json(fact) for fact in answer.nearest]
    return {"reason": answer.reason, "proposals": proposals, "nearest": nearest}


def _support_json(support: Support) -> dict[str, object]:
    return {
        "id": int(support.id),
        "text": support.text,
        "score": round(float(support.score), 4),
        "source": support.source,
        "pack": support.pack,
    }
