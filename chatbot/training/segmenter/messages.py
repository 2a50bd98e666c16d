"""Composes labelled messages the way people send them."""

import re
import textwrap
from collections.abc import Callable, Mapping
from random import Random
from typing import Any, NamedTuple

from chatbot.segmenter.features import spelling
from chatbot.segmenter.network import ACTIONS, Label
from chatbot.training.segmenter.patterns import filled_lines
from chatbot.training.segmenter.sources import ASKS, Pools, Sources, plainly_tells, without_brackets
from chatbot.training.simulator.lexicon import words
from chatbot.training.story import noise
from chatbot.training.story.stories import Story

_SMALL_TALK = {"own": 7, "clinc": 2, "sgd": 1}
_STORIES = {"written": 50, "attributes": 18, "tracking": 22, "babi": 10}
_STREAMS = {"written": 40, "attributes": 12, "tracking": 30, "babi": 18}
_CONNECTIVES = (
    "then",
    "then",
    "and",
    "and",
    "and then",
    "after that",
    "also",
    "later",
    "next",
    "oh and",
    "but",
)
_CLAUSE_LINKS = (*",,,;", " -", " and", ", and", " but", ", but", ", so", " because", ", then", " and then")
_LISTED = (
    "thing",
    "food",
    "ingredient",
    "supply",
    "chore",
    "town",
    "female",
    "male",
    "work",
    "hobby",
    "event",
)
_BULLETS = ("", "", "", "", "- ", "* ", "• ", "{}. ", "{}) ")
_SUBJECT = re.compile(r"\[(.+?)\]")
_SMALL_WORD = re.compile(r"(?<= )(?:the|a|my|is|do|of) ")
_FINAL_MARKS = re.compile(r"[\s.?!…]+$")
_MARKS = re.compile(r"[^\w\s]+(?=\s|$)|(?<!\S)[^\w\s]+")
_QUESTION_WORD = re.compile(r"\b(?:wh(?:at|o|ere|en|y|ich|ose)|how)s?\b", re.IGNORECASE)
_COMMON_START = re.compile(r"(?:The|My|Our|An?|He|She|It|They|We|His|Her|Wh\w+|How|Is|Are|Do|Does|Did)\b")
_NEXT_EVENT = re.compile(r" (?=(?:and then|and|then) (?:[A-Z]\S*|s?he|they)(?: \S+){3})")


class Piece(NamedTuple):
    """One segment. With no kind, only its end is learned."""

    text: str
    kind: Label | None
    gap: str = " "
    subject: frozenset[str] = frozenset()
    """The spellings of the words that say what a request concerns."""


def stripped(text: str) -> str:
    """Lower case, with no marks around any word."""
    return " ".join(_MARKS.sub("", text).lower().split())


def _led_by(lead: str, piece: Piece) -> Piece:
    text = piece.text
    return piece._replace(text=f"{lead} {text[0].lower() + text[1:] if _COMMON_START.match(text) else text}")


def _bare(piece: Piece) -> Piece:
    """Without its final marks, unless only they make it a question."""
    if piece.text.endswith("?") and not (ASKS.match(piece.text) or _QUESTION_WORD.search(piece.text)):
        return piece
    return piece._replace(text=_FINAL_MARKS.sub("", piece.text) or piece.text)


def _each(change: Callable[[str], str], pieces: list[Piece]) -> list[Piece]:
    return [piece._replace(text=change(piece.text) or piece.text) for piece in pieces]


def _single_events(piece: Piece) -> list[Piece]:
    """The simulator sometimes tells two events in one fact; in a stream, each is a segment."""
    parts = _NEXT_EVENT.split(piece.text)
    if piece.kind != "statement" or any(part.count(" ") < 3 for part in parts):
        return [piece]
    return [piece._replace(text=part) for part in parts]


def _as_lines(pieces: list[Piece], bullet: str) -> list[Piece]:
    return [piece._replace(text=bullet.format(n) + piece.text, gap="\n") for n, piece in enumerate(pieces, 1)]


