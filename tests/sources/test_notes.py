"""What is read from Markdown and text: the words, their context, line and date."""

import re
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatbot import Chat, ChatbotError
from chatbot.sources.notes import is_left_out, is_note, read_note
from chatbot.sources.passages import LONGEST_PART


@pytest.fixture
def read(tmp_path):
    def read(text, name="Boat.md"):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return read_note(path).passages

    return read


def shown(passages):
    """Without the note's name."""
    return [" > ".join((*passage.context[1:], passage.text)) for passage in passages]


NOTE = """\
---
aliases: [Puffin, the tub]
berth: bay #4
phone: 0117
crew:
  - "[[People/Una Bell|Una]]"
  - NO
cssclasses: wide
---
# Boat

The **outboard** was serviced by
[Hendry](https://example.org/h) last spring.

## Lockers
-\xa0Port
\t- flares
- [ ] Buy rope
- [x] Paint the hull

Spares:
- shear pin

| Item | Cost |
|---|---|
| drill | 85 |

## Sell in spring
"""


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_passage_has_its_context_and_line(read, ending):
    passages = read(NOTE.replace("\n", ending))
    assert {passage.context[0] for passage in passages} == {"Boat (Puffin, the tub)"}
    assert [(text, each.line, each.whole) for text, each in zip(shown(passages), passages, strict=True)] == [
        ("aliases: Puffin, the tub", 2, True),
        ("berth: bay #4", 3, True),
        ("phone: 0117", 4, True),
        ("crew: Una, NO", 5, True),
        ("The outboard was serviced by Hendry (https://example.org/h) last spring.", 12, False),
        ("Lockers > Port", 16, True),
        ("Lockers > Port > flares", 17, True),
        ("Lockers > to do > Buy rope", 18, True),
        ("Lockers > done > Paint the hull", 19, True),
        ("Lockers > Spares > shear pin", 22, True),
        ("Lockers > Item: drill; Cost: 85", 26, True),
        ("Sell in spring", 28, True),
    ]


@pytest.mark.parametrize(
    "line",
    [
        "The password is Xy*7k*Q2.",
        "The password is *7k*Q2 or a!**b**c or x~~y~~z.",
        "2*3*4 is 24 and spare_oar_pin is lost",
        "2019. Moved to Leeds.",
        "#4 is my locker",
        "[Mara]: Thursday",
        r"The share is \\nas\photos on C:\Users",
        "Use List<String> if a<b and c>d, or x==1 and y==2",
        "Call about the 50%% offer, not the 20%% one #work",
        "A comment starts with <!-- in HTML",
        "std::vector is https://example.org/a_b_c",
    ],
)
@pytest.mark.parametrize("name", ["a.md", "a.txt"])
def test_what_only_looks_like_markup_stays(read, line, name):
    assert shown(read(line, name)) == [line]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Lent to [[People/Tomas Reyes|Tomas]] and [[Bo#Kit]]", ["Lent to Tomas and Bo > Kit"]),
        ("![[shed.png]] ![The shed](data:image/png;base64,AAAA) ==is== *red* ^a1b2c3", ["The shed is red"]),
        ("See [the log](log.md) or <bo@example.org>", ["See the log or bo@example.org"]),
        ("one <!-- a\n\nb --> two %%c%%\n\n`%%d%%`", ["one", "two", "%%d%%"]),
        (
            '<div class="x"><b>Gate</b> 12<br>Seat <s>3</s> 4</div>',
            ["Gate 12", "Seat 4 > struck out > 3", "Seat 4"],
        ),
        ("~~Room 12.~~", ["struck out > Room 12."]),
        ("- [x] ~~Call Bo~~\n- [-] Call Cy", ["done > Call Bo", "struck out > Call Cy"]),
        ("- ~~Hall~~\n  - £40", ["struck out > Hall", "Hall > struck out > £40"]),
        ("- TODO Call Bo\n  collapsed:: true\n  due:: Friday", ["to do > Call Bo", "Call Bo > due: Friday"]),
        ("Read it [rating:: 4]", ["Read it rating: 4"]),
        (
            "> [!warning] Gas\n> Turn it off.\n\n> [!tip]\n> Go early.",
            ["Gas", "Gas > Turn it off.", "Tip > Go early."],
        ),
        ("**Guests**\n\nAnn is coming.", ["Guests > Ann is coming."]),
        (
            "It rained. To pack:\n\n1. hat\n2. coat",
            ["It rained. To pack:", "To pack > hat", "To pack > coat"],
        ),
        (
            "- Van\n  - [ ] wash it\nThe gate code is 12.",
            ["Van", "Van > to do > wash it", "The gate code is 12."],
        ),
        (f"- {'far ' * 16}\naway", [f"{'far ' * 16}away"]),
        ("|A|B|\n|-|-|\n|1|2|\nThe gate code is 12.", ["A: 1; B: 2", "The gate code is 12."]),
        ("- ask Bo about\n  the van", ["ask Bo about the van"]),
        ("The code is 12.\n---\nBo is 40.", ["The code is 12.", "Bo is 40."]),
        ("```sh\nssh -p 22 *a*\n```\n```dataview\nLIST\n```", ["ssh -p 22 *a*"]),
        ("| A | B |\n|-|-|\n| [[x|Bo]] | a\\|b | c |\n| | 2 |", ["A: Bo; B: a|b; c", "B: 2"]),
        ("---\ntitle: Boat\nfilm: Dune: Part Two\ncast:\n - Bo\n---", ["film: Dune: Part Two", "cast: Bo"]),
        ("---\nBo is 40.\n\n---", ["Bo is 40."]),
        (
            "Where is the tap?\n\nUnder the sink.",
            ["Where is the tap?", "Where is the tap? > Under the sink."],
        ),
        ("Q: Which bin?\nA: Green.\nBo is 40.", ["Q: Which bin? A: Green.", "Bo is 40."]),
    ],
)
def test_markup_is_understood(read, text, expected):
    assert shown(read(text)) == expected


