"""Answers questions about the program itself, from the table of actions."""

from pathlib import Path

import numpy as np

from chatbot.actions import LABELS, ActionLabel
from chatbot.results import Answer
from chatbot.runtime.vectors import shipped_vectors
from chatbot.text.words import informative, words_of

_NEAR = 0.6
_LATER_WORD = 0.8  # the verb comes first: "delete a folder" is about deleting


def _how_to(label: ActionLabel) -> str:
    usage = f"/{label.name} {label.argument}".strip()
    in_shell = f"; in a shell, `chatbot {label.command}`" if label.command else ""
    return f"{label.summary}: in the chat, {usage} or {label.key_label}{in_shell}."


def _overview() -> str:
    return (
        "Tell me things and ask about them later; I show the facts behind each answer. You can also say "
        '"forget…", "scratch that", "that\'s wrong", "tick off…" or "remind me to…". '
        f"The chat's commands are {' '.join(f'/{name}' for name in LABELS)}."
    )


def _topics(path: Path | None) -> dict[str, str]:
    """Each answer, under the words by which it is asked for."""
    place = f"in the file {path}, which is not encrypted" if path else "nowhere: it is a throwaway one"
    return {f"{label.name} {label.keywords}": _how_to(label) for label in LABELS.values()} | {
        "where data stored kept saved database private secure safe encrypted internet offline online cloud "
        "upload send share access who anyone": (
            f"This memory is kept {place}. I work offline, and send nothing that you tell me anywhere."
        ),
        "reminder alarm notify notification ring": (
            'Say "remind me to…" with a day. It shows in the agenda when the chat opens; no alarm rings.'
        ),
        "tell add remember": "Just type it, in your own words; in a shell, `chatbot tell TEXT`.",
        "mark tick done clear": 'Say "tick off the milk" or "clear my shopping list". I ask before I do it.',
    }


def help_answer(question: str, subject: str, path: Path | None) -> Answer:
    """`subject` is the words of the question that say what it is about, and `path` the memory's file."""
    text, topics, embed = _overview(), _topics(path), shipped_vectors().embed_all
    if words := [word for word in words_of(subject) if word == "where" or informative([word])]:
        asked = embed(words)
        nearest = np.array([(asked @ embed(keywords.split()).T).max(1) for keywords in topics])
        scores = np.where(nearest > _NEAR, nearest, 0) @ _LATER_WORD ** np.arange(len(words))
        text = list(topics.values())[scores.argmax()] if scores.any() else text
    return Answer(question, text, text, "built-in", 1.0, (), (), "The question is about the program itself.")
