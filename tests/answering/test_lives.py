"""Months of dated notes, through `Chat` with the shipped models."""

import random
from datetime import datetime, timedelta

import pytest

from chatbot import Chat
from chatbot.training.simulator.names import coined_name

DIARY = {
    "2026-02-10": ["paid £41 for diesel", "my niece Wren was born on 12 August 2019", "choir every Thursday"],
    "2026-03-04": ["optician tomorrow at 4", "paid £36.50 for diesel", "lent Omar the jigsaw"],
    "2026-03-09": ["boiler service on 24 March", "lent Petra the tent", "cleaned the oven today"],
    "2026-03-12": ["paid £52 for diesel", "Omar gave the jigsaw back", "piano tuner is coming on 25 March"],
    "2026-03-16": ["boiler service moved to 2 April", "Omar's new number is 07700 900412"],
}


class Clock:
    now = datetime(2026, 3, 20, 18).astimezone()

    def __call__(self):
        return self.now


@pytest.fixture
def chat(models):
    with Chat(None, clock=Clock(), **models) as opened:
        yield opened


@pytest.fixture
def diary(chat):
    for day, notes in DIARY.items():
        for note in notes:
            chat.store(note, told=datetime.fromisoformat(day).astimezone())
    return chat


@pytest.mark.parametrize(
    ("question", "answer", "working"),
    [
        ("When was the optician?", "5 March 2026", '"tomorrow", told on 4 March 2026'),
        ("When is the boiler service?", "2 April 2026", '"2 April", told on 16 March 2026'),
        ("How many days until the boiler service?", "13 days", "20 March 2026 to 2 April 2026"),
        ("How long ago did I clean the oven?", "11 days", "9 March 2026 to 20 March 2026"),
        ("How old is Wren?", "6 years", "12 August 2019 to 20 March 2026"),
        (
            "How many days between the optician and the boiler service?",
            "28 days",
            "5 March 2026 to 2 April 2026",
        ),
        ("How much have I spent on diesel?", "£129.50", "£41 + £36.50 + £52"),
        ("How much did I spend on diesel in March?", "£88.50", "£36.50 + £52"),
        ("What is the most I have paid for diesel?", "£52", "the most of £41, £36.50, £52"),
        ("What is 17 times 6?", "102", "17 × 6"),
    ],
)
def test_an_answer_is_worked_out_and_shows_its_working(diary, question, answer, working):
    given = diary.ask(question)
    assert given.answer.removesuffix(" at 4") == answer
    assert given.working.startswith(working)


def test_the_clock_answers_for_today(diary):
    answer = diary.ask("What's the date today?")
    assert (answer.answer, answer.source) == ("Friday 20 March 2026", "built-in")


def test_the_agenda_leaves_out_what_was_moved_and_shows_routines_only_for_a_short_period(diary):
    week = [fact.text for fact in diary.ask("What's on next week?").supports]
    assert week == ["piano tuner is coming on 25 March", "choir every Thursday"]
    assert [fact.text for fact in diary.ask("What's on in April?").supports] == [
        "boiler service moved to 2 April"
    ]


def test_what_was_told_on_a_day(diary):
    assert [fact.text for fact in diary.ask("What did I tell you on Monday?").supports] == DIARY["2026-03-16"]


def test_all_about_someone_is_in_date_order_with_what_was_superseded_marked(diary):
    answer = diary.ask("Tell me everything about Omar")
    assert answer.answer == "3 facts"
    assert [(fact.told.day, fact.superseded) for fact in answer.supports] == [
        (4, True),
        (12, False),
        (16, False),
    ]


def test_a_list_follows_changes(diary):
    story, _ = diary.ask("What have I still got lent out?").proposals
    assert story.answer.removeprefix("the ") == "tent"


@pytest.mark.xfail(strict=True, reason="the calibration learned from few lists of one item")
def test_a_list_of_one_item_is_answered(diary):
    assert diary.ask("What have I still got lent out?").answer.removeprefix("the ") == "tent"