def test_a_question_stays_with_its_answer(read):
    for text in ("Where is the stopcock? Under the sink.", "Where is the stopcock?\nUnder the sink."):
        [passage] = read(text, "house.txt")
        assert (passage.text, passage.whole) == ("Where is the stopcock? Under the sink.", True)


def test_a_text_file_has_an_outline_too(read):
    text = (
        "Party\n=====\nGuests:\nAnn\nBo\nFood:\n\n- cake\n  - lemon\n\n[ ] book hall\n14. Dentist\n21. Vet\n"
    )
    assert shown(read(text, "a.txt")) == [
        "Party > Guests > Ann",
        "Party > Guests > Bo",
        "Party > Food > cake",
        "Party > Food > cake > lemon",
        "Party > to do > book hall",
        "Party > 14. Dentist",
        "Party > 21. Vet",
    ]


@pytest.mark.parametrize("name", ["a.md", "a.txt"])
@pytest.mark.parametrize("case", [str, str.lower, "{}.".format])
def test_notes_of_even_length_stay_one_to_a_line(read, name, case):
    notes = [
        case("The spare key for the garage is kept under the blue flower pot"),
        case("Dentist appointment is on Tuesday at three with Doctor Okafor"),
        case("Sam borrowed the cordless drill and the long ladder on Friday"),
        case("Wifi password for the upstairs router is purple monkey lamp"),
    ]
    assert [(each.line, each.text) for each in read("\n".join(notes), name)] == list(enumerate(notes, 1))


@pytest.mark.parametrize(
    ("name", "start", "context"),
    [
        ("2026-03-04.md", "---\ntitle: Budget call\n---", ("2026-03-04 Budget call",)),
        ("mums-party.md", "---\ntitle: Mum's party\n---\n# Mum's party", ("Mum's party",)),
        ("Zoe\u0308.md", "# Zoë", ("Zoë",)),
        ("dal.md", "# Weeknight dal", ("Weeknight dal",)),
        ("leads.md", "# Maybe, one day", ("leads", "Maybe, one day")),
        ("Robert_Quayle.md", "alias:: Skipper", ("Robert Quayle (Skipper)",)),
        ("Lisbon/index.md", "", ("Lisbon",)),
        (f"Trips {'0a' * 16}.md", "", ("Trips",)),
    ],
)
def test_the_name(read, name, start, context):
    assert read(f"{start}\n\nBo came.", name)[-1].context == context


