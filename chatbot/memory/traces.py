"""Erases what else would give away facts that have just been removed or reworded."""

from collections import defaultdict
from collections.abc import Collection
from functools import cache
from itertools import chain
from sqlite3 import Connection

from chatbot.memory import history, texts, transcript
from chatbot.memory.index import WordIndex
from chatbot.results import Fact
from chatbot.text.cleaning import printable
from chatbot.text.words import informative, term_of, words_of


def erase_traces(db: Connection, gone: Collection[Fact], *, for_good: bool) -> None:
    """A typed line goes if it holds all the words of such a fact, or one that no other fact has."""
    index = WordIndex(db)
    vocabulary: set[str] = set()
    by_longest_word: defaultdict[str, set[str]] = defaultdict(set)
    for fact in gone:
        words = words_of(fact.text) or fact.text.split()
        vocabulary.update(words, *map(words_of, fact.context))
        by_longest_word[max(words, key=len)].add(" ".join(words))
    terms = set(map(term_of, informative(vocabulary)))

    @cache
    def is_orphan(word: str) -> bool:
        return term_of(word) in terms and not index.holding(term_of(word), 1)

    def has_own_date(fact: Fact) -> bool:
        return not db.execute("SELECT 1 FROM entries WHERE told = ?", (fact.told.isoformat(),)).fetchone()

    def betrays(line: str) -> bool:
        words = {*words_of(line), *line.split()} | ({*words_of(printable(line))} if "\x1b" in line else set())
        suspects = (fact for word in words & by_longest_word.keys() for fact in by_longest_word[word])
        return any(map(is_orphan, words)) or any(words.issuperset(fact.split()) for fact in suspects)

    lines = transcript.citing(db, {fact.id for fact in gone}) | transcript.lines_where(db, betrays)
    transcript.erase_lines(db, lines)
    transcript.drop_empty_turns(db)
    history.erase_where(db, betrays)
    # The unused part of a page can keep a word's hash or a date, and so betray one that no fact has now.
    orphans = chain(map(is_orphan, informative(vocabulary)), map(has_own_date, gone))
    texts.wipe_after_commit(db, for_good and any(orphans))
