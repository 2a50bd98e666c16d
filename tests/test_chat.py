import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from chatbot import Chat, ChatbotError
from chatbot.answering.proposal import Exchange


class Watched:
    """The real answerer, with a hook that runs before each answer."""

    def __init__(self, answerer, hook):
        self.answerer, self.hook = answerer, hook

    def answer(self, question, memory, earlier=()):
        self.hook(question, earlier)
        return self.answerer.answer(question, memory, earlier)


def watched(models, hook):
    return Chat(segmenter=models["segmenter"], answerer=Watched(models["answerer"], hook))


def test_an_answer_names_the_stored_fact(chat):
    first, second = chat.tell("John went to the garden. Mary went to the kitchen.").stored
    answer = chat.ask("Where is Mary?")
    assert (first.id, second.id) == (1, 2)
    assert (answer.phrase, answer.source) == ("The kitchen", "story")
    assert [(support.id, support.text) for support in answer.supports] == [(2, "Mary went to the kitchen.")]


def test_a_question_sees_the_facts_before_it_and_not_those_after(chat):
    reply = chat.tell("Mary went to the kitchen. Where is Mary? Mary went to the garden. Where is Mary?")
    assert [answer.phrase for answer in reply.answers] == ["The kitchen", "The garden"]
    assert [fact.text for fact in chat.facts()] == ["Mary went to the kitchen.", "Mary went to the garden."]


def test_ask_never_stores_its_last_segment(chat):
    assert chat.ask("My scarf is red.").question == "My scarf is red."
    assert chat.count() == 0


def test_small_talk_is_not_stored_until_it_is_kept(chat):
    reply = chat.tell("Hello!\nMary went to the kitchen.")
    assert [(line.text, line.kind) for line in reply.unstored] == [("Hello!", "small talk")]
    assert reply.remark.startswith("Hello")
    assert chat.keep().id == 2
    assert [fact.text for fact in chat.facts()] == ["Hello!", "Mary went to the kitchen."]
    assert chat.transcript()[0].unstored == ()


def test_the_transcript_and_history_come_back(chat, models):
    chat.remember_input("/facts")
    replies = [chat.tell(text) for text in ("Mary went to the kitchen.", "Thanks!", "Where is Mary?")]
    with Chat(**models) as again:
        assert again.transcript() == replies
        assert again.transcript(1, before=replies[2].id) == replies[1:2]
        assert again.why() == replies[2].answers[0]
        assert again.input_history() == ["/facts"]


def test_follow_ups_see_three_exchanges_since_the_last_fact_across_restarts(models):
    seen, expected = [], []
    with Chat(**models) as chat:
        chat.ask("Where is Zed?")
        chat.store("Mary went to the kitchen.")
    for name in ("Ann", "Bob", "Mary", "Dora", "Eve"):
        with watched(models, lambda _, earlier: seen.append(list(earlier))) as chat:
            answer = chat.ask(f"Where is {name}?")
            expected.append(Exchange(answer.question, answer.answer))
    assert (seen[0], seen[-1]) == ([], expected[1:4])


def test_a_failure_part_way_stores_nothing(models):
    def fail(*_):
        raise ChatbotError("damaged")

    with watched(models, fail) as chat:
        with pytest.raises(ChatbotError, match="damaged"):
            chat.tell("Mary went to the kitchen. Where is Mary?")
        assert (chat.facts(), chat.transcript()) == ([], [])


def test_previews_and_searches_do_not_wait_for_an_answer(models):
    answering, looked = threading.Event(), threading.Event()

    def hold(*_):
        answering.set()
        assert looked.wait(30)

    with watched(models, hold) as chat, ThreadPoolExecutor(1) as pool:
        chat.store("Mary went to the kitchen.")
        pending = pool.submit(chat.ask, "Where is Mary?")
        assert answering.wait(30)
        assert (len(chat.cut("John left.")), len(chat.facts("mary"))) == (1, 1)
        looked.set()
        assert pending.result().phrase == "The kitchen"


def test_cuts_point_into_the_typed_text(chat):
    typed = "- The van is at the depot.\r\n- Ola left the keys in the\r\n  blue bowl."
    cuts = chat.cut(typed)
    assert [cut.text for cut in cuts] == ["The van is at the depot.", "Ola left the keys in the blue bowl."]
    assert [typed[cut.start : cut.end].split() for cut in cuts] == [cut.text.split() for cut in cuts]