class Composer:
    def __init__(self, sources: Sources, recipe: Mapping[str, Any], rng: Random) -> None:
        self._sources, self._recipe, self._rng = sources, recipe, rng
        self._asides = {
            name: filled_lines(name, 10, rng)
            for name in (
                "openers",
                "pleasantries",
                "headings",
                "statement-openers",
                "statement-tails",
                "question-openers",
                "question-tails",
                "request-openers",
                "request-tails",
            )
        }
        self._passage_lines = filled_lines("passage-lines", 10, rng)
        self._forms = {
            "single": self._single,
            "request": self._request,
            "sentences": self._sentences,
            "run_on": self._run_on,
            "events": self._events,
            "list": self._list,
            "web": self._web,
            "passage": self._passage,
        }

    def message(self) -> list[Piece]:
        pieces = self._forms[self._pick(self._recipe["forms"])]()
        if self._chance(0.06):
            typed = noise.mistyped(Story(tuple(piece.text for piece in pieces), ()), self._rng).facts
            pieces = [piece._replace(text=text) for piece, text in zip(pieces, typed, strict=True)]
        return _each(str.upper, pieces) if self._chance(0.01) else pieces

    def _chance(self, share: float) -> bool:
        return self._rng.random() < share

    def _pick(self, shares: Mapping[str, int]) -> str:
        return self._rng.choices(list(shares), list(shares.values()))[0]

    def _draw(self, pools: Pools, shares: Mapping[str, int]) -> str:
        return self._rng.choice(pools[self._pick(shares)])

    def _statement(self) -> Piece:
        return Piece(self._draw(self._sources.statements, self._recipe["statements"]), "statement")

    def _question(self) -> Piece:
        if self._chance(0.02):  # "Tom has the drill?"
            told = _bare(Piece(self._rng.choice(self._sources.statements["attributes"]), "question"))
            return told._replace(
                text=told.text + self._rng.choice(("?", "?", ", right?", " right?", ", yes?"))
            )
        return Piece(self._draw(self._sources.questions, self._recipe["questions"]), "question")

    def _small_talk(self) -> Piece:
        return Piece(self._draw(self._sources.small_talk, _SMALL_TALK), "small talk")

    def _pleasantry(self) -> Piece:
        return Piece(self._rng.choice(self._asides["pleasantries"]), "small talk")

    def _requested(self) -> Piece:
        rng = self._rng
        (action,) = rng.choices(ACTIONS, [self._recipe["requests"][each] for each in ACTIONS])
        marked = rng.choice(self._sources.requests[action])
        subject = frozenset(spelling(word) for part in _SUBJECT.findall(marked) for word in part.split())
        text = without_brackets(marked).removeprefix("+")
        if marked.startswith("+") and self._chance(0.4):
            text = f"{rng.choice(self._asides['request-openers'])} {text}"
        if self._chance(0.15):
            text = f"{rng.choice(self._asides['openers'])} {text}"
        if self._chance(0.05 if action in ("wrong", "help") else 0.12):
            text += rng.choice((" ", " ", ", ")) + rng.choice(self._asides["request-tails"])
        if self._chance(0.1):  # a word too few, as in haste or in a second language
            text = _SMALL_WORD.sub("", text, count=1)
        asks = ASKS.match(text) and not text.lower().startswith(("do", "list", "tell"))
        return Piece(text + "?" * bool(asks and self._chance(0.6)), action, subject=subject)

    def _request(self) -> list[Piece]:
        """A request, alone or beside a sentence of another kind."""
        pieces = [self._requested()]
        if self._chance(0.12):
            other = self._rng.choice((self._pleasantry, self._statement, self._question, self._requested))()
            pieces.insert(self._rng.randint(0, 1), other)
        if len(pieces) > 1 or self._chance(0.35):
            pieces = [self._punctuated(piece) for piece in pieces]
        elif self._chance(0.3):
            pieces = _each(lambda text: text.replace(",", ""), pieces)
        elif self._chance(0.2):
            return _each(lambda text: text[0].upper() + text[1:], pieces)
        return _each(str.lower, pieces) if self._chance(0.35) else pieces

    def _padded(self, piece: Piece) -> Piece:
        """Now and then with words such as "ok so" before it or "btw" after it, which belong to it."""
        if piece.kind == "small talk":
            return piece
        if self._chance(0.1):
            openers = self._asides["openers" if self._chance(0.5) else f"{piece.kind}-openers"]
            piece = _led_by(self._rng.choice(openers), piece)
        if self._chance(0.04):
            body = _FINAL_MARKS.sub("", piece.text)
            tail = self._rng.choice((" ", ", ")) + self._rng.choice(self._asides[f"{piece.kind}-tails"])
            piece = piece._replace(text=body + tail + piece.text[len(body) :])
        return piece

    def _punctuated(self, piece: Piece) -> Piece:
        text = piece.text[0].upper() + piece.text[1:]
        if re.search(r"[.?!][\"'”’)]$|\.\w\.$", text) and piece.kind != "question":
            return piece._replace(text=text)
        if piece.kind == "question":
            odd = ["??", "???", "?!", " ?", "...?", *["."] * 3 * bool(ASKS.match(text))]
            mark = self._rng.choice(odd) if self._chance(0.15) else "?"
        elif text.endswith("?"):
            mark = "?"
        else:
            lively = 0.6 if piece.kind == "small talk" else 0.1
            mark = (
                self._rng.choice(("!", "!", "!", "!!", "...", "…", ". :)")) if self._chance(lively) else "."
            )
        return piece._replace(text=(_FINAL_MARKS.sub("", text) or text) + mark)

    def _clauses(self) -> Piece:
        """Two or three facts in one punctuated sentence."""
        first, *rest = self._run(
            self._rng.choice(self._sources.stories[self._pick(_STORIES)]), self._rng.choice((2, 2, 3))
        )
        for piece in rest:
            link = self._rng.choice(_CLAUSE_LINKS)
            first = _led_by(_bare(first).text + link, piece)
        return self._punctuated(first)

    def _single(self) -> list[Piece]:
        roll = self._rng.random()
        if roll < 0.04:
            return [self._clauses()]
        piece = self._statement() if roll < 0.48 else self._question() if roll < 0.92 else self._small_talk()
        style = self._rng.random()
        piece = self._padded(_bare(piece) if 0.3 < style < 0.65 else piece)
        pieces = [self._punctuated(piece) if style < 0.3 else piece]
        if self._chance(0.15):
            return _each(lambda text: text[0].upper() + text[1:], pieces)
        if self._chance(0.15) and not piece.text.endswith("?"):
            return _each(lambda text: text.replace(",", "").lower().strip(), pieces)
        return _each(str.lower, pieces) if self._chance(0.3) else pieces

    def _run(self, story: Story, length: int) -> list[Piece]:
        start = self._rng.randint(0, max(0, len(story.facts) - length))
        return [Piece(fact, "statement") for fact in story.facts[start : start + length]]

    def _asked(self, story: Story) -> Piece:
        if story.questions and self._chance(0.6):
            return Piece(self._rng.choice(story.questions).text, "question")
        return self._question()

    def _turn(self, source: str) -> list[Piece]:
        """Some facts, some questions or both, perhaps between pleasantries."""
        rng = self._rng
        story = rng.choice(self._sources.stories[source])
        told = rng.choice((0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 4, 5, 7))
        pieces = self._run(story, told) if self._chance(0.75) else [self._statement() for _ in range(told)]
        asked = [
            self._asked(story) for _ in range(rng.choice((0, 0, 0, 1, 1, 1, 2) if told else (1, 1, 2, 2, 3)))
        ]
        pieces += asked
        if asked and self._chance(0.15):
            rng.shuffle(pieces)
        pieces = [self._padded(piece) for piece in pieces]
        chatty = 0.6 if len(pieces) == 1 else 0.08
        return (
            [self._pleasantry()] * self._chance(chatty)
            + pieces
            + [self._pleasantry()] * self._chance(chatty / 2)
        )

    def _sentences(self) -> list[Piece]:
        pieces = self._turn(self._pick(_STORIES))
        if self._chance(0.1):
            pieces.insert(self._rng.choice((0, 0, len(pieces))), self._small_talk())
        if self._chance(0.1):
            pieces.insert(0, self._clauses())
        if self._chance(0.15):
            return _as_lines(pieces, self._rng.choice(_BULLETS))
        pieces = [self._punctuated(piece) for piece in pieces]
        if self._chance(0.25):
            pieces[-1] = _bare(pieces[-1])
        return _each(str.lower, pieces) if self._chance(0.3) else pieces

    def _run_on(self) -> list[Piece]:
        rng, source = self._rng, self._pick(_STREAMS)
        turn = self._turn(source)
        linked = rng.choice((0, 0.6, 1) if source in ("tracking", "babi") else (0, 0, 0.3, 0.6))
        commas = self._chance(0.2)
        pieces = [_bare(turn[0])]
        for before, piece in zip(turn, map(_bare, turn[1:]), strict=False):
            if commas and (before.kind != piece.kind or len(turn) > 4) and pieces[-1].text[-1].isalnum():
                pieces[-1] = pieces[-1]._replace(text=pieces[-1].text + ",")
            if piece.kind == before.kind == "statement" and self._chance(linked):
                piece = _led_by(rng.choice(_CONNECTIVES), piece)
            elif piece.kind == "question" and self._chance(0.4 if before.kind == "question" else 0.1):
                piece = _led_by(
                    "and" if before.kind == "question" else rng.choice(("so", "now", "and")), piece
                )
            elif _COMMON_START.match(piece.text):
                piece = piece._replace(text=piece.text[0].lower() + piece.text[1:])
            pieces.append(piece)
        if source == "tracking":
            pieces = [event for piece in pieces for event in _single_events(piece)]
        if not commas and self._chance(0.6):
            pieces = _each(lambda text: text.replace(",", "").strip(), pieces)
        if pieces[-1].kind == "question" and self._chance(0.35):
            pieces[-1] = pieces[-1]._replace(text=pieces[-1].text.rstrip("?") + "?")
        return _each(str.lower, pieces) if self._chance(0.7) else pieces

    def _events(self) -> list[Piece]:
        """So many events that, whatever its marks, the sentence is a run-on stream."""
        rng = self._rng
        story = rng.choice(self._sources.stories[rng.choice(("tracking", "babi"))])
        first, *rest = map(_bare, self._run(story, rng.randint(4, 7)))
        if len(rest) < 3:
            return self._single()
        pieces = [first]
        for piece in rest:
            mark = rng.choice(("", "", ",", ",", ";"))
            pieces[-1] = pieces[-1]._replace(text=pieces[-1].text + mark)
            linked = not mark or self._chance(0.5)
            pieces.append(_led_by(rng.choice(("then", "and", "and then")), piece) if linked else piece)
        pieces[-1] = pieces[-1]._replace(text=pieces[-1].text + ".")
        pieces += [self._asked(story)] * self._chance(0.4)
        return _each(str.lower, pieces) if self._chance(0.3) else pieces

    def _list(self) -> list[Piece]:
        """Bare items or notes, a line each, perhaps under a heading."""
        rng, notes = self._rng, self._sources.statements
        items = words(rng.choice(_LISTED)) if self._chance(0.7) else notes["keywords"]
        pieces = [Piece(text, "statement") for text in rng.choices(items, k=rng.randint(2, 7))]
        pieces = _as_lines(pieces, rng.choice(_BULLETS))
        if self._chance(0.7):
            heading = rng.choice(self._asides["headings"]) + rng.choice((":", ":", ""))
            pieces.insert(0, Piece(heading, "statement", "\n"))
        return pieces + [self._question()] * self._chance(0.15)

    def _web(self) -> list[Piece]:
        paragraph = self._rng.choice(self._sources.web_paragraphs)
        paragraph = paragraph if len(paragraph) > 1 else self._rng.choice(self._sources.web_paragraphs)
        start = self._rng.randint(0, max(0, len(paragraph) - 6))
        pieces = [
            Piece(text, "statement" if plainly_tells(text) else None) for text in paragraph[start : start + 6]
        ]
        return _each(stripped, pieces) if self._chance(0.35) else pieces

    def _passage(self) -> list[Piece]:
        """Pasted prose, all of it told; perhaps with other facts inside it, and questions after it."""
        rng = self._rng
        story = rng.choice(self._sources.stories[rng.choice(("tales", "tales", "squad", "written"))])
        pieces = self._run(story, rng.randint(2, 8))
        pieces = [piece if piece.text[-1] in ".?!\"'”’" else self._punctuated(piece) for piece in pieces]
        if self._chance(0.4):
            for piece in self._run(
                rng.choice(self._sources.stories[self._pick(_STORIES)]), rng.randint(1, 4)
            ):
                pieces.insert(rng.randint(0, len(pieces)), self._punctuated(piece))
        layout = rng.random()
        if layout >= 0.12 and len(pieces) > 2:
            for text in rng.choices(self._passage_lines, k=rng.choice((0, 0, 1, 1, 2))):
                quoted = not text[0].isalpha()
                place = rng.randint(0, len(pieces)) if quoted else rng.randint(1, len(pieces) - 1)
                pieces.insert(place, Piece(text, "statement"))
        if layout < 0.12:
            pieces = [Piece(text, "statement") for piece in pieces if (text := stripped(piece.text))]
        elif layout < 0.3:
            pieces = [piece._replace(gap=rng.choice(" \n")) for piece in pieces]
        elif layout < 0.36:
            lines = [
                textwrap.wrap(piece.text, rng.randint(30, 80), break_on_hyphens=False) for piece in pieces
            ]
            pieces = [
                Piece(line, "statement", " " if line is each[-1] else "\n") for each in lines for line in each
            ]
        for _ in range(rng.choice((0, 0, 0, 1, 1, 2))):
            asked = self._asked(story)
            pieces.append(self._punctuated(asked) if self._chance(0.7) and layout >= 0.12 else asked)
        return pieces or self._single()
