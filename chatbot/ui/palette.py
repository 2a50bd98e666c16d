"""The actions in Textual's command palette."""

from collections.abc import Callable

from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.content import Content

from chatbot.ui.actions import ACTIONS, Action
from chatbot.ui.layout import muted


class ActionProvider(Provider):
    async def discover(self) -> Hits:
        for action in ACTIONS.values():
            yield DiscoveryHit(_label(action), self._runner(action), text=action.name)

    async def search(self, query: str) -> Hits:
        wanted = query.lower().lstrip("/").split()
        for action in ACTIONS.values():
            if all(word in f"{action.name} {action.summary}".lower() for word in wanted):
                score = 1.0 if any(map(action.name.startswith, wanted)) else 0.5
                yield Hit(score, _label(action), self._runner(action), text=action.name)

    def _runner(self, action: Action) -> Callable[[], object]:
        return lambda: self.app.call_later(self.app.run_action, f"perform({action.name!r})")


def _label(action: Action) -> Content:
    return Content(f"/{action.name:<11}{action.summary:<48}") + muted(action.key_label)
