import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatbot import Chat
from chatbot.papers.chatting import published_models


@pytest.fixture(scope="module")
def memnn_models(tmp_path_factory):
    segmenter, answerer = published_models("memnn-2014", tmp_path_factory.mktemp("packs"))
    return {"segmenter": segmenter, "answerer": answerer}


@pytest.fixture
def memnn(memnn_models):
    with Chat(None, **memnn_models) as chat:
        yield chat


def test_the_2014_model_cuts_a_stream_and_hops_through_it(memnn):
    reply = memnn.tell(
        "Dan went to the garden then Dan grabbed the apple, later Dan moved to the office and Dan dropped "
        "the apple there. Dan travelled to the bedroom. Where is the apple?"
    )
    assert len(reply.stored) == 5
    (answer,) = reply.answers
    assert (answer.answer, [fact.id for fact in answer.supports]) == ("office", [4, 3])
    assert [hop.candidates[0] for hop in answer.hops] == list(answer.supports)
    assert memnn.ask("Where was Dan before the office?").answer == "garden"
    assert [fact.id for fact in memnn.ask("Where is Dan?").supports] == [5]


def test_it_follows_names_that_it_never_met(memnn):
    memnn.tell("Ngozi took the lantern. Ngozi went to Leeds. Ivo journeyed to the harbour.")
    assert [memnn.ask(f"Where is {name}?").answer for name in ("the lantern", "Ivo")] == ["Leeds", "harbour"]


def test_the_higher_score_picks_the_memory(memnn):
    assert memnn.ask("Where is Joe?").source != "story"
    memnn.tell("Joe went to the kitchen.")
    answers = [memnn.ask(question) for question in ("Where is Joe?", "What is the capital of Peru?")]
    assert [(each.answer, each.source) for each in answers] == [("kitchen", "story"), ("Lima", "knowledge")]


@given(
    st.lists(
        st.sampled_from(["Joe", "got", "milk", "milk,milk", "Where", "?", ".", " ", " ", "\n", "é", "☃"])
    )
)
def test_its_segments_keep_every_word(memnn_models, pieces):
    text = "".join(pieces)
    segments = memnn_models["segmenter"].cut(text)
    assert [word for each in segments for word in each.text.split()] == text.split()
    assert all(each.text == text[each.start : each.end] != "" for each in segments)


def test_memn2n_replays_with_three_hops_of_attention(run, tmp_path):
    story = tmp_path / "story.txt"
    story.write_text(
        "> Mary went to the garden. John moved to the office. Mary travelled to the kitchen.\n"
        "> Where is Mary?\n= kitchen\n^ Mary travelled\n"
    )
    reply = run("replay", "--model", "memn2n", "--explain", story)[-1]
    assert (reply["right"], reply["missing_evidence"]) == (True, [])
    (proposal,) = reply["answers"][0]["explanation"]["proposals"]
    assert [len(hop) for hop in proposal["hops"]] == [3, 3, 3]


def test_a_published_model_has_a_memory_of_its_own(run):
    run("--model", "memnn-2014", "tell", "Fred went to the office.")
    assert run("--model", "memnn-2014", "ask", "Where is Fred?")[0]["answers"][0]["answer"] == "office"
    assert run("facts") == []


def test_the_test_sets_can_be_played_through_the_chat(run):
    cells = run("--model", "memnn-2014", "paper", "shipped", "--questions", 3)
    assert [cell["accuracy"] for cell in cells if cell["column"].startswith("table")] == [100] * 8
