"""What the chance that the story network's answer is right is a logistic function of."""

import math
from collections.abc import Mapping

from chatbot.answering.calibration import log_odds
from chatbot.answering.plan import GATHERED
from chatbot.story.hops import Trail
from chatbot.story.matcher import as_question, match, shipped_matcher
from chatbot.story.profiles import profile_of
from chatbot.story.ranking.retrievers import Query
from chatbot.story.view import View

_LONGEST_FITTED = 40  # words
_MOST_FITTED = 6  # few of the fitted answers have more facts
_ALL_NEEDED = ("known", "kind", "kind in the hop", "words", "ranker", "matcher")


def _of_the_choice(trail: Trail) -> dict[str, float]:
    scores, chosen = [trail.scores[fact] for fact in trail.facts], set(trail.facts)
    passed_over = [score for fact, score in trail.scores.items() if fact not in chosen]
    outranked = (chance for fact, chance in trail.ranking.items() if fact not in chosen)
    doubts = sorted(max(score, 1 - score) for score in trail.scores.values())[:_MOST_FITTED]
    return {
        "first support": log_odds(scores[0]),
        "weakest support": log_odds(min(scores)),
        "runner-up": max(passed_over, default=0.0),
        "passed over": math.log(sum(passed_over) + 0.01),
        "every choice": sum(map(math.log, doubts)),
        "more": trail.more,
        "ranker": log_odds(trail.ranking.get(trail.facts[0], 0)),
        "ranker's rival": log_odds(max(outranked, default=0)),
        "hops": min(len(trail.chain) - 1, 2),
    }


def _of_the_match(view: View, query: Query, trail: Trail) -> dict[str, float]:
    asked = view.terms(profile_of(query.text)).items()
    held = {term for fact in trail.facts for term in view.profile(fact).terms}
    weight = sum(each.weight for _, each in asked) + 1e-6
    matches = match(
        shipped_matcher().encode(as_question(query.whole)), view.encodings(trail.chain[0][:_MOST_FITTED])
    )
    return {
        "words met": sum(each.weight for term, each in asked if term in held) / weight,
        "words elsewhere": sum(each.weight for term, each in asked if each.holders and term not in held)
        / weight,
        "matcher": float(matches.log_odds.max().clip(-6, 6)) / 2,
        "matcher's gap": float(matches.gap.min()),
        "length": math.log(
            min(view.profile(trail.facts[0]).length + 1, _LONGEST_FITTED) / 10
        ),  # prose is harder than notes
    }


def answer_signals(
    view: View, query: Query, trail: Trail, kind: str, of_the_reading: Mapping[str, float]
) -> dict[str, float]:
    """A list or a sum goes wrong in other ways than a look-up, so it has a second weight for each signal."""
    signals = {
        "constant": 1.0,
        **of_the_reading,
        **_of_the_choice(trail),
        **_of_the_match(view, query, trail),
    }
    # One unlikely step spoils an answer, however sure the others are, so these count as log chances too.
    signals |= {f"{name}, log": -math.log1p(math.exp(-signals[name])) for name in _ALL_NEEDED}
    gathered = float(kind in GATHERED)
    return {
        **signals,
        **{f"gathered {name}": gathered * value for name, value in signals.items()},
        "gathered facts": gathered * math.log(min(len(trail.facts), _MOST_FITTED)),
        "worked out": float(kind in GATHERED and kind != "list"),
        "yes or no": float(kind in ("yes", "no")),
        "told": float(kind == "told"),
    }
