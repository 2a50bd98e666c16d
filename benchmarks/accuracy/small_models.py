"""The tagger, the ranker and the scorer of revisions, on the held-out lives, notes and chats.

python -m benchmarks.accuracy.small_models
"""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC
from statistics import mean

from chatbot.answering.plan import GATHERED, plan_of
from chatbot.dates.calendar import resolve, resolve_routine
from chatbot.locations import CHECKPOINTS
from chatbot.memory.index import WordIndex
from chatbot.story.candidates import for_hop, windows
from chatbot.story.encoder import Encoder
from chatbot.story.passage import Layout
from chatbot.story.revisions import confirmed_successor
from chatbot.story.view import View
from chatbot.training.story.asking import Asked, empty_memory, position_of, tell
from chatbot.training.story.lives import FOLDERS, Life, as_story, read_lives

Checks = Iterator[tuple[str, bool]]


def of_facts(life: Life) -> Checks:
    replaced = {old for note in life.notes for old in note.replaces}
    with empty_memory() as db:
        tell(db, as_story(life), 0, len(life.notes))
        view = View(WordIndex(db, life.notes[-1].told.replace(tzinfo=UTC)))
        for place, note in enumerate(life.notes):
            wanted = {
                resolve_routine(note.text[start:end])
                if mark == "*"
                else resolve(note.text[start:end], note.told.date(), "past" if mark == "<" else "coming")
                for start, end, mark in note.dates
            }
            found = {each.when for each in view.mentions([position_of(place)])[0]}
            yield (
                "A fact's dates are all right" if wanted else "A fact with no date is given none",
                found == wanted,
            )
            if life.name.startswith("lives"):
                is_found = confirmed_successor(view, position_of(place)) is not None
                is_replaced = place in replaced
                name = "A replaced fact is known to be" if is_replaced else "Any other is left standing"
                yield name, is_found == is_replaced


def of_questions(life: Life, layout: Layout) -> Checks:
    for query in life.queries:
        yield "A question gets its plan", plan_of(query.text, query.asked.date()).kind == query.plan
    for asked in Asked.all_of(as_story(life), life.name):
        for depth, wanted in enumerate(asked.hops):
            ranked = for_hop(asked.view, asked.query, asked.hops[:depth])
            window = next(windows(asked.view, asked.query, ranked, asked.hops[:depth], layout.size), {})
            kind = "gathering" if asked.question.plan in (*GATHERED, "about") else "look-up"
            yield f"A {kind}'s supports are all nominated", ranked.keys() >= set(wanted)
            yield f"A {kind}'s supports are all in its first window", window.keys() >= set(wanted)


def main() -> None:
    layout, results = Encoder(CHECKPOINTS / "story").layout, defaultdict(list)
    for life in (life for folder in FOLDERS for life in read_lives(folder, held_out=True)):
        for check, holds in (*of_facts(life), *of_questions(life, layout)):
            results[check].append(holds)
    print("| Check | Cases | Holds |\n|---|--:|--:|")
    for check, cases in sorted(results.items()):
        print(f"| {check} | {len(cases):,} | {mean(cases):.1%} |")


if __name__ == "__main__":
    main()
