import random
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatbot.errors import ChatbotError
from chatbot.locations import CHECKPOINTS
from chatbot.segmenter.network import GRAPH, LONGEST_SEGMENT, Segment, Segmenter

STORY = (
    'The ferry was late again. "Where is the captain?" asked Orrin. Nobody on the pier knew. '
    "Had the fog swallowed the boat? Maelis pulled her shawl tighter and counted the gulls on the rail. "
    '"Hello!" A lamp swung somewhere out on the water, and a bell began to ring. "Who is there?" '
    "It was only the eel man, rowing home with his baskets. What a relief! They helped him tie up."
)


@pytest.fixture(scope="module")
def segmenter():
    return Segmenter()


def kinds(segmenter, text):
    return [each.kind for each in segmenter.cut(text)]


def check_cover(text, segments):
    assert [word for each in segments for word in each.text.split()] == text.split()
    assert all(before.end < after.start for before, after in zip(segments, segments[1:], strict=False))
    for each in segments:
        assert text[each.start : each.end] == each.text == each.text.strip()
        assert len(each.text.splitlines()) == 1
        assert len(each.text.split()) <= LONGEST_SEGMENT


@pytest.mark.parametrize(
    "text",
    [
        "wifi password: plum-4471",
        "lent the drill to Sam on Friday",
        "no wait, it's 5",
        "actually make that Friday",
        "ok so the boiler man comes at 3 btw",
        "Will Okonedo is my neighbour.",
        "what Rafa needs is a new bike",
        "arrears report sent",
        "I got the job!",
        "https://example.org/rota",
        "don't forget the milk",
        "Bo deleted the backup",
        "scratch that, it's on Tuesday",
        "thanks to Ilse we have a van",
        "My dentist is Dr. Okafor.",
        "Tom lives in Leeds and works at the bank, but his wife stays in York.",
        "Bring something warm, i.e. a coat, gloves, etc. to St. Anne's on Friday.",
        "The part (no. 7, see [b]box[/b]) costs 3.50 and its code is QX-19.b.",
        "My tutor is 佐藤 and she lives in Київ.",
        "Zorblat vexed the quinnow",
    ],
)
def test_a_statement_stays_whole(segmenter, text):
    assert segmenter.cut(text) == [Segment(text, 0, len(text), "statement")]


@pytest.mark.parametrize(
    "text",
    [
        "Where is the lime??",
        "and Tom?",
        "whats the gate code",
        "remind me where Quillon parked",
        "Give me the plumber's number.",
        "Ottoline's birthday",
        "the spare key is where",
        "Ines has the lantern?",
        "who directed the man who knew too much",
        "When does Dr. Okafor see Mrs. Lund?",
        "Before she went to the mill, where was Ines?",
    ],
)
def test_a_question_stays_whole(segmenter, text):
    assert segmenter.cut(text) == [Segment(text, 0, len(text), "question")]


@pytest.mark.parametrize(
    ("text", "action", "subject"),
    [
        ("forget my passport number", "forget", "passport number"),
        ("Could you delete the note about Quillon's boat?", "forget", "Quillon's boat"),
        ("scratch that", "undo", ""),
        ("no, that's wrong", "wrong", ""),
        ("tick off the milk", "done", "milk"),
        ("clear my shopping list", "clear", "shopping list"),
        ("what can you do?", "help", ""),
        ("remind me to post the forms on Monday", "remind", ""),
    ],
)
def test_a_request_has_an_action_and_a_subject(segmenter, text, action, subject):
    assert segmenter.cut(text) == [Segment(text, 0, len(text), "request", action, subject)]


@pytest.mark.parametrize("text", ["house ins policy no", "Ottoline's birthday", "bike lock"])
def test_a_keyword_question_is_answered(segmenter, text):
    assert [each.kind for each in segmenter.cut(text)] in (["question"], ["doubtful"])


@pytest.mark.parametrize("text", ["mine?", "rent paid?", "I left the keys in the bowl?", "4417?"])
def test_a_line_that_ends_in_a_question_mark_is_a_question(segmenter, text):
    assert kinds(segmenter, text) == ["question"]


@pytest.mark.parametrize("text", ["hi", "Thanks!", "ok cool", "hello, how are you?", "bye for now", "👍"])
def test_small_talk(segmenter, text):
    assert set(kinds(segmenter, text)) == {"small talk"}


@pytest.mark.parametrize(
    "marked",
    [
        "ines went to the quay|then she picked up the lantern|and ines walked to the mill"
        "|?where is the lantern",
        "~hi!|my dentist is Dr. Okafor.|?who is my dentist",
        "my car is red|?what colour is my car|~thanks",
        "I bought apples, pears, etc.|Then I went home.",
        "Class ends at 3 p.m.|Tom picks her up.",
        pytest.param(
            "We met at 5 p.m.|She was late.", marks=pytest.mark.xfail(strict=True, reason="a limit")
        ),
        "Zorblat waited...|Nobody came.",
        "Vrenna gave the orb to Thulk.|Thulk went to Ombrey.|?Where is the orb?|?Who had it first?",
    ],
)
def test_a_message_is_cut_at_the_bars(segmenter, marked):
    marks = {"?": "question", "~": "small talk"}
    wanted = [(part.lstrip("?~"), marks.get(part[0], "statement")) for part in marked.split("|")]
    assert [(each.text, each.kind) for each in segmenter.cut(" ".join(text for text, _ in wanted))] == wanted


def test_every_line_of_a_list_is_kept(segmenter):
    assert kinds(segmenter, "For the picnic:\r\nolives\r\nlemonade\r\na rug") == ["statement"] * 4


@pytest.mark.parametrize("copies", [1, 150])
def test_a_pasted_story_loses_nothing_and_may_be_asked_about(segmenter, copies):
    story = " ".join([STORY] * copies)
    assert set(kinds(segmenter, story)) == {"statement"}
    *told, asked = segmenter.cut(f"{story} Who counted the gulls?")
    assert {each.kind for each in told} == {"statement"}
    assert (asked.text, asked.kind) == ("Who counted the gulls?", "question")


def test_a_long_text_is_cut_as_its_sentences_are(segmenter):
    rng = random.Random(0)
    names, places = ["Ines", "Thulk", "Old Maelis"], ["quay", "mill", "north gate"]
    sentences = [f"{rng.choice(names)} walked to the {rng.choice(places)}." for _ in range(2500)]
    assert [each.text for each in segmenter.cut(" ".join(sentences))] == sentences


@pytest.mark.parametrize("words", [60, 61, 160, 161, 4096, 4097, 4160, 8192])
def test_an_endless_sentence_is_cut_to_size(segmenter, words):
    text = "  " + " ".join((["of", "the", "very", "old"] * words)[:words]) + " \n"
    check_cover(text, segmenter.cut(text))


@given(st.lists(st.text() | st.sampled_from([" ", "\n", "\r\n", "\u2028", "Dr.", "where", "?", "\ud800"])))
def test_segments_cover_any_text(segmenter, parts):
    text = "".join(parts)
    check_cover(text, segmenter.cut(text))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(ChatbotError, match="segmenter.onnx is missing"):
        Segmenter(tmp_path)
    shutil.copy(CHECKPOINTS / "segmenter" / GRAPH, tmp_path)
    with pytest.raises(ChatbotError, match="words.txt is missing"):
        Segmenter(tmp_path)