@pytest.mark.parametrize(
    ("message", "cause"),
    [("", "empty"), (" \n\x00\x1b[2J", "empty"), ("caf\udce9", "UTF-8"), ("a " * 5_000_001, "limit")],
    ids=["empty", "controls", "bytes", "long"],
)
def test_bad_messages_name_their_cause(chat, message, cause):
    with pytest.raises(ChatbotError, match=cause):
        chat.tell(message)


@pytest.mark.parametrize(
    "text", ["[bold]x[/] is '); DROP TABLE facts; --", "鍵は机の上にある", "👩‍🔬 100%_\\"]
)
def test_text_stays_text(chat, text):
    chat.store("Another fact.")
    fact = chat.store(text)
    assert fact.text == text
    assert chat.facts(text) == [fact]


def test_named_memories_are_apart_and_a_throwaway_one_leaves_nothing(chat, home):
    chat.store("at home")
    chat.switch("Work")
    assert (chat.memory, chat.count()) == ("work", 0)
    chat.switch(None)
    chat.store("ephemeral")
    assert (chat.memory, chat.memories()) == (None, ["default", "work"])
    assert not any(b"ephemeral" in path.read_bytes() for path in home.rglob("*.*"))
    chat.switch("default")
    assert chat.fact(1).text == "at home"


@pytest.mark.parametrize("name", ["", "../up", "a/b", "a\\b", ".", "NUL", "x" * 51, "c:"])
def test_a_name_is_never_a_path(home, name):
    with pytest.raises(ChatbotError, match="cannot name a memory"):
        Chat(name)
    assert not home.exists()


@pytest.mark.parametrize("odd", ["x" * 100_000, "?!...", "😀👍", "\u200b"], ids=lambda odd: ascii(odd[:4]))
def test_a_fact_or_question_without_ordinary_words_upsets_nothing(chat, odd):
    chat.store("The key is in the bowl.")
    chat.store(odd)
    assert chat.ask(odd).question == odd
    assert "bowl" in chat.ask("Where is the key?").answer


def test_a_fact_keeps_its_date_and_speaker_and_its_support_shows_them(models):
    noon = datetime(2026, 3, 4, 12, tzinfo=UTC)
    with Chat(clock=lambda: noon, **models) as chat:
        mine = chat.store("The oars are in the loft.", speaker="Me")
        (theirs,) = chat.tell("Mary went to the kitchen.", told=datetime(2020, 1, 2), speaker="Bo").stored
        assert (mine.told, mine.context) == (noon, ())
        assert (theirs.told, theirs.context) == (datetime(2020, 1, 2).astimezone(), ("Bo",))
        assert (chat.facts(), chat.facts("bo")) == ([mine, theirs], [theirs])
        (support,) = chat.ask("Where is Mary?").supports
        assert (support.id, support.context, support.told) == (theirs.id, ("Bo",), theirs.told)


def test_a_question_holds_up_no_writer(models):
    with Chat() as other, watched(models, lambda *_: other.store("Bo left.")) as chat:
        reply = chat.tell("Mary went to the kitchen. Where is Mary? Mary went to the garden.")
        assert [each.message for each in chat.transcript()] == [reply.message, "Bo left."]


def test_an_answer_from_a_fact_that_is_forgotten_meanwhile_is_not_kept(models):
    def forget(*_):
        pending.append(pool.submit(other.forget, 1))  # It returns once the answer lets go of the log.
        while other.count():
            pass

    with Chat() as other, watched(models, forget) as chat:
        pending, fact = [], chat.store("Mary went to the kitchen.")
        with ThreadPoolExecutor(1) as pool:
            chat.ask("Where is Mary?")
        assert (pending[0].result(), chat.transcript()) == ([fact], [])


def test_a_question_that_is_not_recorded_leaves_no_trace(chat):
    chat.store("Mary went to the kitchen.")
    before = chat.transcript()
    assert chat.ask("Where is Mary?", record=False).phrase == "The kitchen"
    assert chat.transcript() == before


def test_adding_knowledge_asks_before_it_replaces_or_downloads(chat, tmp_path):
    (table := tmp_path / "lands.tsv").write_text("Zorvia\tcapital\tQuellin\n")
    asked = []
    assert chat.add_knowledge(table, replace=asked.append).name == "lands"
    assert chat.add_knowledge(table, replace=asked.append) is None
    assert chat.add_knowledge("wordnet", download=False) is None
    assert (asked, chat.add_knowledge(table, replace=True).facts) == (["lands"], 1)
    assert chat.switch_knowledge("lands", False)
    assert [(pack.name, pack.on) for pack in chat.knowledge()] == [("starter", True), ("lands", False)]
    chat.remove_knowledge("lands")
    assert len(chat.knowledge()) == 1
