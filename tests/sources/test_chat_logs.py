from datetime import datetime

import pytest

from chatbot import ChatbotError
from chatbot.sources.notes import read_note


def read(tmp_path, text, name="chat.txt"):
    (path := tmp_path / name).write_text(text, "utf-8")
    return [
        (each.context, each.text, each.line, f"{each.told:%Y-%m-%d %H:%M}")
        for each in read_note(path).passages
    ]


@pytest.mark.parametrize(
    "stamp",
    [
        "[2026-03-14 21:30] ",
        "14/03/2026, 21:30 - ",
        "3/14/26, 9:30\u202fPM - ",
        "14.03.26, 21:30 - ",
        "14/3/26 9:30 p. m. - ",
        "\u200e[14/03/2026, 21:30:05] ",
        "[3/14/26, 9:30:05\u202fPM] ~\u202f",
    ],
)
def test_each_message_keeps_its_speaker_and_time(tmp_path, stamp):
    lines = [
        f"{stamp}Messages and calls are end-to-end encrypted. No one outside of this chat can read them.",
        f"{stamp}Ann Lee: Note: I have the *van*",
        "and the keys <This message was edited>",
        f"{stamp}Ann Lee: <Media omitted>",
        f"{stamp}Ann Lee: \u200eimage omitted",
        f"{stamp}Me: I have the tent",
    ]
    assert read(tmp_path, "\n".join(lines)) == [
        (("Ann Lee",), "Note: I have the *van*", 2, "2026-03-14 21:30"),
        (("Ann Lee",), "and the keys", 3, "2026-03-14 21:30"),
        ((), "I have the tent", 6, "2026-03-14 21:30"),
    ]


def log(*dates):
    return "".join(f"{date}, 09:30 - Bo: hello\n" for date in dates)


@pytest.mark.parametrize(
    ("dates", "name", "first"),
    [
        (("04/03/2026", "13/03/2026"), "chat.txt", "2026-03-04"),
        (("04/03/2026", "04/13/2026"), "chat.txt", "2026-04-03"),
        (("04/03/2026", "01/04/2026"), "chat.txt", "2026-03-04"),
        (("04/03/2026", "05/03/2026"), "chat 2026-04-03.txt", "2026-04-03"),
    ],
)
def test_the_whole_file_settles_day_and_month(tmp_path, dates, name, first):
    assert read(tmp_path, log(*dates), name)[0][-1] == f"{first} 09:30"


@pytest.mark.parametrize(
    ("dates", "cause"),
    [
        (("04/03/2026", "05/03/2026"), "line 1: 04/03/2026 may be 4 March or 3 April; add the right date"),
        (("13/03/2026", "03/14/2026"), "line 2: 03/14/2026, 09:30 is no date"),
    ],
)
def test_dates_that_cannot_be_settled_are_refused(tmp_path, dates, cause):
    with pytest.raises(ChatbotError, match=f"chat.txt: {cause}"):
        read(tmp_path, log(*dates))


def test_a_note_that_quotes_a_message_is_still_a_note(tmp_path):
    (path := tmp_path / "2026-01-02.md").write_text("# Van\n\n[2026-03-14 21:30] Bo: I have it\n\nIt is red.")
    last = read_note(path).passages[-1]
    assert (last.context, last.told) == (("2026-01-02", "Van"), datetime(2026, 1, 2).astimezone())
