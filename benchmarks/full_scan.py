"""How often the hashed candidates hold what the story network would choose if it read every fact.

python benchmarks/full_scan.py [--questions 100] [--facts 300] [--seed 0]

Each question is from a validation conversation, whose facts are scattered among those of the others.
"""

import argparse
import random
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from chatbot import Chat
from chatbot.answering.proposal import Exchange
from chatbot.locations import CHECKPOINTS
from chatbot.memory import facts
from chatbot.memory.clock import system_clock
from chatbot.memory.database import Database
from chatbot.memory.index import NEWEST, WordIndex
from chatbot.runtime.vectors import shipped_vectors
from chatbot.scenarios import read_scenario
from chatbot.story.candidates import MOST_CANDIDATES, TOKEN_BUDGET, Finder
from chatbot.story.encoder import Encoder
from chatbot.story.follow_ups import earlier_text

CONVERSATIONS = Path(__file__).parent / "sets" / "conversations-dev"
MOST_HOPS = 3
LIKELY, WORTH_KEEPING = 0.5, 0.1
Chain = Sequence[Sequence[int]]


@dataclass(frozen=True)
class Case:
    question: str
    facts: tuple[str, ...]


def cases(chat: Chat, count: int, size: int, rng: random.Random) -> Iterator[Case]:
    """Questions that have an answer among the facts and do not lean on the question before."""
    told: dict[Path, list[str]] = {}
    asked = []
    for path in sorted(CONVERSATIONS.glob("*.txt")):
        so_far = told[path] = []
        for step in read_scenario(path).steps:
            segments = chat.cut(step.message)
            so_far += [each.text for each in segments if each.kind == "statement"]
            if step.evidence and step.tag != "knowledge" and not may_lean_back(segments[-1].text):
                asked.append((path, segments[-1].text, [*so_far]))
    for path, question, own in rng.sample(asked, count):
        others = [each for each in told if each != path]
        filler = [fact for each in rng.sample(others, len(others)) for fact in told[each]][: size - len(own)]
        # Runs of facts stay together, so that a pronoun keeps its meaning.
        for at in sorted((rng.randint(0, len(filler)) for _ in range(0, len(own), 5)), reverse=True):
            filler[at:at], own = own[-5:], own[:-5]
        yield Case(question, tuple(filler))


def may_lean_back(question: str) -> bool:
    return bool(earlier_text(question, [Exchange("Where is it?", None)]))


class Scanner:
    """The slow way: the network reads the whole memory, a window at a time, and the winners meet again."""

    def __init__(self) -> None:
        self._encoder = Encoder(CHECKPOINTS / "story")
        self.finder = Finder(shipped_vectors(), self._encoder.layout.size)

    def choice(self, memory: WordIndex, question: str, chain: Chain) -> tuple[list[int], float]:
        """The facts that this hop takes, and the chance that another hop must follow."""
        taken = {fact for hop in chain for fact in hop}
        left = [fact for fact in memory.preceding(NEWEST, NEWEST) if fact not in taken]
        while True:
            rounds = [self._weigh(memory, question, chain, window) for window in self._windows(memory, left)]
            scores = {fact: score for weighed, _ in rounds for fact, score in weighed.items()}
            if len(rounds) <= 1:
                return [fact for fact in scores if scores[fact] > LIKELY], rounds[0][1] if rounds else 0.0
            best = sorted(scores, key=scores.__getitem__, reverse=True)[: len(left) // 2]
            left = sorted((fact for fact in best if scores[fact] > WORTH_KEEPING), reverse=True)

    def _windows(self, memory: WordIndex, ids: list[int]) -> Iterator[list[int]]:
        texts, room = memory.texts(ids), TOKEN_BUDGET
        window: list[int] = []
        for fact in ids:
            size = self._encoder.layout.size(texts[fact])
            if window and (size > room or len(window) == MOST_CANDIDATES):
                yield window
                window, room = [], TOKEN_BUDGET
            window.append(fact)
            room -= size
        if window:
            yield window

    def _weigh(
        self, memory: WordIndex, question: str, chain: Chain, window: list[int]
    ) -> tuple[dict[int, float], float]:
        shown = memory.texts([*window, *(fact for hop in chain for fact in hop)])
        passage = self._encoder.layout.passage(question, "", memory, shown, chain)
        scores = self._encoder.score(passage)
        weighed = zip(passage.facts, scores.facts.tolist(), strict=True)
        return {fact: score for fact, score in weighed if fact in window}, scores.more


def tally(scanner: Scanner, case: Case) -> Counter[str]:
    """Follows the scan's own chain, and at each hop looks for its choice among the candidates."""
    counts: Counter[str] = Counter()
    with closing(Database(None)) as database, database.write() as db:
        facts.append(db, [facts.NewFact(text, system_clock()) for text in case.facts])
        memory, more = WordIndex(db), 1.0
        chain: list[list[int]] = []
        while more > WORTH_KEEPING and len(chain) < MOST_HOPS:
            chosen, more = scanner.choice(memory, case.question, chain)
            if not chosen:
                break
            candidates = scanner.finder.find(memory, case.question, chain)
            hop = "later" if chain else "first"
            counts[f"{hop} chosen"] += len(chosen)
            counts[f"{hop} held"] += sum(fact in candidates for fact in chosen)
            chain.append(chosen)
    return counts


def measure(questions: int, size: int, seed: int) -> Counter[str]:
    scanner = Scanner()
    with tempfile.TemporaryDirectory() as home, Chat(None, home=home) as chat:
        drawn = list(cases(chat, questions, size, random.Random(seed)))
    return sum((tally(scanner, case) for case in drawn), Counter())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=int, default=100)
    parser.add_argument("--facts", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    counts = measure(arguments.questions, arguments.facts, arguments.seed)
    print("| Hop | Chosen by the scan | Among the candidates |\n|---|--:|--:|")
    for hop in ("first", "later"):
        chosen, held = counts[f"{hop} chosen"], counts[f"{hop} held"]
        print(f"| {hop} | {chosen} | {held} ({held / max(chosen, 1):.1%}) |")


if __name__ == "__main__":
    main()
