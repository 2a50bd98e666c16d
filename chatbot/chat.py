"""The engine. The screen, the command line and replay are thin fronts over `Chat`."""

from __future__ import annotations

import copy
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path
from sqlite3 import Connection
from typing import TYPE_CHECKING, Self

from chatbot.answering import messages
from chatbot.answering.proposal import Support
from chatbot.errors import ChatbotError
from chatbot.locations import user_home, user_path
from chatbot.memory import (
    changes,
    corrections,
    facts,
    forgetting,
    history,
    origins,
    transcript,
)
from chatbot.memory.clock import Clock, system_clock, with_zone
from chatbot.memory.database import Database
from chatbot.memory.names import DEFAULT_MEMORY, memory_names, memory_path
from chatbot.memory.open_memory import OpenMemory
from chatbot.memory.undoing import Act
from chatbot.models import Answerer, Cutter, Models
from chatbot.results import (
    Answer,
    Fact,
    Imported,
    ImportedPath,
    Mentions,
    Precedent,
    Progress,
    Reply,
    Request,
    Undone,
)
from chatbot.sources import listing
from chatbot.text.cleaning import MOST_MESSAGE_CHARACTERS, as_fact, check_encoding, check_length

if TYPE_CHECKING:
    from chatbot.knowledge.downloads import KnownSource
    from chatbot.knowledge.library import Added, Library, PackInfo
    from chatbot.knowledge.tables.cells import DateOrder
    from chatbot.segmenter.network import Segment
    from chatbot.sources.importing import Request as ImportRequest

PathLike = str | os.PathLike[str]
_MOST_COMPARED = 5


def _no_progress(done: int, total: int) -> None:
    pass


