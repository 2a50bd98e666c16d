from datetime import UTC, datetime

import pytest

from chatbot.answering import phrasing
from chatbot.results import Fact, Line

TOLD = datetime(2026, 5, 4, 9, tzinfo=UTC)


def phrase(question, answer, fact):
    used = [Fact(1, fact, TOLD)]
    return phrasing.phrase(question, answer, used, phrasing.date_that_matters(question, answer, used))


@pytest.mark.parametrize(
    ("question", "answer", "fact", "expected"),
    [
        ("Where is it?", "desk", "The key is in my desk.", "In your desk"),
        ("Who rang?", "My sister", "My sister rang.", "Your sister"),
        ("Who has it?", "I", "I took the torch.", "You"),
        ("Who paid?", "Ben and I", "Ben and I paid.", "Ben and you"),
        ("Why?", "I’m ill", "I stayed in because I’m ill.", "You're ill"),
        ("Whose is it?", "mine", "The red mug is mine.", "Yours"),
        ("Where is Al?", "salt mine", "Al went to the salt mine.", "The salt mine"),
        ("Which film?", "My Fair Lady", "We saw My Fair Lady.", "My Fair Lady"),
        ("Who ruled?", "Elizabeth I", "Elizabeth I ruled England.", "Elizabeth I"),
        ("Which country?", "US", "Jo flew to the US.", "The US"),
        ("Password?", "my-plum-44", "password: my-plum-44", "my-plum-44"),
        ("What is the passphrase?", "let me in", "the passphrase is let me in", "let me in"),
        ("What did he say?", "help me", 'He said "help me" twice.', "help me"),
        ("Is it?", "no", "It is not.", "No"),
        ("Who?", None, "Somebody.", "I don't know"),
        ("When is it?", "Friday", "It is on Friday.", "On Friday (told on Monday 4 May 2026)"),
        ("Who comes tomorrow?", "Bo", "Bo comes tomorrow.", "Bo (told on Monday 4 May 2026)"),
        ("Who has the drill?", "Bo", "Lent the drill to Bo on Friday.", "Bo"),
        ("When is it?", "3 June", "It is on 3 June.", "On 3 June"),
    ],
)
def test_phrase(question, answer, fact, expected):
    assert phrase(question, answer, fact) == expected


def test_long_small_talk_is_always_said_to_be_unstored():
    assert phrasing.remark([Line(1, "Thanks!", "small talk")]) == "You're welcome."
    assert "did not store" in phrasing.remark([Line(1, "thanks to Bo the van is fixed", "small talk")])
    assert phrasing.remark([Line(1, "Where is Bo?", "question")]) is None
