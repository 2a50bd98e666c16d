"""Reads the question phrasings, fills them in, and roughens them as people type."""

import random
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from string import ascii_lowercase

import Stemmer

from chatbot.locations import TRAINING_TEXT
from chatbot.training.knowledge.starter import EVERYDAY

_PHRASINGS = TRAINING_TEXT / "knowledge"
_WORDS = EVERYDAY.parent / "words"
_SLOT = re.compile(r"(\b(?:an?|the) )?\{(\w+)\}(s\b)?")
_DETERMINER = re.compile(r"^(the|my|our|an?) ")
_SYLLABLES = [start + vowel for start in (*"bdfghklmnprstvz", "br", "th", "sh", "qu") for vowel in "aeiou"]


@dataclass
class Block:
    nouns: list[str]
    others: list[str] = field(default_factory=list)
    subjects: list[str] = field(default_factory=list)
    value: str = ""
    lines: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))


@cache
def blocks(name: str) -> list[Block]:
    found: list[Block] = []
    for line in (_PHRASINGS / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            names, types = line[1:].split("]")
            nouns, _, others = names.partition(" / ")
            subjects, _, value = types.partition(" -> ")
            found.append(
                Block(nouns.split(" | "), others.split(" | ") if others else [], subjects.split(), value)
            )
        elif line:
            key, phrasings = line.split(": ", 1)
            found[-1].lines[key] += phrasings.split(" / ")
    return found


def general(name: str) -> dict[str, list[str]]:
    return next(block.lines for block in blocks("general") if block.nouns == [name])


def everyday_blocks() -> list[Block]:
    found: dict[str, Block] = {}
    for line in (EVERYDAY / "questions.txt").read_text(encoding="utf-8").splitlines():
        if line.count("\t") == 2:
            relation, direction, question = line.split("\t")
            found.setdefault(relation, Block([relation])).lines[direction].append(question)
    return list(found.values())


@cache
def word_list(name: str) -> list[str]:
    lines = (_WORDS / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [_DETERMINER.sub("", line) for line in lines if line.strip()]


def coined(rng: random.Random) -> str:
    return (
        "".join(rng.choices(_SYLLABLES, k=rng.randint(2, 3))) + rng.choice(["", "", "n", "r", "x", "th"])
    ).title()


def first_name(rng: random.Random) -> str:
    return coined(rng) if rng.random() < 0.15 else rng.choice(word_list(rng.choice(["female", "male"])))


def plural(noun: str) -> str:
    if re.search(r"[^aeiou]y$", noun):
        return noun[:-1] + "ies"
    if re.search(r"(ss|x|ch|sh)$", noun):
        return noun + "es"
    return noun if noun.endswith("s") else noun + "s"


def verb_forms(phrase: str) -> dict[str, str]:
    """An object as it stands, and "cutting paper" also as "cut paper" and "cuts paper"."""
    verb, space, rest = phrase.partition(" ")
    if verb.endswith("ing"):
        verb = re.sub(r"(ur|[vzcs]|[^n]g)$(?<!ss)", r"\1e", Stemmer.Stemmer("english").stemWord(verb))
    return {"O": phrase, "Ob": verb + space + rest, "Os": plural(verb) + space + rest}


def fill(template: str, slots: Mapping[str, str], rng: random.Random) -> str:
    """Mends articles and plurals around each slot. A slot that is not given is drawn from its word list."""

    def filled(match: re.Match[str]) -> str:
        article, name, many = match[1] or "", match[2], match[3]
        if name in slots:
            text = slots[name]
        elif name == "P":
            relative = "my " + rng.choice(["sister", "brother", "boss", "friend", "mum", "aunt", "neighbour"])
            text = relative if rng.random() < 0.2 else first_name(rng)
        else:
            text = str(rng.randint(1700, 2020)) if name == "year" else rng.choice(word_list(name))
        is_phrase = _DETERMINER.match(text.lower()) or "'s " in text
        if is_phrase or (article.startswith("a") and text[:1].isupper() and rng.random() < 0.8):
            article = ""
        elif article.startswith("a"):
            article = "an " if text[:1].lower() in "aeiou" else "a "
        return article + (plural(text) if many and not is_phrase and text.islower() else text)

    return _SLOT.sub(filled, template)


def misnamed(name: str, rng: random.Random) -> str:
    """Now and then misspells a name, or gives only part of it."""
    words, chance = name.split(), rng.random()
    longest = max(words, key=len, default="")
    if chance < 0.05 and len(longest) > 5 and longest.isalpha():
        at = rng.randrange(1, len(longest) - 1)
        slip = rng.choice(["", longest[at] * 2, rng.choice(ascii_lowercase), None])
        rest = longest[at + 1] + longest[at] + longest[at + 2 :] if slip is None else slip + longest[at + 1 :]
        return name.replace(longest, longest[:at] + rest)
    if chance < 0.11 and len(words) > 1 and words[-1].istitle() and len(words[-1]) > 3:
        return " ".join(words[1:])
    if chance > 0.8 and len(words) > 2 and name[0].islower():
        return " ".join(rng.choice([words[:-1], [words[0], "the", *words[1:]], [words[0], *words[2:]]]))
    return name


def roughened(question: str, rng: random.Random) -> str:
    if rng.random() < 0.1:
        question = fill(rng.choice(general("openers")["forward"]), {"Q": question}, rng)
    if rng.random() < 0.15:
        question = re.sub(r"\b(what|where|who) is\b", rng.choice([r"\1's", r"\1s"]), question)
    if rng.random() < 0.1:
        question = re.sub(r"\bwhich\b", "what", question).replace("colour", "color").replace("metre", "meter")
    return question.lower() if rng.random() < 0.35 else question[:1].upper() + question[1:]