class Chat:
    """A conversation with one memory.

        with Chat() as chat:
            chat.tell("I left my keys in the blue bowl.")
            print(chat.ask("Where are my keys?").answer)

    `memory` is a name, or None for a throwaway memory that never touches the disk. `home` is the folder of
    memories and packs. `segmenter` and `answerer` stand in for the shipped models, which load on first use.
    `clock` gives the date and time; one with no time zone is local.

    Any method may be called from any thread, and several processes may share a memory. A change is on the
    disk when its method returns. A failure raises `ChatbotError` and changes nothing.
    """

    def __init__(
        self,
        memory: str | None = DEFAULT_MEMORY,
        *,
        home: PathLike | None = None,
        segmenter: Cutter | None = None,
        answerer: Answerer | None = None,
        clock: Clock = system_clock,
    ) -> None:
        self._clock = clock
        self.home = user_home() if home is None else user_path(home)
        self._models = Models(self.home, segmenter, answerer)
        self._packs: Path | None = None
        self._use(memory)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    # Talking

    def now(self) -> datetime:
        """The time by this chat's clock."""
        return with_zone(self._clock())

    def tell(self, message: str, *, told: datetime | None = None, speaker: str | None = None) -> Reply:
        """Stores the message's statements and answers its questions, each from the facts before it.

        `told` is when it was said, by default now. `speaker` is who said it, by default the user;
        only the user makes requests, and those wait for `accept`.
        """
        at, context = with_zone(told or self.now()), facts.speaker_context(speaker)
        segments = self._segments(message)
        if context:
            segments = [
                messages.as_statement(each) if each.kind in ("request", "doubtful") else each
                for each in segments
            ]
        return self._receive(messages.Message(message, segments, at, context))

    def remember(self, text: str, *, told: datetime | None = None, speaker: str | None = None) -> list[Fact]:
        """Stores every segment of the text as a fact, even one that reads as a question or a request."""
        segments = [*map(messages.as_statement, self._segments(text))]
        at, context = with_zone(told or self.now()), facts.speaker_context(speaker)
        return list(self._receive(messages.Message(text, segments, at, context, may_reply=False)).stored)

    def send_question(self, message: str) -> Reply:
        """Like `tell`, but the last segment is a question however it is worded."""
        *before, last = self._segments(message)
        asked = last if last.action == "help" else replace(last, kind="question", action=None)
        return self._receive(messages.Message(message, [*before, asked], self.now()))

    def ask(self, question: str, *, record: bool = True, earlier: Sequence[Answer] | None = None) -> Answer:
        """The last answer of `send_question`.

        Without `record`, the whole text is the question, and nothing of it is stored or kept. A follow-up
        then refers to the `earlier` answers, if they are given, rather than to the transcript.
        """
        if record:
            return self.send_question(question).answers[-1]
        asked = as_fact(question)
        if (last := self._segments(asked)[-1]).action == "help":
            from chatbot.answering.help import help_answer

            return help_answer(asked, last.subject, self._database.path)
        self._models.answerer()
        self._open.derive()
        return messages.answer(self._database, self._models, asked, self.now(), earlier)

    def accept(self, request: Request, answer: str | None = None) -> list[Fact]:
        """Does what a request offers, and returns the facts that it erased, took back or stored.

        "That's wrong" needs the right `answer`: one of the request's `choices`, or any other.
        """
        if request.question:
            from chatbot.answering.corrected import correction_text

            return [self.store(correction_text(request.question, as_fact(answer or "")))]
        if request.change:
            return list(self._open.undo(self._keeping_tables_in_step(), request.change).removed)
        if not request.facts:
            raise ChatbotError(request.prompt)
        if request.note:
            return [self.store(request.note)]
        with self._open.erasing() as db:
            for fact in request.facts:
                if facts.get(db, fact.id).text != fact.text:
                    raise ChatbotError(f"fact {fact.id} has changed since it was shown; ask again")
            return forgetting.forget(db, [fact.id for fact in request.facts])

    def cut(self, text: str) -> list[Segment]:
        """How `tell` would cut the text, with offsets into it. Stores nothing and waits for no answer."""
        check_length(text, MOST_MESSAGE_CHARACTERS, "the message")
        check_encoding(text)
        return self._models.cut(text) if text.strip() else []

    def load_models(self) -> None:
        """Loads the models now, so that the first message need not wait for them."""
        self._models.segmenter()
        self._models.answerer()

    # Looking

    def facts(
        self,
        words: str = "",
        *,
        limit: int | None = None,
        before: int | None = None,
        after: int | None = None,
    ) -> list[Fact]:
        """The facts that contain all the words, whole or in part, in the order told.

        `before` and `after` are fact ids. `limit` keeps the newest matches or, with `after`, the oldest.
        """
        with self._database.read() as db:
            return facts.find(db, words, limit, before, after)

    def search(
        self, text: str, limit: int = 10, *, since: date | None = None, until: date | None = None
    ) -> list[Support]:
        """The facts nearest in words and meaning, best first, of those told from `since` to `until`."""
        from chatbot.story.search import search

        if not text.strip():
            raise ChatbotError("name the words to search for")
        if limit < 1:
            raise ChatbotError("the limit must be at least 1")
        wanted = as_fact(text)
        with self._open.indexed(self.now()) as memory:
            return search(memory, wanted, limit, since, until)

    def agenda(self, first: date, last: date | None = None) -> list[Support]:
        """What is on that day, or from the `first` day to the `last`, as things now stand."""
        from chatbot.answering.agenda import agenda
        from chatbot.dates.periods import Period

        with self._open.indexed(self.now()) as memory:
            return agenda(memory, Period(first, last or first))

    def precedents(self, new: Sequence[Fact]) -> list[Precedent]:
        """The earlier facts that these repeat or replace. Of more than five, such as a paste, none."""
        if not 0 < len(new) <= _MOST_COMPARED:
            return []
        from chatbot.answering.precedents import precedents_of

        with self._open.indexed(self.now()) as memory:
            return [each for fact in new for each in precedents_of(memory, fact)]

    def each_fact(self, words: str = "") -> Iterator[Fact]:
        """Like `facts`, without holding them all at once."""
        return facts.each(self._database, words)

    def fact(self, fact: int) -> Fact:
        with self._database.read() as db:
            return facts.get(db, fact)

    def count(self) -> int:
        with self._database.read() as db:
            return facts.count(db)

    def transcript(
        self, limit: int | None = 50, *, before: int | None = None, after: int | None = None
    ) -> list[Reply]:
        """The newest replies, or those next before or after a reply's id, oldest first.

        It shows facts as they now stand, so read it again after a correction.
        """
        with self._database.read() as db:
            return transcript.replies(db, limit, before, after)

    def why(self) -> Answer:
        """The latest answer, with its hops and proposals."""
        with self._database.read() as db:
            return transcript.latest_answer(db)

    def changed_elsewhere(self) -> bool:
        """Whether another process or `Chat` has written since the last call. Cheap enough to poll."""
        return self._database.changed_elsewhere()

    # Correcting

    def store(self, text: str, *, told: datetime | None = None, speaker: str | None = None) -> Fact:
        """Stores the text as one fact, whatever the segmenter would make of it."""
        new = facts.NewFact(as_fact(text), with_zone(told or self.now()), facts.speaker_context(speaker))
        with self._database.write() as db:
            fact = corrections.store(db, new)
            act = Act(changes.latest_id(db), facts.entry(db, fact.id).position)
        self._open.changed(act)
        return fact

    def keep(self, line: int | None = None) -> Fact:
        """Stores one of `Reply.unstored` at the place where it was said; by default the latest."""
        with self._open.changing() as db:
            return corrections.keep(db, line)

    def edit(self, fact: int, text: str) -> Fact:
        """Rewords a fact. It keeps its id, place and date."""
        with self._open.changing() as db:
            return corrections.edit(db, fact, as_fact(text))

    def split(self, fact: int, at: str | int) -> list[Fact]:
        """Cuts a fact in two. `at` is the first words of the second part, or their character offset."""
        with self._open.changing() as db:
            return corrections.split(db, fact, at)

    def join(self, fact: int, other: int | None = None) -> Fact:
        """Makes one fact of two neighbours; `other` is by default the fact after."""
        with self._open.changing() as db:
            return corrections.join(db, fact, other)

    def forget(self, *ids: int) -> list[Fact]:
        """Erases facts from the disk for good, with their traces in the transcript and the input history."""
        with self._open.erasing() as db:
            return forgetting.forget(db, ids)

    def mentions(self, words: str) -> Mentions:
        """What `forget_words` would erase."""
        with self._database.read() as db:
            return forgetting.mentions(db, words)

    def forget_words(self, words: str) -> Mentions:
        """Erases for good every fact, question and typed line that has all the words, as whole words."""
        with self._open.erasing() as db:
            return forgetting.forget_words(db, words)

    def undo(self, *, own: bool = False) -> Undone:
        """Takes back the latest tell, import, sync, edit, split or join. It stops at a `forget`.

        With `own`, it takes back the latest thing that this chat did, even a message that stored nothing,
        and leaves alone what other chats and `follow` have done since.
        """
        return self._open.undo(self._keeping_tables_in_step(), own=own)

    def redo(self) -> Undone:
        """Does again what this chat last undid. That is held in the process only, until its next change."""
        return self._open.redo(self._keeping_tables_in_step())

    # Files

    def import_files(
        self,
        paths: PathLike | Iterable[PathLike],
        progress: Progress = _no_progress,
        *,
        encoding: str | None = None,
        confirm: Callable[[Sequence[Fact]], bool] | None = None,
    ) -> Imported:
        """Reads in notes, folders, chat logs, exports and tables, or makes the memory agree with them.

        A file that cannot be read is named in the result; if none can, that is an error. `progress` is
        called with the bytes done and their total; an exception from it cancels the import. `confirm` is
        shown the facts that were never kept in step and that the notes lack; without its yes they stay.
        """
        from chatbot.sources.importing import Request as ImportRequest

        given = [paths] if isinstance(paths, str | os.PathLike) else paths
        return self._import(ImportRequest([*map(user_path, given)], self.now(), progress, encoding, confirm))

    def sources(self) -> list[ImportedPath]:
        with self._database.read() as db:
            return listing.imported_paths(db)

    def sync_sources(self, progress: Progress = _no_progress) -> Imported:
        """Reads every source again. One that is missing or unreadable is named, and keeps its facts."""
        from chatbot.sources.importing import Request as ImportRequest

        return self._import(ImportRequest(None, self.now(), progress))

    def remove_source(self, path: PathLike) -> list[Fact]:
        """Erases a source's facts for good, or its table. The files are not touched."""
        with self._open.erasing(self._keeping_tables_in_step()) as db:
            return listing.remove(db, user_path(path))

    def follow(self, stop: threading.Event) -> Iterator[Imported]:
        """Syncs the sources now and whenever they change, until `stop` is set. Run it in a thread of its own.

        It yields each sync that changed something or met a new problem. It keeps up with `switch`.
        """
        from chatbot.sources import following
        from chatbot.sources.importing import Request as ImportRequest

        def roots() -> list[Path]:
            with self._database.read() as db:
                return [source.path for source in origins.sources(db)]

        def sync() -> Imported:
            return self._import(ImportRequest(None, self.now(), following.until(stop), automatic=True))

        return following.follow(roots, sync, stop)

    def export(
        self,
        path: PathLike,
        *,
        as_json: bool = False,
        overwrite: bool = False,
        progress: Progress = _no_progress,
    ) -> int:
        """Writes every fact to a file and returns their number. `.jsonl` and `.json` imply `as_json`.

        A file that is no earlier export of this memory is replaced only with `overwrite`. `progress` is
        as for an import, but counts facts.
        """
        from chatbot.sources import exporting

        return exporting.export(self._database, user_path(path), as_json, overwrite, progress)

    # Knowledge

    def add_knowledge(
        self,
        source: PathLike,
        name: str | None = None,
        *,
        form: str | None = None,
        encoding: str | None = None,
        dates: DateOrder | None = None,
        replace: bool | Callable[[str], bool] = False,
        download: bool | Callable[[KnownSource], bool] = True,
        progress: Progress = _no_progress,
    ) -> Added | None:
        """Adds a file of facts, a table, or a known source such as "wordnet", for all memories.

        `replace` and `download` may be questions, which get the name that is taken and the source that is
        to be fetched. After a no, nothing is done and the result is None.
        """
        from chatbot.sources import packs

        given = os.fspath(source)
        return packs.add(
            self._library(), given, name, form, replace, download, encoding, dates, progress, self.now()
        )

    def knowledge(self, *, check: bool = False) -> list[PackInfo]:
        """With `check`, even the largest packs are read through for damage."""
        return self._library().packs(check)

    def remove_knowledge(self, name: str) -> None:
        self._library().remove(name)

    def switch_knowledge(self, name: str | None, on: bool) -> bool:
        """With no name, switches all knowledge. Returns whether knowledge as a whole is now on."""
        library = self._library()
        library.switch(name, on)
        return library.on

    # The session

    def before_saving(self, call: Callable[[], object]) -> None:
        """Has `call` made just before each commit to the open memory: the last moment to cancel."""
        self._database.before_commit = call

    def input_history(self) -> list[str]:
        """What was typed, oldest first. Read it again after a correction, which may erase some."""
        with self._database.read() as db:
            return history.entries(db)

    def remember_input(self, typed: str) -> None:
        """Adds a message or command to the input history. Call it before acting on the input."""
        check_encoding(typed)
        with self._database.write() as db:
            history.add(db, typed)

    @property
    def memory(self) -> str | None:
        """The open memory's name; None for a throwaway one."""
        return self._database.path.stem if self._database.path else None

    def memories(self) -> list[str]:
        return memory_names(self.home)

    def switch(self, memory: str | None) -> None:
        """Goes on in another memory, which is made if it is new; None is a fresh throwaway one."""
        previous = self._database
        self._use(memory)
        previous.close()

    def throwaway(self, clock: Clock | None = None, packs: Path | None = None) -> Chat:
        """A second chat with an empty throwaway memory, which shares this one's models and packs.

        With `packs`, a temporary folder, the tables and packs that it adds go there and are its alone.
        """
        other = copy.copy(self)
        other._use(None)
        other._clock = clock or self._clock
        if packs:
            other._packs = packs
            other._models = self._models.over(other._library())
        return other

    @property
    def _database(self) -> Database:
        return self._open.database

    def _use(self, memory: str | None) -> None:
        self._open = OpenMemory(
            None if memory is None else memory_path(self.home, memory), self._models.derive
        )

    def _library(self) -> Library:
        from chatbot.knowledge.library import Library

        return Library(self.home, self._packs)

    def _receive(self, message: messages.Message) -> Reply:
        reply, act = messages.receive(self._database, self._models, message, self._open.derive)
        if reply.stored or reply.unstored:
            self._open.did(act)
        if not message.requests:
            return reply
        from chatbot.answering.requests import Offers

        offers = Offers(self._database, self._models, message.at, self._open.own_change)
        return replace(reply, requests=tuple(map(offers.offer, message.requests)))

    def _import(self, request: ImportRequest) -> Imported:
        from chatbot.sources import importing

        imported, change_id = importing.run(self._database, request, self._models.cut, self._library)
        if change_id:
            self._open.changed(None if request.automatic else Act(change_id))
        return imported

    @contextmanager
    def _keeping_tables_in_step(self) -> Iterator[Connection]:
        """Tables lie among the packs, outside the memory's transactions."""
        with self._database.write() as db:
            before = listing.tables(db)
            yield db
            after = listing.tables(db)
            for path in before - after:
                self._library().remove_source(path)
            for path in after - before:
                self._library().sync(path, encoding=listing.encoding_of(db, path), now=self.now())

    def _segments(self, message: str) -> list[Segment]:
        if not (segments := self.cut(message)):
            raise ChatbotError("the message is empty")
        return segments