@pytest.mark.parametrize(
    ("name", "start", "told"),
    [
        ("2024_03_11.md", "", "2024-03-11"),
        ("202403110930 Idea.md", "", "2024-03-11 09:30"),
        ("2024/03/11.md", "", "2024-03-11"),
        ("March 11th, 2024.txt", "", "2024-03-11"),
        ("25-03-2024.md", "", "2024-03-25"),
        ("a.md", "---\ncreated: 2024-03-11T09:30:00+02:00\n---", "2024-03-11 09:30+02:00"),
        ("2020-01-01.md", "## Call, 11 March 2024\n### Notes", "2024-03-11"),
        ("Diary 2024.txt", "Monday 11 March", "2024-03-11"),
        ("a.md", "- [[2024-03-11]]\n  - went out\n\n  Rain.\n\n## Later", None),
        ("11-03-2024.md", "", None),
        ("Invoice 20241399.md", "## Lisbon, April 2026", None),
        ("a.md", "---\nborn: 1990-03-11\n---", None),
    ],
)
def test_the_date(read, name, start, told):
    expected = datetime.fromisoformat(told).astimezone() if told else None
    assert read(f"{start}\n\nBo came.", name)[-1].told == expected


def test_which_files_are_notes(tmp_path):
    (tmp_path / "logseq/bak").mkdir(parents=True)
    for name in ("logseq", "Templates", "99 templates", ".obsidian", ".trash", "~$plan.docx"):
        assert is_left_out(tmp_path / name)
    for name in ("notes/logseq", "Template letter.md", "Backup", "Trash day.md", ".."):
        assert not is_left_out(tmp_path / name)
    assert [is_note(Path(name)) for name in ("a.MD", "a.pdf", "a.png", "a.csv")] == [True, True, False, False]


def test_nesting_past_the_limit_is_refused_and_not_dropped(read):
    def nested(depth):
        return "\n".join(f"{'  ' * level}- step{level}" for level in range(depth))

    assert read(nested(49))[-1].text == "step48"
    with pytest.raises(ChatbotError, match="Boat.md: lists or quotations are nested"):
        read(nested(60))


MARGINS = [
    "",
    "",
    "",
    "# ",
    "### ",
    "- ",
    "  - ",
    "\t* ",
    "1. ",
    "> ",
    "> [!note] ",
    "- [ ] ",
    "    ",
    "- # ",
]
SPANS = [
    "{}",
    "{}",
    "{}",
    "**{}**",
    "~~{}~~",
    "`{}`",
    "[[{}]]",
    "[{}](x.md)",
    "<b>{}</b>",
    "{} |",
    "[{}]:",
    "#{}",
]
LINES = st.tuples(
    st.sampled_from(MARGINS),
    st.lists(st.sampled_from(SPANS), min_size=1, max_size=20),
    st.sampled_from(["", ".", ":", "?", ","]),
    st.sampled_from(["\n", "\n", "\n\n", "\n---\n", "\n```\n"]),
)


@given(st.lists(LINES, max_size=12), st.sampled_from(["a.md", "a.txt"]))
def test_every_visible_word_reaches_a_passage_or_its_context(read, lines, name):
    form = "".join(margin + " ".join(spans) + end + gap for margin, spans, end, gap in lines)
    words = [f"word{number}" for number in range(form.count("{}"))]
    passages = read(form.format(*words), name)
    assert set(re.findall(r"word\d+", " ".join(shown(passages)))) == set(words)
    assert all(0 < len(part) <= LONGEST_PART for passage in passages for part in passage.context)


@given(
    st.lists(
        st.sampled_from([*"a1 \n\t\r-*#>|:[]()!~`<%\\.?", "---\n", "[[", "|-|\n", "\x0c", "\u2028"]),
        max_size=60,
    ).map("".join)
)
def test_any_text_is_read_as_single_lines(read, text):
    for name in ("a.md", "a.txt"):
        assert all(each.text.isprintable() and each.line > 0 for each in read(text, name))


MISLED = pytest.mark.xfail(strict=True, reason="the encoder prefers the fact that gives the alias")


@pytest.mark.parametrize("name", ["Edith Marrow", pytest.param("Robert Quayle", marks=MISLED)])
def test_a_question_may_use_a_notes_alias(models, tmp_path, name):
    note = tmp_path / f"{name}.md"
    note.write_text(f"---\naliases:\n  - Skipper\n---\n{name} lives in Whitby.\n", encoding="utf-8")
    with Chat(None, **models) as chat:
        chat.import_files(note)
        assert chat.ask("Where does Skipper live?").answer == "Whitby"
