import pytest

from chatbot import Chat, ChatbotError


def texts(chat):
    return [fact.text for fact in chat.facts()]


def on_disk(home):
    return b"".join(path.read_bytes() for path in (home / "memories").iterdir()).lower()


def test_a_chat_undoes_its_own_change_and_not_another_s(chat):
    mine = chat.store("The oars are in the loft.")
    with Chat() as other:
        theirs = other.store("The sail is in the barn.")
    assert chat.undo(own=True).removed == (mine,)
    with pytest.raises(ChatbotError, match="nothing"):
        chat.undo(own=True)
    assert chat.facts() == [theirs]


def test_a_message_that_stored_nothing_is_undone_before_an_older_fact(chat):
    chat.tell("Mary went to the kitchen.")
    asked = chat.tell("Where is Mary?")
    undone = chat.undo(own=True)
    assert (undone.removed, undone.lines, chat.count(), len(chat.transcript())) == (
        (),
        (asked.message,),
        1,
        1,
    )
    chat.redo()
    assert chat.transcript()[-1] == asked


def test_a_change_that_another_chat_built_on_is_refused(chat):
    chat.store("Bo is in")
    with Chat() as other:
        other.edit(1, "Bo is out")
    with pytest.raises(ChatbotError, match="a later edit"):
        chat.undo(own=True)
    assert texts(chat) == ["Bo is out"]


def test_undo_erases_the_words_and_redo_brings_everything_back(chat, home):
    states = []
    for act in (
        lambda: chat.tell("Zanzibelle went to the kitchen. Where is Zanzibelle?", speaker="Quorvath"),
        lambda: chat.split(1, "to"),
        lambda: chat.edit(2, "to the scullery."),
        lambda: chat.join(1),
    ):
        act()
        states.append(chat.facts())
    for _ in states:
        chat.undo(own=True)
    assert (chat.facts(), chat.transcript()) == ([], [])
    assert not any(word in on_disk(home) for word in (b"zanzibelle", b"quorvath", b"scullery"))
    for state in states:
        chat.redo()
        assert chat.facts() == state
    assert chat.undo(own=True).action == "join"


@pytest.mark.parametrize("act", [lambda chat: chat.store("new"), lambda chat: chat.forget_words("secret")])
def test_a_new_change_or_forgetting_ends_redo(chat, act):
    chat.store("The secret is out.")
    chat.undo()
    act(chat)
    with pytest.raises(ChatbotError, match="nothing to redo"):
        chat.redo()


def test_forgetting_words_reaches_whole_words_in_facts_questions_history_and_undo(chat, home):
    for number in range(7):
        chat.store(f"Sam's parcel {number} is late.")
    kept = chat.store("The same Samsung is in the hall.")
    chat.edit(chat.store("The pin is wombat55.").id, "The pin is gone.")
    assert chat.forget_words("wombat55").facts == ()
    chat.remember_input("Is my pin Quokka77?")
    chat.ask("Is my pin Quokka77?")
    found = chat.mentions("quokka77")
    assert (found.facts, found.lines, found.typed) == ((), 1, 1)
    assert chat.forget_words("quokka77") == found
    assert len(chat.forget_words("sam").facts) == 7
    assert texts(chat) == [kept.text, "The pin is gone."]
    assert not any(word in on_disk(home) for word in (b"quokka77", b"wombat55", b"parcel"))
