"""The shipped story network, through `Chat`."""

import random

import pytest

from chatbot.training.simulator.names import coined_name

NOTES = """my dentist is Dr. Okafor
lent the drill to Sam on Friday
wifi password: plum-4471
Dr. Okafor works at the Linden clinic.
Priya's birthday is 9 March."""


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("who is my dentist", "Dr. Okafor"),
        ("Who borrowed the drill?", "Sam"),
        ("whats the wifi pasword", "plum-4471"),
        ("When is Priya's birthday?", "9 March"),
        ("When is Sam's birthday?", None),
        ("Where does Priya work?", None),
        ("Where is my scarf?", None),
    ],
)
def test_notes_as_people_type_them(chat, question, answer):
    chat.tell(NOTES)
    assert chat.ask(question).answer == answer


def test_a_chain_shows_its_facts_in_hop_order(chat):
    chat.tell("ines went to the quay then she picked up the lantern and ines walked to the mill")
    answer = chat.ask("Where is the lantern?")
    assert answer.answer.removeprefix("the ") == "mill"
    # The first fact may be shown too: it says who "she" is.
    chain = [fact.text for fact in answer.supports if fact.text != "ines went to the quay"]
    assert chain == ["then she picked up the lantern", "and ines walked to the mill"]


def test_the_newer_fact_wins_and_the_older_can_be_asked_for(chat):
    chat.tell("Wren works at Halden Press. Wren plays the cello. Wren now works at Corvid Labs.")
    assert chat.ask("Where does Wren work?").answer == "Corvid Labs"
    assert chat.ask("Where did Wren work before?").answer == "Halden Press"
    assert chat.ask("Does Wren work at Halden Press?").answer == "no"


def test_a_follow_up_leans_on_the_question_before(chat):
    chat.tell("Mara lives in Oslo. Mara is a vet. Lena lives in Turin. Lena is a pilot.")
    assert chat.ask("Where does Mara live?").answer == "Oslo"
    assert chat.ask("What is her job?").answer.removeprefix("a ") == "vet"


def test_lists_and_counts(chat):
    chat.tell("Kofi picked up the rope. Kofi took the map. Kofi grabbed the lamp. Kofi dropped the map.")
    assert chat.ask("What is Kofi carrying?").answer == "rope, lamp"
    assert chat.ask("How many things is Kofi carrying?").answer == "2"


def test_coined_names_work(chat):
    rng = random.Random(0)
    homes = {coined_name(rng): coined_name(rng) for _ in range(12)}
    chat.tell("\n".join(f"{person} lives in {town}." for person, town in homes.items()))
    assert {person: chat.ask(f"Where does {person} live?").answer for person in homes} == homes


def test_a_name_is_not_taken_for_one_that_differs_by_a_letter(chat):
    chat.tell("Ramish moved to the laundry.\nRasish went to the gallery.")
    assert chat.ask("Where is Ramish?").answer.endswith("laundry")


def test_an_old_fact_is_found_behind_many_that_share_its_words(chat):
    chat.tell("The green kettle is in the attic.")
    chat.tell(
        "\n".join(f"Order {n} was a green hat.\nThe kettle in flat {n} needs descaling." for n in range(400))
    )
    assert chat.ask("Where is the green kettle?").answer.endswith("attic")


def test_a_long_fact_is_found_behind_short_ones_and_read_at_both_ends(chat):
    padding = " ".join(f"item {n} was checked," for n in range(300))
    chat.store(f"the vault code is 7741, {padding} the vault code is now 9920")
    chat.tell("\n".join(f"The code for locker {n} is {n * 7}." for n in range(300)))
    assert chat.ask("What is the vault code?").answer == "9920"


def test_a_thing_is_not_taken_for_a_newer_one_with_half_its_name(chat):
    chat.tell("Oda went to the loft. Oda took the linen apron. Oda dropped the linen apron.")
    chat.tell("Bram went to the forge. Bram took the linen sack. Bram took the suede apron.")
    assert chat.ask("Where is the linen apron?").answer.endswith("loft")


def test_a_general_question_is_not_answered_from_a_story_about_the_thing(chat):
    chat.tell("Oda picked up the honey. Oda went to the loft. Oda left the honey.")
    assert chat.ask("Where is the honey?").answer.endswith("loft")
    assert chat.ask("Where does honey come from?").source == "knowledge"


def test_a_fact_longer_than_the_encoders_window_is_read(chat):
    padding = " ".join(f"item {n} was checked," for n in range(200))
    chat.store(f"{padding} the vault code is 7741, {padding}")
    assert chat.ask("What is the vault code?").answer == "7741"


def test_a_paraphrase_deep_inside_a_long_fact_is_read(chat):
    padding = " ".join(f"The crew then checked item {n} and found nothing to report." for n in range(40))
    chat.store(f"Log of the ferry. {padding} The vessel is skippered by Ada Lusk. {padding}")
    assert chat.ask("Who is the captain of the ferry?").proposals[0].answer == "Ada Lusk"


def test_an_answer_does_not_depend_on_what_was_asked_before(chat):
    from chatbot.story.matcher import shipped_matcher

    chat.tell(NOTES)
    chat.ask("Where does Dr. Okafor work?", record=False)
    remembered = chat.ask("Who borrowed the drill?", record=False)
    shipped_matcher().encode.cache_clear()
    assert chat.ask("Who borrowed the drill?", record=False) == remembered
