"""Replies, facts and explanations as plain lines and as JSON."""

import json
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from chatbot.answering.phrasing import counted
from chatbot.answering.proposal import Support
from chatbot.results import Answer, Fact, Precedent, Reply
from chatbot.text.cleaning import one_line

_MOST_FACTS_SHOWN = 20
_BAR_CELLS = 10


def show(lines: Iterable[str]) -> None:
    sys.stdout.writelines(f"{line}\n" for line in lines)


def show_json(objects: Iterable[object]) -> None:
    show(json.dumps(each, ensure_ascii=False) for each in objects)


def in_context(fact: Fact | Support) -> str:
    return one_line(" › ".join((*fact.context, fact.text)))


def fact_lines(label: str, facts: Iterable[Fact], total: int = 0) -> Iterator[str]:
    """`total` is their number, if only the first are given."""
    every = list(facts)
    yield from (f"{label} #{fact.id}  {in_context(fact)}" for fact in every[:_MOST_FACTS_SHOWN])
    if (rest := max(total, len(every)) - _MOST_FACTS_SHOWN) > 0:
        yield f"{label} {counted(rest, 'more fact')}"


def support_line(support: Support) -> str:
    details = [support.source, f"{support.score:.2f}"]
    details += [f"{support.told.date()}"] if support.told else []
    if support.origin:
        details.append(one_line(Path(support.origin).name) + (f":{support.line}" if support.line else ""))
    details += ["superseded"] if support.superseded else []
    return f"{_labelled(support)}  ({', '.join(details)})"


def _labelled(support: Support) -> str:
    label = f"#{support.id}" if support.source == "story" else f"[{support.pack or support.source}]"
    return f"{label}  {in_context(support)}"


def answer_lines(answer: Answer, explain: bool = False) -> Iterator[str]:
    yield one_line(answer.phrase)
    if answer.working:
        yield f"  {one_line(answer.working)}"
    yield from (f"  {support_line(support)}" for support in answer.supports)
    if answer.answer is None and answer.nearest:
        yield from ("Nearest facts", *(f"  {support_line(fact)}" for fact in answer.nearest))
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


def reply_lines(reply: Reply, explain: bool = False, precedents: Iterable[Precedent] = ()) -> Iterator[str]:
    yield from fact_lines("Stored", reply.stored)
    for each in precedents:
        yield f"#{each.fact.id} {each.relation} #{each.earlier.id}  {in_context(each.earlier)}"
    yield from reply.reminders
    for answer in (each for each in reply.answers if each.is_shown):
        if len(reply.answers) > 1:
            yield answer.question
        yield from answer_lines(answer, explain)
    if reply.remark and (reply.stored or reply.answers or reply.requests):
        yield from (f"Not stored: {line.text}" for line in reply.unstored if line.kind == "small talk")
    elif reply.remark:
        yield reply.remark