@pytest.mark.parametrize(
    ("notes", "question", "answer"),
    [
        ("my niece Wren was born on 12 August 2019", "How old will Wren be on her birthday?", "7 years"),
        ("The cast comes off three weeks from today.", "When does the cast come off?", "10 April 2026"),
        ("dog weighed 14.5kg, bill 60\ndog now 13kg, bill 45", "how much weight has the dog lost", "1.5 kg"),
    ],
)
def test_dates_and_amounts_beside_other_numbers(chat, notes, question, answer):
    chat.tell(notes)
    assert chat.ask(question).answer == answer


def test_a_total_keeps_currencies_apart(chat):
    chat.tell("spent £12 on lunch\nspent €9 on lunch\nspent £7 on lunch")
    assert chat.ask("How much have I spent on lunch in total?").answer == "£19 and €9"


def test_a_long_list_and_a_long_total_are_whole(chat):
    rng = random.Random(0)
    names = list({coined_name(rng): None for _ in range(30)})
    fares = [rng.randint(4, 60) for _ in range(120)]
    for name in names:
        chat.store(f"{name} is coming to the picnic.")
    for ago, fare in zip(range(len(fares), 0, -1), fares, strict=True):
        chat.store(f"spent £{fare} on a taxi", told=Clock.now - timedelta(ago))
    assert chat.ask("Who is coming to the picnic?").answer == ", ".join(names)
    assert chat.ask("How many people are coming to the picnic?").answer == str(len(names))
    assert chat.ask("How much have I spent on taxis in total?").answer == f"£{sum(fares):,}"


def test_an_old_fact_is_found_by_its_meaning_alone(chat):
    chat.store("My physician is Dr Halloran.")
    chat.tell("\n".join(f"Crate {n} went to bay {n % 17}." for n in range(2000)))
    assert chat.ask("Who is my doctor?").answer == "Dr Halloran"


def test_newer_means_later_in_date(chat):
    chat.store("The spare key is in the loft.")
    chat.store("The spare key is in the shed.", told=Clock.now - timedelta(900))
    assert chat.ask("Where is the spare key?").answer.endswith("loft")


def test_a_correction_just_after_an_answer_belongs_to_its_question(chat):
    chat.tell("shed alarm is 2208\nthe kettle needs descaling")
    assert chat.ask("what is the shed alarm code").answer == "2208"
    assert chat.tell("no it's 2280").stored[0].context == ("what is the shed alarm code",)
    assert chat.ask("what is the shed alarm code").answer == "2280"
    assert chat.tell("no milk left").stored[0].context == ()


def test_the_nearest_facts_are_shown_only_when_some_are_near(diary):
    assert "Omar" in diary.ask("Where does Omar work?").nearest[0].text
    assert diary.ask("Where is my scarf?").nearest == ()


@pytest.mark.parametrize(
    ("notes", "question", "answer"),
    [
        ("Ines went to the quay. Ines went to the mill.", "Where was Ines before the quay?", None),
        ("Bramble is a pony. Fudge is a pony. Fudge is in the barn.", "Where is Bramble?", None),
        ("lent omar the tile saw\nomar dropped the tile saw back", "have i got the tile saw back", "yes"),
    ],
)
def test_a_fact_is_not_stretched_to_answer(chat, notes, question, answer):
    chat.tell(notes)
    assert chat.ask(question).answer == answer


def test_an_old_fact_is_told_from_many_that_share_one_of_its_words(chat):
    rng = random.Random(0)
    colours = [
        "teal",
        "ochre",
        "mauve",
        "coral",
        "olive",
        "slate",
        "rust",
        "plum",
        "jade",
        "ruby",
        "sand",
        "lime",
    ]
    nouns = [
        "trunk",
        "lamp",
        "stool",
        "vase",
        "quilt",
        "crate",
        "jug",
        "easel",
        "rug",
        "clock",
        "drum",
        "fan",
    ]
    things = rng.sample([f"{colour} {noun}" for colour in colours for noun in nouns], 144)
    givers = {thing: coined_name(rng) for thing in things}
    chat.remember(
        "\n".join(f"{giver} gave the {thing} to {coined_name(rng)}." for thing, giver in givers.items())
    )
    chat.remember("\n".join(f"Pallet {n} went to bay {n % 17}." for n in range(3000)))
    assert [chat.ask(f"Who gave the {thing}?").answer for thing in things[:8]] == [*givers.values()][:8]
