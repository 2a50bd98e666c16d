"""Lays a question and some facts out as the encoder's input, for training and chat alike."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from chatbot.memory.rows import Position
from chatbot.story.features import (
    EARLIER,
    FEATURE_COUNT,
    LATER_QUESTION,
    QUESTION,
    READ_QUESTION,
    ROLE,
    MatchFeatures,
    date_feature,
    period_feature,
    plan_feature,
    rank_feature,
    revised_feature,
)
from chatbot.story.matcher import as_question
from chatbot.story.ranking.retrievers import Chain, Query
from chatbot.story.reader_config import ReaderConfig
from chatbot.story.revisions import successors
from chatbot.story.slots import with_context
from chatbot.story.tokens import tokenise
from chatbot.story.view import View

_COMPOUND = re.compile(r"\w+(?:(?:[-.@]|(?<=\d)[:,/](?=\d))\w+)*")  # off-white, a@b.org, 8:20


@dataclass(frozen=True)
class Passage:
    """`facts` run from old to new, and `texts` has each with its context;
    `owner` gives each token's place in it, or -1."""

    ids: NDArray[np.int64]  # (tokens,)
    features: NDArray[np.int64]  # (tokens, FEATURE_COUNT)
    owner: NDArray[np.int64]  # (tokens,)
    offsets: Sequence[tuple[int, int]]
    facts: Sequence[Position]
    texts: Sequence[str]
    in_context: NDArray[np.bool_]  # (tokens,)

    def membership(self) -> NDArray[np.bool_]:
        """(facts, tokens)"""
        return np.equal(self.owner[None, :], np.arange(len(self.facts))[:, None])

    def runs(self) -> NDArray[np.int64]:
        """(tokens,) Numbers the unbroken stretches: each context, fact, or part shown of a long one."""
        starts, ends = np.array(self.offsets).T
        breaks = (self.owner[1:] != self.owner[:-1]) | (starts[1:] > ends[:-1] + 1)
        return np.cumsum([False, *(breaks | np.diff(self.in_context))])

    def edges(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """The tokens at which an answer may start, and those at which it may end: never inside a word."""
        starts, ends = np.zeros((2, len(self.ids)), bool)
        inside = [
            {at for word in _COMPOUND.finditer(text) for at in range(word.start() + 1, word.end())}
            for text in self.texts
        ]
        for token, (start, end) in enumerate(self.offsets):
            if self.owner[token] >= 0 and end > start:
                starts[token], ends[token] = (at not in inside[self.owner[token]] for at in (start, end))
        return starts, ends


class Layout:
    def __init__(self, tokenizer: Tokenizer, config: ReaderConfig) -> None:
        self.config = config
        self.tokens = lru_cache(maxsize=2048)(partial(tokenise, tokenizer, config.full_stop))

    def size(self, text: str) -> int:
        return min(len(self.tokens(text).ids), self.config.most_fact_tokens)

    def passage(
        self,
        view: View,
        query: Query,
        window: Mapping[Position, float],
        chain: Chain | None,
        start: int | None = None,
    ) -> Passage:
        """A hop's input, with the facts of `chain` marked; or, where that is None, the reader's.

        Of a long fact it shows the parts that bear on the question, or else a window from the token `start`.
        """
        config = self.config
        asked = self.tokens(as_question(query.text)).part(0, config.most_question_tokens)
        before = self.tokens(query.earlier).part(0, config.most_question_tokens) if query.earlier else None
        wanted = {**(before.spellings if before else {}), **asked.spellings}
        order = sorted(window, key=view.age)
        texts = [with_context(view.fact(fact)) for fact in order]
        room = (
            config.most_tokens
            - len([*config.opening, *config.separator, *config.closing])
            - len(asked.ids)
            - (len(before.ids) if before else 0)
        )
        limit = config.most_fact_tokens
        while sum(min(self.size(text), limit) for text in texts) > room:
            limit = limit * 3 // 4
        shown = [
            each.around(wanted, limit) if start is None else each.part(start, limit)
            for each in map(self.tokens, texts)
        ]
        hops = None if chain is None else [[order.index(fact) for fact in hop] for hop in chain]
        matches = MatchFeatures(wanted, asked, dict(enumerate(shown)), hops)

        role = READ_QUESTION if chain is None else LATER_QUESTION if chain else QUESTION
        blank = (ROLE + role, *[0] * (FEATURE_COUNT - 2))
        ids, rows = [*config.opening], [blank] * len(config.opening)
        for part, part_role in ((before, EARLIER), (asked, role)):
            if part:
                ids += part.ids
                rows += [(ROLE + part_role, *matches.of_question(term)) for term in part.terms]
        ids, rows = [*ids, *config.separator], rows + [blank] * len(config.separator)
        owner, offsets = [-1] * len(ids), [(0, 0)] * len(ids)
        in_context = [False] * len(ids)
        chained = set(order) if chain is None else {fact for hop in chain for fact in hop}
        for place, (fact, tokens, mentions) in enumerate(
            zip(order, shown, view.mentions(order), strict=True)
        ):
            adjacent = place > 0 and view.index.preceding(fact, 1) == [order[place - 1]]
            rank = 0 if fact in chained else rank_feature(window[fact])
            period = period_feature(query.plan.period, view.fact(fact), mentions)
            revised = (
                revised_feature(max(successors(view, fact).values(), default=0)) if query.plan.gathers else 0
            )
            shift = len(texts[place]) - len(view.fact(fact).text)
            ids += tokens.ids
            rows += [
                (*row, rank, period, date_feature(mentions, begin - shift, view.today) if end else 0, revised)
                for row, (begin, end) in zip(matches.of_fact(place, adjacent), tokens.offsets, strict=True)
            ]
            owner += [place] * len(tokens.ids)
            offsets += tokens.offsets
            in_context += [0 < end < shift for _, end in tokens.offsets]
        closing, plan = len(config.closing), plan_feature(query.plan)
        return Passage(
            np.array(ids + config.closing, np.int64),
            np.array([(*row, plan) for row in rows + [blank] * closing], np.int64),
            np.array(owner + [-1] * closing, np.int64),
            offsets + [(0, 0)] * closing,
            order,
            texts,
            np.array(in_context + [False] * closing),
        )
