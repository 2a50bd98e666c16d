import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatbot import ChatbotError
from chatbot.scenarios import Playback, Step, read_scenario, save_scenario, shipped_scenarios
from chatbot.scenarios.judging import matches

STORY = "# Title\n> Mary went to the kitchen.\n\n> Where is Mary?\n= kitchen\n^ mary went\n@ place\n"


@pytest.mark.parametrize(
    ("answer", "expected", "right"),
    [
        ("In the Kitchen.", "kitchen", True),
        ("Sam's desk", "sam desk", True),
        ("the big old kitchen", "kitchen", True),
        ("kitchenette", "kitchen", False),
        ("not the kitchen", "kitchen", False),
        ("kitchen, garden", "kitchen", False),
        ("one very long winding path to the kitchen", "kitchen", False),
        ("rope, map", "map & rope", True),
        ("rope", "map & rope", False),
        ("rope, map, torch", "map & rope", False),
        ("2", "two | 2", True),
        ("-5", "5", False),
        ("7:40", "7", False),
        ("gate B", "gate A", False),
        ("no idea", "no", False),
        (None, "?", True),
        (None, "kitchen", False),
        ("kitchen", "?", False),
        ("£1,200.50", "1200.5", True),
        ("18 and 55", "55", False),
        ("3 facts", "3", False),
    ],
)
def test_matching(answer, expected, right):
    assert matches(answer, expected) is right


@pytest.mark.parametrize(
    "text",
    [
        STORY,
        "\ufeff" + STORY.replace("\n", " \r\n"),
        STORY.replace("> ", "  >"),
        STORY.replace(" ", "\xa0").replace(">", "\x1b[32m>"),
    ],
)
def test_reading(tmp_path, text):
    (path := tmp_path / "story.txt").write_bytes(text.encode())
    scenario = read_scenario(path)
    assert scenario.title == "Title"
    assert scenario.steps == (
        Step("Mary went to the kitchen.", line=2),
        Step("Where is Mary?", "kitchen", ("mary went",), "place", 4),
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("> a\nb", "line 2: a line must start"),
        ("= a", "line 1: a = line must follow"),
        ("> a\n= b\n= c", "line 3: this message has an answer"),
        ("> a\n>", "line 2: nothing follows"),
        ("1 Al left.\nAl came.", "line 2: a line of a bAbI"),
        ("# only a title", "holds no message"),
        ("% tomorrow\n> a", "line 1: expected a date"),
    ],
)
def test_a_malformed_file_names_its_line(tmp_path, text, cause):
    (path := tmp_path / "bad.txt").write_text(text)
    with pytest.raises(ChatbotError, match=f"bad.txt.*{cause}"):
        read_scenario(path)


@given(
    st.binary() | st.text(st.sampled_from(">=^@#1 \t\n\r?a,")).map(str.encode), st.sampled_from(["txt", "gz"])
)
def test_any_bytes_give_a_scenario_or_an_error(tmp_path, content, suffix):
    (path := tmp_path / f"any.{suffix}").write_bytes(content)
    try:
        assert read_scenario(path).steps
    except ChatbotError as error:
        assert str(path) in str(error)


def test_each_babi_story_has_its_own_memory(chat, tmp_path):
    stories = "1 Mary went to the kitchen.\n2 Where is Mary? \tkitchen\t1\n1 John went to the garden.\n"
    (path := tmp_path / "qa1_own.txt.gz").write_bytes(gzip.compress(stories.encode()))
    with Playback(chat, read_scenario(path)) as playback:
        assert [(each.right, each.step.tag) for each in playback] == [
            (None, None),
            (True, "qa1"),
            (None, None),
        ]
        assert [fact.text for fact in playback.chat.facts()] == ["John went to the garden."]
    assert chat.count() == 0


def test_a_babi_answer_counts_in_the_form_that_its_facts_use(chat, tmp_path):
    story = "1 Cats are afraid of wolves.\n2 Pim is a cat.\n3 What is Pim afraid of?\twolf\t2 1\n"
    (path := tmp_path / "qa15_own.txt").write_text(story)
    with Playback(chat, read_scenario(path)) as playback:
        *_, last = playback
    assert (last.answer.answer, last.right) == ("wolves", True)


def test_missing_evidence_is_a_miss(chat, tmp_path):
    (path := tmp_path / "story.txt").write_text(STORY.replace("mary went", "john went"))
    with Playback(chat, read_scenario(path)) as playback:
        playback.step()
        outcome = playback.step()
        assert playback.upcoming is None
    assert (outcome.right, outcome.missing_evidence, outcome.missed) == (True, ("john went",), True)


def test_a_saved_conversation_replays_and_replaces_no_file(chat, tmp_path):
    for message in ("Mary went to the kitchen.", "Where is Mary?", "Where is my scarf?"):
        chat.tell(message)
    assert save_scenario(chat.transcript(), path := tmp_path / "saved.txt") == 3
    with Playback(chat, read_scenario(path)) as playback:
        assert [(each.right, each.missed) for each in playback][1:] == [(True, False)] * 2
        assert playback.chat.fact(1).told == chat.fact(1).told.replace(second=0)
    with pytest.raises(ChatbotError, match="exists"):
        save_scenario(chat.transcript(), path)


@pytest.mark.parametrize("scenario", shipped_scenarios(), ids=lambda scenario: scenario.name)
def test_shipped_scenarios_go_as_written(chat, scenario):
    with Playback(chat, scenario) as playback:
        assert [each.step.message for each in playback if each.missed] == []


def test_a_scenario_sets_the_clock_and_brings_in_notes_for_itself_only(chat, tmp_path):
    (tmp_path / "note.txt").write_text("Mary went to the kitchen.")
    lines = "% 2026-03-04 09:30\n+ note.txt\n% 2026-03-05 10:00\n> Where is Mary?\n= *\n^ Mary went\n"
    (path := tmp_path / "story.txt").write_text(lines)
    with Playback(chat, read_scenario(path)) as playback:
        (outcome,) = playback
    dates = (outcome.answer.supports[0].told, outcome.reply.at)
    assert [f"{date:%d %H:%M}" for date in dates] == ["04 09:30", "05 10:00"]
    assert (outcome.right, outcome.missed, chat.count()) == (True, False, 0)


def test_a_table_that_a_scenario_brings_in_is_its_alone(chat, tmp_path):
    (tmp_path / "lands.tsv").write_text("Zorvia\tcapital\tQuellin\n")
    question = "What is the capital of Zorvia?"
    (path := tmp_path / "story.txt").write_text(f"+ lands.tsv\n> {question}\n= Quellin\n")
    with Playback(chat, read_scenario(path)) as playback:
        assert playback.step().right
        assert (chat.ask(question).answer, [pack.name for pack in chat.knowledge()]) == (None, ["starter"])
