"""Why an answer came: what each network proposed, and a heat map of the facts that its hops weighed."""

import asyncio
from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from chatbot.answering.phrasing import counted
from chatbot.answering.proposal import Hop, Proposal, Support
from chatbot.chat import Chat
from chatbot.errors import ChatbotError
from chatbot.results import Answer
from chatbot.ui.fact_text import details_of, origin_of, with_context
from chatbot.ui.layout import Block, Cell, Target, bar, literal, muted, target_of
from chatbot.ui.page import Page, close_from
from chatbot.ui.rows import Rows
from chatbot.ui.themes import MUTED, SOURCE_COLOURS
from chatbot.ui.turns import INDENT, message_cell

_RUNNERS_UP = 4
_MOST_OPACITY = 55
_COLUMN = 7


class Explanation(Rows):
    def __init__(self, answer: Answer) -> None:
        super().__init__()
        self.answer = answer
        self.shows_all = False

    def lay_out(self, width: int) -> dict[int, Block]:
        answer, block = self.answer, Block(width)
        style = f"bold {SOURCE_COLOURS[answer.source]}" if answer.source else "bold"
        block.add(message_cell(answer.question), Cell(literal(answer.phrase, style), INDENT))
        block.add(*([Cell(literal(answer.working, MUTED), INDENT)] if answer.working else []), Cell())
        block.add(*map(self._proposal, answer.proposals), Cell(literal(answer.reason, MUTED), INDENT))
        if answer.answer is None and answer.nearest:
            block.add(Cell(), Cell(Content.styled("Nearest facts", "bold")))
            block.add(*(self._fact(fact, muted(f"  {fact.score:.2f}  ")) for fact in answer.nearest))
        for proposal in sorted(answer.proposals, key=lambda proposal: not self._was_used(proposal)):
            name = Content.styled(
                f"{proposal.source.title()} memory", f"bold {SOURCE_COLOURS[proposal.source]}"
            )
            self._heat_map(block, name, proposal.hops)
        return {0: block}

    def _was_used(self, proposal: Proposal) -> bool:
        """True of both when a pack went on from a name in the user's facts."""
        return any(fact.source == proposal.source for fact in self.answer.supports)

    def _proposal(self, proposal: Proposal) -> Cell:
        colour = SOURCE_COLOURS[proposal.source]
        lead = Content.assemble(
            ("● " if self._was_used(proposal) else "  ", colour),
            (f"{proposal.source:<10}", colour),
            bar(proposal.confidence, 10, colour),
            f" {proposal.confidence:.2f}  ",
        )
        return Cell(muted("no answer") if proposal.answer is None else literal(proposal.answer), lead)

    def _heat_map(self, block: Block, name: Content, hops: Sequence[Hop]) -> None:
        chosen = {fact.identity: fact for hop in hops for fact in hop.chosen}
        weighed = sorted((fact for hop in hops for fact in hop.candidates), key=lambda fact: -fact.score)
        others = list({fact.identity: fact for fact in weighed if fact.identity not in chosen}.values())
        shown = [*chosen.values(), *(others if self.shows_all else others[:_RUNNERS_UP])]
        block.add(Cell(), Cell(name + muted("" if shown else "  found no fact to weigh")))
        if not shown:
            return
        # A long chain gets its scores on a line of their own.
        is_wide = len(hops) * _COLUMN > block.width // 2
        columns = "".join(f"hop {number}".center(_COLUMN) for number in range(1, len(hops) + 1))
        stop = "" if hops[-1].chosen else f"hop {len(hops)} chose nothing and stopped"
        block.add(Cell(muted(columns), note=muted(stop)))
        for fact in shown:
            heat = Content("").join(_heat(fact, hop) for hop in hops)
            style = "" if fact.identity in chosen else MUTED
            if is_wide:
                block.add(Cell(heat))
            block.add(self._fact(fact, INDENT if is_wide else heat + " ", style))
        if hidden := len(chosen) + len(others) - len(shown):
            block.add(Cell(muted(f"and {counted(hidden, 'weaker candidate')}"), INDENT))

    def _fact(self, fact: Support, lead: Content, style: str = "") -> Cell:
        return Cell(with_context(fact, style), lead, origin_of(fact), target_of(fact), details_of(fact))


def _heat(fact: Support, hop: Hop) -> Content:
    score = next(
        (each.score for each in (*hop.chosen, *hop.candidates) if each.identity == fact.identity), None
    )
    if score is None:
        return muted("·".center(_COLUMN))
    is_chosen = hop.chose(fact)
    opacity = 6 + round((_MOST_OPACITY - 6) * min(max(score, 0), 1))
    style = f"{'bold ' * is_chosen}on {SOURCE_COLOURS[fact.source]} {opacity}%"
    return Content.styled(f"{'●' if is_chosen else ' '}{score:.2f} ".rjust(_COLUMN - 1), style) + " "


class Inspector(Page):
    rows: Explanation
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "close"), Binding("space", "show_all")]

    def __init__(self, chat: Chat, answer: Answer) -> None:
        super().__init__(chat)
        self.rows = Explanation(answer)
        self.heading.show("Why", "each hop's score for each fact; ● marks what was chosen")

    def compose(self) -> ComposeResult:
        yield from (self.heading, self.rows, self.notice, self.hints)

    @property
    def target(self) -> Target:
        return self.rows.target or Target(self.rows.answer.phrase, answer=self.rows.answer)

    def show_hints(self) -> None:
        always = ("Esc", "back"), ("Space", "fewer" if self.rows.shows_all else "all candidates")
        if self.target.fact:
            self.hint(*always, ("Enter", "in memory"), *["open"] * self.target.has_note, "edit", "forget")
        else:
            self.hint(*always, ("↑↓", "move"), "copy")

    def action_show_all(self) -> None:
        self.rows.shows_all = not self.rows.shows_all
        self.rows.redraw()
        self.show_hints()

    async def memory_changed(self) -> None:
        if not await asyncio.to_thread(self._is_current):
            close_from(self)

    def _is_current(self) -> bool:
        """Whether every fact that it could show is still in the memory, in the same words."""
        hops = [hop for proposal in self.rows.answer.proposals for hop in proposal.hops]
        facts = {fact for hop in hops for fact in (*hop.chosen, *hop.candidates) if fact.source == "story"}
        try:
            return all(self.chat.fact(fact.id).text == fact.text for fact in facts)
        except ChatbotError:
            return False
