"""One message as it is shown: the conversation on the left, what the memory did on the right."""

from collections.abc import Sequence
from datetime import date

from textual.content import Content

from chatbot.answering.phrasing import counted
from chatbot.answering.proposal import Support
from chatbot.results import Answer, Line, Reply
from chatbot.ui.fact_text import details_of, origin_of, with_context
from chatbot.ui.layout import Block, Cell, Target, literal, muted, target_of
from chatbot.ui.themes import MUTED, SOURCE_COLOURS

INDENT = Content("  ")
_MOST_LISTED = 8
_LONGEST_ANSWER = 20_000


def message_cell(message: str, style: str = "") -> Cell:
    return Cell(literal(message, style), lead=muted("› "))


def draw_turn(block: Block, reply: Reply, verdict: Sequence[Cell] = ()) -> None:
    """`verdict` goes under the last of the reply."""
    small_talk = [line for line in reply.unstored if line.kind == "small talk"]
    questions = (line.id for line in reply.unstored if line.kind == "question")
    is_one_question = len(reply.answers) == 1 and not reply.stored and not small_talk
    sections: list[tuple[list[Cell], list[Cell]]] = []
    if not is_one_question:
        sections.append(
            ([message_cell(reply.message), *_receipt(reply)], _stored_and_unstored(reply, small_talk))
        )
    for answer in (each for each in reply.answers if each.is_shown):
        line = None if answer.doubtful else next(questions)
        asked = Cell(literal(answer.question, MUTED), lead=muted("? "))
        left = [message_cell(reply.message) if is_one_question else asked, _answer_cell(answer, line)]
        left += [Cell(literal(answer.working, MUTED, _LONGEST_ANSWER), INDENT)] if answer.working else []
        sections.append((left, _supports(answer, reply.at.date())))
    sections[-1][0].extend(verdict)
    for left, right in sections:
        block.add_beside(left, right)
    block.add_beside([Cell()], [])


def _receipt(reply: Reply) -> list[Cell]:
    if reply.stored:
        stored = f"Stored {counted(len(reply.stored), 'fact')}."
        return [Cell(literal(line, MUTED), INDENT) for line in (stored, *reply.reminders)]
    if reply.requests and not reply.answers:  # Only a replay shows one, and leaves it at that.
        return [Cell(literal(each.prompt, MUTED), INDENT) for each in reply.requests]
    return [Cell(literal(reply.remark, MUTED), INDENT)] if reply.remark and not reply.answers else []


def _stored_and_unstored(reply: Reply, small_talk: Sequence[Line]) -> list[Cell]:
    cells = [
        Cell(
            literal(fact.text, MUTED), Content.styled("+ ", "$primary"), muted(f"#{fact.id}"), target_of(fact)
        )
        for fact in reply.stored[:_MOST_LISTED]
    ]
    if rest := reply.stored[_MOST_LISTED:]:
        cells.append(Cell(muted(f"and {len(rest):,} more, up to #{rest[-1].id}"), INDENT))
    return cells + [
        Cell(literal(line.text, MUTED), muted("~ "), muted("not stored"), Target(line.text, line=line.id))
        for line in small_talk
    ]


def _answer_cell(answer: Answer, line: int | None) -> Cell:
    style = f"bold {SOURCE_COLOURS[answer.source]}" if answer.source else "bold"
    target = Target(answer.phrase, line=line, answer=answer)
    return Cell(literal(answer.phrase, style, _LONGEST_ANSWER), INDENT, target=target)


def _supports(answer: Answer, asked_on: date) -> list[Cell]:
    def cell(support: Support, lead: Content, style: str = "") -> Cell:
        note = origin_of(support) + muted(f" {support.score:.2f}")
        details = details_of(support, asked_on)
        return Cell(with_context(support, style), lead, note, target_of(support, answer), details)

    if answer.answer is not None:
        return [
            cell(support, Content.styled(f"{number} ", f"bold {SOURCE_COLOURS[support.source]}"))
            for number, hop in enumerate(answer.hops, 1)
            for support in hop.chosen
        ]
    heading = Cell(muted("nearest facts" if answer.nearest else "no fact bears on it"), INDENT)
    return [heading, *(cell(support, muted("≈ "), MUTED) for support in answer.nearest)]
