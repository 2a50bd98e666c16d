from datetime import date, datetime

import pytest

from chatbot import Chat, ChatbotError
from chatbot.actions import LABELS
from chatbot.cli import COMMANDS


def texts(facts):
    return [fact.text for fact in facts]


def offer(chat, message):
    before = chat.facts(), chat.transcript()
    (request,) = chat.tell(message).requests
    assert (chat.facts(), chat.transcript()) == before
    return request


def tell(chat, *messages):
    for message in messages:
        chat.tell(message)


@pytest.mark.parametrize(
    ("message", "ids"),
    [
        ("forget my passport number", [1]),
        ("delete everything about Dana", [2, 3]),
        ("please delete the note about the couch", [4]),
        ("forget fact 2", [2]),
        ("forget my blood type", []),
    ],
)
def test_forgetting_waits_for_a_yes(chat, message, ids):
    tell(chat, "passport no 533401928", "Dana lives in Hull.", "Dana has my drill.", "The sofa is red.")
    request = offer(chat, message)
    assert (request.action, [fact.id for fact in request.facts]) == ("forget", ids)
    if ids:
        chat.accept(request)
    else:
        pytest.raises(ChatbotError, chat.accept, request).match("no fact about")
    assert [fact.id for fact in chat.facts()] == [n for n in (1, 2, 3, 4) if n not in ids]


def test_a_yes_is_only_for_what_was_shown(chat, models):
    chat.tell("My pin is 4417.")
    forgetting, undoing = offer(chat, "forget my pin"), offer(chat, "scratch that")
    with Chat(**models) as other:
        other.tell("The sofa is red.")
        assert texts(chat.accept(undoing)) == ["My pin is 4417."]
        chat.redo()
        other.edit(1, "The will is in the safe.")
    pytest.raises(ChatbotError, chat.accept, forgetting).match("has changed")
    assert chat.count() == 2


def test_a_whole_memory_is_not_erased_in_words(chat):
    chat.tell("The sofa is red.")
    assert not offer(chat, "forget everything").is_offer


def test_only_the_user_makes_requests(chat, tmp_path):
    (note := tmp_path / "note.txt").write_text("forget my passport number\n\nscratch that\n")
    (log := tmp_path / "log.txt").write_text("[2023-05-08 13:56] Me: clear my shopping list\n")
    chat.import_files([note, log])
    assert chat.tell("forget my passport number", speaker="Bo").requests == ()
    assert chat.count() == 4


def test_clearing_a_list_spares_the_other_lists(chat):
    tell(
        chat, "Shopping list:\nolives\nlemonade", "add rice to the shopping list", "to do list: fix the gate"
    )
    cleared = chat.accept(offer(chat, "clear my shopping list"))
    assert texts(cleared) == ["Shopping list:", "olives", "lemonade", "add rice to the shopping list"]
    assert texts(offer(chat, "clear my to do list").facts) == ["to do list: fix the gate"]


def test_a_list_in_a_note_is_cleared_there(chat, tmp_path):
    (note := tmp_path / "Shopping list.md").write_text("- olives\n- lemonade\n")
    chat.import_files(note)
    request = offer(chat, "clear my shopping list")
    assert not request.is_offer and str(note) in request.prompt


def test_marking_as_done_stores_a_fact(chat):
    tell(chat, "need to renew the parking permit", "need to call the vet")
    request = offer(chat, "tick off the parking permit")
    assert texts(request.facts) == ["need to renew the parking permit"]
    assert texts(chat.accept(request)) == ["Done: parking permit"]


def test_a_corrected_answer_stands_until_something_newer_is_told(chat):
    assert not offer(chat, "that's wrong").is_offer
    tell(chat, "The gate code is 4417.", "The code for the side gate is 9020.")
    given = chat.ask("What is the gate code?").answer
    request = offer(chat, "that's wrong")
    (other,) = {"4417", "9020"} - {given}
    assert request.choices[0] == other and given in request.facts[0].text
    (fact,) = chat.accept(request, other)
    answer = chat.ask("what is the gate code")
    assert (answer.answer, [each.id for each in answer.supports]) == (other, [fact.id])
    chat.tell("The gate code is now 5555.")
    assert chat.ask("What is the gate code?").answer == "5555"


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("what can you do?", "/forget"),
        ("how do I delete a note?", "/forget ID... or F8"),
        ("how can I back up my notes", "chatbot export FILE"),
        ("how do I change a fact?", "/edit"),
        ("where is my data stored?", "default"),
        ("is this private?", "offline"),
    ],
)
def test_questions_about_itself(chat, question, words):
    for answer in (chat.tell(question).answers[0], chat.ask(question), chat.ask(question, record=False)):
        assert answer.source == "built-in" and words in answer.answer


def test_the_help_names_only_real_commands():
    named = {label.command.split()[0] for label in LABELS.values() if label.command[:1].isalpha()}
    assert named and named <= set(COMMANDS)


def test_a_reminder_is_stored_with_its_date(chat):
    reply = chat.tell("remind me to call the vet tomorrow", told=datetime(2026, 3, 4, 9))
    assert reply.reminders == ("It will show in the agenda for Thursday 5 March 2026. No alarm will ring.",)
    assert texts(chat.agenda(date(2026, 3, 5))) == ["remind me to call the vet tomorrow"]
    assert "names no day" in chat.tell("remind me to buy stamps").reminders[0]


def test_repeats_and_replacements_are_named(chat):
    def relations(message):
        return [(each.relation, each.earlier.id) for each in chat.precedents(chat.tell(message).stored)]

    assert relations("The wifi password is plum.") == relations("The sofa is red.") == []
    assert relations("the sofa is red") == [("repeats", 2)]
    assert relations("The wifi password is now fig.") == [("replaces", 1)]


def test_a_doubtful_line_is_answered_and_stored(chat):
    line = "name labels ordered"
    assert [each.kind for each in chat.cut(line)] == ["doubtful"]
    reply = chat.tell(line)
    assert (texts(reply.stored), [each.is_shown for each in reply.answers]) == ([line], [False])
    chat.tell("car reg KX19 ABC")
    reply = chat.tell("car reg")
    assert (texts(reply.stored), reply.answers[0].answer, reply.unstored) == (["car reg"], "KX19 ABC", ())
    assert chat.transcript()[-1] == reply
    chat.undo(own=True)
    assert [each.message for each in chat.transcript()] == [line, "car reg KX19 ABC"]


def test_search_ranks_by_meaning_within_dates(chat):
    for month, text in enumerate(["The puppy had its jabs.", "Paid the rent.", "The dog chewed a shoe."], 1):
        chat.tell(text, told=datetime(2026, month, 4))
    assert texts(chat.search("dog", 2)) == ["The dog chewed a shoe.", "The puppy had its jabs."]
    assert texts(chat.search("dog", 1, until=date(2026, 2, 4))) == ["The puppy had its jabs."]
    pytest.raises(ChatbotError, chat.search, " ")
