"""The clock that dates facts and questions."""

from collections.abc import Callable
from datetime import datetime

from chatbot.errors import ChatbotError

Clock = Callable[[], datetime]


def system_clock() -> datetime:
    return datetime.now().astimezone().replace(microsecond=0)


def with_zone(date: datetime) -> datetime:
    """A date with no time zone is local."""
    try:
        return date if date.utcoffset() is not None else date.astimezone()
    except (ValueError, OverflowError, OSError):
        raise ChatbotError(f"the date {date.isoformat()} is out of range") from None
