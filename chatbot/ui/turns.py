"""One message as it is shown: the conversation on the left, what the memory did on the right."""

from collections.abc import Sequence

from textual.content import Content

from chatbot.answering.phrasing import counted
from chatbot.answering.proposal import Support
from chatbot.results import Answer, Line, Reply
from chatbot.ui.layout import Block, Cell, Pick, muted, pick_of, words
from chatbot.ui.themes import MUTED, SOURCE_COLOURS

INDENT = Content("  ")
_MOST_LISTED = 8


def message_cell(message: str, style: str = "") -> Cell:
    return Cell(words(message, style), lead=muted("› "))


def origin_of(support: Support) -> Content:
    """The fact's number or pack, and its memory."""
    where = f"#{support.id}" if support.source == "story" else support.pack
    source = Content.styled(support.source, SOURCE_COLOURS[support.source])
    return words(where, MUTED, 20) + " " + source if where else source


def draw_turn(block: Block, reply: Reply, verdict: Sequence[Cell] = ()) -> None:
    """`verdict` goes under the last of the reply."""
    small_talk = [line for line in reply.unstored if line.kind == "small talk"]
    questions = [line for line in reply.unstored if line.kind == "question"]
    is_one_question = len(reply.answers) == 1 and not reply.stored and not small_talk
    sections: list[tuple[list[Cell], list[Cell]]] = []
    if not is_one_question:
        sections.append(([message_cell(reply.message), *_receipt(reply)], _kept_and_not(reply, small_talk)))
    for answer, line in zip(reply.answers, questions, strict=True):
        asked = Cell(words(answer.question, MUTED), lead=muted("? "))
        left = [message_cell(reply.message) if is_one_question else asked, _answer_cell(answer, line)]
        sections.append((left, _supports(answer)))
    sections[-1][0].extend(verdict)
    for left, right in sections:
        block.add_beside(left, right)
    block.add_beside([Cell()], [])


def _receipt(reply: Reply) -> list[Cell]:
    if reply.stored:
        return [Cell(muted(f"Stored {counted(len(reply.stored), 'fact')}."), INDENT)]
    return [Cell(words(reply.remark, MUTED), INDENT)] if reply.remark and not reply.answers else []


def _kept_and_not(reply: Reply, small_talk: Sequence[Line]) -> list[Cell]:
    cells = [
        Cell(words(fact.text, MUTED), Content.styled("+ ", "$primary"), muted(f"#{fact.id}"), pick_of(fact))
        for fact in reply.stored[:_MOST_LISTED]
    ]
    if rest := reply.stored[_MOST_LISTED:]:
        cells.append(Cell(muted(f"and {len(rest):,} more, up to #{rest[-1].id}"), INDENT))
    return cells + [
        Cell(words(line.text, MUTED), muted("~ "), muted("not stored"), Pick(line.text, line=line.id))
        for line in small_talk
    ]


def _answer_cell(answer: Answer, line: Line) -> Cell:
    style = f"bold {SOURCE_COLOURS[answer.source]}" if answer.source else "bold"
    return Cell(words(answer.phrase, style), INDENT, pick=Pick(answer.phrase, line=line.id, answer=answer))


def _supports(answer: Answer) -> list[Cell]:
    return [
        Cell(
            words(support.text),
            Content.styled(f"{number} ", f"bold {SOURCE_COLOURS[support.source]}"),
            origin_of(support) + muted(f" {support.score:.2f}"),
            pick_of(support, answer),
        )
        for number, hop in enumerate(answer.hops, 1)
        for support in hop.chosen
    ] or [
        Cell(
            muted("/why shows the nearest facts" if answer.nearest else "no fact bears on it"),
            INDENT,
        )
    ]
