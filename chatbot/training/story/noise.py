"""Rewrites a story without changing its answers: other names, other numbers, careless typing."""

import random
import re
from collections.abc import Callable, Mapping
from dataclasses import replace

from chatbot.training.story.stories import Question, Story


def _rewritten(story: Story, text: Callable[[str], str], answer: Callable[[str], str] = str) -> Story:
    questions = (
        replace(
            each,
            text=text(each.text),
            answer=each.answer if each.kind == "word" else tuple(map(answer, each.answer)),
        )
        for each in story.questions
    )
    return Story(tuple(map(text, story.facts)), tuple(questions))


def renamed(story: Story, names: Mapping[str, str]) -> Story:
    """A name typed in lower case stays so, and keeps a possessive typed without its apostrophe."""
    if not names:
        return story
    new = {old.lower(): name for old, name in names.items()}
    pattern = re.compile(rf"\b({'|'.join(map(re.escape, new))})(?=s?\b)", re.IGNORECASE)

    def swap(text: str) -> str:
        return pattern.sub(
            lambda old: (str.lower if old[0].islower() else str)(new.get(old[0].lower(), old[0])), text
        )

    return _rewritten(story, swap, swap)


def lower_cased(story: Story) -> Story:
    return _rewritten(story, str.lower)


def unpunctuated(story: Story) -> Story:
    return _rewritten(story, lambda text: text.rstrip(".?") or text)


def _slip(word: str, rng: random.Random) -> str:
    at = rng.randrange(1, len(word) - 1)
    swapped = word[:at] + word[at + 1] + word[at] + word[at + 2 :]
    return rng.choice([swapped, word[:at] + word[at + 1 :], word[:at] + word[at] + word[at:]])


def mistyped(story: Story, rng: random.Random) -> Story:
    """Drops apostrophes and slips on some long words, but not on those of an answer."""
    kept = {
        word.lower()
        for each in story.questions
        for item in each.answer
        for word in re.findall(r"[\w']+", item)
    }

    def mistype(found: re.Match[str]) -> str:
        word = found[0]
        if word.lower() in kept or word.lower().partition("'")[0] in kept:
            return word
        if "'" in word:
            return word.replace("'", "")
        return _slip(word, rng) if len(word) > 4 and word.isalpha() and rng.random() < 0.06 else word

    return _rewritten(story, lambda text: re.sub(r"[\w']+", mistype, text))


def typed(story: Story, rng: random.Random, carelessness: float) -> Story:
    """The story as one person might type it."""
    if rng.random() < carelessness:
        story = lower_cased(run_together(story, rng) if rng.random() < 0.7 else story)
        story = unpunctuated(story) if rng.random() < 0.8 else story
        return mistyped(story, rng) if rng.random() < 0.5 else story
    if rng.random() < carelessness / 2:
        return replace(
            story, questions=tuple(replace(each, text=each.text.lower()) for each in story.questions)
        )
    return story


def said_today(story: Story, rng: random.Random) -> Story:
    """Adds "today" to some of the facts that are dated by their telling, and to a few others."""
    dated = {fact for each in story.questions if each.answer == ("told",) for fact in each.supports}

    def reworded(place: int, fact: str) -> str:
        clause = re.match(
            r"[^,.;:!?]*\b\w+ed\b[^,.;:!?]*|[^,.;:!?]+"
            if place in dated
            else r"(?:I |[Ww]e )?\w+ed\b[^,.;:!?\d]*(?=[,.]|$)",
            fact,
        )
        if not clause or "today" in fact or rng.random() > (0.35 if place in dated else 0.15):
            return fact
        is_cut = clause.end() < len(fact) - 1 and fact[clause.end() + 1] != " "
        words = rng.choice((" today", " today", " today", " this morning"))
        return fact if is_cut else clause[0] + words + fact[clause.end() :]

    return replace(story, facts=tuple(map(reworded, range(len(story.facts)), story.facts)))


def run_together(story: Story, rng: random.Random) -> Story:
    """Joins some neighbouring facts, as when the segmenter misses a cut."""
    breaks = {each.told for each in story.questions}
    facts: list[str] = []
    moved = []
    for place, fact in enumerate(story.facts):
        if facts and place not in breaks and len(facts[-1] + fact) < 110 and rng.random() < 0.4:
            facts[-1] = facts[-1].removesuffix(".") + rng.choice([" and ", " and ", " ", ", "]) + fact
        else:
            facts.append(fact)
        moved.append(len(facts) - 1)

    def hops_of(question: Question) -> tuple[tuple[int, ...], ...]:
        hops: list[tuple[int, ...]] = []
        for hop in question.hops:
            if new := {moved[fact] for fact in hop}.difference(*hops):
                hops.append(tuple(sorted(new)))
        return tuple(hops)

    questions = (
        replace(each, told=each.told and moved[each.told - 1] + 1, hops=hops_of(each))
        for each in story.questions
    )
    return Story(tuple(facts), tuple(questions))
