"""Reads the model-written conversations. Run on some files, it prints their mislabelled lines.

`~` lists names that may be swapped (`:f`, `:m`, or `:x` for any other); a numbered line is a fact; and
`? question = answer @ supports` is a question. `&` joins a list, `#3` is a count, `?` is unknown, and `>`
separates hops.
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from chatbot.locations import TRAINING_TEXT
from chatbot.training.story.stories import Kind, Question, Story, occurrences

CONVERSATIONS = TRAINING_TEXT / "conversations"
PASSAGES = CONVERSATIONS.parent / "passages"
CONTRASTS = CONVERSATIONS.parent / "contrasts"
_QUESTION = re.compile(r"\? (.+?) = (.+?)(?: @ ([\d >]+))?")


@dataclass(frozen=True)
class Conversation:
    story: Story
    names: dict[str, str]


def _question(line: str, facts: list[str]) -> Question:
    if not (parts := _QUESTION.fullmatch(line.strip())):
        raise ValueError("not in the form `? question = answer @ supports`")
    text, answer, listed = parts.groups("")
    hops = tuple(tuple(int(n) - 1 for n in hop.split()) for hop in listed.split(">") if hop.split())
    if any(not 0 <= fact < len(facts) for hop in hops for fact in hop):
        raise ValueError("a support is not above the question")
    if answer == "?":
        return Question(text, len(facts), hops=hops, tag="written")
    if not hops:
        raise ValueError("no supports")
    if re.fullmatch(r"yes|no|maybe|nothing|#\d", answer):
        return Question(text, len(facts), "word", (answer.lstrip("#"),), hops, "written")
    readings: list[tuple[Kind, list[str]]] = [("span", [answer]), ("list", answer.split(" & "))]
    for kind, items in readings:
        if all(any(occurrences(item, facts[fact]) for hop in hops for fact in hop) for item in items):
            return Question(text, len(facts), kind, tuple(items), hops, "written")
    raise ValueError("the answer is not in its supports")


def read_conversations(path: Path, faults: list[str] | None = None) -> Iterator[Conversation]:
    """Mislabelled questions are left out, and described in `faults`."""
    for block in re.split(r"\n\s*\n", path.read_text(encoding="utf-8")):
        facts: list[str] = []
        questions = []
        names: dict[str, str] = {}
        for line in block.splitlines():
            mark, _, rest = line.partition(" ")
            try:
                if mark == "~":
                    names |= dict(re.findall(r"(\S+):([fmx])", rest))
                elif mark == "?":
                    questions.append(_question(line, facts))
                elif mark == str(len(facts) + 1):
                    facts.append(rest.strip())
                elif mark != "#":
                    raise ValueError("not the next fact, a question or a comment")
            except ValueError as error:
                if faults is not None:
                    faults.append(f"{path.name}: {error}: {line}")
        if questions:
            yield Conversation(Story(tuple(facts), tuple(questions)), names)


if __name__ == "__main__":
    found: list[str] = []
    count = sum(
        len(each.story.questions) for name in sys.argv[1:] for each in read_conversations(Path(name), found)
    )
    print(*found, f"{count} good questions, {len(found)} faults", sep="\n")
