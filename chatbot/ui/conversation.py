"""The transcript, with the messages that the engine has not yet answered at its end."""

from collections.abc import Awaitable, Callable, Sequence

from textual.content import Content

from chatbot.answering.phrasing import day
from chatbot.answering.proposal import Support
from chatbot.chat import Chat
from chatbot.results import Reply
from chatbot.ui.fact_text import details_of, with_context
from chatbot.ui.layout import Block, Cell, muted, target_of
from chatbot.ui.rows import PagedRows
from chatbot.ui.turns import INDENT, draw_turn, message_cell

_FIRST_STEPS = (
    ("Tell me something", "I left my keys in the blue bowl."),
    ("Then ask", "Where are my keys?"),
    ("Or watch a story", "/replay"),
)


class Conversation(PagedRows[Reply], can_focus=False):
    def __init__(self, chat: Chat, start: Callable[[Awaitable[None]], object]) -> None:
        super().__init__(start)
        self._chat = chat
        self.waiting: list[str] = []
        self.agenda: dict[str, Sequence[Support]] = {}
        """What is on, by day."""

    def fetch(self, limit: int, before: int | None, after: int | None) -> Sequence[Reply]:
        return self._chat.transcript(limit, before=before, after=after)

    def draw(self, block: Block, item: Reply, previous: Reply | None) -> None:
        if previous is None or previous.at.date() != item.at.date():
            block.add_beside([Cell(muted(day(item.at))), Cell()], [])
        draw_turn(block, item)

    def draw_end(self, block: Block) -> None:
        for name, facts in self.agenda.items():
            block.add(Cell(Content.styled(f"On {name}", "bold")))
            for fact in facts:
                details = details_of(fact, self._chat.now().date())
                block.add(Cell(with_context(fact), INDENT, muted(f"#{fact.id}"), target_of(fact), details))
            block.add(Cell())
        for message in self.waiting:
            block.add_beside([message_cell(message), Cell(muted("…"), INDENT), Cell()], [])
        if not (self.items or self.waiting or self.agenda):
            block.add(*(Cell(Content(example), muted(f"  {step:<20}")) for step, example in _FIRST_STEPS))

    def select_latest(self) -> None:
        """Puts the cursor on the newest answer, fact or line, rather than on a support."""
        self.select(next((target for target in self.targets[::-1] if target.line or not target.answer), None))
