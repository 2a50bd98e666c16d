"""Reads chat logs: `[2023-05-08 13:56] Caroline: text`, and WhatsApp's exports from Android and iPhone."""

import re
from collections.abc import Sequence
from datetime import datetime
from itertools import islice, pairwise

from chatbot.errors import ChatbotError
from chatbot.sources.note_dates import hour_of_day
from chatbot.sources.passages import Passage, has_words, tidy

_MESSAGE = re.compile(
    r"(?P<bracket>\[)?(?P<date>(?P<first>\d{4}|\d\d?)(?P<gap>[-/.])(?P<second>\d\d?)(?P=gap)(?P<third>\d{4}|\d\d?))"
    r"(?:,? |T)(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<seconds>\d\d))?(?: ?(?P<half>[ap])\.? ?m\.?)?"
    r"(?(bracket)\] ?| [-–] )(?:~ ?)?(?:(?P<speaker>[^:\s][^:]{0,59}):(?: |$))?",
    re.IGNORECASE,
)
_DIRECTION_MARKS = str.maketrans("", "", "\u200e\u200f")
_APP_NOTICE = re.compile(
    r"^(?:<Media omitted>|<attached: [^<>]*>|(?:image|video|audio|sticker|GIF|Contact card) omitted|null"
    r"|This message was deleted\.?|You deleted this message\.?|Missed (?:voice|video) call.*"
    r"|Messages (?:and calls|to this \w+) are (?:now secured with )?end-to-end encrypt.*)$"
    r"| ?<This message was edited>$"
)
_THE_USER = {"me", "you"}
_LINES_BEFORE_THE_FIRST_MESSAGE = 4


def read_chat_log(text: str, known_day: datetime | None) -> list[Passage] | None:
    """None if the text is no chat log. `known_day` is a day on which a message may have been sent."""
    filled = (found[0] for found in re.finditer(r"\S.*", text))
    start = [_MESSAGE.match(_clean(line)) for line in islice(filled, _LINES_BEFORE_THE_FIRST_MESSAGE + 1)]
    if not any(start):
        return None
    lines = [(number, line) for number, typed in enumerate(text.split("\n"), 1) if (line := _clean(typed))]
    stamps = {number: found for number, line in lines if (found := _MESSAGE.match(line))}
    speakers = sum(bool(stamp["speaker"]) for stamp in stamps.values())
    if not speakers or (not start[0] and 2 * len(stamps) < len(lines)):
        return None
    times = dict(zip(stamps, _times(stamps, known_day), strict=True))
    passages: list[Passage] = []
    context: tuple[str, ...] = ()
    told = None
    for number, line in lines:
        if stamp := stamps.get(number):
            speaker = (stamp["speaker"] or "me").strip()
            context = () if speaker.lower() in _THE_USER else (speaker,)
            told, line = times[number], line[stamp.end() :]
        if has_words(line := _APP_NOTICE.sub("", line)):
            passages.append(Passage(line, context, number, told, whole=False))
    return passages


def _clean(line: str) -> str:
    return tidy(line.translate(_DIRECTION_MARKS))


def _time(stamp: re.Match[str], day_first: bool) -> datetime | None:
    first, second, third = int(stamp["first"]), int(stamp["second"]), int(stamp["third"])
    if len(stamp["first"]) == 4:
        date = first, second, third
    else:
        year = third if third > 99 else 2000 + third
        date = (year, second, first) if day_first else (year, first, second)
    hour = hour_of_day(int(stamp["hour"]), stamp["half"])
    try:
        return datetime(*date, hour, int(stamp["minute"]), int(stamp["seconds"] or 0)).astimezone()
    except (ValueError, OverflowError, OSError):
        return None


def _times(stamps: dict[int, re.Match[str]], known_day: datetime | None) -> list[datetime]:
    """Settles whether the day or the month comes first from all the messages."""
    readings = [[_time(stamp, day_first) for stamp in stamps.values()] for day_first in (True, False)]
    possible = [list(filter(None, times)) for times in readings if all(times)]
    if not possible:
        number = list(stamps)[max(times.index(None) for times in readings)]
        typed = stamps[number].string[: stamps[number].end("minute")].lstrip("[")
        raise ChatbotError(
            f"line {number}: {typed} is no date and time in the form of the others; correct it"
        )
    # No country writes the month first with dots.
    if len(possible) == 1 or possible[0] == possible[1] or next(iter(stamps.values()))["gap"] == ".":
        return possible[0]
    in_order = [times for times in possible if _is_in_order(times)]
    named = [times for times in possible if known_day and known_day.date() in map(datetime.date, times)]
    for settled in (in_order, named):
        if len(settled) == 1:
            return settled[0]
    number, one, other = next(each for each in zip(stamps, *possible, strict=True) if each[1] != each[2])
    raise ChatbotError(
        f"line {number}: {stamps[number]['date']} may be {one.day} {one:%B} or {other.day} {other:%B}; "
        f"add the right date to the file's name, as {one:%Y-%m-%d} or {other:%Y-%m-%d}"
    )


def _is_in_order(times: Sequence[datetime]) -> bool:
    """Messages may be out of order by up to a day, after a change of time zone."""
    return all((before - after).days < 1 for before, after in pairwise(times))
