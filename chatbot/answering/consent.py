"""Reads what a person types in reply to an offer, the same way in every front."""

from dataclasses import replace

from chatbot.results import Request

_YES = frozenset({"y", "yes", "yes please", "yeah", "yep"})


def can_narrow(request: Request) -> bool:
    return request.action in ("forget", "clear") and len(request.facts) > 1


def agreed(request: Request, typed: str) -> Request | None:
    """The request after a yes, or narrowed to the facts whose numbers were typed. Anything else is a no."""
    if typed.lower().strip(" .!") in _YES:
        return request
    numbers = set(typed.replace("#", " ").replace(",", " ").split())
    chosen = tuple(fact for fact in request.facts if str(fact.id) in numbers)
    return replace(request, facts=chosen) if can_narrow(request) and 0 < len(chosen) == len(numbers) else None


def lettered(request: Request) -> dict[str, str]:
    """The runners-up to a wrong answer. Not numbered, since the right answer may itself be a number."""
    return dict(zip("abc", request.choices, strict=False))
