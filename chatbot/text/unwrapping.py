"""Readies text for the segmenter, for which every line break is a cut."""

import re
import unicodedata
from itertools import pairwise

from chatbot.text.cleaning import printable

_BULLET = re.compile(r" *[-*+•◦▪–] +(?=\S)")
_NUMBERED = re.compile(r" *(\d{1,3})[.)] +(?=\S)")
_CHECKBOX = re.compile(r" *(?:\[[ xX]?\]|[☐☑☒]) ")
_FIELD = re.compile(r" *[\w-]+:: ")
_RULE = re.compile(r" *(?:[-=*_]{3,} *$|#{1,6} )")
_ENDS_SENTENCE = re.compile(r"[.!?…:;][\"'”’)\]_*]{0,3}$|[a-z]{3}[.!?][\"”]? +[\"“]?[A-Z]")
_DANGLING = re.compile(r"(?:,|(?<!\S)(?:a|an|the|and|or|but|of|my|our|your|their|its|Dr\.|Mrs?\.|Ms\.))$")
_NARROWEST_WRAP, USUAL_WRAP, _WIDEST_WRAP = 20, 60, 130


def unwrap(text: str, markers: bool = True) -> str:
    """Joins hard-wrapped lines and blanks list `markers`. Every other character keeps its offset."""
    lines = printable(text).split("\n")
    if len(lines) == 1:
        return lines[0]
    # A number is a marker only if it counts on from 1: the days in "14. Dentist" and "21. Vet" stay.
    counts = {1} if sum(bool(_NUMBERED.match(line)) for line in lines) > 1 else set()
    blocks: list[list[str]] = []
    in_item: list[bool] = []
    for line in lines:
        marker, numbered = _BULLET.match(line), _NUMBERED.match(line)
        if numbered and int(numbered[1]) in counts:
            marker = numbered
            counts.add(int(numbered[1]) + 1)
        last = blocks[-1][-1] if blocks else ""
        stands_alone = any(
            not each.strip() or _RULE.match(each) or _FIELD.match(each) for each in (last, line)
        )
        if marker or stands_alone or _CHECKBOX.match(line):
            blocks.append([])
            in_item.append(bool(marker))
        blocks[-1].append(line[marker.end() :].rjust(len(line)) if marker and markers else line)
    return "\n".join(map(_unwrap_block, blocks, in_item))


def _unwrap_block(block: list[str], in_item: bool) -> str:
    """Notes are often one to a line with no full stop, so a line is joined only on a sign of wrapping."""
    if len(block) == 1:
        return block[0]
    # Composed, so that an accent typed as a separate mark adds no width.
    lines = [unicodedata.normalize("NFC", line.rstrip()) for line in block]
    width = max(map(len, lines))
    # A wrapped line has no room left for the next word.
    needed = [len(line) + 1 + len(after.split(None, 1)[0]) for line, after in pairwise(lines)]
    is_full = [_NARROWEST_WRAP <= width <= _WIDEST_WRAP and room > 0.85 * width for room in needed]
    # Wrapped lines start in the middle of sentences. Notes start with a capital, or have no full stop.
    are_notes = len(lines) > 2 and not any(line.lstrip()[0].islower() for line in lines[1:])
    is_even = len(lines) > 3 and min(needed) > width >= USUAL_WRAP and any(map(_ENDS_SENTENCE.search, lines))
    joined = [block[-1]]
    in_prose = False
    for at in reversed(range(len(needed))):
        line, after = lines[at : at + 2]
        # Full lines are prose if they lead up to the end of a sentence.
        in_prose = is_full[at] and (in_prose or bool(_ENDS_SENTENCE.search(after)))
        # A small letter is no sign where the writer uses no capitals.
        goes_on = after.lstrip()[0].islower() and not lines[0].lstrip()[0].islower()
        fits_a_wrap = width >= USUAL_WRAP or needed[at] > width >= 40 or goes_on
        wraps = (
            (not are_notes and (is_even or (in_prose and fits_a_wrap)))
            or (in_item and after.startswith(" "))
            or bool(_DANGLING.search(line[-8:]))
        )
        joined += [" " if wraps else "\n", block[at]]
    return "".join(reversed(joined))
