"""Asks the second reader where the first is in doubt, and weighs the two answers."""

import math
from dataclasses import dataclass, replace
from itertools import islice
from statistics import mean

from chatbot.answering.calibration import Calibration, log_odds
from chatbot.answering.lookup import Finding, Lookup
from chatbot.answering.plan import DATED
from chatbot.answering.proposal import Hop, Support
from chatbot.memory.rows import Position
from chatbot.story.reader import Reader, best_span
from chatbot.story.revisions import successor
from chatbot.story.slots import with_context

BEYOND_DOUBT, _WORTH_READING = 0.85, 0.02
_PROSE_WORDS, _LONGEST = 13, 60
# The first reader's chances between which it is in doubt. It is the better one on notes.
_DOUBT_IN_PROSE, _DOUBT_IN_NOTES = (0, BEYOND_DOUBT), (0.15, 0.75)
_TOKENS_OF_PROSE, _TOKENS_OF_NOTES, _MOST_FACTS = 250, 70, 14
_SURELY_REVISED = 0.8


def _length(lookup: Lookup) -> float:
    """Of the best few facts, in words."""
    return mean(min(lookup.view.profile(each).length, _LONGEST) for each in islice(lookup.trail.ranking, 4))


def _is_prose(lookup: Lookup) -> bool:
    return _length(lookup) >= _PROSE_WORDS


def is_in_doubt(lookup: Lookup, first: Finding) -> bool:
    plan, best = lookup.query.plan, max([*lookup.trail.ranking.values(), *lookup.trail.scores.values(), 0])
    if best <= _WORTH_READING or first.proposal.bridge or plan.chance("yn", "total", "diff", "mean") >= 0.5:
        return False
    is_prose = _is_prose(lookup)
    least, most = _DOUBT_IN_PROSE if is_prose else _DOUBT_IN_NOTES
    return least <= first.proposal.confidence < most and (is_prose or not plan.gathers)


def _facts_to_read(reader: Reader, lookup: Lookup) -> list[Position]:
    """The best that still hold. Each comes with the sentence before it, on which it may lean."""
    view, trail = lookup.view, lookup.trail
    room = _TOKENS_OF_PROSE if _is_prose(lookup) else _TOKENS_OF_NOTES
    facts: list[Position] = []
    for place, fact in enumerate(islice(dict.fromkeys([*trail.facts, *trail.ranking]), _MOST_FACTS)):
        before = view.load(view.index.preceding(fact, 1)) if place < 2 else []
        for each in (each for each in (fact, *before) if each not in facts):
            size = reader.layout.size(with_context(view.fact(each)))
            if (
                not facts
                or size <= room
                and (each in trail.facts or not successor(view, each, _SURELY_REVISED))
            ):
                facts, room = [*facts, each], room - size
    return facts


@dataclass(frozen=True)
class Opinions:
    """Each reader's answer, with the signals of its chance in the light of the other's."""

    first: Finding
    second: Finding

    def likelier(self, calibration: Calibration) -> Finding:
        weighed = (
            each.with_confidence(calibration.chance(name, each.signals) if each.proposal.answer else 0)
            for name, each in (("first reader", self.first), ("second reader", self.second))
        )
        return max(weighed, key=lambda each: each.proposal.confidence)


def second_opinion(reader: Reader, lookup: Lookup, first: Finding) -> Opinions | None:
    view, trail, plan = lookup.view, lookup.trail, lookup.query.plan
    reading = reader.read(view, lookup.query, facts := _facts_to_read(reader, lookup))
    if not reading.spans:
        return None
    span, chance = best_span(reading.spans)
    words = first.words[0].lower() if first.kind == "span" and first.words else None
    alike = {
        other for other in reading.spans if words and (words in (text := other.text.lower()) or text in words)
    }
    backing, agree = sum(each for other, each in reading.spans.items() if other in alike), span in alike
    known, own = log_odds(reading.kinds["span"]), log_odds(first.proposal.confidence)
    signals = {
        "constant": 1.0,
        "first": own,
        "known": known,
        "words": log_odds(chance),
        "backing": math.log(backing + 0.01),
        "agree": float(agree),
        "agree, first": agree * own,
        "agree, known": agree * known,
        "not a span": float(first.kind != "span"),
        "plan": math.log(0.02 + plan.chance("get", *DATED)),
        "hop": log_odds(trail.scores.get(span.fact, 0)),
        "ranker": log_odds(trail.ranking.get(span.fact, 0)),
        "length": math.log(_length(lookup) / _PROSE_WORDS),
        "answer length": math.log(len(span.text.split()) or 1),
    }
    in_notes = not _is_prose(lookup)
    signals |= {f"notes {name}": in_notes * value for name, value in signals.items()}
    read = {fact: Support.of(view.fact(fact), trail.scores.get(fact, 0)) for fact in facts}
    read[span.fact] = replace(read[span.fact], score=chance)
    leans_on = view.index.preceding(span.fact, 1) if view.profile(span.fact).refers_back else []
    chosen = tuple(read[fact] for fact in (*leans_on, span.fact) if fact in read)
    hops = (Hop(tuple(sorted(read.values(), key=lambda each: -each.score)), chosen),)
    # Where both find the same words, the chain that led to them is the better evidence.
    second = lookup.of_spans(reading, first.proposal.hops if agree and span.fact in trail.facts else hops)
    return Opinions(replace(first, signals=signals), replace(second, signals=signals))
